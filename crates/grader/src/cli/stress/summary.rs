//! Tells the user how a stress test went, and what to run next.

use std::ffi::OsString;

use grader_build::BuildError;
use grader_engine::{EngineError, Finding, SavedFinding, StressReport, StressResult};
use grader_model::{Seed, Verdict, counted, show_limit, show_time};
use grader_report::terminal;
use grader_report::terminal::stress;

use super::Args;
use crate::cli::rerun;
use crate::cli::screen::{self, Screen};
use crate::cli::status::Status;

/// The flags that say what to try and what to write.
const SEARCH_FLAGS: [&str; 5] = ["--runs", "--duration", "--seed", "--into", "--json"];
/// The other flags that `grader test` must not get.
const NOT_FOR_TEST: [&str; 6] = [
    "--shrink-time",
    "--from",
    "--generator",
    "--validator",
    "--reference",
    "--problem",
];

pub(super) struct Summary<'a> {
    pub args: &'a Args,
    /// The name of the input that was given, if one was.
    pub from: Option<&'a str>,
    pub report: &'a StressReport,
    pub screen: &'a Screen,
}

impl Summary<'_> {
    pub(super) fn print(&self) -> Status {
        if let Some(error) = &self.report.not_run {
            self.print_not_run(error);
            return error.responsibility().into();
        }
        let StressResult {
            finding,
            tool_failure,
            passed_over,
            ignores_seed,
            ..
        } = &self.report.result;
        let width = self.screen.width();
        let mut blocks = Vec::from_iter(
            finding
                .iter()
                .map(|found| stress::finding(found, &self.title(found.seed), width)),
        );
        blocks.extend(
            self.report
                .result
                .slowest
                .iter()
                .map(|it| stress::slowest(it, finding.is_none(), width)),
        );
        let mut closing = finding
            .as_ref()
            .map(|found| self.closing(found))
            .unwrap_or_default();
        let status = match (tool_failure, finding) {
            (Some(failure), _) => {
                let title = self.title(failure.seed);
                blocks.push(stress::tool_failure(failure, &title, width));
                let sentence = format!("stopped at {title}, through no fault of the program");
                closing += &stress::closing(
                    Verdict::JudgeError,
                    &sentence,
                    &[("replay", self.replay(failure.seed))],
                );
                if failure.is_invalid && self.from.is_some() {
                    Status::Usage
                } else {
                    Status::JudgeError
                }
            }
            (None, Some(_)) => Status::Failed,
            (None, None) if let Some(error) = self.report.lone_input() => {
                screen::error(&error);
                return Status::Usage;
            }
            (None, None) if let Some(slowest) = &self.report.result.slowest => {
                let sentence = format!(
                    "the slowest of {} takes {}",
                    counted(self.report.result.distinct_inputs, "input"),
                    show_time(slowest.cpu())
                );
                let rows =
                    Vec::from_iter(self.growth().into_iter().chain(self.saved(&slowest.input)));
                closing = stress::closing(Verdict::Accepted, &sentence, &rows);
                Status::Success
            }
            (None, None) => {
                closing = self.nothing_found();
                Status::Success
            }
        };
        blocks.push(closing);
        self.screen.print(&blocks.join("\n"));
        if let Some(failure) = passed_over {
            screen::warning(&format!(
                "a smaller input was passed over, since {}; check that the validator refuses all that the problem forbids, and doesn't crash",
                failure.message()
            ));
        }
        if let Some(Ok(SavedFinding {
            notice: Some(notice),
            ..
        })) = &self.report.saved
        {
            screen::notice(notice);
        }
        let StressResult {
            runs,
            distinct_inputs,
            outgrew_reference,
            ..
        } = self.report.result;
        if outgrew_reference {
            screen::notice(
                "the reference went over a limit on a large input, so those were left out; --slowest times the program on them",
            );
        } else if status == Status::Success
            && !self.report.is_described
            && distinct_inputs > 0
            && distinct_inputs * 2 < runs
        {
            screen::warning(&format!(
                "{runs} seeds gave only {}; check that the generator uses its seed",
                counted(distinct_inputs, "distinct input")
            ));
        }
        if *ignores_seed {
            screen::warning(
                "the generator gave two inputs for one seed, so a seed can't replay this; have it use the seed in its last argument, or keep the input with --save",
            );
        }
        status
    }

    /// Says that the program didn't compile, or that we failed before it could run.
    fn print_not_run(&self, error: &EngineError) {
        if let EngineError::Build(BuildError::Compile(error)) = error {
            let (verdict, name) = (
                Verdict::CompileError,
                self.args.program.text.to_string_lossy(),
            );
            self.screen.line(&terminal::compile_failure(
                verdict,
                &name,
                error,
                self.screen.width(),
            ));
            self.screen
                .print(&stress::closing(verdict, &error.summary, &[]));
        } else if !self.report.interrupted {
            screen::error(&error.to_string());
        }
    }

    fn title(&self, seed: Option<Seed>) -> String {
        seed.map_or_else(
            || self.from.unwrap_or_default().into(),
            |seed| format!("seed {seed}"),
        )
    }

    fn nothing_found(&self) -> String {
        let StressResult {
            runs,
            timed_out,
            distinct_inputs,
            ..
        } = self.report.result;
        let (verdict, ending) = match (self.report.interrupted, timed_out) {
            (true, _) => (Verdict::Skipped, " · interrupted"),
            (false, true) => (Verdict::Accepted, " · the time ran out"),
            (false, false) => (Verdict::Accepted, ""),
        };
        let sentence = match self.from {
            Some(_) if verdict == Verdict::Skipped => "interrupted".into(),
            Some(name) if !self.report.has_reference => {
                format!("the program doesn't fail on {name}, so there is nothing to shrink")
            }
            Some(name) => format!(
                "the program agrees with the reference on {name}, so there is nothing to shrink"
            ),
            None => {
                let what = if self.report.has_reference {
                    "difference"
                } else {
                    "failure"
                };
                let distinct = (distinct_inputs < runs)
                    .then(|| format!(" on {}", counted(distinct_inputs, "distinct input")));
                format!(
                    "no {what} in {}{}{ending}",
                    counted(runs, "run"),
                    distinct.unwrap_or_default()
                )
            }
        };
        let was_cut_short = !ending.is_empty() && self.from.is_none();
        let next = if was_cut_short {
            self.args.seed.plus(runs)
        } else {
            None
        };
        let go_on = next.map(|seed| {
            let added = ["--seed".into(), seed.to_string().into()];
            ("go on", rerun::amended("stress", &["--seed"], &[], &added))
        });
        let unchecked = (!self.report.has_reference).then(|| ("note", "with no reference, only a crash, a limit or a checker can fail the program; pass --reference PROGRAM".into()));
        stress::closing(
            verdict,
            &sentence,
            &Vec::from_iter(unchecked.into_iter().chain(go_on)),
        )
    }

    fn closing(&self, finding: &Finding) -> String {
        let mut sentence = format!(
            "fails on an input of {}",
            counted(finding.input.len(), "byte")
        );
        if finding.input.len() < finding.original_size {
            sentence += &format!(", shrunk from {}", finding.original_size);
        }
        if self.from.is_none() {
            sentence += &format!(" · {}", counted(self.report.result.runs, "run"));
        }
        let mut rows = Vec::from_iter(self.growth());
        if !self.report.has_validator && !self.args.slowest {
            let what = if self.from.is_some() {
                "the input as given"
            } else {
                "the smallest generated failure"
            };
            rows.push(("unshrunk", format!("this is {what}: with no validator, a smaller input might break the problem's rules; describe the [input], or pass --validator PROGRAM")));
        }
        if self.report.interrupted {
            rows.push((
                "stopped",
                "interrupted, so this is the smallest so far".into(),
            ));
        } else if self.report.result.timed_out {
            let budget = show_limit(self.args.shrink_time);
            rows.push(("stopped", format!("the time ran out, so another run may find another input; --shrink-time is {budget}")));
        }
        rows.extend(self.saved(finding));
        match &self.report.saved {
            Some(Ok(SavedFinding { path, .. })) if finding.expected.is_some() => {
                let dropped = [&SEARCH_FLAGS[..], &NOT_FOR_TEST, &["-p"]].concat();
                let (added, switches) = (["-p".into(), path.into()], ["--save", "--slowest"]);
                rows.push((
                    "replay",
                    rerun::amended("test", &dropped, &switches, &added),
                ));
            }
            _ => rows.push(("replay", self.replay(finding.seed))),
        }
        stress::closing(finding.result.verdict, &sentence, &rows)
    }

    fn saved(&self, finding: &Finding) -> Option<(&'static str, String)> {
        let SavedFinding { path, is_new, .. } = self.report.saved.as_ref()?.as_ref().ok()?;
        let remark = match (is_new, &finding.expected) {
            (false, _) => " has this input already",
            (true, None) => ", with no answer; `grader expect` writes that with a reference",
            (true, Some(_)) => "",
        };
        Some(("saved", format!("{}{remark}", path.display())))
    }

    fn growth(&self) -> Option<(&'static str, String)> {
        let exponent = self.report.result.slowest.as_ref()?.exponent();
        Some((
            "growth",
            exponent.map_or("too few runs were slow enough to tell".into(), |power| {
                format!("the time grows about as size^{power:.1}")
            }),
        ))
    }

    /// Shrinking depends on nothing but the input, so one seed gives the same finding again.
    fn replay(&self, seed: Option<Seed>) -> String {
        // The size of an input depends on how many seeds came before it.
        if self.args.slowest {
            return rerun::amended("stress", &["--json"], &[], &[]);
        }
        let words = |seed: Seed| ["--seed", &seed.to_string(), "--runs", "1"].map(OsString::from);
        let added: Vec<_> = seed.into_iter().flat_map(words).collect();
        rerun::amended("stress", &SEARCH_FLAGS, &["--save"], &added)
    }
}
