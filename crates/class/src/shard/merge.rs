//! Joins shards into the class that a single grading would have given.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use grader_model::{Report, Sources, Submission, Verdict};
use oj_sandbox::Level;

use super::check::{Shard, read_all};
use super::folder::check_folder_use;
use super::id::{ShardId, name_shards};
use super::machines;
use crate::error::ClassError;
use crate::marking::{MarkingFiles, MarkingInputs};
use crate::output_folder::FolderError;
use crate::store::{Rejudge, ResultsFolder};

/// Shards that have been read and checked. Nothing is written yet.
pub struct Merge {
    /// The whole class, whose sources are still in the shards.
    pub report: Report,
    /// A warning for each way in which the shards' machines differed.
    pub warnings: Vec<String>,
    /// The shards that have a judge error, such as "shard 2/8", if any has.
    pub with_judge_errors: Option<String>,
    folders: Vec<(ShardId, PathBuf)>,
}

impl Merge {
    /// Reads the shards in `folders`, which isn't empty, for merging into `output`.
    pub fn read(folders: &[PathBuf], output: &Path) -> Result<Self, ClassError> {
        check_folder_use(output, None)?;
        let shards = read_all(folders)?;
        let is_judge_error = |each: &Submission| each.verdict == Verdict::JudgeError;
        let has_judge_error = |shard: &&Shard| shard.submissions.iter().any(is_judge_error);
        let failed = Vec::from_iter(shards.iter().filter(has_judge_error).map(|shard| shard.id));
        Ok(Self {
            warnings: warnings(&shards),
            with_judge_errors: (!failed.is_empty()).then(|| name_shards(&failed)),
            folders: Vec::from_iter(shards.iter().map(|shard| (shard.id, shard.folder.clone()))),
            report: join(shards),
        })
    }

    pub fn shard_count(&self) -> usize {
        self.folders.len()
    }

    /// Reads the marking files, and only then opens the output folder.
    pub fn open_output(
        &mut self,
        output: &Path,
        files: &MarkingFiles,
    ) -> Result<(ResultsFolder, MarkingInputs), ClassError> {
        let (problem, submissions) = (&self.report.problem, &mut self.report.submissions);
        let students = submissions.iter_mut().flat_map(|each| &mut each.student);
        let marking = MarkingInputs::read(files, output, problem, students.collect())?;
        let results = ResultsFolder::open(output, None, problem.protocols, Rejudge::Nobody)?;
        marking.save_review(&results.output)?;
        Ok((results, marking))
    }

    /// Copies in the sources, and the saved results with which `grade` can carry on there.
    pub fn move_into(mut self, results: &ResultsFolder) -> Result<Report, ClassError> {
        for submission in &mut self.report.submissions {
            if let Some(Sources { folder, files }) = submission.sources.take() {
                let mut contents = BTreeMap::new();
                for name in files {
                    let path = folder.join(&name);
                    let content =
                        fs::read(&path).map_err(|cause| FolderError::Unreadable { path, cause })?;
                    contents.insert(name, content);
                }
                submission.sources = Some(results.output.copy_sources(&submission.id, &contents)?);
            }
            if let Some((_, shard)) = self.folders.iter().find(|(id, _)| id.holds(&submission.id)) {
                results.copy_from(shard, &submission.id)?;
            }
        }
        self.report.notices.closing.extend(self.warnings);
        Ok(self.report)
    }
}

fn join(shards: Vec<Shard>) -> Report {
    let is_used =
        |level: &&Level| with_students(&shards).any(|shard| shard.finished.sandbox == **level);
    let weakest = Level::ALL.iter().rfind(is_used);
    let first = &with_students(&shards).next().unwrap_or(&shards[0]).finished;
    let ids = first.terms.hand_ins.ids();
    let places: HashMap<_, _> = ids.map(str::to_owned).zip(0..).collect();
    let mut report = Report {
        sandbox: Some(*weakest.unwrap_or(&first.sandbox)),
        layout: Some(first.layout.clone()),
        ..Report::of_summary(first.terms.problem.clone(), Vec::new())
    };
    for shard in shards {
        let finished = shard.finished;
        report.submissions.extend(shard.submissions);
        let problem_folder = finished.problem_folder.into();
        add_new(&mut report.problem_folders, [problem_folder]);
        add_new(&mut report.notices.opening, finished.notices.opening);
        add_new(&mut report.notices.errors, finished.notices.errors);
        add_new(&mut report.notices.closing, finished.notices.closing);
        report.cases_run = report.cases_run.saturating_add(finished.cases_run);
        report.cases_kept = report.cases_kept.saturating_add(finished.cases_kept);
    }
    let place = |submission: &Submission| places.get(&submission.id).copied();
    report.submissions.sort_by_key(place);
    report
}

/// A shard with no students has no bearing on any result.
fn with_students(shards: &[Shard]) -> impl Iterator<Item = &Shard> {
    shards.iter().filter(|shard| !shard.submissions.is_empty())
}

fn warnings(shards: &[Shard]) -> Vec<String> {
    let setups = with_students(shards).map(|shard| {
        let mut machines = shard.machines.clone();
        machines.add("sandbox", shard.finished.sandbox.name());
        machines.add("name", &shard.finished.terms.problem.name);
        (shard.id, machines)
    });
    machines::differences(&Vec::from_iter(setups))
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
