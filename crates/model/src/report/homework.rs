//! A homework of several problems as one report, so that a student has one row, one mark and one page.

use std::collections::BTreeSet;
use std::mem::take;

use super::{CaseSummary, Conditions, Notices, ProblemSummary, Provenance, Report, Submission};
use crate::problem::{Group, GroupScore, Score, round_points};
use crate::{Limits, NotRun, Verdict};

impl Report {
    /// Joins the reports of a homework's problems. There is at least one, and each has the same students in the same order.
    pub fn of_homework(name: String, mut parts: Vec<Report>) -> Self {
        let problem = ProblemSummary::of_parts(
            name,
            parts.iter().map(|part| part.problem.clone()).collect(),
        );
        let mut columns = Vec::from_iter(
            parts
                .iter_mut()
                .map(|part| take(&mut part.submissions).into_iter()),
        );
        let rows = std::iter::from_fn(|| {
            columns
                .iter_mut()
                .map(Iterator::next)
                .collect::<Option<Vec<_>>>()
        });
        let all = |notices: fn(&Notices) -> &Vec<String>| {
            by_part(
                &problem.parts,
                &Vec::from_iter(parts.iter().map(|part| &notices(&part.notices)[..])),
            )
        };
        Self {
            submissions: rows
                .map(|row| Submission::of_parts(&problem, row))
                .collect(),
            notices: Notices {
                opening: all(|it| &it.opening),
                errors: all(|it| &it.errors),
                closing: all(|it| &it.closing),
            },
            problem_folders: parts
                .iter()
                .flat_map(|part| part.problem_folders.clone())
                .collect(),
            sandbox: parts[0].sandbox,
            interrupted: parts.iter().any(|part| part.interrupted),
            cases_run: parts.iter().map(|part| part.cases_run).sum(),
            cases_kept: parts.iter().map(|part| part.cases_kept).sum(),
            provenance: joined_provenance(&parts),
            problem,
            ..Self::default()
        }
    }

    /// A report for each problem of a homework. Any other report has none.
    pub fn parts(&self) -> Vec<Report> {
        let part = |(index, problem): (usize, &ProblemSummary)| Self {
            submissions: self
                .submissions
                .iter()
                .map(|each| each.part(&self.problem, index))
                .collect(),
            sandbox: self.sandbox,
            layout: self.layout.clone(),
            interrupted: self.interrupted,
            ..Self::of_summary(problem.clone(), self.problem_folders.clone())
        };
        self.problem.parts.iter().enumerate().map(part).collect()
    }
}

/// Each text once, after the names of the problems that it is about, unless it is about them all.
fn by_part(parts: &[ProblemSummary], texts: &[&[String]]) -> Vec<String> {
    let mut joined = Vec::new();
    for (part, own) in parts.iter().zip(texts) {
        for text in *own {
            let line = match texts.iter().all(|other| other.contains(text)) {
                true => text.clone(),
                false => format!("{}: {text}", part.label()),
            };
            if !joined.contains(&line) {
                joined.push(line);
            }
        }
    }
    joined
}

impl ProblemSummary {
    /// The summary of a homework with these problems.
    pub fn of_parts(name: String, mut parts: Vec<Self>) -> Self {
        let mut whole = Self {
            name,
            ..Self::default()
        };
        for part in &parts {
            let (label, first) = (part.label(), whole.groups.len());
            whole.groups.extend(part.groups.iter().map(|group| Group {
                name: format!("{label}/{}", group.name),
                requires: group.requires.iter().map(|other| first + other).collect(),
                ..group.clone()
            }));
            let rest = whole.groups.len();
            if part.has_ungrouped_cases() {
                whole.groups.push(Group {
                    points: rest_of(&part.unearned, rest).max_points,
                    ..Group::named(label)
                });
            }
            whole
                .cases
                .extend(part.cases.iter().map(|case| CaseSummary {
                    name: format!("{label}/{}", case.name).into(),
                    group: Some(case.group.map_or(rest, |group| first + group)),
                    also_in: case.also_in.iter().map(|group| first + group).collect(),
                    ..case.clone()
                }));
            whole.left_out += part.left_out;
        }
        // A deadline and manual points count once, for the whole homework.
        for part in &mut parts {
            whole.marking.add(take(&mut part.marking));
        }
        whole.unearned = sum(parts.iter().map(|part| (part, &part.unearned)));
        Self { parts, ..whole }
    }

