//! Changes to a program's standard streams, which a small wrapper makes before it starts.

use std::ffi::OsString;
use std::path::Path;

use oj_sandbox::Command;

use super::error::RunError;

const SHELL: &str = "/bin/sh";
const STDBUF: &str = "/usr/bin/stdbuf";

/// The files are in the working folder, and have names of ours that a shell takes as they are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Streams {
    pub stdin: Option<&'static str>,
    pub stdout: Option<&'static str>,
    pub stderr: Option<&'static str>,
    /// Whether C's and Python's standard output is written at once.
    pub is_unbuffered: bool,
}

impl Streams {
    pub(super) fn are_usual(self) -> bool {
        self == Self::default()
    }

    pub(super) fn apply(self, command: &mut Command) -> Result<(), RunError> {
        if self.is_unbuffered {
            if !Path::new(STDBUF).exists() {
                return Err(RunError::NoTool(STDBUF));
            }
            command.env.push(("PYTHONUNBUFFERED".into(), "1".into()));
            // AddressSanitizer would refuse to start behind the library that stdbuf loads.
            for (_, options) in command
                .env
                .iter_mut()
                .filter(|(name, _)| name == "ASAN_OPTIONS")
            {
                options.push(":verify_asan_link_order=0");
            }
            wrap(command, STDBUF, &["-o0"]);
        }
        let files = [("<", self.stdin), (">", self.stdout), ("2>", self.stderr)];
        let redirections = files
            .iter()
            .filter_map(|(sign, file)| Some(format!(" {sign}{}", (*file)?)));
        let redirections = String::from_iter(redirections);
        if !redirections.is_empty() {
            wrap(
                command,
                SHELL,
                &["-c", &format!("exec \"$@\"{redirections}"), SHELL],
            );
        }
        Ok(())
    }
}

fn wrap(command: &mut Command, wrapper: &str, args: &[&str]) {
    let program = std::mem::replace(&mut command.program, wrapper.into());
    let words = args.iter().map(OsString::from).chain([program.into()]);
    command.args.splice(..0, words);
}
