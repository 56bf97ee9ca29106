//! What a run is given besides its input: arguments, and files in its working folder.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use oj_sandbox::{Command, Sandbox};

use super::referee::Brief;
use super::{Fault, Judge, Seed};
use crate::problem::Rules;

#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    /// Through the problem's named files, if it has any.
    Solution(&'a Rules),
    /// With arguments of its own, before those of the case.
    Validator(&'a Rules, &'a [String]),
    Generator(Seed),
    Referee(&'a Brief<'a>),
}

impl Call<'_> {
    /// Readies a sandbox for this call, and gives the command to start in it.
    pub(super) fn furnish<'c>(
        self,
        judge: &Judge,
        sandbox: &mut Sandbox,
        command: &'c Command,
    ) -> Result<Cow<'c, Command>, Fault> {
        sandbox.clear()?;
        let mut command = Cow::Borrowed(command);
        let (rules, own_args) = match self {
            Self::Solution(rules) => (rules, &[][..]),
            Self::Validator(rules, args) => (rules, args),
            Self::Generator(seed) => {
                seed.pass_in(&mut command.to_mut().args);
                return Ok(command);
            }
            Self::Referee(brief) => {
                command.to_mut().args.extend(brief.lay_out(judge, sandbox)?);
                return Ok(command);
            }
        };
        for word in own_args.iter().chain(&rules.program_args) {
            command.to_mut().args.push(OsString::from(word));
        }
        if let Some(folder) = &rules.files {
            copy_in(judge, folder, sandbox)?;
        }
        Ok(command)
    }
}

fn copy_in(judge: &Judge, folder: &Path, sandbox: &mut Sandbox) -> Result<(), Fault> {
    for entry in walkdir::WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
    {
        let entry = entry.map_err(|error| judge.unreadable(folder, error.into()))?;
        let name = entry
            .path()
            .strip_prefix(folder)
            .expect("it was found there");
        if entry.file_type().is_dir() {
            sandbox.make_folder(name)?;
        } else if entry.file_type().is_file() {
            let mut file =
                File::open(entry.path()).map_err(|cause| judge.unreadable(entry.path(), cause))?;
            sandbox.put(name, &mut file)?;
        }
    }
    Ok(())
}
