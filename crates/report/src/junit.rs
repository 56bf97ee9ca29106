//! JUnit XML, in the shape that both GitLab and Jenkins read.

use std::io::{self, Write};

use anstream::adapter::strip_str;
use grader_engine::{CheckStatus, Verification};
use grader_model::{
    Audience, CaseResult, CaseSummary, Report, Submission, Verdict, escape_control,
};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::terminal;

const WIDTH: usize = 120;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    match report.problem.parts.is_empty() {
        true => write_all(&report.problem.name, std::slice::from_ref(report), out),
        false => write_all(&report.problem.name, &report.parts(), out),
    }
}

/// Writes one file for many problems.
pub fn write_all(name: &str, reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let suites = reports.iter().flat_map(|report| {
        broken(report)
            .into_iter()
            .chain(report.submissions.iter().map(|each| suite(report, each)))
    });
    write_suites(name, suites, out)
}

/// Writes a suite for each problem, with a test for each of its checks.
pub fn write_verifications(
    name: &str,
    all: &[Verification],
    out: &mut dyn Write,
) -> io::Result<()> {
    let checks = |verification: &Verification| {
        let label = escape_control(verification.report.problem.label());
        let mut suite = TestSuite::new(&label);
        for check in &verification.checks {
            let (title, body) = (
                terminal::verify::title(check.topic),
                terminal::verify::lines(check),
            );
            let mut case = TestCase::new(
                title,
                match check.status() {
                    CheckStatus::Passed | CheckStatus::Warning => TestCaseStatus::success(),
                    CheckStatus::Skipped => TestCaseStatus::skipped(),
                    CheckStatus::Failed => failure(Verdict::WrongAnswer, title, &body),
                    CheckStatus::JudgeError | CheckStatus::BadFile => {
                        failure(Verdict::JudgeError, title, &body)
                    }
                },
            );
            case.set_classname(&label);
            suite.add_test_case(case);
        }
        suite
    };
    write_suites(
        name,
        all.iter()
            .map(|each| broken(&each.report).unwrap_or_else(|| checks(each))),
        out,
    )
}

/// The suite of a problem that couldn't be judged.
fn broken(report: &Report) -> Option<TestSuite> {
    let label = escape_control(report.problem.label());
    let mut case = TestCase::new(
        "(problem)",
        failure(Verdict::JudgeError, report.error.as_ref()?, ""),
    );
    case.set_classname(&label);
    let mut suite = TestSuite::new(label);
    suite.add_test_case(case);
    Some(suite)
}

fn write_suites(
    name: &str,
    suites: impl Iterator<Item = TestSuite>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut xml = quick_junit::Report::new(escape_control(name));
    xml.add_test_suites(suites);
    // The library's own writer would hide the kind of an error, and a closed pipe is no error to us.
    out.write_all(xml.to_string().map_err(io::Error::other)?.as_bytes())
}

fn suite(report: &Report, submission: &Submission) -> TestSuite {
    let class = escape_control(&format!("{}: {}", report.problem.name, submission.id));
    let mut suite = TestSuite::new(escape_control(&terminal::suite::program_name(
        report, submission,
    )));
    // Among many problems, one that no one has solved yet is no failure.
    let is_unsolved = submission.verdict == Verdict::NoSubmission
        && submission.student.is_none()
        && report.problem.path.is_some();
    suite.add_properties(report.sandbox.map(|level| ("sandbox", level.name())));
    // Without this, a program that never ran would show as nothing worse than skipped.
    let interrupted = report.interrupted.then_some("interrupted");
    let mut cases = Vec::new();
    if let Some(reason) = submission
        .reason
        .as_deref()
        .or(interrupted)
        .filter(|_| !is_unsolved)
    {
        let body = match &submission.compile_error {
            Some(error) => terminal::compiler_output(error, Audience::Judge, WIDTH),
            None => String::new(),
        };
        let verdict = match submission.verdict {
            theirs @ (Verdict::CompileError | Verdict::NoSubmission) => theirs,
            _ => Verdict::JudgeError,
        };
        cases.push(TestCase::new("(program)", failure(verdict, reason, &body)));
    }
    for (summary, result) in report.cases(submission) {
        let status = status(summary, submission, result);
        let mut case = TestCase::new(escape_control(&summary.name), status);
        case.time = result.usage.map(|usage| usage.wall);
        cases.push(case);
    }
    suite.set_time(cases.iter().filter_map(|case| case.time).sum());
    for mut case in cases {
        case.set_classname(&class);
        suite.add_test_case(case);
    }
    suite
}

fn status(case: &CaseSummary, submission: &Submission, result: &CaseResult) -> TestCaseStatus {
    match result.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        verdict => {
            let body = terminal::explanation(
                case,
                submission.commands.as_ref(),
                result,
                Audience::Judge,
                WIDTH,
            );
            let message = result.message(Audience::Judge).unwrap_or_default();
            failure(verdict, &message, &body)
        }
    }
}

/// GitLab shows only the body, so the message is repeated there.
fn failure(verdict: Verdict, message: &str, styled_body: &str) -> TestCaseStatus {
    let kind = match verdict {
        Verdict::JudgeError => NonSuccessKind::Error,
        _ => NonSuccessKind::Failure,
    };
    let message = format!("{verdict}: {}", escape_control(message));
    let mut status = TestCaseStatus::non_success(kind);
    status
        .set_type(verdict.code())
        .set_description(format!("{message}\n{}", strip_str(styled_body)));
    status.set_message(message);
    status
}
