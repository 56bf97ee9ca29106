//! `grader test --all`.

use grader_engine::{Changed, JudgeOptions, Options};
use grader_model::{Report, Verdict};
use grader_report::baseline::Baseline;
use grader_report::terminal;

use super::{Output, broken, name_width};
use crate::cli::destination::REPORT_FLAGS;
use crate::cli::status::Status;
use crate::cli::{interrupt, rerun};

pub(in crate::cli) struct TestOptions<'a> {
    pub live: bool,
    pub fail_fast: bool,
    /// Whether results from before are kept where nothing has changed.
    pub reuses: bool,
    pub baseline: Option<&'a Baseline>,
}

pub(in crate::cli) fn test(
    output: &Output,
    options: Options,
    how: &TestOptions,
) -> anyhow::Result<Status> {
    let (changed, is_whole) = (
        Changed::open(&options, how.reuses)?,
        options.problem.filter.is_empty(),
    );
    let suite = output.start(options)?;
    let (judging, width) = (
        JudgeOptions {
            fail_fast: how.fail_fast,
            ..JudgeOptions::default()
        },
        name_width(&suite),
    );
    let judge = |index| match suite.test(index, how.live, judging, &changed) {
        Ok(report) => (report, Status::Success),
        Err(error) => broken(&suite, index, &error),
    };
    let lines = |(report, _): &(Report, Status), lists_all| {
        let listed = report.submissions.iter().filter(|each| {
            lists_all || !matches!(each.verdict, Verdict::Accepted | Verdict::NoSubmission)
        });
        listed
            .map(|each| terminal::suite::program_line(report, each, width))
            .collect()
    };
    let (reports, statuses): (Vec<_>, Vec<_>) = output
        .run(&suite, judge, |(report, _)| report, lines)
        .into_iter()
        .unzip();

    let compared = how
        .baseline
        .map(|it| it.compare(&reports, is_whole && !interrupt::requested()))
        .transpose();
    let changes = compared.as_ref().ok().and_then(Option::as_ref);

    output.screen.print(&terminal::suite::summary(
        &reports,
        changes,
        &rerun_command,
        output.screen.width(),
    ));
    output.write(&suite, &reports, changes)?;

    let programs = || {
        reports
            .iter()
            .flat_map(|report| &report.submissions)
            .filter(|each| each.verdict != Verdict::NoSubmission)
    };
    let is_news = |report| {
        how.baseline
            .is_none_or(|baseline| !baseline.knows_as_broken(report))
    };
    let of_problems = reports
        .iter()
        .zip(statuses)
        .filter(|(report, _)| is_news(report))
        .map(|(_, status)| status);
    let of_programs = match compared? {
        Some(changes) => Some(Status::of_changes(&changes)),
        None => programs().map(Status::of_submission).max(),
    };
    if programs().next().is_none()
        && reports.iter().all(|report| report.error.is_none())
        && !interrupt::requested()
    {
        anyhow::bail!(
            "no problem has a solution to judge; put each one's source in its folder, or name it under `solutions` in problem.toml or grader.toml"
        );
    }
    Ok(of_problems
        .chain(of_programs)
        .max()
        .unwrap_or(Status::Success))
}

/// The user's own command, narrowed to one case of one problem.
fn rerun_command(report: &Report, case: &str) -> String {
    let dropped = [&REPORT_FLAGS[..], &["--filter", "--baseline"]].concat();
    let added = [
        "--filter".into(),
        format!("{}/{case}", report.problem.label()).into(),
    ];
    rerun::amended(
        "test",
        &dropped,
        &["--fail-fast", "--changed", "--watch"],
        &added,
    )
}
