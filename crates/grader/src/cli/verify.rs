//! `grader verify`: check the problem itself.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::destination::ReportOptions;
use super::options::{ProblemOptions, RunOptions, ToolOptions};
use super::screen::{self, Screen};
use super::session::{self, Session};
use super::tools::Tools;
use super::{Status, interrupt, rerun};
use crate::authoring::verify::{self, Entry, Judged, Known, Progress, Standing, Timing};
use crate::judge::{Entrant, Report, Submission, Verdict};
use crate::problem::Problem;
use crate::program::{ProgramError, Spec};
use crate::report::json;
use crate::report::terminal::{self, BOLD, DIM, counted, inert};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader verify
  grader verify -p cases/marble-escape-2 --json report.json
  grader verify --reference solve.py --validator check.py";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write a JSON report; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let reports = ReportOptions::only_json(args.json.clone());
    let screen = Screen::new(reports.takes_stdout());
    let session = Session::open(&args.problem, &args.run)?;
    let problem = &session.problem;
    let mut tools = Tools::read(&session, &args.tools, &[])?;
    if let (None, Some(case)) = (&tools.reference, problem.unanswered(false).next()) {
        bail!(
            "{} has no answer and there is no reference; add the answer, or pass --reference PROGRAM or set `reference` in problem.toml",
            problem.shown(&problem.input_path(case)).display()
        );
    }
    let mut notices = session.notices.clone();
    let folder = verify::submissions_folder(problem);
    let known = folder
        .as_ref()
        .map(|folder| solutions(problem, folder, &mut notices))
        .transpose()?
        .unwrap_or_default();
    let read = |known: &Known| session.candidate(known.path.as_os_str(), None);
    let specs: Vec<Spec> = known.iter().map(read).collect::<Result<_, _>>()?;
    let mut secrets = tools.secrets(&session, &specs, &reports)?;
    folder
        .into_iter()
        .for_each(|folder| secrets.hide_program(folder));
    let has_generator = tools.generator.take().is_some();

    let (level, prepared) = session.contained(secrets, &screen, |workshop| {
        let tools = tools.prepare(&session, workshop, &screen)?;
        let enter = |spec| match session::prepare(workshop, spec, &screen)
            .and_then(|program| session.enter(program, workshop.level))
        {
            Err(
                error @ (ProgramError::Sandbox(_)
                | ProgramError::Interrupted
                | ProgramError::Usage(_)),
            ) => Err(error),
            // One solution's failure is no reason to leave the others unchecked.
            entrant => Ok(entrant),
        };
        Ok((
            tools,
            specs.iter().map(enter).collect::<Result<Vec<_>, _>>()?,
        ))
    })?;
    let (tools, entrants) = prepared?;
    notices.extend(session.exposure(level));
    notices.extend(tools.validators.notices());
    let destinations = reports.open()?;
    let judge = session.judge(level, tools.announce(entrants.iter().flatten()));
    screen.line(&format!(
        "{BOLD}{}{BOLD:#}, {}, {}\n{DIM}sandbox {level} · {}{DIM:#}\n",
        inert(&problem.name),
        counted(problem.cases.len(), "case"),
        counted(known.len(), "solution"),
        counted(judge.jobs.get(), "job"),
    ));
    let entries = known
        .into_iter()
        .zip(entrants)
        .map(|(known, entrant)| entry(problem, known, entrant))
        .collect();
    screen.tallying("runs");
    let verification = verify::verify(
        &judge,
        tools.reference.as_ref(),
        &tools.validators,
        entries,
        &|progress| match progress {
            Progress::Stage(name) => screen.remark(format!("· {}", inert(name))),
            Progress::Case => screen.advance(),
        },
    );
    screen.clear_progress();
    notices.extend(
        judge
            .conversion_notice()
            .inspect(|notice| screen::notice(notice)),
    );
    let hunt = |solution: &Judged| {
        stress_command(problem, solution, has_generator, tools.reference.is_some())
    };
    screen.print(&terminal::verify::summary(
        problem,
        &verification,
        &hunt,
        screen.width(),
    ));

    let verify::Verification {
        checks,
        solutions,
        timing,
    } = verification;
    let report = Report {
        problem,
        level: Some(level),
        submissions: solutions
            .into_iter()
            .map(|solution| solution.submission)
            .collect(),
        notices,
        interrupted: interrupt::requested(),
    };
    let suggestion = timing.as_ref().map(Timing::suggestion);
    for destination in destinations {
        destination.write_with(|out| json::verify::write(&report, &checks, suggestion, out))?;
    }
    Ok(match checks.iter().map(|check| check.standing()).max() {
        Some(Standing::BadFile) => Status::Usage,
        Some(Standing::JudgeError) => Status::JudgeError,
        Some(Standing::Failed) => Status::Failed,
        _ => Status::Holds,
    })
}

fn solutions(
    problem: &Problem,
    folder: &Path,
    notices: &mut Vec<String>,
) -> anyhow::Result<Vec<Known>> {
    let shown = problem.shown(folder);
    let (known, unclaimed) = verify::known_solutions(folder).map_err(|cause| {
        anyhow!(
            "can't read all of {}: {cause}; check its permissions",
            shown.display()
        )
    })?;
    if !unclaimed.is_empty() {
        let warning = format!(
            "not checked: {} in {}; a solution's verdict is known only in accepted, partially_accepted, wrong_answer, time_limit_exceeded or run_time_error",
            unclaimed.join(", "),
            shown.display()
        );
        screen::warning(&warning);
        notices.push(warning);
    }
    Ok(known)
}

fn entry(problem: &Problem, known: Known, entrant: Result<Entrant, ProgramError>) -> Entry {
    let entrant = entrant.map_err(|error| {
        let unrun = |verdict| Submission::unrun(&known.id, problem, verdict, error.to_string());
        Box::new(match &error {
            ProgramError::Compile(error) => Submission {
                compile_error: Some(error.clone()),
                ..unrun(Verdict::CompileError)
            },
            _ => unrun(Verdict::JudgeError),
        })
    });
    (known, entrant)
}

/// The user's flags are kept, and what the problem lacks is left for them to fill in.
fn stress_command(
    problem: &Problem,
    solution: &Judged,
    has_generator: bool,
    has_reference: bool,
) -> String {
    let mut added = vec![problem.shown(&solution.known.path).into(), "--save".into()];
    for (has, words) in [
        (has_generator, ["--generator", "GENERATOR"]),
        (has_reference, ["--reference", "REFERENCE"]),
    ] {
        added.extend(words.into_iter().filter(|_| !has).map(Into::into));
    }
    let command = rerun::amended("stress", &["--json", "--filter"], &[], &added);
    match problem.zipped {
        Some(_) => format!("{command}  # once the zip is unpacked"),
        None => command,
    }
}
