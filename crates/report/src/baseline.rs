//! `--baseline`: what has changed since an earlier JSON report.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use grader_model::{Report, Submission, Verdict};
use serde::de::IgnoredAny;

use crate::json::millis;

/// A case is much slower if its CPU time has grown by this factor, and by more than noise could explain.
const SLOWDOWN: f64 = 2.0;
const NOISE_MS: f64 = 100.0;
const LARGEST: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("can't read the baseline {path}: {1}; {MAKE_ONE}", path = .0.display())]
    Unreadable(PathBuf, io::Error),
    #[error("the baseline {path} is no JSON report of grader ({1}); {MAKE_ONE}", path = .0.display())]
    Malformed(PathBuf, String),
    #[error("the baseline {} is a report of the kind `{found}`, and this command writes a `{wanted}`; {MAKE_ONE}", path.display())]
    OtherKind {
        path: PathBuf,
        found: String,
        wanted: &'static str,
    },
    #[error("the baseline {path} has schema {1}, which this version doesn't read; upgrade grader", path = .0.display())]
    Newer(PathBuf, u32),
    #[error("the baseline {} is from a run that was interrupted; {MAKE_ONE}", .0.display())]
    Interrupted(PathBuf),
    #[error("the baseline {} has none of these programs and cases, so nothing could be compared; {MAKE_ONE}", .0.display())]
    Unrelated(PathBuf),
}

const MAKE_ONE: &str = "write one with --json FILE on this same command";

#[derive(Deserialize)]
struct Header {
    kind: String,
    schema: u32,
    /// Only `verify` writes this.
    checks: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct EarlierSuite {
    reports: Vec<EarlierReport>,
    #[serde(default)]
    interrupted: bool,
}

#[derive(Deserialize)]
struct EarlierReport {
    problem: EarlierProblem,
    interrupted: bool,
    error: Option<String>,
    submissions: Vec<EarlierProgram>,
}

#[derive(Deserialize)]
struct EarlierProblem {
    path: Option<String>,
}

#[derive(Deserialize)]
struct EarlierProgram {
    id: String,
    verdict: Verdict,
    cases: Vec<EarlierCase>,
}

#[derive(Deserialize)]
struct EarlierCase {
    name: String,
    verdict: Verdict,
    cpu_ms: Option<f64>,
    objective: Option<f64>,
}

pub struct Baseline {
    path: PathBuf,
    /// By the problem's path, which a lone problem lacks.
    reports: HashMap<Option<String>, EarlierReport>,
}

/// How a run differs from the baseline.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Changes {
    /// Cases that passed there and fail now.
    pub regressed: Vec<CaseChange>,
    /// Cases that failed there and pass now.
    pub mended: Vec<CaseChange>,
    /// Cases that still pass, in at least twice the CPU time and 100 ms more.
    pub slower: Vec<CaseChange>,
    /// Cases that fail now, and that the baseline lacks.
    pub new_failures: Vec<CaseChange>,
    /// Each program's scores that have no maximum. Present only if a problem has `better`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, schemars(default))]
    pub objectives: Vec<ObjectiveChange>,
    /// Programs that are only in the baseline.
    pub gone: Vec<String>,
    /// Whether the judge fails on a program on which it didn't before.
    #[serde(skip)]
    pub has_new_judge_error: bool,
}

/// One case of one program.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CaseChange {
    pub problem: String,
    pub program: String,
    pub case: String,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub was: Option<Verdict>,
    #[cfg_attr(test, schemars(with = "String"))]
    pub now: Verdict,
    pub was_cpu_ms: Option<f64>,
    pub cpu_ms: Option<f64>,
}

/// One program's scores, on the cases that have one both in the baseline and now.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ObjectiveChange {
    pub problem: String,
    pub program: String,
    /// The number of cases compared.
    pub cases: usize,
    /// Their total in the baseline.
    pub was: f64,
    /// Their total now.
    pub now: f64,
    /// By how much the total is better. It is negative if the total is worse.
    pub gain: f64,
    /// The cases whose score is better.
    pub better: Vec<String>,
    /// The cases whose score is worse.
    pub worse: Vec<String>,
}

impl ObjectiveChange {
    fn between(
        report: &Report,
        submission: &Submission,
        earlier: &HashMap<&str, &EarlierCase>,
    ) -> Option<Self> {
        let (problem, direction) = (&report.problem, report.problem.better?);
        let pairs = report.cases(submission).filter_map(|(case, result)| {
            Some((
                &*case.name,
                earlier.get(&*case.name)?.objective?,
                problem.objective(result)?,
            ))
        });
        let pairs = Vec::from_iter(pairs);
        let names = |sign: f64| {
            let changed = pairs
                .iter()
                .filter(|&&(_, was, now)| sign * direction.gain(was, now) > 0.0);
            changed.map(|&(name, ..)| name.to_owned()).collect()
        };
        let (was, now) = (
            pairs.iter().map(|it| it.1).sum(),
            pairs.iter().map(|it| it.2).sum(),
        );
        (!pairs.is_empty()).then(|| Self {
            problem: problem.label().into(),
            program: submission.id.clone(),
            cases: pairs.len(),
            was,
            now,
            gain: direction.gain(was, now),
            better: names(1.0),
            worse: names(-1.0),
        })
    }
}

