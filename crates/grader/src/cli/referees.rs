//! Checkers and interactors, from flags and settings to programs that are ready to run.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{anyhow, bail};
use oj_sandbox::Bytes;

use super::options::ProblemOptions;
use super::screen::Screen;
use super::session;
use crate::judge::{Appointed, Entrant, Limits, Role};
use crate::problem::{OwnProgram, Problem, Protocol, Referee, Source};
use crate::program::{ProgramError, Spec, Workshop};

/// The least that a referee gets, unless the problem says.
const TIME: Duration = Duration::from_secs(5);
const MEMORY: Bytes = Bytes::mib(2048);

/// Puts what the flags say in place of what the problem says.
pub(super) fn override_with(options: &ProblemOptions, problem: &mut Problem) -> anyhow::Result<()> {
    let given = |role: Role, text: &OsString, stated: Option<&Referee>| {
        let protocol = options.protocol.or(stated.map(|stated| stated.protocol)).ok_or_else(|| {
            anyhow!(
                "--{role} needs --protocol, since exit codes mean something else in each; give one of {}",
                Protocol::choices(role == Role::Interactor)
            )
        })?;
        anyhow::Ok(Referee {
            program: OwnProgram {
                source: Source::Given(text.clone()),
                origin: format!("--{role}"),
            },
            protocol,
            scale: stated.map(|stated| stated.scale).unwrap_or_default(),
            limits: stated.map(|stated| stated.limits).unwrap_or_default(),
        })
    };
    if let Some(text) = &options.checker {
        problem.checkers = vec![given(Role::Checker, text, problem.checkers.first())?];
    }
    if let Some(text) = &options.interactor {
        problem.interactor = Some(given(Role::Interactor, text, problem.interactor.as_ref())?);
    }
    if let (Some(protocol), None, None) = (options.protocol, &options.checker, &options.interactor)
    {
        if problem.referees().next().is_none() {
            bail!(
                "--protocol is that of a checker or an interactor, and there is none; pass --checker or --interactor too"
            );
        }
        let referees = problem.interactor.iter_mut().chain(&mut problem.checkers);
        referees.for_each(|referee| referee.protocol = protocol);
    }
    give_way_to_comparison(options, problem)?;
    problem.drop_foreign_referee_args();
    problem.check_referees().map_err(|message| anyhow!(message))
}

fn give_way_to_comparison(options: &ProblemOptions, problem: &mut Problem) -> anyhow::Result<()> {
    let flags = [
        (options.compare.is_some(), "--compare"),
        (options.float_tolerance.is_some(), "--float-tolerance"),
        (options.ignore_case, "--ignore-case"),
    ];
    let Some((_, flag)) = flags.into_iter().find(|&(is_given, _)| is_given) else {
        return Ok(());
    };
    if problem.interactor.is_some() || problem.passes.get() > 1 {
        bail!(
            "{flag} can't apply, since this problem has no single output to compare; leave it out"
        );
    }
    if problem.checkers.is_empty() {
        return Ok(());
    }
    if options.compare.is_none() || options.checker.is_some() {
        bail!(
            "{flag} can't apply, since a checker judges the outputs; leave it out, or compare in place of the problem's checker with --compare MODE"
        );
    }
    problem.checkers.clear();
    problem
        .notices
        .push("--compare takes the place of this problem's checker".into());
    Ok(())
}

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
        let program = session::prepare_own(workshop, role, &spec, screen)?;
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
