//! The examples under data/ that test a 2025-09 package's validators, and are never judged.

use std::path::PathBuf;

use super::cases::rules;
use super::data::{DATA, Data};
use super::metadata::{self, Metadata};
use super::yaml::Node;
use crate::problem::error::ProblemError;
use crate::problem::listing::Site;
use crate::problem::{Case, Format, Problem};

pub(crate) struct Example {
    pub case: Case,
    pub kind: ExampleKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExampleKind {
    InvalidInput,
    InvalidOutput,
    ValidOutput,
}

impl Problem {
    /// Read on demand. Their rules join the problem's.
    pub(crate) fn validator_examples(&mut self) -> Result<Vec<Example>, ProblemError> {
        match self.package.as_ref().map(|package| package.format) {
            Some(Format::Icpc2025) => read(self).map_err(|error| self.as_shown(error)),
            _ => Ok(Vec::new()),
        }
    }

    /// The output that an example holds.
    pub(crate) fn output_path(&self, example: &Example) -> PathBuf {
        self.input_path(&example.case).with_extension("out")
    }
}

fn read(problem: &mut Problem) -> Result<Vec<Example>, ProblemError> {
    let metadata = Metadata::read(&Node::read(&problem.folder.join(metadata::FILE_NAME))?)?;
    let site = Site::whole(problem.folder.clone());
    let common = Data::read(&site, &metadata.constants)?.top.config;
    let mut examples = Vec::new();
    for (name, kind) in [
        ("invalid_input", ExampleKind::InvalidInput),
        ("invalid_output", ExampleKind::InvalidOutput),
        ("valid_output", ExampleKind::ValidOutput),
    ] {
        let data = Data::read_folder(&site, &metadata.constants, name, common.inherited())?;
        for (index, folder) in data.top.cases() {
            let files = &data.cases[index];
            let path = |extension| PathBuf::from(format!("{DATA}/{}.{extension}", files.name));
            let config = files.config.as_deref().unwrap_or(&folder.config);
            let mut rules = rules(problem, config, &metadata)?;
            rules.files = files.has_files.then(|| problem.root.join(path("files")));
            let case = Case {
                name: files.name.as_str().into(),
                input: path("in").into(),
                answer: path("ans").into(),
                answer_is_stored: files.has_answer,
                group: None,
                rules: problem.add_rules(rules),
                place: 0,
            };
            examples.push(Example { case, kind });
        }
    }
    Ok(examples)
}
