//! Brings what report.html saved into review.csv, without undoing anything newer.
//!
//! The page can't read review.csv, so what it saves may be out of date. Its file names the revision that it
//! was showing, and each revision is kept in the output folder's state. Only the cells in which the file
//! differs from that revision are the teacher's edits.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use grader_files::atomic::{replace_file, replace_synced};
use grader_files::{GRADING_STATE, resolved};
use grader_model::{MarkingRules, Student, counted, some_of};
use serde::{Deserialize, Serialize};

use super::file::ReviewFile;
use super::{BASED_ON, Cells, Entries, REVIEW_FILE};
use crate::output_folder::{FolderError, at};
use crate::table::{TableError, TableErrorKind};

const REVISIONS: &str = "reviews";
/// A copy of review.csv as the last grading used it.
const LAST_APPLIED: &str = "last-applied.csv";
/// A copy of review.csv as it was before the last merge.
const BEFORE_MERGE: &str = "before-merge.csv";
const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Revision {
    schema: u32,
    entries: Entries,
}

/// What review.csv holds, with any edits from the report.
#[derive(Default)]
pub(crate) struct CurrentReview {
    pub entries: Entries,
    pub notices: Vec<String>,
    /// What the file must become, if edits were merged.
    merged: Option<Vec<u8>>,
}

fn revisions_in(output: &Path) -> PathBuf {
    output.join(GRADING_STATE).join(REVISIONS)
}

impl CurrentReview {
    /// Reads review.csv in `output`, and each of the `saved` files from the report. Nothing is written.
    pub(crate) fn read(
        output: &Path,
        saved: &[PathBuf],
        rules: &MarkingRules,
        students: &[Student],
    ) -> Result<Self, TableError> {
        let read = |path: &Path| ReviewFile::read(path, rules, students);
        let read_if_there = |path: &Path| {
            path.symlink_metadata()
                .is_ok()
                .then(|| read(path))
                .transpose()
        };
        let (own, last) = (
            output.join(REVIEW_FILE),
            revisions_in(output).join(LAST_APPLIED),
        );
        let mut remedy =
            "Grade without it, reload report.html, choose there which to keep, and save again"
                .to_owned();
        let (mut current, mut edits) = (read_if_there(&own)?, Vec::new());
        // The teacher has put the report's file in the place of review.csv.
        if let Some(file) = current.take_if(|file| file.based_on.is_some()) {
            current = read_if_there(&last)?;
            edits.push(file);
            remedy = format!(
                "Copy {} back to review.csv, and grade. Then reload report.html, choose there which to keep, and save again. To use the file as it is, delete its {BASED_ON} column",
                last.display()
            );
        }
        for path in saved.iter().filter(|path| resolved(path) != resolved(&own)) {
            edits.push(read(path)?);
        }
        let mut review = Self {
            entries: current
                .as_ref()
                .map(|file| file.entries.clone())
                .unwrap_or_default(),
            notices: current
                .iter()
                .chain(&edits)
                .flat_map(|file| file.notices.clone())
                .collect(),
            merged: None,
        };
        for file in &edits {
            let revision = file
                .based_on
                .as_ref()
                .ok_or_else(|| file.table.error(TableErrorKind::NotFromReport))?;
            let taken = review
                .take_edits(&load(output, revision), &file.entries)
                .map_err(|conflicts| {
                    file.table.error(TableErrorKind::NewerEntries {
                        entries: some_of(&conflicts),
                        remedy: remedy.clone(),
                    })
                })?;
            let kept = if review.entries == file.entries {
                ""
            } else {
                ", whose newer entries are kept"
            };
            review.notices.push(format!(
                "took {} from the report into {}{kept}",
                counted(taken, "edit"),
                own.display()
            ));
        }
        if let Some(first) = edits.first() {
            let merged = current
                .as_ref()
                .unwrap_or(first)
                .with_entries(&review.entries);
            review.merged = Some(merged.expect("writing to memory can't fail"));
        }
        Ok(review)
    }

