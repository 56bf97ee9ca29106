//! `marble check`: the checker of problem 15644, in testlib's protocol.

#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod replay;
mod reply;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::input::Input;
use crate::Board;
use replay::replay;
use reply::Reply;

// Any arguments parse, since clap's exit code for a bad call would blame the output's format.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct Check {
    /// The board
    #[arg(value_name = "IN", allow_hyphen_values = true)]
    input: Option<PathBuf>,
    /// The output to judge
    #[arg(value_name = "OUT", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// The jury's answer
    #[arg(value_name = "ANS", allow_hyphen_values = true)]
    answer: Option<PathBuf>,
    #[arg(hide = true, allow_hyphen_values = true)]
    surplus: Vec<OsString>,
}

/// Why an output isn't accepted.
enum Rejection {
    WrongAnswer(String),
    WrongFormat(String),
    /// No fault of the output's.
    Fail(String),
}

impl Check {
    pub(super) fn run(self) -> ExitCode {
        let (code, prefix, message) = match self.check() {
            Ok(message) => (0, "ok", message),
            Err(Rejection::WrongAnswer(message)) => (1, "wrong answer", message),
            Err(Rejection::WrongFormat(message)) => (2, "wrong output format", message),
            Err(Rejection::Fail(message)) => (3, "FAIL", message),
        };
        // If standard error is closed, the exit code still gives the verdict.
        let _ = writeln!(io::stderr(), "{prefix} {message}");
        ExitCode::from(code)
    }

    fn check(self) -> Result<String, Rejection> {
        let (Some(input), Some(output), Some(answer), []) =
            (self.input, self.output, self.answer, &self.surplus[..])
        else {
            return Err(Rejection::Fail(
                "give three files: the board, the output and the jury's answer".into(),
            ));
        };
        let board = read_board(input)?;
        judge(&board, &answer).map_err(|rejection| match rejection {
            Rejection::WrongAnswer(fault) | Rejection::WrongFormat(fault) => {
                Rejection::Fail(format!(
                    "the jury's answer is wrong: {fault}; write it again with \
                     `marble solve --variant 15644`"
                ))
            }
            fail @ Rejection::Fail(_) => fail,
        })?;
        judge(&board, &output)
    }
}

fn read_board(path: PathBuf) -> Result<Board, Rejection> {
    let input = Input::from(path);
    match input.read_board(Board::parse) {
        Ok(Ok(board)) => Ok(board),
        Ok(Err(fault)) => Err(Rejection::Fail(format!("{input}: {fault}"))),
        Err(failure) => Err(Rejection::Fail(failure.to_string())),
    }
}

fn judge(board: &Board, path: &Path) -> Result<String, Rejection> {
    let reply = File::open(path)
        .and_then(|file| Reply::read(BufReader::new(file)))
        .map_err(|error| Rejection::Fail(format!("can't read {}: {error}", path.display())))?;
    replay(board, &reply.map_err(Rejection::WrongFormat)?).map_err(Rejection::WrongAnswer)
}
