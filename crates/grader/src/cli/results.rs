//! From a judged class to the teacher's files and the summary, for `grade` and `merge` alike.

use std::path::{Path, PathBuf};

use anyhow::bail;
use grader_class::{MarkingFiles, MarkingInputs, ResultsFolder};
use grader_files::resolved;
use grader_model::{Report, Verdict};
use grader_report::class_files::{self, REPORT_JSON};
use grader_report::terminal;

use super::destination::{Destinations, Reports, is_earlier_report};
use super::screen::{self, Screen};
use super::status::Status;

#[derive(clap::Args)]
pub(super) struct ResultOptions {
    /// The class list, to add ids and to find who is missing or unknown
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,

    /// Your changes to marks, with reasons [default: overrides.csv in DIR]
    #[arg(long, value_name = "CSV")]
    overrides: Option<PathBuf>,

    /// A review.csv that report.html saved, whose edits go into the one in DIR
    #[arg(long, value_name = "CSV")]
    review: Vec<PathBuf>,
    /// A sheet exported from Canvas, Moodle or Blackboard, to fill in as upload.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,

    /// The column of that sheet to fill in, if several fit
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    gradebook_column: Option<String>,

    /// Write the JSON report here too; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write a JUnit XML report, with a suite for each student; `-` is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ResultOptions {
    /// The reports to write besides the output folder's own.
    pub(super) fn reports(&self, output: &Path) -> Reports {
        Reports::new(&[&self.json, &self.junit])
            .without_json_at(&resolved(&output.join(REPORT_JSON)))
    }

    pub(super) fn marking_files(&self) -> MarkingFiles {
        MarkingFiles {
            roster: self.roster.clone(),
            overrides: self.overrides.clone(),
            sheet: self.gradebook.clone(),
            sheet_column: self.gradebook_column.clone(),
            reviews: self.review.clone(),
        }
    }

    /// One of these flags, if any was given.
    pub(super) fn any_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--roster", &self.roster),
            ("--overrides", &self.overrides),
            ("--review", &self.review.first().cloned()),
            ("--gradebook", &self.gradebook),
            ("--json", &self.json),
            ("--junit", &self.junit),
        ];
        flags
            .into_iter()
            .find(|(_, path)| path.is_some())
            .map(|(flag, _)| flag)
    }

    /// Refuses a report that would replace a result in `output`, a marking file, or anything but an
    /// earlier report in one of `inputs`.
    pub(super) fn check_reports<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        output: &Path,
    ) -> anyhow::Result<()> {
        let (reports, output) = (self.reports(output), resolved(output));
        for (flag, file) in reports.flags_and_files() {
            if file
                .strip_prefix(&output)
                .is_ok_and(class_files::is_reserved)
            {
                bail!(
                    "{flag} would replace {}, a place that the results need; name another file",
                    file.display()
                );
            }
        }
        let marking_files = Vec::from_iter(
            self.marking_files()
                .paths()
                .flat_map(|path| path.canonicalize()),
        );
        let inputs = Vec::from_iter(inputs.into_iter().flat_map(|input| input.canonicalize()));
        reports.check(|path| {
            let is_in_input = inputs.iter().any(|input| path.starts_with(input));
            marking_files.iter().any(|file| file == path)
                || (is_in_input && !is_earlier_report(path))
        })
    }
}

pub(super) struct Publisher<'a> {
    pub options: &'a ResultOptions,
    pub screen: &'a Screen,
    /// The output folder, as the user named it.
    pub folder: &'a Path,
    /// What to do about a judge error.
    pub remedy: &'a str,
}

impl Publisher<'_> {
    /// Applies the roster, review.csv and the overrides, writes every file, and prints the summary.
    pub(super) fn publish(
        &self,
        mut report: Report,
        marking: MarkingInputs,
        results: ResultsFolder,
        destinations: &Destinations,
    ) -> anyhow::Result<Status> {
        let marked = marking.apply(&mut report);
        let sheet = marked.sheet.iter().flatten().next();
        let written = class_files::write(
            &report,
            sheet,
            self.options.overrides.is_none(),
            &results.output,
        )?;
        for notice in &written.notices {
            screen::notice(notice);
        }
        let reports_written = destinations.write(&report);
        let status = self.sum_up(&report, results, &written.names)?;
        for doubt in &marked.doubts {
            screen::warning(doubt);
        }
        // These failures come last, so that everything else is still written.
        reports_written?;
        marked.sheet.transpose()?;
        Ok(status)
    }

    /// Closes the folder, in which `files` have been written, and prints the summary.
    pub(super) fn sum_up(
        &self,
        report: &Report,
        results: ResultsFolder,
        files: &[&str],
    ) -> anyhow::Result<Status> {
        let (marks_before, notices) = results.close(report)?;
        for notice in &notices {
            screen::notice(notice);
        }
        let run = terminal::Run {
            marks_before,
            folder: self.folder,
            files,
            remedy: self.remedy,
        };
        self.screen
            .prose(&terminal::class_summary(report, &run, self.screen.width()));
        if let Some(found) = &report.similarity {
            self.screen
                .print(&format!("\n{}", terminal::similarity::summary(found)));
        }
        for error in &report.notices.errors {
            screen::error(error);
        }
        let has_judge_error = report
            .submissions
            .iter()
            .any(|each| each.verdict == Verdict::JudgeError);
        Ok(if has_judge_error || !report.notices.errors.is_empty() {
            Status::JudgeError
        } else {
            Status::Success
        })
    }
}
