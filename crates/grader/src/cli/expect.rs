//! `grader expect`: write answers from the reference.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use grader_engine::{AnswerStatus, Engine, Event, Job, Writes};
use grader_report::terminal;

use super::destination::{Destinations, Reports};
use super::options::{ProblemOptions, RunOptions, engine_options};
use super::screen::Screen;
use super::status::Status;
use super::{all, interrupt};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader expect --reference solve.py
  grader expect -p cases/marble-escape-2 --check
  grader expect --update --filter secret/large
  grader expect --all --check --junit answers.xml";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write nothing, and exit 1 if an answer is missing or stale
    #[arg(long, conflicts_with = "update")]
    check: bool,
    /// Replace stale answers too
    #[arg(long)]
    update: bool,
    /// Take every problem in and under the -p folder
    #[arg(long)]
    all: bool,
    /// Write a JSON report; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a JUnit XML report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let reports = Reports::new(&[&args.json, &args.junit]);
    let (screen, destinations) = (Screen::new(reports.takes_stdout()), Destinations::default());
    let writes = match (args.check, args.update) {
        (true, _) => Writes::Nothing,
        (_, true) => Writes::MissingAndStale,
        _ => Writes::Missing,
    };
    let options = reports.add_to(engine_options(&args.problem, &args.run));
    if args.all {
        return all::expect(
            &all::Output::new(&reports, &screen, args.run.log.verbose),
            options,
            writes,
        );
    }
    let state = Mutex::new((terminal::expect::AnswerLog::default(), Status::Success));
    let name_width = OnceLock::new();
    let on_event = |event: Event| match event {
        Event::Started(setup) => {
            destinations.clear();
            name_width.get_or_init(|| terminal::name_width(setup.problem));
            screen.counting(setup.problem.cases.len());
        }
        Event::AnswerSettled { case, status } => {
            let (log, worst) = &mut *state.lock().expect("no worker panics");
            *worst = status_of(status, args.check).max(*worst);
            let name_width = name_width.get().copied().unwrap_or(0);
            if let Some(line) = log.record(&case.name, status, name_width, screen.width()) {
                screen.line(&line);
            }
        }
        other => screen.show_event(&other),
    };
    let engine = Engine::new(
        options,
        Job::Expect(writes),
        &on_event,
        interrupt::requested,
    )?;
    reports.check_against(engine.settings(), &[])?;
    destinations.open(&reports)?;
    destinations.write(&engine.expect()?)?;
    drop(engine);
    let (log, status) = state.into_inner().expect("no worker panics");
    screen.print(&log.summary());
    Ok(status)
}

pub(super) fn status_of(answer: &AnswerStatus, is_check: bool) -> Status {
    match answer {
        AnswerStatus::Missing | AnswerStatus::Stale(_) if is_check => Status::Failed,
        AnswerStatus::Failed(failure) if !failure.result.has_bad_file() => Status::JudgeError,
        AnswerStatus::Failed(_)
        | AnswerStatus::Unwritable(_)
        | AnswerStatus::Linked(_)
        | AnswerStatus::Handwritten(_) => Status::Usage,
        AnswerStatus::Skipped => Status::Interrupted,
        _ => Status::Success,
    }
}
