//! A class on its way into the engine: its download, and the folder that its results go to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use grader_engine::{Settings, Source, Store, StoreError, Submissions};
use grader_files::resolved;
use grader_model::{NotRun, Problem, ProblemSummary, Report, Submission};

use crate::download::{Download, NotGradable};
use crate::error::ClassError;
use crate::marking::{MarkingFiles, MarkingInputs};
use crate::output_folder::SOURCES;
use crate::shard::{ShardId, ShardWriter};
use crate::store::{Rejudge, ResultsFolder};

pub struct GradingOptions<'a> {
    pub submissions: &'a Path,
    pub output: &'a Path,
    pub marking: &'a MarkingFiles,
    /// Grade only this part of the class.
    pub shard: Option<ShardId>,
    pub rejudge: Rejudge,
    /// Starter code and earlier classes, which are no students even if they lie in the download.
    pub compared: &'a [PathBuf],
}

/// A class that is ready to be judged. It is the engine's source of submissions, and has its store.
pub struct Grading {
    /// Under `--shard`, the download holds only that shard's hand-ins.
    download: Download,
    pub class_size: usize,
    pub results: ResultsFolder,
    /// A shard has no marking inputs, since marking is for the whole class.
    pub marking: Option<MarkingInputs>,
    shard: Option<ShardWriter>,
    private_paths: Vec<PathBuf>,
}

impl Grading {
    /// Reads and checks everything that can be, and only then opens the output folder.
    /// `all` holds the settings of the one problem, or of each problem of a homework.
    pub fn open(options: GradingOptions, all: &[&Settings]) -> Result<Self, ClassError> {
        let problems = || all.iter().map(|settings| &settings.problem);
        check_marking_rules(all)?;
        let summary =
            ProblemSummary::of_parts(String::new(), all.iter().map(|it| it.summary()).collect());
        let (problem, left_out) = (&all[0].problem, summary.left_out);
        let (output, files) = (options.output, options.marking);
        let mut download = open_download(&options, all)?;
        if left_out > 0 {
            download.notices.push(format!(
                "these marks are partial: they leave out {left_out} of the problem's cases"
            ));
        }
        download.choose_times(options.submissions, summary.marking.late.as_ref());
        let read_marking = || MarkingInputs::read(files, output, &summary, download.students_mut());
        let marking = options.shard.is_none().then(read_marking).transpose()?;
        check_rejudge(&options.rejudge, &download)?;
        let holds_output = |private: &PathBuf| resolved(output).starts_with(private);
        if problems()
            .flat_map(Problem::private_paths)
            .any(holds_output)
        {
            return Err(ClassError::OutputInProblem(output.into()));
        }

        let results =
            ResultsFolder::open(output, options.shard, problem.protocols(), options.rejudge)?;
        if let Some(marking) = &marking {
            marking.save_review(&results.output)?;
        }
        let (class_size, mut shard) = (download.hand_ins.len(), None);
        if let Some(id) = options.shard {
            shard = Some(ShardWriter::begin(id, &download, &results.output)?);
            download.hand_ins.retain(|each| id.holds(&each.student.id));
        }
        let inputs = files.paths().chain([options.submissions, output]);
        let private_paths = inputs.flat_map(Path::canonicalize).collect();
        Ok(Self {
            download,
            class_size,
            results,
            marking,
            shard,
            private_paths,
        })
    }

    pub fn store(&self) -> &dyn Store {
        &self.results
    }

    /// Writes a student's clean copy into the output folder. `choose` gets its files, and the folders
    /// that wrapped them, and gives what is to be judged.
    pub(crate) fn load_with(
        &self,
        index: usize,
        problem: &ProblemSummary,
        choose: impl FnOnce(BTreeMap<PathBuf, Vec<u8>>, &Path) -> Source,
    ) -> Result<(Submission, Source), StoreError> {
        let hand_in = &self.download.hand_ins[index];
        let mut submission = Submission::of_student(hand_in.student.clone(), problem);
        let source = match self.download.unpack(hand_in) {
            Err(why) if why.is_ours() => Source::Missing(NotRun::JudgeError(why.to_string())),
            Err(why) => {
                // The teacher will want to see what came in place of a program.
                if let NotGradable::NoSource(_, files) = &why
                    && !files.is_empty()
                {
                    submission.sources =
                        Some(self.results.output.copy_sources(&submission.id, files)?);
                }
                Source::Missing(NotRun::NoProgram(why.to_string()))
            }
            Ok(copy) => {
                let output = &self.results.output;
                submission.sources = Some(output.copy_sources(&submission.id, &copy.files)?);
                submission.fingerprint = Some(copy.fingerprint.to_string());
                submission.notes = copy.notes;
                choose(copy.files, &copy.wrapper)
            }
        };
        Ok((submission, source))
    }

