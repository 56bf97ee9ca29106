//! Builds programs in view of the user.

use crate::cli::screen::Screen;
use crate::judge::{Role, Verdict};
use crate::program::{Program, ProgramError, Spec, Workshop};
use crate::report::terminal;

/// Builds with a spinner.
pub(in crate::cli) fn prepare(
    workshop: &Workshop,
    spec: &Spec,
    screen: &Screen,
) -> Result<Program, ProgramError> {
    let program = workshop.prepare(spec, &|language| {
        screen.waiting(format!("building ({})", language.title))
    });
    screen.clear_progress();
    program
}

/// Like [`prepare`], but one of the problem's own programs that doesn't compile is our failure.
pub(in crate::cli) fn prepare_own(
    workshop: &Workshop,
    role: Role,
    spec: &Spec,
    screen: &Screen,
) -> Result<Program, ProgramError> {
    prepare(workshop, spec, screen).map_err(|error| match error {
        ProgramError::Compile(error) => {
            let name = spec
                .named_paths()
                .first()
                .and_then(|path| path.file_name())
                .map(|name| name.display().to_string());
            let name = name.unwrap_or_else(|| "program".into());
            screen.line(&terminal::compile_failure(
                Verdict::JudgeError,
                &name,
                &error,
                screen.width(),
            ));
            ProgramError::Toolchain(format!(
                "the {role} {name} can't be used: {}; mend it, or pass another with --{role}",
                error.summary
            ))
        }
        other => other,
    })
}