impl Baseline {
    pub fn read(path: &Path, is_suite: bool) -> Result<Self, BaselineError> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| match file.metadata()?.len() {
            ..=LARGEST => file.take(LARGEST).read_to_end(&mut bytes),
            _ => Err(io::Error::other("it is over 1024 MB")),
        });
        read.map_err(|cause| BaselineError::Unreadable(path.into(), cause))?;
        Self::parse(&grader_files::to_utf8(&bytes), path, is_suite)
    }

    pub fn parse(text: &str, path: &Path, is_suite: bool) -> Result<Self, BaselineError> {
        let malformed =
            |error: serde_json::Error| BaselineError::Malformed(path.into(), error.to_string());
        let header: Header = serde_json::from_str(text).map_err(malformed)?;
        let found = if header.checks.is_some() {
            "verify".into()
        } else {
            header.kind
        };
        let wanted = if is_suite { "suite" } else { "report" };
        if found != wanted {
            return Err(BaselineError::OtherKind {
                path: path.into(),
                found,
                wanted,
            });
        }
        if header.schema > 1 {
            return Err(BaselineError::Newer(path.into(), header.schema));
        }
        let suite = match is_suite {
            true => serde_json::from_str(text),
            false => serde_json::from_str(text).map(|only| EarlierSuite {
                reports: vec![only],
                interrupted: false,
            }),
        };
        let EarlierSuite {
            reports,
            interrupted,
        } = suite.map_err(malformed)?;
        if interrupted || reports.iter().any(|report| report.interrupted) {
            return Err(BaselineError::Interrupted(path.into()));
        }
        let reports = reports
            .into_iter()
            .map(|report| (report.problem.path.clone(), report))
            .collect();
        Ok(Self {
            path: path.into(),
            reports,
        })
    }

    /// Whether this problem couldn't be judged in the baseline either.
    pub fn knows_as_broken(&self, report: &Report) -> bool {
        self.reports
            .get(&report.problem.path)
            .is_some_and(|earlier| earlier.error.is_some())
    }

    /// With `is_whole`, the reports cover every problem, so whatever they lack is gone.
    pub fn compare(&self, reports: &[Report], is_whole: bool) -> Result<Changes, BaselineError> {
        let (mut changes, mut compared, mut seen) = (Changes::default(), 0, HashSet::new());
        for report in reports {
            let earlier = self
                .reports
                .get(&report.problem.path)
                .map_or(&[][..], |it| &it.submissions);
            for submission in &report.submissions {
                // A problem's only program is the same one, even under a new name.
                let is_only = earlier.len() == 1
                    && report.submissions.len() == 1
                    && submission.verdict != Verdict::NoSubmission;
                let before = earlier.iter().find(|it| is_only || it.id == submission.id);
                seen.extend(before.map(std::ptr::from_ref));
                compared += changes.add(report, submission, before);
            }
        }
        if compared == 0
            && reports
                .iter()
                .all(|report| report.error.is_none() && !report.interrupted)
        {
            return Err(BaselineError::Unrelated(self.path.clone()));
        }
        let programs = self.reports.values().flat_map(|report| &report.submissions);
        let gone = programs.filter(|it| {
            is_whole
                && it.verdict != Verdict::NoSubmission
                && !seen.contains(&std::ptr::from_ref(*it))
        });
        changes.gone = gone.map(|it| it.id.clone()).collect();
        changes.gone.sort();
        Ok(changes)
    }
}

impl Changes {
    /// Whether a case that passed fails now, or a total of scores is worse.
    pub fn has_regression(&self) -> bool {
        !self.regressed.is_empty() || self.objectives.iter().any(|it| it.gain < 0.0)
    }