    pub fn download(&self) -> &Download {
        &self.download
    }

    /// How the download is laid out, such as "a Canvas download".
    pub fn layout(&self) -> &str {
        &self.download.layout
    }

    /// What the teacher should know before the grading starts.
    pub fn notices(&self) -> impl Iterator<Item = &str> {
        let of_marking = self.marking.iter().flat_map(|marking| &marking.notices);
        let resumes = self.results.resumes_rejudge().then_some(
            "this resumes an unfinished --rejudge; to start afresh, let it end and run it again",
        );
        let others = self.download.notices.iter().chain(of_marking);
        resumes.into_iter().chain(others.map(String::as_str))
    }

    /// Adds what is known of the download to the engine's report, and writes the shard if this is one.
    pub fn finish(
        self,
        report: &mut Report,
    ) -> Result<(ResultsFolder, Option<MarkingInputs>), ClassError> {
        report.layout = Some(self.download.layout);
        report.notices.opening.extend(self.download.notices);
        if let Some(shard) = self.shard {
            shard.finish(report, &self.results.output)?;
        }
        Ok((self.results, self.marking))
    }
}

impl Submissions for Grading {
    fn count(&self) -> usize {
        self.download.hand_ins.len()
    }

    fn load(
        &self,
        index: usize,
        problem: &ProblemSummary,
    ) -> Result<(Submission, Source), StoreError> {
        self.load_with(index, problem, |files, _| Source::Files(files))
    }

    fn private_paths(&self) -> Vec<PathBuf> {
        self.private_paths.clone()
    }
}

/// Opens the download, less whatever in it belongs to the problem or the teacher.
fn open_download(options: &GradingOptions, all: &[&Settings]) -> Result<Download, ClassError> {
    let (given, output) = (options.submissions, options.output);
    let ours = options
        .marking
        .paths()
        .chain([output])
        .chain(options.compared.iter().map(PathBuf::as_path))
        .chain(all.iter().map(|it| &*it.problem.folder));
    let mut skip = Vec::from_iter(ours.flat_map(Path::canonicalize));
    let mut languages = all[0].languages.clone();
    for settings in all {
        skip.extend(settings.own_program_paths());
        skip.extend_from_slice(settings.problem.private_paths());
        languages = languages.with_those_of(&settings.languages);
    }
    if let Ok(submissions) = given.canonicalize() {
        if resolved(output) == submissions {
            return Err(ClassError::OutputIsSubmissions(output.into()));
        }
        if submissions.starts_with(resolved(&output.join(SOURCES))) {
            return Err(ClassError::SubmissionsInOutput(given.into(), output.into()));
        }
        skip.retain(|path| path.starts_with(&submissions) && *path != submissions);
    }
    let download = Download::open(given, &languages, &skip)?;
    Ok(download.allow_any_files(all.iter().any(|it| it.problem.takes_any_files())))
}

/// A homework has one mark, so its parts must agree on whatever they both say of it.
fn check_marking_rules(all: &[&Settings]) -> Result<(), ClassError> {
    for (index, one) in all.iter().enumerate() {
        for other in &all[..index] {
            if let Some(table) = other.problem.marking.disagreement(&one.problem.marking) {
                let parts = [other, one].map(|part| part.summary().label().to_owned());
                return Err(ClassError::PartsDisagree { table, parts });
            }
        }
    }
    Ok(())
}

/// Ids are checked against the whole class, so that every shard can be given the same flags.
fn check_rejudge(rejudge: &Rejudge, download: &Download) -> Result<(), ClassError> {
    let Rejudge::Students(ids) = rejudge else {
        return Ok(());
    };
    let known = || download.hand_ins.iter().map(|hand_in| &hand_in.student.id);
    match ids.iter().find(|&id| known().all(|known| known != id)) {
        Some(unknown) => Err(ClassError::UnknownStudent {
            unknown: unknown.clone(),
            example: known().next().cloned().unwrap_or_default(),
        }),
        None => Ok(()),
    }
}
