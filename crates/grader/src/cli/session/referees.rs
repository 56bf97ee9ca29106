//! Makes the checkers and the interactor ready to run.

use std::time::Duration;

use oj_sandbox::Bytes;

use crate::cli::screen::Screen;
use crate::judge::{Appointed, Entrant, Limits, Role};
use crate::problem::{Problem, Referee};
use crate::program::{ProgramError, Spec, Workshop};

/// The least that a referee gets, unless the problem says.
const TIME: Duration = Duration::from_secs(5);
const MEMORY: Bytes = Bytes::mib(2048);

/// Builds the problem's referees, which will see the output of programs `under` those limits.
pub(super) fn appoint(
    problem: &Problem,
    under: Limits,
    workshop: &Workshop,
    screen: &Screen,
) -> Result<Vec<Appointed>, ProgramError> {
    let interactor = problem
        .interactor
        .iter()
        .map(|referee| (Role::Interactor, referee));
    let checkers = problem
        .checkers
        .iter()
        .map(|referee| (Role::Checker, referee));
    let appoint = |(role, referee): (Role, &Referee)| {
        let spec = Spec::own(&referee.program, problem, workshop.languages)?;
        let program = super::prepare_own(workshop, role, &spec, screen)?;
        let limits = Limits {
            time: referee.limits.time.unwrap_or(TIME.max(under.time * 2)),
            memory: referee.limits.memory.unwrap_or(MEMORY.max(under.memory)),
            output: referee.limits.output,
        };
        let entrant = Entrant::referee(program, limits, under, problem, workshop.level)?;
        Ok(Appointed {
            role,
            referee: referee.clone(),
            spec,
            entrant,
        })
    };
    interactor.chain(checkers).map(appoint).collect()
}
