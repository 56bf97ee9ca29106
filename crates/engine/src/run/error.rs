//! Failures of the judge, which become JE and never a mark.

use std::{fmt, io};

use grader_compare::AnswerError;
use grader_compare::protocol::ProtocolError;
use grader_files::CaseFileError;
use grader_model::{CaseResult, Cause, Hint, NotRun, Sample, Transcript, Verdict};

use super::ending::{evidence_of, failed};
use crate::case::CheckError;

/// Why a run has no verdict of the program's own.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error(transparent)]
    CaseFile(#[from] CaseFileError),
    #[error("the sandbox failed: {0}; `grader doctor` shows what works here")]
    Sandbox(#[from] oj_sandbox::Error),
    #[error(transparent)]
    Build(#[from] grader_build::BuildError),
    #[error("could not keep the output: {0}; check that TMPDIR has room")]
    Output(io::Error),
    #[error("could not make named pipes: {0}; check that TMPDIR can be written to")]
    Pipes(io::Error),
    #[error("this problem needs {0}; install it (it is part of coreutils)")]
    NoTool(&'static str),
    #[error("{0}")]
    SubmittedOutput(String),
    #[error("the expected standard error is too long to compare; keep it under {} KB", .0 >> 10)]
    StderrTooLong(usize),
    #[error("the answer can't be used: {0}")]
    BadAnswer(#[from] AnswerError),
    #[error(transparent)]
    Check(#[from] CheckError),
    /// One of the problem's own programs crashed, exceeded a limit or was rejected.
    #[error("{program}: the {role} failed ({verdict}): {message}")]
    Tool {
        role: Role,
        program: String,
        verdict: Verdict,
        message: String,
        stderr: Sample,
    },
    /// A checker or an interactor ended without a decision, and with this standard error.
    #[error("the {0} {1}")]
    Protocol(Role, ProtocolError, Sample),
    /// The interactor failed, after this exchange.
    #[error("{0}")]
    InDialogue(Box<RunError>, Box<Transcript>),
    /// The build that the case needs failed, though the solution's first build didn't.
    #[error("{}", .0.reason())]
    NotBuilt(NotRun),
    #[error("cancelled")]
    Cancelled,
}

/// The part that one of the problem's own programs plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reference,
    Generator,
    Validator,
    Checker,
    Interactor,
}

impl RunError {
    /// What to do, for the errors whose message doesn't say.
    fn remedy(&self) -> Option<&'static str> {
        let (role, verdict) = match *self {
            Self::Tool { role, verdict, .. } => (role, verdict),
            Self::Protocol(role, ..) => (role, Verdict::RuntimeError),
            _ => return None,
        };
        Some(match (verdict, role) {
            (Verdict::JudgeError, _) => return None,
            (Verdict::TimeLimit | Verdict::MemoryLimit, Role::Checker | Role::Interactor) => {
                "if it needs more, raise `time` or `memory` beside its `program` in problem.toml"
            }
            (_, Role::Checker | Role::Interactor) => {
                "mend it so that it rules on any output, and check that its protocol is the declared one"
            }
            (Verdict::TimeLimit, _) => "if it needs more, raise --time-limit",
            (Verdict::MemoryLimit, _) => "if it needs more, raise --memory-limit",
            (Verdict::OutputLimit, _) => "if it needs more, raise --output-limit",
            (_, Role::Reference) => {
                "mend the reference, or have the validator refuse such an input"
            }
            (_, Role::Generator) => {
                "a generator prints one input and exits 0; it gets its seed where its command says {seed}, or else as its last argument"
            }
            (_, Role::Validator) => {
                "a validator exits 0 or 42 for a valid input, and with another code for an invalid one"
            }
        })
    }

    /// The result of a case on which this happened.
    pub(crate) fn into_result(self) -> CaseResult {
        let (error, transcript) = match self {
            Self::InDialogue(error, transcript) => (*error, Some(*transcript)),
            Self::NotBuilt(why @ (NotRun::CompileError(_) | NotRun::NoProgram(_))) => {
                return not_built(why);
            }
            other => (other, None),
        };
        let message = error.to_string();
        let mut result = failed(match error {
            Self::CaseFile(_) | Self::StderrTooLong(..) => Cause::BadFile { message },
            _ => Cause::Other { message },
        });
        result.hints.extend(error.remedy().map(Hint::new));
        if let Self::Tool { stderr, .. } | Self::Protocol(.., stderr) = error {
            let evidence = evidence_of(&mut result);
            (evidence.stderr, evidence.transcript) = (stderr, transcript);
        }
        result
    }
}

/// The result of a case whose build failed through the solution's own fault.
fn not_built(why: NotRun) -> CaseResult {
    let summary = why.reason().to_owned();
    let mut result = failed(Cause::NotBuilt { summary });
    if let NotRun::CompileError(error) = why {
        let start = &error.log[..error.log.len().min(Sample::KEPT)];
        evidence_of(&mut result).stderr = Sample::whole(start);
        result.hints.extend(error.hint);
    }
    result
}

/// A role's name is also its key in problem.toml, and its flag.
impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}
