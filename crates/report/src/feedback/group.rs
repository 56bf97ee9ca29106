//! A submission's results by group, holding only what its author may see.

use std::collections::BTreeMap;
use std::sync::Arc;

use grader_model::{
    CaseResult, ProblemSummary, Scoring, Submission, Verdict, counted, escape_control, round_points,
};

use super::words;
use crate::terminal::{count_verdicts, parenthesised};

/// A group, or the cases that have none.
pub(crate) struct GroupResults<'a> {
    pub name: String,
    pub points: f64,
    pub max_points: f64,
    /// The verdict of every case, in order.
    pub verdicts: Vec<Verdict>,
    /// The verdict of each hidden case, with the teacher's hint for it.
    pub hidden_cases: Vec<(Verdict, Option<Arc<str>>)>,
    /// The results that the student may see, with their indices. Nothing else of a hidden case is here to leak.
    pub visible_cases: Vec<(usize, &'a CaseResult)>,
    /// Why cases that passed earned nothing.
    pub rule: Option<String>,
    /// Whether the student may see one of the cases that count here and are listed in another group.
    borrows_visible_case: bool,
}

impl<'a> GroupResults<'a> {
    pub(crate) fn all_of(problem: &ProblemSummary, submission: &'a Submission) -> Vec<Self> {
        let groups = &problem.groups;
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, case) in submission.cases.iter().enumerate() {
            let group = problem.cases[index].group;
            members.entry(group).or_default().push((index, case));
        }
        let total = &submission.score;
        let sum: f64 = total.groups.iter().map(|group| group.points).sum();
        let is_a_sum = sum < total.points + 1e-3;
        let mut all = Vec::new();
        for score in &total.groups {
            let group = &groups[score.group];
            let cases = members.remove(&Some(score.group)).unwrap_or_default();
            let mut results =
                Self::new(problem, &group.name, score.points, score.max_points, cases);

            for (case, result) in problem.cases.iter().zip(&submission.cases) {
                if case.also_in.contains(&score.group) {
                    results.verdicts.push(result.verdict);
                    results.borrows_visible_case |= !problem.is_hidden(case);
                }
            }
            results.rule = match score.blocked_by {
                _ if score.points == score.max_points => None,
                Some(blocker) => Some(format!(
                    "earns points only once every case of {} passes",
                    escape_control(&groups[blocker].name)
                )),
                None if group.scoring == Scoring::Each => None,
                None if score.points > 0.0 && group.scoring == Scoring::Product => {
                    Some("earns the product of its cases' credits".into())
                }
                None if score.points > 0.0 => Some("earns the credit of its worst case".into()),
                None => Some("earns points only if all its cases pass".into()),
            };
            if !is_a_sum && score.points > 0.0 {
                let rule = "counts by the problem's own rule, under which the mark is not the sum";
                results.rule.get_or_insert(rule.into());
            }
            all.push(results);
        }
        if let Some(cases) = members.remove(&None) {
            let rest = |whole: f64, share: fn(&Self) -> f64| {
                let rest = whole - all.iter().map(share).sum::<f64>();
                round_points(rest.max(0.0))
            };
            let points = rest(total.points, |results| results.points);
            let max_points = rest(total.max_points, |results| results.max_points);
            let name = match all.len() {
                0 => "all cases",
                _ => "other cases",
            };
            all.push(Self::new(problem, name, points, max_points, cases));
        }
        all
    }

    fn new(
        problem: &ProblemSummary,
        name: &str,
        points: f64,
        max_points: f64,
        mut cases: Vec<(usize, &'a CaseResult)>,
    ) -> Self {
        let verdicts = cases.iter().map(|(_, case)| case.verdict).collect();
        let hidden = cases.extract_if(.., |(index, _)| problem.is_hidden(&problem.cases[*index]));
        let with_hint =
            |(index, case): (usize, &CaseResult)| (case.verdict, problem.cases[index].hint.clone());
        Self {
            name: escape_control(name),
            points,
            max_points,
            verdicts,
            hidden_cases: hidden.map(with_hint).collect(),
            visible_cases: cases,
            rule: None,
            borrows_visible_case: false,
        }
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.visible_cases.is_empty() && !self.borrows_visible_case
    }

    /// The teacher's hints for the hidden cases that failed.
    pub(crate) fn hidden_hints(&self) -> impl Iterator<Item = String> {
        let failed = self
            .hidden_cases
            .iter()
            .filter(|(verdict, _)| verdict.is_failure());
        failed.filter_map(|(_, hint)| Some(escape_control(hint.as_ref()?)))
    }

    /// A count such as "3 of 5 hidden cases passed (wrong answer: 2)".
    pub(crate) fn tally(&self) -> String {
        let mut counts = count_verdicts(self.verdicts.iter().copied());
        let passed = counts.remove(&Verdict::Accepted).unwrap_or(0);
        let hidden = if self.is_hidden() { "hidden " } else { "" };
        let all = counted(self.verdicts.len(), &format!("{hidden}case"));
        let other = |(verdict, count)| format!("{}: {count}", words::verdict(verdict));
        let others = parenthesised(counts.into_iter().map(other));
        let some_hidden = match self.hidden_cases.len() {
            count @ 1.. if !self.is_hidden() => format!(", with {count} hidden"),
            _ => String::new(),
        };
        format!("{passed} of {all} passed{others}{some_hidden}")
    }
}
