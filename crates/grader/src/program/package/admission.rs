//! Holds a submission to a package's choice of languages and its limit on code.

use super::{files_of, names};
use crate::program::{CompileError, Language, ProgramError, Spec, Workshop};

/// `spec` is the program as it was handed in, without the package's included files.
pub(in crate::program) fn admit(
    workshop: &Workshop,
    spec: &Spec,
    language: Option<&Language>,
) -> Result<(), ProgramError> {
    let Some(problem) = workshop.problem.filter(|_| !spec.of_problem) else {
        return Ok(());
    };
    let refuse = |summary| Err(ProgramError::Compile(CompileError::without_log(summary)));
    if let Some(codes) = &problem.admission.languages {
        let only = format!("this problem allows only {}", codes.join(", "));
        let Some(language) = language else {
            return refuse(format!(
                "{only}, and this program's language is unknown; name its source"
            ));
        };
        let is_allowed = |language: &Language| {
            let mut configured =
                (problem.languages.keys()).flat_map(|name| workshop.languages.named(name));
            names::listed_as(language, codes).is_some()
                || configured.any(|other| other.name == language.name)
        };
        // No package lists make or Cargo, which only build sources in some other language.
        let built = match language.is_project() {
            true => files_of(spec.own_folder())?,
            false => Vec::new(),
        };
        let is_built = |other: &&Language| built.iter().any(|file| other.owns(file));
        if !is_allowed(language) && !workshop.languages.iter().filter(is_built).any(is_allowed) {
            return refuse(format!("{only}, not {}", language.title));
        }
    }
    if let Some(limit) = problem.admission.code_limit {
        let mut size = 0;
        for path in spec.named_paths() {
            let mut files = files_of(&path)?;
            files.retain(|file| workshop.languages.is_code(file));
            let found = files.iter().flat_map(|file| file.metadata());
            size += found.map(|file| file.len()).sum::<u64>();
        }
        if size > limit.0 {
            return refuse(format!(
                "the code is {size} bytes, and this problem allows {}",
                limit.0
            ));
        }
    }
    Ok(())
}
