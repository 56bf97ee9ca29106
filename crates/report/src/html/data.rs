//! The class as the page's scripts take it. `page/data.js` has the same types.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use grader_class::{explain_mark, hand_in_time};
use grader_model::{
    CaseResult, Cause, ProblemSummary, Report, Submission, Verdict, escape_control, show_date_time,
};
use oj_sandbox::Level;
use serde::Serialize;

use super::findings::{Finding, Findings};
use super::sources::{self, SourceData};
use super::texts::{TextId, Texts};
use crate::diff::panes;
use crate::feedback::group::GroupResults;
use crate::feedback::words;
use crate::repeat::Repeat;
use crate::terminal::shows_input;
use crate::visible;

/// The bytes of diffs, and again of sources, that the students share equally.
const CLASS_ALLOWANCE: usize = 24 << 20;
const LARGEST_SHARE: usize = 256 << 10;
const INPUT_LINES: usize = 40;
const COMPILER_LINES: usize = 200;
const WIDTH: usize = 300;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ClassData<'a> {
    max_score: f64,
    max_mark: f64,
    review: ReviewData<'a>,
    problem: String,
    layout: &'a str,
    sandbox: &'static str,
    notices: Vec<String>,
    cases: Vec<CaseData>,
    students: Vec<StudentData<'a>>,
    findings: Vec<Finding>,
    texts: Vec<Cow<'a, str>>,
}

#[derive(Serialize)]
struct CaseData {
    name: String,
    group: Option<String>,
    hidden: bool,
    /// Whether the case is in a group that is worth nothing.
    unscored: bool,
    /// The start of the answer, as a pane.
    answer: Option<String>,
    /// Absent if the case has no input worth showing.
    input: Option<String>,
    /// A title, and the shell lines that repeat the case.
    repeat: Option<(String, String)>,
    /// The case's own time limit, in microseconds.
    time: Option<u128>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StudentData<'a> {
    id: String,
    name: Option<String>,
    roster_id: Option<String>,
    late: bool,
    /// The parts of a homework may be in several languages.
    language: String,
    verdict: Verdict,
    score: Option<f64>,
    mark: Option<f64>,
    adjustment: Option<String>,
    reason: Option<String>,
    notes: Vec<String>,
    /// The log of each build that failed, with its part if the problem has several.
    compiler: Vec<(Option<String>, TextId)>,
    /// A hash that is equal for identical submissions.
    fingerprint: Option<TextId>,
    /// Name, points, most points, and the rule that cost points.
    groups: Vec<(TextId, f64, f64, Option<TextId>)>,
    /// CPU time in microseconds, and memory in KB, as in the lists below.
    limits: Option<(u128, u64)>,
    /// The first letter of each case's verdict. This and the lists are empty if it never ran.
    letters: String,
    cpu: Vec<u128>,
    memory: Vec<u64>,
    /// A place in the class's findings for each case.
    findings: Vec<usize>,
    sources: Vec<SourceData>,
    counterexamples: Vec<CounterexampleData>,
    /// The steps that lead to the mark.
    sum: Vec<TextId>,
    /// The student's cells of review.csv, which the page must write back unchanged.
    review: Option<&'a BTreeMap<String, String>>,
}

#[derive(Serialize)]
struct CounterexampleData {
    part: Option<String>,
    verdict: Verdict,
    input: TextId,
    finding: usize,
}

/// What the page needs to edit review.csv.
#[derive(Serialize)]
struct ReviewData<'a> {
    revision: Option<&'a str>,
    /// The name and the most points of each manual item.
    manual: Vec<(&'a str, f64)>,
    /// The deadline and its zone.
    due: Option<(String, String)>,
}

/// What students have in common is stored once.
struct Tables<'a> {
    texts: Texts<'a>,
    findings: Findings,
    /// Each student's allowance, in bytes.
    share: usize,
}

impl<'a> ClassData<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        let problem = &report.problem;
        let mut tables = Tables {
            texts: Texts::default(),
            findings: Findings::new(),
            share: LARGEST_SHARE.min(CLASS_ALLOWANCE / report.submissions.len().max(1)),
        };
        let cases = problem.cases.iter().map(|case| CaseData {
            name: escape_control(&case.name),
            group: problem.group_of(case).map(|g| escape_control(&g.name)),
            hidden: problem.is_hidden(case),
            unscored: problem
                .unearned
                .groups
                .iter()
                .any(|it| Some(it.group) == case.group && it.max_points == 0.0),
            answer: case.answer.as_ref().map(panes::of_sample),
            input: shows_input(case)
                .then(|| visible::head(&case.input.bytes, case.input.size, INPUT_LINES, WIDTH)),
            repeat: Repeat::of(case, None).map(|repeat| (repeat.title(), repeat.script)),
            time: case.time_limit.map(|time| time.as_micros()),
        });
        let all = report.submissions.iter();
        Self {
            max_score: problem.unearned.max_points,
            max_mark: problem.max_mark(),
            review: ReviewData {
                revision: report.review_revision.as_deref(),
                manual: problem
                    .marking
                    .manual
                    .iter()
                    .map(|item| (&*item.name, item.points))
                    .collect(),
                due: problem
                    .marking
                    .late
                    .as_ref()
                    .map(|late| (show_date_time(&late.due), late.zone_name())),
            },
            problem: escape_control(&problem.name),
            layout: report.layout.as_deref().unwrap_or_default(),
            sandbox: report.sandbox.map_or("", Level::name),
            notices: escape_all(report.notices.iter()),
            cases: cases.collect(),
            students: all.map(|each| tables.student(report, each)).collect(),
            findings: tables.findings.into_table(),
            texts: tables.texts.into_table(),
        }
    }
}

