//! A program made ready for one problem: its limits, its sandbox policy and its first sandbox.

use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, OnceLock};

use oj_sandbox::{Bytes, Command, Level, Policy, Sandbox};

use super::Limits;
use crate::problem::{Case, Problem};
use crate::program::{Diagnosis, Program};

pub(crate) struct Entrant {
    pub program: Program,
    pub limits: Limits,
    /// Reruns that failed. Counted apart, so that slow cases don't cost a killed one its rerun.
    pub(super) slow_again: AtomicU32,
    pub(super) killed_again: AtomicU32,
    pub(super) diagnosis: OnceLock<Diagnosis>,
    policy: Policy,
    /// Opening it proved that the level works. The first worker takes it over.
    first: Mutex<Option<Sandbox>>,
}

impl Entrant {
    pub(crate) fn new(
        program: Program,
        limits: Limits,
        problem: &Problem,
        level: Level,
    ) -> Result<Self, oj_sandbox::Error> {
        let mut policy = program.policy(level);
        let named: Vec<_> = problem
            .files
            .input
            .iter()
            .chain(&problem.files.output)
            .collect();
        if !named.is_empty() {
            // A file of that name may be left from a run by hand.
            policy
                .links
                .retain(|(name, _)| named.iter().all(|own| name != own.as_str()));
            let room = problem
                .cases
                .iter()
                .map(|case| room_for_files(problem, case, limits));
            policy.scratch.0 += room.max().unwrap_or(0);
        }
        let first = Mutex::new(Some(Sandbox::open(policy.clone())?));
        Ok(Self {
            program,
            limits,
            slow_again: AtomicU32::new(0),
            killed_again: AtomicU32::new(0),
            diagnosis: OnceLock::new(),
            policy,
            first,
        })
    }

    /// A sandbox for one worker, and the command to start in it.
    pub(super) fn sandbox(&self) -> Result<(Sandbox, Command), oj_sandbox::Error> {
        let first = self.first.lock().expect("no worker panics").take();
        let sandbox = first.map_or_else(|| Sandbox::open(self.policy.clone()), Ok)?;
        let command = self.program.command(self.limits.memory, sandbox.temp_dir());
        Ok((sandbox, command))
    }
}

/// Conversion to UTF-8 can make an input half as large again.
fn room_for_files(problem: &Problem, case: &Case, limits: Limits) -> u64 {
    let size = |path: PathBuf| path.metadata().map_or(0, |file| file.len());
    let answer = Bytes(problem.answer_path(case).map_or(0, size));
    size(problem.input_path(case)) * 2 + limits.output_for(answer).0
}
