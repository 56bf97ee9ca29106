//! `grader similar`: find the submissions in a class whose code is most alike.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use grader_build::Languages;
use grader_class::{Comparer, Download};
use grader_files::atomic::temp_file_in;
use grader_files::write_remedy;
use grader_formats::{LoadOptions, load_problem};
use grader_model::{Problem, Similarity, escape_control};
use grader_report::class_files::SIMILARITY_JSON;
use grader_report::terminal::GOOD;
use grader_report::{html, json, terminal};

use super::screen::{self, Screen};
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader similar submissions.zip
  grader similar submissions.zip --starter skeleton/ --earlier 2025.zip -o similar";

type Writer = fn(&Similarity, &mut dyn Write) -> io::Result<()>;

/// Each file, and words near its start by which an earlier one is known.
const FILES: [(&str, &str, Writer); 2] = [
    (
        "similarity.html",
        "<title>Similar submissions",
        html::write_similarity,
    ),
    (
        SIMILARITY_JSON,
        r#""kind": "similarity""#,
        json::similarity::write,
    ),
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder or zip: a file or folder for each student, or a course system's download
    submissions: PathBuf,
    /// The folder for similarity.html and similarity.json
    #[arg(short, long, value_name = "DIR", default_value = "similarity")]
    output: PathBuf,
    /// The problem, whose included files and visible tests are starter code too
    #[arg(short, long, value_name = "PATH")]
    problem: Option<PathBuf>,
    #[command(flatten)]
    compared: SimilarityOptions,
}

#[derive(clap::Args)]
pub(super) struct SimilarityOptions {
    /// Code that everyone was given, which counts for no similarity
    #[arg(long, value_name = "DIR")]
    starter: Vec<PathBuf>,
    /// An earlier class's submissions, to compare this one's with
    #[arg(long, value_name = "DIR")]
    earlier: Vec<PathBuf>,
}

impl SimilarityOptions {
    pub(super) fn comparer(
        &self,
        problems: &[&Problem],
        languages: &Languages,
    ) -> anyhow::Result<Comparer> {
        Ok(Comparer::new(
            &self.starter,
            &self.earlier,
            problems,
            languages,
        )?)
    }

    /// These hold no student of this class, even if they lie among the submissions.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.starter.iter().chain(&self.earlier)
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    for (name, words, _) in FILES {
        check_replaceable(&args.output.join(name), words)?;
    }
    let load = |path: &PathBuf| {
        load_problem(&LoadOptions {
            path: Some(path.clone()),
            allow_no_cases: true,
            ..LoadOptions::default()
        })
    };
    let (problem, languages) = (
        args.problem.as_ref().map(load).transpose()?,
        Languages::built_in(),
    );
    let comparer = args
        .compared
        .comparer(&Vec::from_iter(&problem), &languages)?;
    let own = args.submissions.canonicalize().unwrap_or_default();
    let others = args
        .compared
        .paths()
        .chain(&args.problem)
        .chain([&args.output])
        .flat_map(|path| path.canonicalize());
    let class = Download::open(
        &args.submissions,
        &languages,
        &Vec::from_iter(others.filter(|path| !own.starts_with(path))),
    )?;
    let found = comparer.compare(&class, None)?;
    class
        .notices
        .iter()
        .chain(&found.notices)
        .for_each(|notice| screen::notice(notice));

    let screen = Screen::new(false);
    screen.print(&terminal::similarity::summary(&found));
    for (name, _, writer) in FILES {
        let path = args.output.join(name);
        let write = || {
            fs::create_dir_all(&args.output)?;
            let mut out = BufWriter::new(temp_file_in(&args.output)?);
            writer(&found, &mut out)?;
            io::Result::Ok(out.into_inner()?.persist(&path)?)
        };
        write().map_err(|cause| {
            anyhow!(
                "can't write {}: {cause}; {}",
                path.display(),
                write_remedy(&cause, "name another folder with -o")
            )
        })?;
        screen.line(&format!(
            "{GOOD}written{GOOD:#} {}",
            escape_control(&path.to_string_lossy())
        ));
    }
    Ok(Status::Success)
}

fn check_replaceable(path: &Path, words: &str) -> anyhow::Result<()> {
    let mut start = Vec::new();
    if File::open(path)
        .and_then(|file| file.take(1024).read_to_end(&mut start))
        .is_ok()
        && !String::from_utf8_lossy(&start).contains(words)
    {
        bail!(
            "{} wasn't written by grader, and is in the way; move it, or name another folder with -o",
            path.display()
        );
    }
    Ok(())
}
