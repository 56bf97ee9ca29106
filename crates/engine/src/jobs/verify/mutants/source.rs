//! The reference's source, and builds of it with one change made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_build::{BuildError, ProgramSpec};
use grader_files::{TempFolder, from_current_folder, to_utf8};
use grader_syntax::{Grammar, Mutation, mutations};
use walkdir::WalkDir;

use super::Survivor;
use crate::error::EngineError;
use crate::run::{Role, Runnable};
use crate::session::Session;

pub(crate) struct Original {
    spec: ProgramSpec,
    /// The reference's own files, by their paths from its folder.
    files: BTreeMap<PathBuf, Vec<u8>>,
    mutants: Vec<Mutant>,
}

pub(super) struct Mutant {
    file: PathBuf,
    pub mutation: Mutation,
}

pub(super) struct Built {
    pub runnable: Runnable,
    _files: TempFolder,
}

impl Original {
    pub(crate) fn read(
        session: &Session,
        reference: Option<&Runnable>,
    ) -> Result<Self, EngineError> {
        let spec = session.settings.tools.reference.as_ref();
        let (spec, reference) = spec.zip(reference).ok_or(EngineError::MissingReference(
            "--mutants changes the reference",
        ))?;
        let unmutable = || EngineError::NoSourceToMutate(spec.display_name());
        let (source, folder) = (spec.source_path().ok_or_else(unmutable)?, spec.own_folder());
        let is_hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0
                && (entry.file_name() == "target"
                    || entry.file_name().as_encoded_bytes().starts_with(b"."))
        };
        let own = WalkDir::new(source)
            .into_iter()
            .filter_entry(|entry| !is_hidden(entry))
            .flatten()
            .map(walkdir::DirEntry::into_path);
        let (mut files, mut mutants) = (BTreeMap::new(), Vec::new());
        for path in own
            .chain(reference.program.dependencies())
            .filter(|path| path.is_file())
        {
            if let Ok(name) = path.strip_prefix(folder) {
                let content =
                    fs::read(&path).map_err(|cause| BuildError::unreadable(&path, cause))?;
                files.insert(name.to_owned(), content);
            }
        }
        let language = reference
            .language_name()
            .and_then(|name| Grammar::named(&name));
        for (file, content) in &files {
            let is_code = source == folder.join(file)
                || (source.is_dir() && Grammar::of_file(file).is_some());
            if let Some(grammar) = language.or(Grammar::of_file(file)).filter(|_| is_code) {
                let found = mutations(grammar, &to_utf8(content));
                let found = found.map_err(|cause| {
                    EngineError::Unparsed(from_current_folder(&folder.join(file)).into(), cause)
                })?;
                mutants.extend(found.into_iter().map(|mutation| Mutant {
                    file: file.clone(),
                    mutation,
                }));
            }
        }
        match mutants.is_empty() {
            true => Err(unmutable()),
            false => Ok(Self {
                spec: spec.clone(),
                files,
                mutants,
            }),
        }
    }

    /// At most `most` mutants, spread evenly over the source.
    pub(super) fn mutants(&self, most: usize) -> Vec<&Mutant> {
        let (all, count) = (self.mutants.len(), self.mutants.len().min(most));
        (0..count)
            .map(|index| &self.mutants[index * all / count])
            .collect()
    }

    pub(super) fn mutant_count(&self) -> usize {
        self.mutants.len()
    }

    /// Builds a copy of the reference, with a change or without. Gives `None` if it doesn't compile.
    pub(super) fn build(
        &self,
        session: &Session,
        mutant: Option<&Mutant>,
    ) -> Result<Option<Built>, EngineError> {
        let unwritable = |cause| EngineError::Unwritable(std::env::temp_dir(), cause);
        let files = TempFolder::new().map_err(unwritable)?;
        self.write(&files.folder, mutant).map_err(unwritable)?;
        let spec = self.spec.moved_to(&files.folder);
        let program = match session.build(&spec) {
            Err(BuildError::Compile(error)) if mutant.is_none() => {
                return Err(EngineError::ToolCompileError(
                    Role::Reference,
                    format!("{}, copied for --mutants,", spec.display_name()),
                    error.summary,
                ));
            }
            Err(
                BuildError::Compile(_) | BuildError::NoProgram { .. } | BuildError::Interrupted,
            ) => return Ok(None),
            built => built?,
        };
        let limits = session.limits(program.language.as_ref());
        let runnable = session.runnable(&session.builder, &spec, program, limits)?;
        Ok(Some(Built {
            runnable,
            _files: files,
        }))
    }

    fn write(&self, folder: &Path, mutant: Option<&Mutant>) -> io::Result<()> {
        for (name, content) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            match mutant.filter(|mutant| mutant.file == *name) {
                Some(mutant) => fs::write(path, mutant.mutation.apply(&to_utf8(content)))?,
                None => fs::write(path, content)?,
            }
        }
        Ok(())
    }

    pub(super) fn survivor(&self, Mutant { file, mutation }: &Mutant) -> Survivor {
        let text = to_utf8(&self.files[file]);
        Survivor {
            file: from_current_folder(&self.spec.own_folder().join(file)).into(),
            line: mutation.line,
            column: mutation.column,
            change: mutation.change.clone(),
            code: text
                .lines()
                .nth(mutation.line - 1)
                .unwrap_or_default()
                .trim()
                .into(),
            finding: None,
            saved: None,
        }
    }
}
