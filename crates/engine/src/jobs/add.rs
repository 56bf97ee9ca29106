//! Adds one case that the user has typed or piped.

use std::path::{Path, PathBuf};

use grader_files::CaseFile;
use grader_formats::{CasePaths, new_cases};

use super::case_writer::CaseWriter;
use crate::Engine;
use crate::case::{CaseJudge, ValidatorRunners};
use crate::error::EngineError;
use crate::run::{RunError, RunInput, Spool};

pub struct AddOptions<'a> {
    pub input: &'a [u8],
    /// Without this the reference gives the answer, if there is one.
    pub answer: Option<&'a [u8]>,
    /// Without this the case is numbered.
    pub name: Option<&'a str>,
    /// The folder to write in, from the cases' root.
    pub into: Option<&'a Path>,
}

pub enum Added {
    /// The problem has this input already, in this file.
    Known(PathBuf),
    New {
        /// The files, as the user knows them.
        paths: CasePaths,
        answer: Option<Vec<u8>>,
        /// Says so if the case has landed where it earns nothing.
        notice: Option<String>,
    },
}

impl Engine<'_> {
    /// Fails if no case could be added, so that no one types one in vain.
    pub fn check_adding(&self, name: Option<&str>, into: Option<&Path>) -> Result<(), EngineError> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
        if let Some(name) = name.filter(|name| name.is_empty() || !name.chars().all(is_plain)) {
            return Err(EngineError::BadCaseName(name.into()));
        }
        Ok(new_cases(&self.settings.problem, into, FOLDER).map(drop)?)
    }

    pub fn add(&self, options: &AddOptions) -> Result<Added, EngineError> {
        self.check_adding(options.name, options.into)?;
        let mut writer = CaseWriter::open(&self.settings, options.into, FOLDER)?;
        let input = CaseFile::plain(options.input.into(), self.settings.options.raw);
        if let Some(path) = writer.find(&input) {
            return Ok(Added::Known(path));
        }
        let failed = |error: RunError| EngineError::ToolFailed(error.to_string());
        let answer = self.in_session(&[], &[], Some(1), |session| {
            let (context, given, mut validators) = (
                &session.context,
                RunInput::Bytes(&input),
                session.validators()?,
            );
            writer.aim_validators(&mut validators);
            let rejection =
                ValidatorRunners::new(context, &validators).rejection_of(given, &self.interrupted);
            if let Some(rejection) = rejection.map_err(failed)? {
                return Err(EngineError::InvalidInput(rejection.reason().to_string()));
            }
            if let Some(answer) = options.answer {
                return Ok(Some(answer.to_vec()));
            }
            let answer = |reference| {
                CaseJudge::new(context, reference)
                    .answer(given, &self.interrupted)
                    .and_then(Spool::into_bytes)
            };
            session
                .reference()?
                .as_ref()
                .map(answer)
                .transpose()
                .map_err(failed)
        })?;
        let paths = writer.add_named(options.name, &input, answer.as_deref())?;
        Ok(Added::New {
            paths,
            answer,
            notice: writer.points_notice(),
        })
    }
}

/// Where a case goes if the others are in several folders.
const FOLDER: &str = "added";
