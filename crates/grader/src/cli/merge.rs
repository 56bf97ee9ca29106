//! `grader merge`: join the shards of a `grade` into one gradebook, feedback and report.

use std::path::PathBuf;

use grader_class::Merge;
use grader_files::resolved;
use grader_model::{Report, counted};
use grader_report::terminal::{self, DIM};
use oj_sandbox::Level;

use super::destination::Destinations;
use super::options::LogOptions;
use super::remembered;
use super::results::{Publisher, ResultOptions};
use super::screen::{self, Screen};
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader merge shards/* -o graded
  grader merge shards/* -o graded --roster class.csv --gradebook canvas-export.csv";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders that `grade --shard K/N` wrote, one for each K, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// The folder for the results. Merging into it again applies your overrides
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    results: ResultOptions,

    #[command(flatten)]
    pub log: LogOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let reports = args.results.reports(&args.output);
    let (screen, destinations) = (Screen::new(reports.takes_stdout()), Destinations::default());
    // From the second time on, `merge all/* -o all/graded` names the output too.
    let mut shards = args.shards.clone();
    shards.retain(|shard| !args.output.exists() || resolved(shard) != resolved(&args.output));
    if shards.is_empty() {
        shards.clone_from(&args.shards);
    }
    let mut merge = Merge::read(&shards, &args.output)?;
    args.results.check_reports(
        shards.iter().chain(&merge.report.problem_folders),
        &args.output,
    )?;
    let (results, marking) = merge.open_output(&args.output, &args.results.marking_files())?;
    grader_report::class_files::reserve(&marking, &results.output)?;
    destinations.open(&reports)?;
    remembered::save(&results.output)?;

    let Report {
        problem,
        submissions,
        layout,
        sandbox,
        notices,
        ..
    } = &merge.report;
    screen.prose(&terminal::class_heading(
        &counted(submissions.len(), "student"),
        layout.as_deref().unwrap_or_default(),
        problem,
    ));
    screen.line(&format!(
        "{DIM}{} · sandbox {}{DIM:#}\n",
        counted(merge.shard_count(), "shard"),
        sandbox.map_or("", Level::name)
    ));
    for notice in notices
        .opening
        .iter()
        .chain(&marking.notices)
        .chain(&notices.closing)
    {
        screen::notice(notice);
    }
    for warning in &merge.warnings {
        screen::warning(warning);
    }
    let remedy = format!(
        "Mend that, grade {} again, and merge again.",
        merge.with_judge_errors.as_deref().unwrap_or_default()
    );
    let publisher = Publisher {
        options: &args.results,
        screen: &screen,
        folder: &args.output,
        remedy: &remedy,
    };
    publisher.publish(merge.move_into(&results)?, marking, results, &destinations)
}
