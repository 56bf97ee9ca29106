//! A throwaway working folder with a build cache of its own, and the grader run in it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub(crate) const GRADER: &str = env!("CARGO_BIN_EXE_grader");

pub(crate) struct Desk {
    _guard: tempfile::TempDir,
    /// Holds `work`, `cache` and `tmp`.
    pub root: PathBuf,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let guard = tempfile::Builder::new()
            .prefix("grader-test-")
            .tempdir()
            .unwrap();
        let root = guard.path().canonicalize().unwrap();
        for folder in ["work", "tmp"] {
            fs::create_dir(root.join(folder)).unwrap();
        }
        Self {
            _guard: guard,
            root,
        }
    }

    /// With one case, `cases/1`.
    pub(crate) fn with_case(input: &str, answer: &str) -> Self {
        let desk = Self::new();
        desk.case("1", input, answer);
        desk
    }

    /// A path from the working folder.
    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join("work").join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) {
        self.write(format!("cases/{name}.in"), input);
        self.write(format!("cases/{name}.out"), answer);
    }

    /// Compiles C outside the grader, to the executable `name`.
    pub(crate) fn compile(&self, name: &str, source: &str) -> PathBuf {
        let executable = self.path(name);
        fs::create_dir_all(executable.parent().unwrap()).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-x", "c", "-", "-w", "-pthread", "-o"])
            .arg(&executable);
        let mut cc = cc.stdin(Stdio::piped()).spawn().unwrap();
        cc.stdin
            .take()
            .unwrap()
            .write_all(source.as_bytes())
            .unwrap();
        assert!(cc.wait().unwrap().success(), "{name} doesn't compile");
        executable
    }

    /// Any program, set up to run here as the grader does.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).stdin(Stdio::null());
        command
            .env("GRADER_CACHE_DIR", self.root.join("cache"))
            .env("TMPDIR", self.root.join("tmp"));
        command
            .env_remove("CLICOLOR_FORCE")
            .env_remove("GRADER_CACHE_SIZE");
        command
    }

    /// Runs `grader` with these arguments.
    pub(crate) fn grader(&self, args: &[&str]) -> Run {
        Run::of(self.command(GRADER).args(args))
    }

    /// Runs `grader` with these arguments, and `input` through a pipe.
    pub(crate) fn piped(&self, input: &str, args: &[&str]) -> Run {
        let mut command = self.command(GRADER);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut grader = command.spawn().unwrap();
        // A refusal may come before the input is read.
        let _ = grader.stdin.take().unwrap().write_all(input.as_bytes());
        grader.wait_with_output().unwrap().into()
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `grader test` with these arguments and `--json -`, so people's text is in `stderr`.
    pub(crate) fn test(&self, args: &[&str]) -> Run {
        Run::of(
            self.command(GRADER)
                .args(["test", "--json", "-"])
                .args(args),
        )
    }
}

pub(crate) struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Both streams.
    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no report:\n{}", self.text()))
    }

    #[track_caller]
    pub(crate) fn submission(&self) -> Value {
        self.json()["submissions"][0].take()
    }

    #[track_caller]
    pub(crate) fn case(&self, index: usize) -> Value {
        self.submission()["cases"][index].take()
    }

    /// Checks the submission's verdict, and that the exit code agrees with it.
    #[track_caller]
    pub(crate) fn is(&self, verdict: &str) -> &Self {
        assert_eq!(self.submission()["verdict"], verdict, "\n{}", self.stderr);
        self.exits(match verdict {
            "AC" => 0,
            "JE" => 3,
            _ => 1,
        })
    }

    #[track_caller]
    pub(crate) fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn says(&self, words: &str) -> &Self {
        assert!(
            self.text().contains(words),
            "no {words:?} in:\n{}",
            self.text()
        );
        self
    }
}

/// Whether all these tools are on PATH.
pub(crate) fn have(tools: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let missing =
        |tool: &&&str| !std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    tools
        .iter()
        .find(missing)
        .inspect(|tool| skip(&format!("{tool} is not installed")))
        .is_none()
}

/// Names what a test leaves out. With GRADER_TEST_NO_SKIP set, as in CI, that is a failure.
pub(crate) fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    assert!(
        std::env::var_os("GRADER_TEST_NO_SKIP").is_none(),
        "{test} can't run: {reason}"
    );
    // Not eprintln, which the test runner would swallow.
    std::io::stderr()
        .write_all(format!("skipped in {test}: {reason}\n").as_bytes())
        .unwrap();
}

/// The contained levels that work here.
pub(crate) fn contained_levels() -> Vec<&'static str> {
    let desk = Desk::with_case("", "");
    let works = |level: &&str| {
        let run = desk.test(&["cat", "--sandbox", level]);
        let unavailable = run.stderr.contains("doesn't work here");
        if unavailable {
            skip(&format!("the {level} sandbox doesn't work here"));
        }
        !unavailable
    };
    ["namespaces", "landlock"]
        .into_iter()
        .filter(works)
        .collect()
}
