//! Everyone's feedback in one zip, which Moodle takes under "Upload multiple feedback files in a zip".

use std::io::{self, Cursor, Write};

use grader_model::Report;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Gives `None` if the course system takes no such zip.
pub(crate) fn pack(report: &Report) -> Option<io::Result<Vec<u8>>> {
    let all = report.submissions.iter();
    let mut pages = all
        .filter_map(|each| Some((each.student.as_ref()?.feedback_path.as_ref()?, each)))
        .peekable();
    pages.peek()?;
    let write = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        // A fixed date keeps the zip the same for the same feedback.
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        for (path, submission) in pages {
            zip.start_file(path, options)?;
            zip.write_all(super::page(&report.problem, submission).as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    Some(write())
}
