//! What a report keeps of a case, so that a person can understand a failure and repeat it.

use grader_model::{Case, CaseCommand, CaseResult, CaseSummary};

use crate::run::{Context, Text};

/// The content of a case's files is kept for this many of them.
const FILES_KEPT: usize = 16;

/// A failed case, for a job whose result is no report.
pub struct FailedCase {
    pub case: CaseSummary,
    pub result: CaseResult,
}

impl FailedCase {
    pub(crate) fn new(context: &Context, case: &Case, result: CaseResult) -> Box<Self> {
        let case = summary_of(context, case);
        Box::new(Self { case, result })
    }
}

/// A case's summary, with the start of its input and of its files.
pub(crate) fn summary_of(context: &Context, case: &Case) -> CaseSummary {
    let input = &case.input;
    let entries = context.list(&input.files).unwrap_or_default();
    let files = entries
        .iter()
        .filter_map(|(name, content)| Some((name, content.as_ref()?)));
    let files = files.take(FILES_KEPT).map(|(name, content)| {
        (
            name.display().to_string(),
            Text::of(content).sample(context),
        )
    });
    // What an interactor is given as the answer is nothing that the program prints.
    let answer = case
        .expected
        .stdout
        .stored()
        .filter(|_| context.problem.interactor.is_none());
    let command = CaseCommand {
        args: input.args.to_vec(),
        shell: input.shell.as_deref().map(Into::into),
        files: files.collect(),
    };
    CaseSummary {
        input: Text::of(&input.stdin).sample(context),
        answer: answer.map(|answer| Text::of(answer).sample(context)),
        command: case.is_more_than_an_input().then(|| command.into()),
        time_limit: context.problem.own_time(case, context.has_time_flag),
        ..CaseSummary::of(case)
    }
}