    /// Gives the number of the submission's cases that the baseline has too.
    fn add(
        &mut self,
        report: &Report,
        submission: &Submission,
        before: Option<&EarlierProgram>,
    ) -> usize {
        let cases = before.iter().flat_map(|program| &program.cases);
        let earlier: HashMap<_, _> = cases.map(|case| (&*case.name, case)).collect();
        self.objectives
            .extend(ObjectiveChange::between(report, submission, &earlier));
        // A program that was never built fails every case, though none was run.
        let of_case = |program, case| {
            if program == Verdict::CompileError {
                program
            } else {
                case
            }
        };
        self.has_new_judge_error |= submission.verdict == Verdict::JudgeError
            && before.is_none_or(|it| it.verdict != Verdict::JudgeError);
        let mut compared = 0;
        for (case, result) in report.cases(submission) {
            let earlier = earlier.get(&*case.name);
            compared += usize::from(earlier.is_some());
            let change = CaseChange {
                problem: report.problem.label().into(),
                program: submission.id.clone(),
                case: case.name.to_string(),
                was: before
                    .zip(earlier)
                    .map(|(program, case)| of_case(program.verdict, case.verdict)),
                now: of_case(submission.verdict, result.verdict),
                was_cpu_ms: earlier.and_then(|case| case.cpu_ms),
                cpu_ms: result.usage.map(|usage| millis(usage.cpu)),
            };
            let is_slower = change
                .was_cpu_ms
                .zip(change.cpu_ms)
                .is_some_and(|(was, now)| now >= was * SLOWDOWN && now >= was + NOISE_MS);
            match (change.was, change.now) {
                (_, Verdict::JudgeError | Verdict::Skipped) => {}
                (Some(Verdict::Accepted), Verdict::Accepted) if is_slower => {
                    self.slower.push(change)
                }
                (Some(Verdict::Accepted), now) if now.is_failure() => self.regressed.push(change),
                (Some(was), Verdict::Accepted) if was.is_failure() => self.mended.push(change),
                (None | Some(Verdict::Skipped), now) if now.is_failure() => {
                    self.new_failures.push(change)
                }
                _ => {}
            }
        }
        compared
    }
}

#[cfg(test)]
mod tests {
    use grader_model::{CaseResult, CaseSummary, ProblemSummary, Usage};

    use super::*;

    /// A report on the cases 1, 2 and so on, each with a verdict and a time in milliseconds.
    fn report(results: &[(Verdict, u64)]) -> Report {
        let case = |number: usize| CaseSummary {
            name: number.to_string().into(),
            ..CaseSummary::default()
        };
        let problem = ProblemSummary {
            cases: (1..=results.len()).map(case).collect(),
            ..ProblemSummary::default()
        };
        let result = |&(verdict, millis)| {
            let cpu = std::time::Duration::from_millis(millis);
            CaseResult {
                verdict,
                usage: Some(Usage {
                    cpu,
                    wall: cpu,
                    memory: oj_sandbox::Bytes(0),
                }),
                ..CaseResult::default()
            }
        };
        let submission = Submission {
            cases: results.iter().map(result).collect(),
            ..Submission::new("a.py", &problem)
        };
        Report {
            submissions: vec![submission],
            ..Report::of_summary(problem, Vec::new())
        }
    }

    fn json(report: &Report) -> String {
        let mut text = Vec::new();
        crate::json::write(report, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn each_case_is_sorted_by_how_it_has_changed() {
        use Verdict::{Accepted as AC, WrongAnswer as WA};
        let before = json(&report(&[
            (AC, 1),
            (WA, 1),
            (WA, 1),
            (AC, 100),
            (AC, 1),
            (AC, 900),
        ]));
        let baseline = Baseline::parse(&before, "b.json".as_ref(), false).unwrap();
        let mut now = report(&[
            (WA, 1),
            (AC, 1),
            (WA, 1),
            (AC, 250),
            (AC, 50),
            (AC, 1100),
            (WA, 1),
        ]);
        let changes = baseline.compare(std::slice::from_ref(&now), true).unwrap();
        let names =
            |list: &[CaseChange]| Vec::from_iter(list.iter().map(|it| it.case.clone())).join(" ");
        let lists = [
            &changes.regressed,
            &changes.mended,
            &changes.slower,
            &changes.new_failures,
        ];
        assert_eq!(lists.map(|list| names(list)), ["1", "2", "4", "7"]);

        now.submissions[0] = Submission {
            verdict: Verdict::CompileError,
            ..Submission::new("a.py", &now.problem)
        };
        assert_eq!(
            names(&baseline.compare(&[now], true).unwrap().regressed),
            "1 4 5 6"
        );
        assert!(matches!(
            baseline.compare(&[report(&[])], true),
            Err(BaselineError::Unrelated(_))
        ));
    }

    #[test]
    fn a_file_of_another_kind_is_refused() {
        let error = |text: &str, is_suite| {
            Baseline::parse(text, "b.json".as_ref(), is_suite)
                .err()
                .unwrap()
                .to_string()
        };
        assert!(
            error(&json(&report(&[])), true)
                .contains("of the kind `report`, and this command writes a `suite`")
        );
        assert!(
            error(r#"{"kind": "stress", "schema": 1}"#, false).contains("of the kind `stress`")
        );
        assert!(error(r#"{"kind": "suite", "schema": 2}"#, true).contains("upgrade grader"));
        assert!(error("<testsuites/>", true).contains("is no JSON report"));
    }
}
