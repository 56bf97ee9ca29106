//! The [checker] and [interactor] tables of problem.toml.

use std::time::Duration;

use grader_model::{
    Better, Checker, LimitSettings, NamedFiles, Problem, ProblemProgram, ProgramSource, Protocol,
    Scale, deserialize_size, deserialize_time,
};
use oj_sandbox::Bytes;
use serde::Deserialize;

pub(crate) const MAX_PASSES: u32 = 1000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table with `program` and `protocol`"
)]
pub(crate) struct CheckerSettings {
    program: String,
    protocol: Option<Protocol>,
    scale: Option<Scale>,
    pub better: Option<Better>,
    pub passes: Option<u32>,
    #[serde(deserialize_with = "deserialize_time")]
    time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    memory: Option<Bytes>,
}

/// Why a checker or an interactor can't be used as it is set.
#[derive(Debug, thiserror::Error)]
pub(super) enum CheckerError {
    #[error("[{0}] names no program; add one, as in program = \"{0}.cpp\"")]
    NoProgram(&'static str),
    #[error(
        "[{table}] declares no protocol, and exit codes mean something else in each; \
         add protocol = \"NAME\", with one of {}", Protocol::choices(*table == "interactor")
    )]
    NoProtocol { table: &'static str },
    #[error("`scale` is for the testlib and cms protocols, not {0}; remove it")]
    NeedlessScale(Protocol),
    #[error(
        "`better` needs a score, which only the testlib, kattis and cms protocols give as a number; use one of them in place of {0}"
    )]
    NoScore(Protocol),
    #[error("with `better` a score has no maximum, so it has no `scale`; remove one of the two")]
    ScaleOfObjective,
    #[error("`passes` is for the kattis protocol, not {0}; remove it")]
    NeedlessPasses(Protocol),
    #[error("`passes` is {0}; give 1 to {MAX_PASSES}")]
    PassesOutOfRange(u32),
    #[error(
        "the package's validator talks to the program and judges it, which leaves a checker \
         nothing to read; to replace it, name an interactor"
    )]
    CheckerAfterValidator,
    #[error("the {0} protocol has no interactors; use {choices}", choices = Protocol::choices(true))]
    NotInteractive(Protocol),
    #[error(
        "an interactor of the {0} protocol leaves a checker nothing to read; remove one of the two"
    )]
    CheckerAfterInteractor(Protocol),
    #[error(
        "a program talks to an interactor on its standard streams, so it can't use {0}; \
         remove [files]"
    )]
    FilesWithInteractor(String),
}

impl CheckerSettings {
    /// Checks the table that is called `table` in the file.
    pub(super) fn check(&self, table: &'static str) -> Result<(), CheckerError> {
        if self.program.trim().is_empty() {
            return Err(CheckerError::NoProgram(table));
        }
        let protocol = self.protocol.ok_or(CheckerError::NoProtocol { table })?;
        if self.scale.is_some() && !matches!(protocol, Protocol::Testlib | Protocol::Cms) {
            return Err(CheckerError::NeedlessScale(protocol));
        }
        if self.better.is_some()
            && !matches!(
                protocol,
                Protocol::Testlib | Protocol::Kattis | Protocol::Cms
            )
        {
            return Err(CheckerError::NoScore(protocol));
        }
        if self.better.is_some() && self.scale.is_some() {
            return Err(CheckerError::ScaleOfObjective);
        }
        match self.passes {
            Some(_) if protocol != Protocol::Kattis => Err(CheckerError::NeedlessPasses(protocol)),
            Some(passes) if !(1..=MAX_PASSES).contains(&passes) => {
                Err(CheckerError::PassesOutOfRange(passes))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn to_checker(&self, program: impl FnOnce(String) -> ProblemProgram) -> Checker {
        let protocol = self.protocol.expect("the settings were checked");
        let scale = self
            .better
            .map_or(self.scale.unwrap_or_default(), |_| Scale::Raw);
        Checker {
            limits: LimitSettings {
                time: self.time,
                memory: self.memory,
                output: None,
            },
            ..Checker::new(program(self.program.clone()), protocol, scale)
        }
    }
}

/// Sets the interactor, which also takes the place of a package's output validators.
pub(super) fn set_interactor(problem: &mut Problem, interactor: Checker) {
    (problem.checkers).retain(|checker| !is_output_validator(checker));
    problem.interactor = Some(interactor);
}

/// Checks that the problem's interactor can work with its checkers and its files.
pub(super) fn check_combination(problem: &Problem) -> Result<(), CheckerError> {
    let Some(interactor @ &Checker { protocol, .. }) = problem.interactor.as_ref() else {
        return Ok(());
    };
    if is_output_validator(interactor) && !problem.checkers.is_empty() {
        return Err(CheckerError::CheckerAfterValidator);
    }
    if !protocol.can_interact() {
        return Err(CheckerError::NotInteractive(protocol));
    }
    if protocol != Protocol::Testlib && !problem.checkers.is_empty() {
        return Err(CheckerError::CheckerAfterInteractor(protocol));
    }
    let NamedFiles { input, output } = &problem.files;
    match input.as_ref().or(output.as_ref()) {
        Some(name) => Err(CheckerError::FilesWithInteractor(name.clone())),
        None => Ok(()),
    }
}

fn is_output_validator(checker: &Checker) -> bool {
    checker.protocol == Protocol::Kattis
        && matches!(checker.program.source, ProgramSource::Packaged(_))
}
