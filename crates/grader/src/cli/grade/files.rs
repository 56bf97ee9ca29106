//! What goes into the output folder, and under which names.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::Args;
use super::papers::Papers;
use crate::class::{Class, OutputFolder, Overrides, Student};
use crate::cli::screen;
use crate::cli::session::Session;
use crate::report::gradebook::{self, Filled};
use crate::report::{feedback, html, json};

pub(super) const GRADEBOOK: &str = "gradebook.csv";
const UPLOAD: &str = "upload.csv";
const PAGE: &str = "report.html";
const REPORT: &str = "report.json";
pub(super) const OVERRIDES: &str = "overrides.csv";

fn feedback_file(student: &Student) -> PathBuf {
    Path::new("feedback").join(format!("{}.txt", student.id))
}

pub(super) fn open(
    args: &Args,
    session: &Session,
    papers: &Papers,
) -> anyhow::Result<OutputFolder> {
    let absolute = std::path::absolute(&args.output)?;
    let existing = absolute
        .ancestors()
        .find_map(|path| path.canonicalize().ok())
        .unwrap_or_default();
    if session
        .problem
        .private_paths()
        .iter()
        .any(|cases| existing.starts_with(cases))
    {
        bail!(
            "{} lies among the problem's own files; name another folder with -o",
            args.output.display()
        );
    }
    let output = OutputFolder::open(&args.output)?;
    if let Some(json) = args.json.as_ref().and_then(|path| path.canonicalize().ok())
        && let Ok(name) = json.strip_prefix(output.root())
        && name != REPORT
    {
        bail!(
            "--json would replace {}; the report is written to {REPORT} there anyway",
            json.display()
        );
    }
    let students = papers
        .download
        .hand_ins
        .iter()
        .map(|hand_in| &hand_in.student)
        .chain(&papers.absent);
    let names = [GRADEBOOK, PAGE, REPORT]
        .into_iter()
        .chain(papers.sheet.as_ref().map(|_| UPLOAD))
        .map(PathBuf::from);
    names
        .chain(students.map(feedback_file))
        .try_for_each(|name| output.reserve(&name))?;
    Ok(output)
}

/// Gives the names of what a teacher should open.
pub(super) fn write(
    args: &Args,
    class: &Class,
    filled: Option<&Filled>,
    output: &OutputFolder,
) -> anyhow::Result<Vec<&'static str>> {
    output.stream(GRADEBOOK.as_ref(), |out| gradebook::write(class, out))?;
    for row in &class.rows {
        let mut page = Vec::new();
        feedback::write(class, row, &mut page)?;
        output.write(&feedback_file(&row.student), &page)?;
    }
    let (page, report) = rayon::join(
        || output.stream(PAGE.as_ref(), |out| html::write(class, out)),
        || output.stream(REPORT.as_ref(), |out| json::write_class(class, out)),
    );
    page.and(report)?;
    let mut files = vec![PAGE, GRADEBOOK, "feedback/", "sources/", REPORT];
    if let Some(filled) = filled {
        filled
            .notices
            .iter()
            .for_each(|notice| screen::notice(notice));
        output.write(UPLOAD.as_ref(), &filled.csv)?;
        files.insert(2, UPLOAD);
    } else if output.root().join(UPLOAD).exists() && output.reserve(UPLOAD.as_ref()).is_ok() {
        screen::notice(&format!(
            "{UPLOAD} would be out of date, and is removed; --gradebook FILE writes it again"
        ));
    }
    if args.overrides.is_none() {
        output.offer(OVERRIDES.as_ref(), Overrides::TEMPLATE.as_bytes())?;
        files.push(OVERRIDES);
    }
    if let Some(path) = &args.json {
        copy_report(&output.root().join(REPORT), path).map_err(|cause| {
            anyhow!(
                "can't write the report {}: {cause}; name a file in a folder that you can write to",
                path.display()
            )
        })?;
    }
    Ok(files)
}

fn copy_report(report: &Path, to: &Path) -> std::io::Result<()> {
    let mut report_file = std::fs::File::open(report)?;
    if to == "-" {
        // A reader that has gone doesn't undo the grading.
        let _ = std::io::copy(&mut report_file, &mut std::io::stdout())
            .and_then(|_| std::io::stdout().flush());
    } else if to.canonicalize().ok().as_deref() != Some(report) {
        std::io::copy(&mut report_file, &mut std::fs::File::create(to)?)?;
    }
    Ok(())
}
