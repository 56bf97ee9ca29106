//! From a student's files to a program that is ready to run.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_build::{Languages, Program, ProgramSpec};
use grader_files::{is_one_of, to_utf8};
use grader_model::{NotRun, some_of};

use super::Judging;
use crate::error::EngineError;
use crate::run::Runnable;

pub(super) type SubmittedFiles = BTreeMap<PathBuf, Vec<u8>>;

/// A line with one of these words may bring in another file.
const IMPORTING: &str = "include import from require mod path";

/// A student's files on disk, which are removed when this is dropped.
pub(super) struct StagedFiles(PathBuf);

impl Drop for StagedFiles {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Judging<'_> {
    pub(super) fn build_files(
        &self,
        index: usize,
        files: &SubmittedFiles,
        program: Option<&Path>,
    ) -> Result<(Runnable, StagedFiles), NotRun> {
        let (session, context) = (self.session, &self.session.context);
        let store = self.saving.as_ref().expect("a class has a store").store;
        let staged = StagedFiles(store.work_folder().join(index.to_string()));
        if let Err(cause) = write_files(&staged.0, files) {
            let reason = format!("could not write the files out to build them: {cause}");
            return Err(NotRun::JudgeError(reason));
        }
        let build = || {
            let language = session.settings.options.language.as_deref();

            let spec = match session.problem.submission_rules.is_output_only {
                true => ProgramSpec::outputs_at(staged.0.join(program.unwrap_or(Path::new("")))),
                false => {
                    ProgramSpec::parse(staged.0.as_ref(), &staged.0, language, context.languages)?
                }
            };
            let spec = spec.starting_at(program).shown_as(Path::new(""));
            let program = session.build_with(self.builder, &spec)?;
            let limits = session.limits(program.language.as_ref());
            session.runnable(self.builder, &spec, program, limits)
        };
        let runnable = build().map_err(|error: EngineError| error.not_run())?;
        Ok((runnable, staged))
    }
}

fn write_files(folder: &Path, files: &SubmittedFiles) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)?;
    }
    Ok(())
}

/// What the student should know of how their files were built.
pub(super) fn notes(
    program: &Program,
    files: &SubmittedFiles,
    languages: &Languages,
) -> Vec<String> {
    let choice = choice_note(program, files, languages);
    program.notices.iter().cloned().chain(choice).collect()
}

/// Says which program was graded, if some source in the hand-in is no part of it.
fn choice_note(program: &Program, files: &SubmittedFiles, languages: &Languages) -> Option<String> {
    let sources = files.keys().filter(|name| languages.is_source(name));
    let (graded, mut others): (Vec<_>, Vec<_>) =
        sources.partition(|name| program.sources().iter().any(|own| own.ends_with(name)));
    if graded.is_empty() || others.is_empty() {
        return None;
    }
    // A program's sources leave out those that its compiler or interpreter finds by itself.
    let mut imported = HashSet::new();
    for (_, content) in files.iter().filter(|(name, _)| languages.is_code(name)) {
        let text = to_utf8(content);
        let imports = |line: &&str| words(line).any(|word| is_one_of(word, IMPORTING));
        let names = text.lines().filter(imports).flat_map(words);
        imported.extend(names.map(str::to_owned));
    }
    let is_imported = |part: &Path| {
        let stem = part.file_stem().map(|stem| stem.to_string_lossy());
        stem.is_some_and(|stem| words(&stem).all(|word| imported.contains(word)))
    };
    others.retain(|name| !name.ancestors().take(2).any(is_imported));
    let list =
        |names: &[&PathBuf]| some_of(&Vec::from_iter(names.iter().map(|name| name.display())));
    (!others.is_empty()).then(|| format!("{} was graded, and not {}", list(&graded), list(&others)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    text.split(is_break).filter(|word| !word.is_empty())
}