    fn has_ungrouped_cases(&self) -> bool {
        self.cases.iter().any(|case| case.group.is_none())
    }
}

/// What a score has beyond its groups, as the score of the group with this index.
fn rest_of(score: &Score, group: usize) -> GroupScore {
    let rest = |whole: f64, of: fn(&GroupScore) -> f64| {
        round_points((whole - score.groups.iter().map(of).sum::<f64>()).max(0.0))
    };
    GroupScore {
        group,
        points: rest(score.points, |it| it.points),
        max_points: rest(score.max_points, |it| it.max_points),
        blocked_by: None,
    }
}

/// Adds up the scores on a homework's problems, with the groups numbered as the whole has them.
fn sum<'a>(scores: impl Iterator<Item = (&'a ProblemSummary, &'a Score)>) -> Score {
    let (mut whole, mut first) = (Score::default(), 0);
    for (part, score) in scores {
        whole
            .groups
            .extend(score.groups.iter().map(|it| GroupScore {
                group: first + it.group,
                blocked_by: it.blocked_by.map(|other| first + other),
                ..*it
            }));
        first += part.groups.len();
        if part.has_ungrouped_cases() {
            whole.groups.push(rest_of(score, first));
            first += 1;
        }
        whole.points = round_points(whole.points + score.points);
        whole.max_points = round_points(whole.max_points + score.max_points);
    }
    whole
}

impl Submission {
    fn of_parts(problem: &ProblemSummary, mut parts: Vec<Self>) -> Self {
        let labelled = || problem.parts.iter().zip(&parts);
        let is_missing = |part: &Self| part.verdict == Verdict::NoSubmission;
        // A missing part is no wrong answer, but the whole is then only partly right.
        let verdicts = parts
            .iter()
            .filter(|part| !is_missing(part))
            .map(|part| part.verdict);
        let verdict = match parts.iter().all(is_missing) {
            true => Verdict::NoSubmission,
            false => Verdict::overall(
                verdicts.chain(parts.iter().any(is_missing).then_some(Verdict::Partial)),
            ),
        };
        let mut notes = by_part(
            &problem.parts,
            &Vec::from_iter(parts.iter().map(|part| &part.notes[..])),
        );
        let reasons = Vec::from_iter(parts.iter().map(|part| part.reason.as_slice()));
        let reason = match verdict {
            Verdict::NoSubmission => Some(by_part(&problem.parts, &reasons).join("; ")),
            _ => {
                let unjudged = |(summary, part): (&ProblemSummary, &Self)| {
                    let earns = if part.verdict == Verdict::JudgeError {
                        "has no mark"
                    } else {
                        "earns 0"
                    };
                    Some((
                        part.verdict,
                        format!("{} {earns}: {}", summary.label(), part.reason.as_ref()?),
                    ))
                };
                let unjudged = Vec::from_iter(labelled().filter_map(unjudged));
                notes.extend(unjudged.iter().map(|(_, text)| text.clone()));
                unjudged
                    .into_iter()
                    .find(|(verdict, _)| *verdict == Verdict::JudgeError)
                    .map(|(_, text)| text)
            }
        };
        let first = &parts[0];
        let mut whole = Self {
            id: first.id.clone(),
            student: first.student.clone(),
            sources: first.sources.clone(),
            fingerprint: first.fingerprint.clone(),
            language: parts.iter().find_map(|part| part.language.clone()),
            limits: parts
                .iter()
                .filter_map(|part| part.limits)
                .reduce(Limits::max),
            counterexample: parts.iter().find_map(|part| part.counterexample.clone()),
            score: sum(labelled().map(|(summary, part)| (summary, &part.score))),
            verdict,
            reason,
            notes,
            ..Self::default()
        };
        for part in &mut parts {
            whole.cases.append(&mut part.cases);
            (part.student, part.sources) = (None, None);
        }
        Self { parts, ..whole }
    }

    /// The result on one problem of the homework `problem`.
    pub fn part(&self, problem: &ProblemSummary, index: usize) -> Self {
        let summary = &problem.parts[index];
        let start: usize = problem.parts[..index]
            .iter()
            .map(|part| part.cases.len())
            .sum();
        let mut part = match self.parts.get(index) {
            Some(part) => part.clone(),
            // A student who is only on the roster was never judged.
            None => Self::new(&self.id, summary)
                .not_run(NotRun::NoProgram(self.reason.clone().unwrap_or_default())),
        };
        part.cases = self.cases[start..][..summary.cases.len()].into();
        (part.student, part.sources) = (self.student.clone(), self.sources.clone());
        part
    }

