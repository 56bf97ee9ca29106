//! The [checker] and [interactor] tables of problem.toml.

use std::num::NonZeroU32;
use std::time::Duration;

use oj_sandbox::Bytes;
use serde::Deserialize;

use super::units::{deserialize_size, deserialize_time};
use super::{Limits, NamedFiles, OwnProgram, Problem, Protocol, Referee, Scale, Source};

pub(super) const MOST_PASSES: u32 = 1000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table with `program` and `protocol`"
)]
pub(super) struct RefereeSettings {
    program: String,
    protocol: Option<Protocol>,
    scale: Option<Scale>,
    passes: Option<u32>,
    #[serde(deserialize_with = "deserialize_time")]
    time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    memory: Option<Bytes>,
}

impl RefereeSettings {
    /// `table` is the name of this one.
    pub(super) fn check(&self, table: &str) -> Result<(), String> {
        if self.program.trim().is_empty() {
            return Err(format!(
                "[{table}] names no program; add one, as in program = \"{table}.cpp\""
            ));
        }
        let Some(protocol) = self.protocol else {
            return Err(format!(
                "[{table}] declares no protocol, and exit codes mean something else in each; \
                 add protocol = \"NAME\", with one of {}",
                Protocol::choices(table == "interactor")
            ));
        };
        if self.scale.is_some() && !matches!(protocol, Protocol::Testlib | Protocol::Cms) {
            return Err(format!(
                "`scale` is for the testlib and cms protocols, not {protocol}; remove it"
            ));
        }
        match self.passes {
            Some(_) if protocol != Protocol::Kattis => Err(format!(
                "`passes` is for the kattis protocol, not {protocol}; remove it"
            )),
            Some(passes) if !(1..=MOST_PASSES).contains(&passes) => {
                Err(format!("`passes` is {passes}; give 1 to {MOST_PASSES}"))
            }
            _ => Ok(()),
        }
    }

    fn referee(&self, program: impl FnOnce(String) -> OwnProgram) -> Referee {
        Referee {
            program: program(self.program.clone()),
            protocol: self.protocol.expect("the settings were checked"),
            scale: self.scale.unwrap_or_default(),
            limits: Limits {
                time: self.time,
                memory: self.memory,
                output: None,
            },
        }
    }
}

impl Problem {
    /// Puts these in place of any that it has. `stated` makes a program from a key and its text.
    pub(super) fn set_referees(
        &mut self,
        checker: Option<&RefereeSettings>,
        interactor: Option<&RefereeSettings>,
        stated: impl Fn(&str, String) -> OwnProgram,
    ) -> Result<(), String> {
        if let Some(checker) = checker {
            self.checkers = vec![checker.referee(|text| stated("checker", text))];
        }
        if let Some(interactor) = interactor {
            self.set_interactor(interactor.referee(|text| stated("interactor", text)));
        }
        let passes = checker
            .into_iter()
            .chain(interactor)
            .find_map(|table| table.passes);
        self.passes = passes.and_then(NonZeroU32::new).unwrap_or(self.passes);
        self.check_referees()
    }

    /// It also takes the place of an ICPC package's output validators.
    pub(crate) fn set_interactor(&mut self, interactor: Referee) {
        self.checkers
            .retain(|checker| !is_output_validator(checker));
        self.interactor = Some(interactor);
    }

    /// Whether the referees can work together. An error includes the remedy.
    pub(crate) fn check_referees(&self) -> Result<(), String> {
        let Some(interactor @ &Referee { protocol, .. }) = self.interactor.as_ref() else {
            return Ok(());
        };
        if is_output_validator(interactor) && !self.checkers.is_empty() {
            return Err(
                "the package's validator talks to the program and judges it, which leaves \
                        a checker nothing to read; to replace it, name an interactor"
                    .into(),
            );
        }
        if !protocol.can_interact() {
            return Err(format!(
                "the {protocol} protocol has no interactors; use {}",
                Protocol::choices(true)
            ));
        }
        if protocol != Protocol::Testlib && !self.checkers.is_empty() {
            return Err(format!(
                "an interactor of the {protocol} protocol leaves a checker nothing to read; remove one of the two"
            ));
        }
        let NamedFiles { input, output } = &self.files;
        match input.as_ref().or(output.as_ref()) {
            Some(name) => Err(format!(
                "a program talks to an interactor on its standard streams, so it can't use {name}; remove [files]"
            )),
            None => Ok(()),
        }
    }
}

fn is_output_validator(referee: &Referee) -> bool {
    referee.protocol == Protocol::Kattis && matches!(referee.program.source, Source::Packaged(_))
}