    /// Takes each cell in which `edited` differs from `base`, and counts them. Fails with the cells
    /// that have been changed here too, in another way.
    fn take_edits(&mut self, base: &Entries, edited: &Entries) -> Result<usize, Vec<String>> {
        fn cell<'a>(entries: &'a Entries, id: &str, heading: &str) -> Option<&'a String> {
            entries.get(id)?.get(heading)
        }
        let all = base.iter().chain(edited);
        let places = all.flat_map(|(id, cells)| cells.keys().map(move |heading| (id, heading)));
        let (mut taken, mut conflicts) = (0, Vec::new());
        for (id, heading) in BTreeSet::from_iter(places) {
            let [was, wanted, is] = [base, edited, &self.entries].map(|it| cell(it, id, heading));
            if wanted == was || wanted == is {
                continue;
            }
            if is != was {
                conflicts.push(format!(
                    "{heading} of {id} ({}, not {})",
                    quoted(is),
                    quoted(wanted)
                ));
                continue;
            }
            let wanted = wanted.cloned();
            let cells = self.entries.entry(id.clone()).or_default();
            match wanted {
                Some(value) => cells.insert(heading.clone(), value),
                None => cells.remove(heading),
            };
            taken += 1;
        }
        self.entries.retain(|_, cells| !cells.is_empty());
        if conflicts.is_empty() {
            Ok(taken)
        } else {
            Err(conflicts)
        }
    }

    /// A name for the entries. It starts with letters, so that no spreadsheet takes it for a number.
    pub(crate) fn revision(&self) -> String {
        let json = serde_json::to_vec(&self.entries).expect("the entries are plain data");
        format!("rev{}", &blake3::hash(&json).to_hex()[..12])
    }

    pub(crate) fn cells(&self, id: &str) -> Cells {
        self.entries.get(id).cloned().unwrap_or_default()
    }

    /// Writes any merged edits into review.csv, and keeps this revision for the next merge.
    pub(crate) fn save(&self, output: &Path) -> Result<(), FolderError> {
        let (own, folder) = (output.join(REVIEW_FILE), revisions_in(output));
        if !own.exists() && self.merged.is_none() && !folder.exists() {
            return Ok(());
        }
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        let keep = |name: &str, content: &[u8]| {
            replace_file(&folder.join(name), content).map_err(at(&folder))
        };
        let found = fs::read(&own).ok();
        match (&self.merged, &found) {
            (Some(merged), Some(before)) => {
                keep(BEFORE_MERGE, before)?;
                replace_synced(&own, &mut &merged[..]).map_err(at(&own))?;
            }
            (Some(merged), None) => replace_file(&own, merged).map_err(at(&own))?,
            (None, _) => {}
        }
        keep(
            LAST_APPLIED,
            self.merged
                .as_deref()
                .or(found.as_deref())
                .unwrap_or_default(),
        )?;
        let revision = Revision {
            schema: SCHEMA,
            entries: self.entries.clone(),
        };
        let json = serde_json::to_vec(&revision).expect("the entries are plain data");
        keep(&format!("{}.json", self.revision()), &json)
    }
}

/// A revision that isn't here counts as empty, so that a file which is based on it can only add entries.
fn load(output: &Path, revision: &str) -> Entries {
    let name = revision.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
    let json = fs::read(revisions_in(output).join(format!("{name}.json"))).unwrap_or_default();
    match serde_json::from_slice(&json) {
        Ok(Revision {
            schema: SCHEMA,
            entries,
        }) => entries,
        _ => Entries::new(),
    }
}

fn quoted(value: Option<&String>) -> String {
    const LONGEST: usize = 40;
    match value {
        Some(text) if text.len() > LONGEST => {
            format!("{:?}…", &text[..text.floor_char_boundary(LONGEST)])
        }
        Some(text) => format!("{text:?}"),
        None => "empty".into(),
    }
}
