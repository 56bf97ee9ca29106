//! `grader test`: judge one program.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use grader_build::BuildError;
use grader_engine::{
    Changed, Engine, EngineError, Event, Job, JudgeOptions, NamedProgram, Options,
};
use grader_model::{Submission, Verdict};
use grader_report::baseline::Baseline;
use grader_report::terminal::{self, DIM};

use super::destination::{Destinations, Reports};
use super::options::{ProblemOptions, ProgramOptions, RunOptions, engine_options};
use super::screen::Screen;
use super::status::Status;
use super::{all, interrupt, rerun};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader test sol.cpp
  grader test ./a.out -p tests -t 1s -m 256MB
  grader test \"python3 sol.py\" --filter sample --fail-fast
  grader test sol.cpp --watch
  grader test sol.cpp --debug --stderr
  grader test --all --changed --baseline last.json
  grader test fast.rs --reference slow.py --live --json report.json";

/// On a terminal, more cases than this get a line only if there is something to say.
const LISTED_IN_FULL: usize = 25;

#[derive(clap::Args)]
#[command(mut_arg("program", |arg| arg.required(false).required_unless_present("all").default_value_if("all", "true", Some(""))))]
pub(super) struct Args {
    #[command(flatten)]
    program: ProgramOptions,
    /// Judge the solutions of every problem in and under the -p folder
    #[arg(long, conflicts_with_all = ["gradescope", "language"])]
    all: bool,
    /// Run only what a change bears on, and keep the other results from before
    #[arg(long, conflicts_with_all = ["live", "stderr", "no_cache"])]
    changed: bool,
    /// Compare with this earlier JSON report, and exit 1 only if a case that passed there fails now, or a total score is worse
    #[arg(long, value_name = "FILE", conflicts_with = "fail_fast")]
    baseline: Option<PathBuf>,
    /// Show the standard error of the cases that pass too
    #[arg(long)]
    stderr: bool,
    /// Compare with the reference's output even where an answer is stored
    #[arg(long)]
    live: bool,
    /// Skip the cases after the first that fails
    #[arg(long)]
    fail_fast: bool,
    /// Run again whenever the program or the cases change, last failures first
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
    /// Write a JSON report; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,

    /// Write a JUnit XML report; `-` is standard output
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,

    /// Write Gradescope's results.json; `-` is standard output
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    gradescope: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    args.program.refuse_stray_words("test")?;
    let reports = Reports::new(&[&args.json, &args.junit, &args.gradescope]);
    let screen = Screen::new(reports.takes_stdout());
    let mut options = reports.add_to(
        args.program
            .add_to(engine_options(&args.problem, &args.run)),
    );
    (options.keeps_stderr, options.inputs) = (args.stderr, args.watch.then(Arc::default));
    if args.all && !args.program.text.is_empty() {
        anyhow::bail!(
            "--all finds each problem's solutions by itself, so it takes no PROGRAM; name the folder with -p"
        );
    }
    // The baseline may be the very file that the JSON replaces.
    let baseline = args
        .baseline
        .as_deref()
        .map(|path| Baseline::read(path, args.all))
        .transpose()?;
    let (mut failed_last_time, mut reuses) = (HashSet::new(), args.changed);
    let mut once = || match args.all {
        true => {
            let how = all::TestOptions {
                live: args.live,
                fail_fast: args.fail_fast,
                reuses: std::mem::replace(&mut reuses, true),
                baseline: baseline.as_ref(),
            };
            all::test(
                &all::Output::new(&reports, &screen, args.run.log.verbose),
                options.clone(),
                &how,
            )
        }
        false => judge_once(
            args,
            &options,
            &reports,
            &screen,
            baseline.as_ref(),
            &mut failed_last_time,
        ),
    };
    match args.watch {
        true => super::watch::run(&args.program.text, &options, &screen, once),
        false => once(),
    }
}

