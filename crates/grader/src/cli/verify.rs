//! `grader verify`: check the problem itself.

use std::path::PathBuf;

use grader_engine::{
    Check, CheckStatus, CheckedSolution, Engine, Event, Job, Settings, Stage, Verification,
};
use grader_model::escape_control;
use grader_report::{json, junit, terminal};

use super::destination::{Destinations, Reports};
use super::options::{ProblemOptions, RunOptions, ToolOptions, engine_options, hiding};
use super::screen::Screen;
use super::status::Status;
use super::{all, interrupt, rerun};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader verify
  grader verify -p cases/marble-escape-2 --json report.json
  grader verify --reference solve.py --validator check.py";

#[derive(clap::Args)]
#[command(mut_args(hiding(&["generator"])))]
pub(super) struct Args {
    /// Write a JSON report; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a JUnit XML report, with a test for each check; `-` is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Take every problem in and under the -p folder
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let reports = Reports::new(&[&args.json, &args.junit]);
    let (screen, destinations) = (Screen::new(reports.takes_stdout()), Destinations::default());
    let show_stage = |name: &str| screen.set_remark(format!("· {}", escape_control(name)));
    let on_event = |event: Event| match event {
        Event::Started(setup) => {
            destinations.clear();
            screen.line(&terminal::verify::header(setup));
            screen.spin_counting("runs");
        }
        Event::Stage(Stage::Inputs) => show_stage("inputs"),
        Event::Stage(Stage::Answers) => show_stage("answers"),
        Event::Stage(Stage::AnswersAgain) => show_stage("answers again"),
        Event::SubmissionStarted { id, .. } => show_stage(id),
        other => screen.show_event(&other),
    };
    let options = reports.add_to(args.tools.add_to(engine_options(&args.problem, &args.run)));
    if args.all {
        return all::verify(
            &all::Output::new(&reports, &screen, args.run.log.verbose),
            options,
        );
    }
    let engine = Engine::new(options, Job::Verify, &on_event, interrupt::requested)?;
    let settings = engine.settings();
    reports.check_against(settings, &engine.known_solution_paths()?)?;
    destinations.open(&reports)?;

    let verification = engine.verify()?;
    screen.prose(&terminal::verify::summary(
        &verification,
        &|solution| stress_command(settings, solution),
        screen.width(),
    ));
    let (name, all) = (&settings.problem.name, std::slice::from_ref(&verification));
    destinations.write_as(&|out| json::verify::write(&verification, out), &|out| {
        junit::write_verifications(name, all, out)
    })?;
    Ok(status_of(&verification))
}

pub(super) fn status_of(verification: &Verification) -> Status {
    match verification.checks.iter().map(Check::status).max() {
        Some(CheckStatus::BadFile) => Status::Usage,
        Some(CheckStatus::JudgeError) => Status::JudgeError,
        Some(CheckStatus::Failed) => Status::Failed,
        _ => Status::Success,
    }
}

/// The command that would find a case to catch a solution. It keeps the user's flags, and leaves what
/// the problem lacks for them to fill in.
fn stress_command(settings: &Settings, solution: &CheckedSolution) -> String {
    let problem = &settings.problem;
    let mut added = vec![problem.shown(&solution.known.program.path).into()];
    if problem
        .package
        .iter()
        .all(|package| package.takes_new_cases)
    {
        added.push("--save".into());
    }
    let (has_generator, has_reference) = settings.has_generator_and_reference();
    if !has_generator {
        added.extend(["--generator".into(), "GENERATOR".into()]);
    }
    if !has_reference {
        added.extend(["--reference".into(), "REFERENCE".into()]);
    }
    let command = rerun::amended("stress", &["--json", "--junit", "--filter"], &[], &added);
    match problem.zipped {
        Some(_) => format!("{command}  # once the zip is unpacked"),
        None => command,
    }
}