/// Each of a student's programs, with the name of its part if the problem is a homework.
fn programs<'a>(
    problem: &ProblemSummary,
    submission: &'a Submission,
) -> Vec<(Option<String>, &'a Submission)> {
    let labels = problem
        .parts
        .iter()
        .map(|part| Some(escape_control(part.label())));
    match submission.parts.is_empty() {
        true => vec![(None, submission)],
        false => labels.zip(&submission.parts).collect(),
    }
}

/// The cases of a part that never ran take its verdict and its reason, so that the matrix shows why.
fn shown_cases<'a>(problem: &ProblemSummary, submission: &'a Submission) -> Cow<'a, [CaseResult]> {
    let (mut cases, mut start) = (Cow::from(&submission.cases), 0);
    for (summary, part) in problem.parts.iter().zip(&submission.parts) {
        let own = start..start + summary.cases.len();
        start = own.end;
        if let Some(message) = part.reason.clone() {
            cases.to_mut()[own].fill(CaseResult::failed(part.verdict, Cause::Other { message }));
        }
    }
    cases
}

fn escape_all<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    texts.map(|text| escape_control(text)).collect()
}

impl<'a> Tables<'a> {
    fn student(&mut self, report: &Report, submission: &'a Submission) -> StudentData<'a> {
        let student = submission.student.clone().unwrap_or_default();
        let programs = programs(&report.problem, submission);
        let (mut cases, mut groups) = (Cow::default(), Vec::new());
        if submission.reason.is_none() {
            cases = shown_cases(&report.problem, submission);
            groups = GroupResults::all_of(&report.problem, submission);
        }
        let full_at = self.texts.bytes() + self.share;
        let texts = &mut self.texts;
        let counterexamples = (programs.iter())
            .filter_map(|(part, own)| Some((part, own.counterexample.as_ref()?)))
            .map(|(part, found)| CounterexampleData {
                part: part.clone(),
                verdict: found.result.verdict,
                input: texts.add(visible::head(
                    &found.input.bytes,
                    found.input.size,
                    INPUT_LINES,
                    WIDTH,
                )),
                finding: self.findings.add(&found.result, texts, usize::MAX),
            })
            .collect();
        let findings = cases
            .iter()
            .map(|case| self.findings.add(case, texts, full_at))
            .collect();
        let steps = explain_mark(&report.problem, submission).into_iter();
        let sum = steps
            .chain(hand_in_time(&report.problem, submission))
            .map(|step| texts.add(step))
            .collect();
        let groups = groups.into_iter().map(|group| {
            let rule = group.rule.map(|rule| texts.add(rule));
            (texts.add(group.name), group.points, group.max_points, rule)
        });
        let groups = groups.collect();
        let compiler = (programs.iter())
            .filter_map(|(part, own)| Some((part, own.compile_error.as_ref()?)))
            .map(|(part, error)| {
                let mut log = visible::head(&error.log, error.log_total, COMPILER_LINES, WIDTH);
                if let Some(hint) = &error.hint {
                    log += &format!("\nhint: {}", escape_control(&hint.to_string()));
                }
                (part.clone(), texts.add(log))
            })
            .collect();
        let fingerprint = submission.fingerprint.as_deref();
        let limits = submission.limits;
        let languages = BTreeSet::from_iter(
            programs
                .iter()
                .filter_map(|(_, own)| own.language.as_deref()),
        );
        let cpu = |case: &CaseResult| case.usage.map_or(0, |usage| usage.cpu.as_micros());
        let memory = |case: &CaseResult| case.usage.map_or(0, |usage| usage.memory.0 >> 10);
        StudentData {
            id: escape_control(&submission.id),
            name: student.name.as_deref().map(words::name),
            roster_id: student.roster_id.as_deref().map(escape_control),
            late: submission.is_late(),
            language: Vec::from_iter(languages).join(", "),
            verdict: submission.verdict,
            score: submission.points(),
            mark: submission.mark(),

            adjustment: submission.adjustment_reason().map(escape_control),
            reason: submission.reason.as_deref().map(escape_control),
            notes: escape_all(submission.notes.iter()),
            compiler,
            fingerprint: fingerprint.map(|hash| texts.add(hash)),
            groups,
            limits: limits.map(|limits| (limits.time.as_micros(), limits.memory.0 >> 10)),
            letters: cases.iter().map(|case| &case.verdict.code()[..1]).collect(),
            cpu: cases.iter().map(cpu).collect(),
            memory: cases.iter().map(memory).collect(),
            findings,
            counterexamples,
            sum,
            review: submission.review.as_ref().map(|review| &review.cells),
            sources: match &submission.sources {
                Some(own) => sources::read(&own.folder, &own.files, self.share as u64, texts),
                None => Vec::new(),
            },
        }
    }
}
