//! The flags that replace a problem's way of judging outputs.

use std::ffi::OsString;

use grader_model::{
    Checker, Comparison, Dialect, Mode, NamedFiles, Problem, ProblemProgram, Protocol, Tolerance,
    UnusedTolerance,
};

use super::check_named_files;
use crate::error::{ProblemError, Result};
use crate::settings::checker::{check_combination, set_interactor};

/// What the flags say about judging outputs. Each takes the place of the problem's own setting.
#[derive(Clone, Debug, Default)]
pub struct JudgingFlags {
    /// `--compare`
    pub compare: Option<Mode>,
    /// `--float-tolerance`
    pub float_tolerance: Option<Tolerance>,
    /// `--ignore-case`
    pub ignore_case: bool,
    /// `--checker`
    pub checker: Option<OsString>,
    /// `--interactor`
    pub interactor: Option<OsString>,
    /// `--protocol`
    pub protocol: Option<Protocol>,
    /// `--input-file` and `--output-file`
    pub files: NamedFiles,
}

impl JudgingFlags {
    /// Each flag of the built-in comparison, and whether it was given.
    pub fn comparison_flags(&self) -> [(bool, &'static str); 3] {
        [
            (self.compare.is_some(), "--compare"),
            (self.float_tolerance.is_some(), "--float-tolerance"),
            (self.ignore_case, "--ignore-case"),
        ]
    }

    /// The problem's named files, with those of the flags in their place.
    pub(crate) fn files_over(&self, stated: &NamedFiles) -> NamedFiles {
        NamedFiles {
            input: self.files.input.clone().or(stated.input.clone()),
            output: self.files.output.clone().or(stated.output.clone()),
        }
    }

    pub(crate) fn apply(&self, problem: &mut Problem) -> Result<()> {
        problem.files = self.files_over(&problem.files);
        check_named_files(&problem.files, "for --input-file and --output-file")
            .map_err(|why| ProblemError::Flag(why.to_string()))?;
        override_checkers(self, problem)?;
        let cases = problem.cases.iter_mut();
        let alternatives = cases.flat_map(|case| &mut case.expected.alternatives);
        let all = problem.rules.iter_mut().map(|rules| &mut rules.comparison);
        (all.chain(alternatives.map(|other| &mut other.comparison)))
            .try_for_each(|comparison| override_comparison(comparison, self))
    }
}

fn override_checkers(flags: &JudgingFlags, problem: &mut Problem) -> Result<()> {
    let given = |role: &str, text: &OsString, stated: Option<&Checker>| {
        let protocol = flags.protocol.or(stated.map(|stated| stated.protocol)).ok_or_else(|| {
            ProblemError::Flag(format!(
                "--{role} needs --protocol, since exit codes mean something else in each; give one of {}",
                Protocol::choices(role == "interactor")
            ))
        })?;
        let scale = stated.map(|stated| stated.scale).unwrap_or_default();
        Ok::<_, ProblemError>(Checker {
            limits: stated.map(|stated| stated.limits).unwrap_or_default(),
            ..Checker::new(ProblemProgram::given(role, text), protocol, scale)
        })
    };
    if let Some(text) = &flags.checker {
        problem.checkers = vec![given("checker", text, problem.checkers.first())?];
    }
    if let Some(text) = &flags.interactor {
        let interactor = given("interactor", text, problem.interactor.as_ref())?;
        set_interactor(problem, interactor);
    }
    if let (Some(protocol), None, None) = (flags.protocol, &flags.checker, &flags.interactor) {
        if problem.all_checkers().next().is_none() {
            let why = "--protocol is that of a checker or an interactor, and there is none; \
                       pass --checker or --interactor too";
            return Err(ProblemError::Flag(why.into()));
        }
        let checkers = problem.interactor.iter_mut().chain(&mut problem.checkers);
        checkers.for_each(|checker| checker.protocol = protocol);
    }
    replace_checker_by_comparison(flags, problem)?;
    check_combination(problem).map_err(|error| ProblemError::Flag(error.to_string()))
}

fn replace_checker_by_comparison(flags: &JudgingFlags, problem: &mut Problem) -> Result<()> {
    let given = flags.comparison_flags();
    let Some((_, flag)) = given.into_iter().find(|&(is_given, _)| is_given) else {
        return Ok(());
    };
    if problem.interactor.is_some() || problem.passes.get() > 1 {
        return Err(ProblemError::Flag(format!(
            "{flag} can't apply, since this problem has no single output to compare; leave it out"
        )));
    }
    if problem.checkers.is_empty() {
        return Ok(());
    }
    if flags.compare.is_none() || flags.checker.is_some() {
        return Err(ProblemError::Flag(format!(
            "{flag} can't apply, since a checker judges the outputs; leave it out, or compare in place of the problem's checker with --compare MODE"
        )));
    }
    problem.checkers.clear();
    let notice = "--compare takes the place of this problem's checker";
    problem.notices.push(notice.into());
    Ok(())
}

fn override_comparison(rules: &mut Comparison, flags: &JudgingFlags) -> Result<()> {
    let (mode, is_icpc) = (
        flags.compare.unwrap_or(rules.mode),
        rules.dialect == Dialect::Icpc,
    );
    // A package's `space_change_sensitive` is exact about layout alone, so it takes a tolerance.
    if !(mode.takes_tolerance() || is_icpc && flags.compare.is_none()) {
        if flags.float_tolerance.is_some() {
            return Err(ProblemError::Flag(UnusedTolerance(mode).to_string()));
        }
        rules.set_tolerance(None);
        // The ICPC comparison ignores case by default, which `exact` must not inherit.
        rules.ignore_case &= !(is_icpc && mode == Mode::Exact);
    }
    if flags.compare.is_some() && !is_icpc {
        (rules.dialect, rules.at_end, rules.by_line) = (Dialect::Native, false, false);
    }
    rules.mode = mode;
    rules.ignore_case |= flags.ignore_case;
    if flags.float_tolerance.is_some() {
        rules.set_tolerance(flags.float_tolerance);
    }
    Ok(())
}
