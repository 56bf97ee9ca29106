//! A shard's folder: the manifest, one line of results for each student, and their sources.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use grader_engine::EvidencePool;
use grader_files::stays_inside;
use grader_model::{CaseResult, ProblemSummary, Report, Sources, Submission};
use serde::{Deserialize, Serialize};

use super::id::ShardId;
use super::machines::Machines;
use super::manifest::{BadShard, Finished, MANIFEST, ShardManifest, damaged};
use super::terms::{ClassDigest, ShardTerms};
use crate::download::Download;
use crate::error::ClassError;
use crate::output_folder::{FolderError, OutputFolder, at, hash_file, sources_of};
use crate::store::has_results;
use crate::v1::Upgrade;

const RESULTS: &str = "results.jsonl";
/// The files of a finished shard that the summary lists for the user.
pub const SHARD_FILES: [&str; 3] = [MANIFEST, RESULTS, "sources/"];

/// Fails if `folder` is given over to something other than that shard, or with `None` a whole class.
pub(crate) fn check_folder_use(folder: &Path, id: Option<ShardId>) -> Result<(), ClassError> {
    let holds = match (ShardManifest::read(folder), id) {
        (Ok(found), _) if Some(found.shard) == id => return Ok(()),
        (Ok(found), Some(id)) => format!("holds shard {}, not {id}", found.shard),
        (Ok(found), None) => format!("holds shard {}, not a whole class", found.shard),
        (Err(BadShard::OtherVersion(_)), _) => {
            "holds a shard from another version of grader".into()
        }
        (Err(BadShard::Damaged(_)), Some(_)) => {
            format!("has a {MANIFEST} that is damaged, or isn't ours")
        }
        (Err(_), Some(_)) if has_results(folder) => {
            "holds the results of a whole class, not of a shard".into()
        }
        (Err(_), _) => return Ok(()),
    };
    let folder = folder.into();
    Err(ClassError::FolderInUse { folder, holds })
}

/// One line of the results.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShardRow {
    /// The submission without its `sources`, since the folder will be moved.
    pub submission: Submission,
    /// The hash of each file of the student's clean copy.
    pub source_hashes: Option<BTreeMap<PathBuf, String>>,
}

/// A shard that is being graded.
pub(crate) struct ShardWriter {
    id: ShardId,
    class: ClassDigest,
    /// The machines of the gradings whose saved results this one may keep.
    earlier: Machines,
}

impl ShardWriter {
    /// Marks the folder as this shard's, and as unfinished. `download` is the whole class.
    pub(crate) fn begin(
        id: ShardId,
        download: &Download,
        output: &OutputFolder,
    ) -> Result<Self, FolderError> {
        output.reserve(RESULTS.as_ref())?;
        let found = ShardManifest::read(output.root());
        let earlier = found.map(|found| found.machines).unwrap_or_default();
        let machines = earlier.clone().with(Machines::this_one());
        ShardManifest::write(output.root(), id, machines, None)?;
        let class = ClassDigest::of(download);
        Ok(Self { id, class, earlier })
    }

    pub(crate) fn finish(self, report: &Report, output: &OutputFolder) -> Result<(), FolderError> {
        output.stream(RESULTS.as_ref(), |out| {
            report.submissions.iter().try_for_each(|submission| {
                serde_json::to_writer(&mut *out, &ShardRow::of(submission)?)?;
                writeln!(out)
            })
        })?;
        let provenance = report.provenance.as_ref();
        let provenance = provenance.expect("a shard is judged with its provenance");
        let here = Machines::of(provenance);
        let machines = match (report.cases_run, report.cases_kept) {
            (_, 0) => here,
            (0, _) => self.earlier.or(here),
            _ => self.earlier.with(here),
        };
        let results = output.root().join(RESULTS);
        let finished = Finished {
            results_hash: hash_file(&results).map_err(at(&results))?.to_string(),
            sandbox: report.sandbox.expect("a class is judged at some level"),
            layout: report.layout.clone().unwrap_or_default(),
            problem_folder: report.problem_folders[0].to_string_lossy().into(),
            cases_run: report.cases_run,
            cases_kept: report.cases_kept,
            notices: report.notices.clone(),
            terms: ShardTerms {
                problem: report.problem.clone(),
                conditions: provenance.conditions.clone(),
                hand_ins: self.class,
            },
        };
        ShardManifest::write(output.root(), self.id, machines, Some(finished))
    }
}

