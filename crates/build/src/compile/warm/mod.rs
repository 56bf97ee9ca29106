//! Builds that start from something prepared ahead, in place of a compiler's cold start.
//!
//! A warm build is only ever a short cut to what the cold one would give. It runs under tighter
//! limits, and whenever its result is in any doubt the cold build decides. Nothing here is part of a
//! build's key, so each serves the other from the cache.

mod cargo;
mod cpp;
mod go;
mod javac_archive;
mod javac_server;
mod prepared;
mod python;

use oj_sandbox::{Bytes, Limits};
use serde::Deserialize;

use super::Plan;
use super::compiler::Finished;
use super::failure::StepError;
use crate::BuildError;
use crate::invocation::CommandSpec;

/// How a language's builds are sped up.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WarmBuild {
    PrecompiledHeader,
    GoCache,
    Javac,
    BarePython,
    CargoDependencies,
}

/// What one builder keeps for its warm builds.
#[derive(Default)]
pub(crate) struct WarmBuilds {
    prepared: prepared::Prepared,
    javac_servers: javac_server::Servers,
}

/// What came of trying a warm build.
enum Attempt {
    /// Nothing is prepared that suits these sources.
    NotMade,
    /// The cold build would end the same way.
    Decided(Result<Finished, StepError>),
    /// The cold build must decide, for this reason.
    Doubtful(String),
}

impl Attempt {
    /// Lets only a success stand.
    fn of(result: Result<Finished, StepError>) -> Self {
        match result {
            Ok(_) | Err(StepError::Other(BuildError::Interrupted)) => Self::Decided(result),
            Err(error) => Self::Doubtful(describe(&error)),
        }
    }
}

impl Plan<'_> {
    /// The result of a warm build, or `None` if the cold one is needed.
    pub(super) fn run_warm(&self, invocation: &CommandSpec) -> Option<Result<Finished, StepError>> {
        let language = self.language;
        let is_built_in = !language.is_customised()
            && language.env.is_empty()
            && language.built_in.as_deref().is_none_or(|own| {
                (own.build_time, own.build_memory) == (language.build_time, language.build_memory)
            });
        if self.builder.cold || !is_built_in || self.sources.instrumentation.is_some() {
            return None;
        }
        let kind = language.warm_build?;
        let attempt = match kind {
            WarmBuild::PrecompiledHeader => cpp::build(self, invocation),
            WarmBuild::BarePython => python::build(self, invocation),
            WarmBuild::CargoDependencies => cargo::build(self, invocation),
            WarmBuild::GoCache => go::build(self, invocation),
            WarmBuild::Javac => match javac_server::build(self, invocation) {
                Attempt::NotMade => javac_archive::build(self, invocation),
                attempt => attempt,
            },
        };
        match attempt {
            Attempt::NotMade => None,
            Attempt::Decided(result) => {
                tracing::debug!(?kind, "the warm build stands");
                Some(result)
            }
            Attempt::Doubtful(why) => {
                tracing::debug!(?kind, why, "building again cold");
                None
            }
        }
    }

    /// These are so far below the cold limits that a build which keeps to them would pass cold too.
    fn warm_limits(&self) -> Limits {
        let cold = self.limits();
        Limits::new(cold.cpu / 4, cold.wall / 4, Bytes(cold.memory.0 / 2))
    }
}

/// Why a step failed, in one line for the log.
fn describe(error: &StepError) -> String {
    match error {
        StepError::Failed { failure, error } => {
            let log = String::from_utf8_lossy(&error.log);
            format!("{failure} ({})", log.lines().next().unwrap_or_default())
        }
        StepError::Other(error) => error.to_string(),
    }
}