    /// The points for one problem of a homework. A missing one earns 0, unless all are missing.
    pub fn points_for_part(&self, index: usize) -> Option<f64> {
        let part = self
            .parts
            .get(index)
            .filter(|_| self.verdict != Verdict::NoSubmission)?;
        (part.verdict != Verdict::JudgeError).then_some(part.score.points)
    }
}

fn joined_provenance(parts: &[Report]) -> Option<Provenance> {
    let all = parts
        .iter()
        .map(|part| Some((part.problem.label(), part.provenance.as_ref()?)));
    let all: Vec<_> = all.collect::<Option<_>>()?;
    let joined = |key: fn(&Conditions) -> Option<String>| {
        let keys = all
            .iter()
            .filter_map(|(label, own)| Some(format!("{label} {}", key(&own.conditions)?)));
        keys.reduce(|a, b| format!("{a}, {b}"))
    };
    let mut whole = all[0].1.clone();
    whole.conditions = Conditions {
        case_keys: all
            .iter()
            .flat_map(|(_, own)| own.conditions.case_keys.clone())
            .collect(),
        scoring_key: joined(|own| own.scoring_key.clone()),
        counterexamples: joined(|own| own.counterexamples.clone()),
        program_key: joined(|own| {
            let limits = own.language_limits.values().chain([&own.limits]);
            let limits = Vec::from_iter(
                limits.map(|it| (it.time.as_micros(), it.memory.0, it.output.map(|it| it.0))),
            );
            Some(format!(
                "{} {limits:?} {:?}",
                own.program_key, own.language_commands
            ))
        })?,
        ..whole.conditions
    };
    whole.tools = BTreeSet::from_iter(all.iter().flat_map(|(_, own)| own.tools.clone()))
        .into_iter()
        .collect();
    Some(whole)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CaseResult;

    /// A report on a problem of one case and 10 points, for one student with this verdict.
    fn part(name: &str, verdict: Verdict) -> Report {
        let unearned = Score {
            max_points: 10.0,
            ..Score::default()
        };
        let cases = vec![CaseSummary {
            name: "1".into(),
            ..CaseSummary::default()
        }];
        let problem = ProblemSummary {
            name: name.into(),
            cases,
            unearned,
            ..ProblemSummary::default()
        };
        let mut submission = Submission {
            verdict,
            ..Submission::new("ada", &problem)
        };
        match verdict {
            Verdict::Accepted => {
                (submission.score.points, submission.cases) = (
                    10.0,
                    vec![CaseResult {
                        verdict,
                        ..CaseResult::default()
                    }],
                )
            }
            _ => submission.reason = Some("why".into()),
        }
        Report {
            submissions: vec![submission],
            ..Report::of_summary(problem, Vec::new())
        }
    }

    #[test]
    fn the_mark_is_the_sum_unless_a_part_has_none_or_all_are_missing() {
        use Verdict::*;
        for (verdicts, verdict, mark, points) in [
            (
                [Accepted, Accepted],
                Accepted,
                Some(20.0),
                [Some(10.0), Some(10.0)],
            ),
            (
                [NoSubmission, Accepted],
                Partial,
                Some(10.0),
                [Some(0.0), Some(10.0)],
            ),
            (
                [NoSubmission, CompileError],
                CompileError,
                Some(0.0),
                [Some(0.0), Some(0.0)],
            ),
            ([Accepted, JudgeError], JudgeError, None, [Some(10.0), None]),
            (
                [NoSubmission, NoSubmission],
                NoSubmission,
                None,
                [None, None],
            ),
        ] {
            let parts = vec![part("q1", verdicts[0]), part("q2", verdicts[1])];
            let report = Report::of_homework("hw".into(), parts.clone());
            let whole = &report.submissions[0];
            assert_eq!(
                (whole.verdict, whole.mark(), whole.score.max_points),
                (verdict, mark, 20.0)
            );
            assert_eq!([0, 1].map(|index| whole.points_for_part(index)), points);
            assert!(report.problem.is_valid() && report.problem.fits(&whole.score));
            assert_eq!(report.parts(), parts);
        }
    }
}
