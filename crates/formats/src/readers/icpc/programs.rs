//! Finds a package's validators.

use std::path::{Path, PathBuf};
use std::time::Duration;

use grader_model::{
    Checker, LimitSettings, Problem, ProblemProgram, ProgramSource, Protocol, Scale, ValidExit,
    Validator,
};

use super::files::items_in;
use super::metadata::{self, DEFAULT_MEMORY, DEFAULT_OUTPUT, Metadata, Version};
use crate::error::{ProblemError, Result};
use crate::readers::package::ReadOptions;
use crate::scan::kinds::programs_among;
use crate::submissions::program_at;

const VALIDATION_TIME: Duration = Duration::from_secs(60);

pub(super) fn add_to(
    problem: &mut Problem,
    metadata: &Metadata,
    options: &ReadOptions,
) -> Result<()> {
    let root = problem.folder.clone();
    for folder in ["input_validators", "input_format_validators"] {
        for path in programs_in(&root.join(folder))? {
            problem.validators.push(Validator {
                program: packaged(&root, &path),
                name: program_name(&path),
                valid: ValidExit::FortyTwo,
            });
        }
    }

    let kind = &metadata.kind;
    let found = output_validators(&root)?;
    let is_special = kind.interactive || kind.multi_pass;
    let refuse = |cause| Err(ProblemError::layout(root.join(metadata::FILE_NAME), cause));
    match found.len() {
        0 if options.has_own_interactor || (options.has_own_checking && !kind.interactive) => {}
        0 if kind.needs_validator() => {
            return refuse(
                "calls for an output validator, but there is none; put it in output_validator \
                 (output_validators in a legacy package), or name a [checker] or an [interactor] \
                 in a problem.toml beside this file",
            );
        }
        1.. if metadata.version == Version::Legacy && !kind.needs_validator() => {
            let why = "problem.yaml doesn't say `validation: custom`";
            (problem.notices).push(format!("ignored the output validator: {why}"));
            return Ok(());
        }
        2.. if is_special || kind.validator_scores => {
            return refuse(
                "calls for a single output validator, since it interacts, scores or starts \
                 another pass, but output_validators holds several; keep one",
            );
        }
        _ => {}
    }
    let scale = match metadata.version {
        Version::Legacy if !kind.validator_scores => Scale::PassFail,
        _ if kind.scoring => Scale::Points,
        _ => Scale::PassFail,
    };
    let mut checkers = found.iter().map(|path| Checker {
        limits: checker_limits(metadata),
        ..Checker::new(packaged(&root, path), Protocol::Kattis, scale)
    });
    match kind.interactive {
        true => problem.interactor = checkers.next(),
        false => problem.checkers.extend(checkers),
    }
    Ok(())
}

fn checker_limits(metadata: &Metadata) -> LimitSettings {
    let stated = metadata.checker_limits;
    let usual_output = (!metadata.kind.interactive).then_some(DEFAULT_OUTPUT);
    LimitSettings {
        time: stated.time.or(Some(VALIDATION_TIME)),
        memory: stated.memory.or(Some(DEFAULT_MEMORY)),
        output: stated.output.or(usual_output),
    }
}

fn output_validators(root: &Path) -> Result<Vec<PathBuf>> {
    let single = root.join("output_validator");
    let several = programs_in(&root.join("output_validators"))?;
    match &programs_in(&single)?[..] {
        [] => Ok(several),
        _ if !several.is_empty() => Err(ProblemError::layout(
            root.to_owned(),
            "has both output_validator and output_validators; keep one",
        )),
        // A package converted from legacy may have kept the program's own folder.
        [only] if only.is_dir() => Ok(vec![only.clone()]),
        _ => Ok(vec![single]),
    }
}

pub(super) fn programs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (items, misnamed) = items_in(folder)?;
    // `a+b.py` breaks the format's rule for names, but to skip a validator would change verdicts.
    let misnamed = misnamed.into_iter().filter(|name| !name.starts_with('-'));
    let names = items.into_iter().map(|item| item.name).chain(misnamed);
    let names = programs_among(names.collect());
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

pub(crate) fn packaged(root: &Path, path: &Path) -> ProblemProgram {
    let origin = path.strip_prefix(root).unwrap_or(path);
    ProblemProgram {
        source: ProgramSource::Packaged(program_at(path.to_owned())),
        origin: origin.display().to_string(),
    }
}

/// A folder's name, or a file's less its extension.
pub(super) fn program_name(program: &Path) -> String {
    let name = match program.is_dir() {
        true => program.file_name(),
        false => program.file_stem(),
    };
    name.unwrap_or_default().display().to_string()
}
