//! `grader init`: start a problem, and say what to run on it.

mod bundle;
pub(super) mod folder;
mod from_cases;

use std::path::{Path, PathBuf};

use bundle::Bundle;
use clap::builder::PossibleValuesParser;
use grader_formats::{LoadOptions, load_problem};
use grader_model::{counted, escape_control};
use grader_report::terminal::{BOLD, DIM};

use super::screen::Screen;
use super::status::Status;
use super::{interrupt, rerun};

const EXAMPLES: &str = "\
Examples:
  grader init week3
  grader init .
  grader init week2 --from-cases";

/// Source extensions, in the order of how likely their toolchains are to be installed.
const COMMON_EXTENSIONS: [&str; 3] = ["c", "py", "cpp"];

#[derive(clap::Args)]
pub(super) struct Args {
    /// A new folder, or one that holds nothing but dot-files
    #[arg(
        value_name = "DIR",
        required = false,
        required_unless_present = "from_cases",
        default_value_if("from_cases", "true", ".")
    )]
    folder: PathBuf,
    /// Draft [input] from the inputs that DIR has already, and add it to problem.toml
    #[arg(long, conflicts_with = "example")]
    from_cases: bool,
    /// Write this bundled problem, with its cases and known solutions
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Bundle::example_names()))]
    example: Option<String>,
}

pub(super) fn examples() -> String {
    let bundled =
        Bundle::example_names().map(|name| format!("\n  grader init demo --example {name}"));
    EXAMPLES.to_owned() + &bundled.collect::<String>()
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    // The work is brief, so Ctrl-C waits for it and leaves no part of a problem.
    interrupt::listen()?;
    if args.from_cases {
        return from_cases::run(&args.folder);
    }
    let bundle = match &args.example {
        Some(name) => Bundle::example(name).expect("a name that clap has checked"),
        None => Bundle::STARTER,
    };
    let files = folder::fill(&args.folder, |staging| bundle.unpack(staging))?;

    let can_generate = load_problem(&LoadOptions {
        path: Some(args.folder.clone()),
        ..LoadOptions::default()
    })
    .is_ok_and(|new| new.generator.is_some() || new.input.is_some());

    let screen = Screen::new(false);
    screen.line(&format!(
        "Wrote {} in {BOLD}{}{BOLD:#}: {}. Try these:\n",
        args.example.as_deref().unwrap_or("a starter problem"),
        escape_control(&args.folder.to_string_lossy()),
        counted(files.len(), "file"),
    ));
    if args.folder != Path::new(".") {
        // `cd` would take such a name for an option.
        let is_dashed = args.folder.to_string_lossy().starts_with('-');
        let folder = Path::new(if is_dashed { "." } else { "" }).join(&args.folder);
        screen.line(&format!("  cd {}", rerun::quoted(folder.as_os_str())));
    }
    for (purpose, command) in next_steps(&files, can_generate) {
        screen.line(&format!("  {command}\n      {DIM}{purpose}{DIM:#}"));
    }
    if args.example.is_none() {
        screen.line("\nproblem.toml says how to make it your own. Its programs need python3.");
    }
    Ok(Status::Success)
}

/// Commands that a problem with these files can run, each after its purpose.
fn next_steps(files: &[PathBuf], can_generate: bool) -> Vec<(&'static str, String)> {
    let solution = |kind: &str| {
        let folder = Path::new("submissions").join(kind);
        let rarity = |file: &&PathBuf| {
            let is_own = |common: &&str| file.extension().is_some_and(|own| own == *common);
            let place = COMMON_EXTENSIONS.iter().position(is_own);
            place.unwrap_or(COMMON_EXTENSIONS.len())
        };
        let solutions = files.iter().filter(|file| file.parent() == Some(&folder));
        let chosen = solutions.min_by_key(rarity)?;
        Some(rerun::quoted(chosen.as_os_str()))
    };
    let has = |name: &str| files.iter().any(|file| file.starts_with(name));
    let steps = [
        (
            "judge a right solution",
            solution("accepted").map(|path| format!("grader test {path}")),
        ),
        (
            "find a small input that a wrong solution fails",
            match solution("wrong_answer") {
                Some(path) if can_generate => Some(format!("grader stress {path}")),
                _ => None,
            },
        ),
        (
            "add cases, with their answers",
            can_generate.then(|| "grader generate --count 10".into()),
        ),
        (
            "check the inputs, the answers and every known solution",
            Some("grader verify".into()),
        ),
        (
            "grade a class, then open graded/report.html",
            has("example-class/hand-ins")
                .then(|| "grader grade example-class/hand-ins -o graded".into()),
        ),
    ];
    steps
        .into_iter()
        .filter_map(|(purpose, command)| Some((purpose, command?)))
        .collect()
}