impl ShardRow {
    fn of(submission: &Submission) -> io::Result<Self> {
        let mut submission = submission.clone();
        let hashes = submission.sources.take().map(|Sources { folder, files }| {
            let hash = |file| hash_file(&folder.join(&file)).map(|hash| (file, hash.to_string()));
            files.into_iter().map(hash).collect()
        });
        Ok(Self {
            submission,
            source_hashes: hashes.transpose()?,
        })
    }

    /// What is wrong with a row that no grader would have written, if anything is.
    fn damage(&self, problem: &ProblemSummary) -> Option<&'static str> {
        let (submission, id) = (&self.submission, &self.submission.id);
        let mut files = self.source_hashes.iter().flat_map(BTreeMap::keys);
        if submission.cases.len() != problem.cases.len()
            || !problem.fits(&submission.score)
            || !submission.cases.iter().all(CaseResult::is_valid)
            || submission.student.is_none()
            || submission.review.is_some()
            || submission.parts.len() != problem.parts.len()
            || !problem
                .parts
                .iter()
                .zip(&submission.parts)
                .all(|(summary, part)| summary.fits(&part.score))
        {
            Some("the results don't fit the problem")
        } else if id.contains('/')
            || !stays_inside(id.as_ref())
            || !files.all(|file| stays_inside(file))
        {
            Some("a name leads out of the folder")
        } else {
            None
        }
    }
}

/// The submissions of a finished shard, with their sources in its folder, all checked against their hashes.
pub(super) fn read_submissions(
    folder: &Path,
    manifest: &ShardManifest,
    finished: &Finished,
    evidence: &EvidencePool,
) -> Result<Vec<Submission>, BadShard> {
    verify(folder, RESULTS.as_ref(), &finished.results_hash)?;
    let file = File::open(folder.join(RESULTS)).map_err(|cause| damaged(RESULTS, cause))?;
    let (problem, mut submissions) = (&finished.terms.problem, Vec::new());
    for line in BufReader::new(file).lines() {
        let line = line.map_err(|cause| damaged(RESULTS, cause))?;
        let row = match manifest.schema {
            1 => Upgrade::new(problem.protocols).row(&line),
            _ => serde_json::from_str(&line),
        };
        // The file is as it was written, so what we can't read is from another release.
        let row = row.map_err(BadShard::OtherRelease)?;
        if let Some(what) = row.damage(problem) {
            return Err(damaged(RESULTS, what));
        }
        let mut submission = row.submission;
        let own = sources_of(&submission.id);
        for (file, hash) in row.source_hashes.iter().flatten() {
            verify(folder, &own.join(file), hash)?;
        }
        submission.sources = row.source_hashes.map(|hashes| Sources {
            folder: folder.join(own),
            files: hashes.into_keys().collect(),
        });
        for result in &mut submission.cases {
            evidence.share(result);
        }
        submissions.push(submission);
    }
    let ids = submissions.iter().map(|submission| submission.id.as_str());
    if ids.ne(finished.terms.hand_ins.ids_in(manifest.shard)) {
        let what = format!("its students aren't those of shard {}", manifest.shard);
        return Err(damaged(RESULTS, what));
    }
    Ok(submissions)
}

fn verify(folder: &Path, name: &Path, hash: &str) -> Result<(), BadShard> {
    let path = folder.join(name);
    let found =
        fs::metadata(&path).and_then(|about| about.is_file().then(|| hash_file(&path)).transpose());
    let name = name.display();
    match found {
        Ok(Some(found)) if found.to_hex().as_str() == hash => Ok(()),
        Ok(_) => Err(BadShard::Damaged(format!("{name} isn't as it was written"))),
        Err(cause) => Err(damaged(name, cause)),
    }
}
