//! `grader verify`: check the problem itself.

use std::num::NonZeroU32;
use std::path::PathBuf;

use grader_engine::{
    Check, CheckStatus, CheckedSolution, Engine, Event, Job, MutantOptions, Settings, Stage,
    Verification, VerifyOptions,
};
use grader_model::{Seed, escape_control};
use grader_report::{json, junit, terminal};

use super::destination::{Destinations, Reports};
use super::options::{ProblemOptions, RunOptions, ToolOptions, engine_options, parse_count};
use super::screen::Screen;
use super::status::Status;
use super::{all, interrupt, rerun};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader verify
  grader verify quadratic.py
  grader verify --mutants --save
  grader verify -p cases/marble-escape-2 --json report.json
  grader verify --reference solve.py --validator check.py";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run only this known solution, by name or path
    #[arg(value_name = "SOLUTION", conflicts_with_all = ["all", "mutants"])]
    solution: Option<String>,
    /// Run a slow solution on every case, even once it has failed as its folder says
    #[arg(long, conflicts_with = "all")]
    every_case: bool,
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
    mutants: MutantArgs,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Mutants")]
struct MutantArgs {
    /// Make small changes to the reference's source, and report those that every case lets through
    #[arg(long, conflicts_with = "all")]
    mutants: bool,
    /// Try at most this many, from all through the source
    #[arg(long, value_name = "N", default_value = "300", requires = "mutants", value_parser = parse_count::<100_000>, allow_negative_numbers = true)]
    max_mutants: NonZeroU32,
    /// Try each survivor on the inputs of this many seeds
    #[arg(long, value_name = "N", default_value = "500", requires = "mutants", value_parser = parse_count::<1_000_000>, allow_negative_numbers = true)]
    runs: NonZeroU32,
    /// The first seed; the others count up from it
    #[arg(
        long,
        value_name = "N",
        default_value_t,
        requires = "mutants",
        allow_negative_numbers = true
    )]
    seed: Seed,
    /// Add the inputs that show survivors to be wrong to the cases
    #[arg(long, requires = "mutants")]
    save: bool,
    /// The folder to save in, from the cases' root [default: the cases' only folder, or else regression]
    #[arg(long, value_name = "FOLDER", requires = "save")]
    into: Option<PathBuf>,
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
        Event::Stage(Stage::Mutants) => show_stage("mutants"),
        Event::Stage(Stage::Counterexamples) => show_stage("survivors"),
        Event::SubmissionStarted { id, .. } => show_stage(id),
        other => screen.show_event(&other),
    };
    let mut options = reports.add_to(args.tools.add_to(engine_options(&args.problem, &args.run)));
    options.mutates = args.mutants.mutants;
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

    let verification = engine.verify(VerifyOptions {
        solution: args.solution.as_deref(),
        runs_every_case: args.every_case,
        mutants: args.mutants.mutants.then_some(MutantOptions {
            most: args.mutants.max_mutants,
            runs: args.mutants.runs,
            first_seed: args.mutants.seed,
            save: args.mutants.save,
            into: args.mutants.into.as_deref(),
        }),
    })?;
    screen.prose(&terminal::verify::summary(
        &verification,
        &|solution| stress_command(settings, solution, args.solution.as_deref()),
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
fn stress_command(settings: &Settings, solution: &CheckedSolution, named: Option<&str>) -> String {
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
    let dropped = ["--json", "--junit", "--filter", "--max-mutants"];
    let switches = Vec::from_iter(
        ["--every-case", "--mutants", "--save"]
            .into_iter()
            .chain(named),
    );
    let command = rerun::amended("stress", &dropped, &switches, &added);
    match problem.zipped {
        Some(_) => format!("{command}  # once the zip is unpacked"),
        None => command,
    }
}
