//! What output-only and optimisation tasks rule out, once all the settings and flags are in.

use grader_model::{Answer, Case, CaseKind, Expected, ExpectedExit, Problem, SETTINGS_FILE};

use crate::error::{ProblemError, Result};

pub(crate) fn fit_to_task_type(problem: &mut Problem) -> Result<()> {
    // With `--compare` in the checker's place, nothing gives a score.
    if problem.all_checkers().next().is_none() {
        problem.better = None;
    }
    if !problem.submission_rules.is_output_only {
        return Ok(());
    }
    let needs_program = |case: &&Case| {
        let Expected {
            stderr,
            exit,
            files,
            ..
        } = &case.expected;
        !matches!(case.kind, CaseKind::Run)
            || stderr.is_some()
            || !files.is_empty()
            || *exit != ExpectedExit::Success
            || case.expected.stdout == Answer::Ignored
    };
    let what = match problem.all_cases().find(needs_program) {
        Some(case) => format!("case `{}` is more than one output", case.name),
        None if problem.interactor.is_some() => "an interactor must talk to one".into(),
        None if problem.passes.get() > 1 => "several passes must each run one".into(),
        None => return Ok(()),
    };
    let why = format!(
        "an output-only problem has no program, but {what}; remove that, or set `output_only = false`"
    );
    Err(ProblemError::in_file(
        &problem.folder.join(SETTINGS_FILE),
        why,
    ))
}
