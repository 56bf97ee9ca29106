//! `grader grade`: judge a class, and write its gradebook, feedback and report.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use grader_class::{Grading, GradingOptions, Rejudge, SHARD_FILES, ShardId};
use grader_engine::{Engine, Event, Job, JudgeOptions, Stage, Submissions};
use grader_model::{ProblemSummary, counted, escape_control, parse_time};
use grader_report::terminal;
use grader_report::terminal::BOLD;

use super::destination::Destinations;
use super::options::{ProblemOptions, RunOptions, ToolOptions, engine_options};
use super::remembered;
use super::results::{Publisher, ResultOptions};
use super::screen::{self, Screen};
use super::similar::SimilarityOptions;
use super::status::Status;
use super::{all, interrupt};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader grade submissions.zip -p week3 -o graded
  grader grade submissions.zip -p homework3 --all -o graded
  grader grade clones/ -o graded --roster class.csv
  grader grade submissions.zip -o graded --gradebook canvas-export.csv
  grader grade submissions.zip -o graded --similar --starter skeleton/
  grader grade -o graded
  grader grade submissions.zip -p week3 -o shards/2 --shard 2/8";

#[derive(clap::Args)]
#[command(mut_arg("starter", |arg| arg.requires("similar")), mut_arg("earlier", |arg| arg.requires("similar")))]
pub(super) struct Args {
    /// A folder or zip: a file or folder for each student, or a course system's download [default: as
    /// in the last call with this DIR, with its flags]
    #[arg(required = false)]
    submissions: PathBuf,
    /// The folder for the results. Grading into it again reruns only what has changed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    results: ResultOptions,
    /// Grade every problem in and under the -p folder, as the parts of one homework
    #[arg(long)]
    all: bool,
    /// Grade only the Kth of N shares of the class, into a folder for `grader merge`
    #[arg(long, value_name = "K/N", allow_hyphen_values = true)]
    shard: Option<ShardId>,
    /// Run everything again, or only these students, though results are saved
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    rejudge: Option<Vec<String>>,
    /// Give each failing student a small generated input that fails, and stress those with full marks
    #[arg(long)]
    counterexamples: bool,
    /// How long to search for each student's counterexample, and again to shrink it
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = parse_time, requires = "counterexamples")]
    duration: Duration,
    /// Find the submissions whose code is most alike, for report.html. No mark depends on it
    #[arg(long, conflicts_with = "shard")]
    similar: bool,
    #[command(flatten)]
    compared: SimilarityOptions,
    /// Everyone's language, in place of detection
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    if let (Some(_), Some(flag)) = (args.shard, args.results.any_flag()) {
        anyhow::bail!(
            "{flag} is for the whole class, and a shard has only a part; give it to `grader merge`"
        );
    }
    let reports = args.results.reports(&args.output);
    let (screen, destinations) = (Screen::new(reports.takes_stdout()), Destinations::default());
    let student_count = OnceLock::new();
    let on_event = |event: Event| match (event, student_count.get()) {
        (Event::Started(setup), _) => {
            destinations.clear();
            if args.all {
                screen.line(&format!(
                    "{BOLD}{}{BOLD:#}",
                    escape_control(&setup.problem.name)
                ));
            }
            screen.line(&terminal::conditions(setup, screen.width()));
            screen.counting(*student_count.get_or_init(|| setup.programs));
        }
        (Event::Stage(Stage::Counterexamples), Some(&students)) => screen.counting(students),
        (Event::SubmissionFinished(_), _) => screen.advance(),
        // The bar counts students, and their builds and cases run side by side.
        (Event::BuildStarted { .. } | Event::BuildFinished | Event::CaseFinished, Some(_)) => {}
        (other, _) => screen.show_event(&other),
    };
    let mut options = reports.add_to(args.tools.add_to(engine_options(&args.problem, &args.run)));
    options.language.clone_from(&args.language);
    // Students' own test files must never be taken for cases.
    options.problem.skipped = [&args.submissions, &args.output]
        .into_iter()
        .chain(args.compared.paths())
        .flat_map(|path| path.canonicalize())
        .collect();
    let job = Job::Grade {
        counterexamples: args.counterexamples.then_some(args.duration),
    };
    let homework = args.all.then(|| all::find(options.clone())).transpose()?;
    let engines = match &homework {
        Some(suite) => suite.homework_engines(job, &on_event, options.sandbox)?,
        None => vec![Engine::new(options, job, &on_event, interrupt::requested)?],
    };
    let settings = Vec::from_iter(engines.iter().map(Engine::settings));
    args.results
        .check_reports([&args.submissions], &args.output)?;
    settings
        .iter()
        .try_for_each(|each| reports.check_against(each, &[]))?;

    let problems = Vec::from_iter(settings.iter().map(|each| &each.problem));
    let comparer = args
        .similar
        .then(|| args.compared.comparer(&problems, &settings[0].languages))
        .transpose()?;
    let rejudge = match args.rejudge.as_deref() {
        None => Rejudge::Nobody,
        Some([]) => Rejudge::Everyone,
        Some(ids) => Rejudge::Students(ids.into()),
    };
    let grading = Grading::open(
        GradingOptions {
            submissions: &args.submissions,
            output: &args.output,
            marking: &args.results.marking_files(),
            shard: args.shard,
            rejudge,
            compared: &Vec::from_iter(args.compared.paths().cloned()),
        },
        &settings,
    )?;
    if let Some(marking) = &grading.marking {
        grader_report::class_files::reserve(marking, &grading.results.output)?;
    }
    if args.similar {
        grading
            .results
            .output
            .reserve(grader_report::class_files::SIMILARITY_JSON.as_ref())?;
    }
    destinations.open(&reports)?;
    remembered::save(&grading.results.output)?;
    let mut students = counted(grading.class_size, "student");
    if let Some(shard) = args.shard {
        students = format!("Shard {shard}: {} of {students}", grading.count());
    }
    let problem = match &homework {
        Some(suite) => ProblemSummary::of_parts(
            all::name(suite),
            settings.iter().map(|each| each.summary()).collect(),
        ),
        None => settings[0].summary(),
    };
    screen.prose(&terminal::class_heading(
        &students,
        grading.layout(),
        &problem,
    ));
    grading.notices().for_each(screen::notice);

    let how = JudgeOptions {
        provenance: args.shard.is_some(),
        ..JudgeOptions::default()
    };
    let judged = match homework {
        Some(_) => grading.judge_homework(problem.name, &engines, how),
        None => engines[0].judge(&grading, Some(grading.store()), how),
    };
    if interrupt::requested() {
        screen.line("Interrupted. Finished work is saved, and the same command resumes.");
        return Ok(Status::Interrupted);
    }
    let mut report = judged?;
    if let Some(comparer) = comparer {
        let found = comparer.compare(grading.download(), Some(&report))?;
        found
            .notices
            .iter()
            .for_each(|notice| screen::notice(notice));
        report.similarity = Some(found);
    }
    let (results, marking) = grading.finish(&mut report)?;
    let publisher = Publisher {
        options: &args.results,
        screen: &screen,
        folder: &args.output,
        remedy: "Mend that and run the same command.",
    };
    match marking {
        Some(marking) => publisher.publish(report, marking, results, &destinations),
        None => publisher.sum_up(&report, results, &SHARD_FILES),
    }
}
