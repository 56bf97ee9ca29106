//! `grader kit`: write the part of a problem that students may have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_engine::{Engine, Event, Job, WrittenKit};
use grader_files::TempFolder;
use grader_model::{counted, escape_control, some_of};
use grader_report::terminal::{BOLD, DIM, GOOD};
use walkdir::WalkDir;

use super::init::folder;
use super::options::{JUDGING_FLAGS, ProblemOptions, RunOptions, engine_options, hiding};
use super::screen::{self, Screen};
use super::status::Status;
use super::{all, interrupt};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader kit for-students -p week3
  grader kit for-students -p homework3 --all";

/// A folder with more files than this is listed as a count.
const LISTED_IN_FULL: usize = 8;

#[derive(clap::Args)]
#[command(mut_args(hiding(&JUDGING_FLAGS)), mut_args(hiding(&["reference"])))]
pub(super) struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write a kit for every problem in and under the -p folder
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let (screen, options) = (Screen::new(false), engine_options(&args.problem, &args.run));
    if !options.problem.filter.is_empty() {
        anyhow::bail!(
            "a kit has every visible case, so it takes no --filter; hide a group with `hidden = true` in problem.toml"
        );
    }
    folder::check(&args.folder)?;
    let (job, on_event) = (Job::Test { live: false }, |event: Event| {
        screen.show_event(&event)
    });
    let homework = args.all.then(|| all::find(options.clone())).transpose()?;
    let engines = match &homework {
        Some(suite) => suite.homework_engines(job, &on_event, options.sandbox)?,
        None => vec![Engine::new(options, job, &on_event, interrupt::requested)?],
    };
    // The kit is tried out away from the problem, where no grader.toml can lend it anything.
    let trial = TempFolder::new()?;
    let mut kits = Vec::new();
    for engine in &engines {
        let place = PathBuf::from(engine.settings().summary().path.unwrap_or_default());
        kits.push((engine.kit(&trial.folder.join("kit").join(&place))?, place));
    }
    let names = folder::fill(&args.folder, |staging| {
        copy_tree(&trial.folder.join("kit"), staging)
    })?;
    screen.clear_progress();
    for (kit, place) in &kits {
        show(
            &screen,
            kit,
            &args.folder.join(place),
            names.iter().flat_map(|name| name.strip_prefix(place)),
        );
    }
    Ok(Status::Success)
}

/// Gives the paths of the files.
fn copy_tree(from: &Path, to: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(from).sort_by_file_name() {
        let entry = entry?;
        let name = entry
            .path()
            .strip_prefix(from)
            .expect("the walk stays inside");
        if entry.file_type().is_dir() {
            fs::create_dir_all(to.join(name))?;
        } else {
            fs::copy(entry.path(), to.join(name))?;
            names.push(name.into());
        }
    }
    Ok(names)
}

fn show<'a>(
    screen: &Screen,
    kit: &WrittenKit,
    folder: &Path,
    files: impl Iterator<Item = &'a Path>,
) {
    let shown = |path: &Path| escape_control(&path.to_string_lossy());
    let tried = if kit.is_tried {
        ", tried with the reference"
    } else {
        ""
    };
    let (cases, limits) = (counted(kit.visible_cases, "case"), kit.limits);
    screen.line(&format!(
        "{BOLD}{}{BOLD:#}  {cases}, {} s and {}{tried}",
        shown(folder.components().as_path()),
        limits.time.as_secs_f64(),
        limits.memory
    ));
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    files.for_each(|file| {
        folders
            .entry(file.with_file_name(""))
            .or_default()
            .push(shown(file))
    });
    for (folder, files) in folders {
        let is_long = files.len() > LISTED_IN_FULL && !folder.as_os_str().is_empty();
        let lines = if is_long {
            vec![format!(
                "{}  {DIM}{}{DIM:#}",
                shown(&folder),
                counted(files.len(), "file")
            )]
        } else {
            files
        };
        lines
            .iter()
            .for_each(|line| screen.line(&format!("  {GOOD}written{GOOD:#}  {line}")));
    }
    kit.withheld
        .iter()
        .for_each(|what| screen.line(&format!("  {DIM}withheld{DIM:#} {}", escape_control(what))));
    if kit.hidden_cases == 0 {
        screen::notice(
            "no case is hidden, so students get them all; to keep some back, move them to a folder named secret",
        );
    }
    let to_read = [
        (
            &kit.checker_files,
            "students can read the checker, so see that it gives no solution away",
        ),
        (
            &kit.cut_files,
            "hidden tests were cut out, but not their fixtures and helpers or the data that those name, so read",
        ),
    ];
    for (files, advice) in to_read.into_iter().filter(|(files, _)| !files.is_empty()) {
        screen::notice(&format!(
            "{advice}: {}",
            some_of(&Vec::from_iter(files.iter().map(|path| shown(path))))
        ));
    }
}
