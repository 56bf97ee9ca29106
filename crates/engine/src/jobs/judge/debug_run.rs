//! Finds the line at which a C or C++ program crashed, by running one case again with sanitizers.

use grader_build::DebugBuild;
use grader_model::{Case, CaseKind, CaseResult, Cause, Hint};
use oj_sandbox::Bytes;

use super::Judging;
use crate::run::{Invocation, RunInput, Runnable, Runner};
use crate::settings::Job;

impl Judging<'_> {
    /// Adds a hint to the first crash that may be shown, if that is among the `pending` cases, which
    /// have just been run. Gives its index. No verdict changes, and any failure here only costs the hint.
    pub(super) fn explain_crash(
        &self,
        runnable: &Runnable,
        pending: &[usize],
        results: &mut [CaseResult],
    ) -> Option<usize> {
        let (problem, program) = (self.session.problem, &runnable.program);
        let is_wanted = matches!(
            self.session.settings.job,
            Job::Test { .. } | Job::Grade { .. }
        );
        if !is_wanted
            || program.is_debug()
            || problem.interactor.is_some()
            || problem.passes.get() > 1
        {
            return None;
        }
        let is_candidate = |(case, result): (&Case, &CaseResult)| {
            matches!(result.cause.as_deref(), Some(Cause::Crash { .. }))
                && matches!(case.kind, CaseKind::Run | CaseKind::Typed)
                && !(self.is_class() && problem.is_hidden(case))
        };
        let index = self.cases().iter().zip(&*results).position(is_candidate)?;
        if !pending.contains(&index) || !program.is_c_or_cpp() || self.is_stopped() {
            return None;
        }
        let finding = self.run_with_sanitizers(runnable, &self.cases()[index])?;
        results[index]
            .hints
            .insert(0, Hint::new(format!("in a debug build: {finding}")));
        Some(index)
    }

    fn run_with_sanitizers(&self, judged: &Runnable, case: &Case) -> Option<String> {
        let context = &self.session.context;
        let spec = judged.spec.clone()?.for_debugging(DebugBuild::AsJudged);
        let program = self.session.build_with(self.builder, &spec).ok()?;
        let limits = context.limits_on(case, judged.limits).for_debugging();
        let runnable = Runnable::new(context, program, judged.name.clone(), limits).ok()?;
        let input = RunInput::Case(case);
        let invocation = Invocation::solution(context.problem, input, input.stdin(), Bytes(0));
        let (run, _) = Runner::new(context, &runnable)
            .capture(&invocation, 0, &|| self.is_stopped())
            .ok()?;
        runnable
            .diagnosis(context)
            .sanitizer_finding(&run.outcome.stderr)
    }
}
