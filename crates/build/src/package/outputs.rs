//! Tells a submission of outputs from a program, in a problem that is output-only.

use std::path::{Path, PathBuf};

use grader_files::is_compiled;
use grader_model::Problem;

use super::files_of;
use crate::compile::Build;
use crate::invocation::CommandBuilder;
use crate::language::template::Word;
use crate::spec::{SpecKind, first_bytes};
use crate::{Builder, Languages, Program, ProgramSpec};

impl ProgramSpec {
    /// The outputs in the folder, archive or file at the canonical `path`. Nothing there is run.
    pub fn outputs_at(path: PathBuf) -> Self {
        Self::solution(SpecKind::Outputs(path.clone()), Vec::new(), path)
    }

    /// What the user has named, if the problem takes outputs and that is no program.
    pub fn of_outputs(path: &Path, problem: &Problem, languages: &Languages) -> Option<Self> {
        let takes_outputs = problem.submission_rules.is_output_only;
        let path = takes_outputs.then(|| path.canonicalize().ok()).flatten()?;
        let is_code =
            |file: &PathBuf| languages.is_source(file) || languages.project_of(file).is_some();
        let is_program = if path.is_dir() {
            let files = files_of(&path).unwrap_or_default();
            problem.pair_outputs(&files).of_case.is_empty() && files.iter().any(is_code)
        } else {
            let start = path.is_file().then(|| first_bytes(&path).ok()).flatten()?;
            is_code(&path) || is_compiled(&start) || start.starts_with(b"#!")
        };
        (!is_program).then(|| Self::outputs_at(path))
    }

    /// Where the outputs are, if this is a submission of outputs.
    pub fn outputs(&self) -> Option<&Path> {
        match &self.target {
            SpecKind::Outputs(path) => Some(path),
            _ => None,
        }
    }
}

impl Builder<'_> {
    /// Stands in for the program that a submission of outputs doesn't have.
    pub(crate) fn no_program(&self) -> Program {
        let build = Build {
            command: vec![Word::Literal("/bin/false".into())],
            ..Build::default()
        };
        Program::new(self, build, CommandBuilder::new(self))
    }
}
