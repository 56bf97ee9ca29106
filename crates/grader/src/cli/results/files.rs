//! What goes into the output folder, and under which names.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::{Papers, ResultOptions};
use crate::class::{Class, OutputFolder, Overrides, Share, Student, check_purpose};
use crate::cli::screen;
use crate::report::gradebook::{self, Filled};
use crate::report::{feedback, html, json};

pub(in crate::cli) const GRADEBOOK: &str = "gradebook.csv";
const UPLOAD: &str = "upload.csv";
const PAGE: &str = "report.html";
const REPORT: &str = "report.json";
pub(super) const OVERRIDES: &str = "overrides.csv";

fn feedback_file(student: &Student) -> PathBuf {
    Path::new("feedback").join(format!("{}.txt", student.id))
}

/// For one share of a class, or with `None` for the whole of it.
pub(in crate::cli) fn open(path: &Path, share: Option<Share>) -> anyhow::Result<OutputFolder> {
    let output = OutputFolder::open(path)?;
    check_purpose(path, share)?;
    Ok(output)
}

/// Fails now if a file could not be written later. `students` are those with a hand-in.
pub(in crate::cli) fn reserve<'a>(
    args: &ResultOptions,
    papers: &'a Papers,
    students: impl Iterator<Item = &'a Student>,
    output: &OutputFolder,
) -> anyhow::Result<()> {
    if let Some(json) = args.json.as_ref().and_then(|path| path.canonicalize().ok())
        && let Ok(name) = json.strip_prefix(output.root())
        && name != REPORT
    {
        bail!(
            "--json would replace {}; the report is written to {REPORT} there anyway",
            json.display()
        );
    }
    let students = students.chain(&papers.absent);
    let names = [GRADEBOOK, PAGE, REPORT]
        .into_iter()
        .chain(papers.sheet.as_ref().map(|_| UPLOAD))
        .map(PathBuf::from);
    names
        .chain(students.map(feedback_file))
        .try_for_each(|name| output.reserve(&name))?;
    Ok(())
}

/// Gives the names of what a teacher should open.
pub(super) fn write(
    args: &ResultOptions,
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