/// `failed` holds the cases that failed when they last ran. They run first, and it is brought up to date.
fn judge_once(
    args: &Args,
    options: &Options,
    reports: &Reports,
    screen: &Screen,
    baseline: Option<&Baseline>,
    failed: &mut HashSet<Arc<str>>,
) -> anyhow::Result<Status> {
    let destinations = Destinations::default();
    let list = CaseList::new(screen, args.run.log.verbose);
    let on_event = |event: Event| {
        screen.show_event(&event);
        list.show_event(&event);
        if let Event::SubmissionStarted { .. } = event {
            destinations.clear();
        }
    };
    let job = Job::Test { live: args.live };
    let engine = Engine::new(options.clone(), job, &on_event, interrupt::requested)?;
    let program = NamedProgram {
        id: args.program.text.to_string_lossy().into(),
        spec: engine.settings().program(&args.program.text)?,
    };
    let own_files = program.spec.named_paths();
    reports.check_against(engine.settings(), &own_files)?;
    destinations.open(reports)?;

    let how = JudgeOptions {
        fail_fast: args.fail_fast,
        run_first: (!failed.is_empty()).then_some(&*failed),
        provenance: false,
    };
    let judged = match args.changed {
        true => Changed::open(options, true)?.judge(&engine, &program, how),
        false => engine.judge(&program, None, how),
    };
    let report = match judged {
        Ok(report) => report,
        Err(error) => {
            // A folder with no program is a mistake in the call, but an autograder still needs its report.
            if matches!(&error, EngineError::Build(BuildError::NoProgram { folder, .. }) if own_files.first() == Some(folder))
            {
                let mut report = engine.report();
                let submission = Submission::new(&program.id, &report.problem);
                report.submissions.push(submission.not_run(error.not_run()));
                destinations.write(&report)?;
            }
            return Err(error.into());
        }
    };

    let submission = &report.submissions[0];
    for (case, result) in report.cases(submission) {
        if result.verdict.is_failure() {
            failed.insert(Arc::clone(&case.name));
        } else if result.verdict == Verdict::Accepted {
            failed.remove(&case.name);
        }
    }
    let summary = terminal::summary(&report, submission, &rerun::command, screen.width());
    screen.print(&summary);
    let changes = baseline
        .map(|it| it.compare(std::slice::from_ref(&report), false))
        .transpose();
    destinations.write_compared(&report, changes.as_ref().ok().and_then(Option::as_ref))?;
    let Some(changes) = changes? else {
        return Ok(Status::of_submission(submission));
    };
    screen.prose(&format!("\n{}", terminal::suite::changes(&changes)));
    Ok(Status::of_changes(&changes))
}

/// Prints the header, and a line for each case as it is settled.
struct CaseList<'a> {
    screen: &'a Screen,
    lists_all: AtomicBool,
    has_objective: AtomicBool,
    name_width: AtomicUsize,
    listed: AtomicUsize,
}

impl<'a> CaseList<'a> {
    fn new(screen: &'a Screen, verbose: bool) -> Self {
        Self {
            screen,
            lists_all: AtomicBool::new(verbose || !screen.is_terminal()),
            name_width: AtomicUsize::new(0),
            has_objective: AtomicBool::new(false),
            listed: AtomicUsize::new(0),
        }
    }

    fn show_event(&self, event: &Event) {
        let (screen, lists_all) = (self.screen, self.lists_all.load(Ordering::Relaxed));
        match *event {
            Event::SubmissionStarted { id, setup } => {
                screen.line(&terminal::header(id, setup, screen.width()));
                screen.counting(setup.problem.cases.len());
                self.has_objective
                    .store(setup.problem.better.is_some(), Ordering::Relaxed);
                self.name_width
                    .store(terminal::name_width(setup.problem), Ordering::Relaxed);
                self.lists_all.fetch_or(
                    setup.problem.cases.len() <= LISTED_IN_FULL,
                    Ordering::Relaxed,
                );
            }
            // Whoever pressed Ctrl-C wants their prompt, and not a list of all that is left.
            Event::CaseSettled { result, .. }
                if result.verdict == Verdict::Skipped && interrupt::requested() => {}
            Event::CaseSettled { case, result } if lists_all || result.cause.is_some() => {
                let listed = self.listed.fetch_add(1, Ordering::Relaxed);
                if lists_all || listed < LISTED_IN_FULL {
                    screen.line(&terminal::case_line(
                        &case.name,
                        result,
                        self.has_objective.load(Ordering::Relaxed),
                        self.name_width.load(Ordering::Relaxed),
                        screen.window(),
                    ));
                } else if listed == LISTED_IN_FULL {
                    screen.line(&format!("{DIM}…    --verbose lists every case{DIM:#}"));
                }
            }
            Event::Finished if self.listed.load(Ordering::Relaxed) > 0 => screen.line(""),
            _ => {}
        }
    }
}
