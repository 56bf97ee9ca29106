//! Checks a problem: its inputs, its answers, its points, and the solutions whose verdicts it knows.

mod cases;
mod check;
mod known;
mod solutions;
mod timing;

pub(crate) use check::{Check, Remark, Standing, Topic};
pub(crate) use known::{Claim, Known, known_solutions, submissions_folder};
pub(crate) use solutions::Judged;
pub(crate) use timing::Timing;

use crate::judge::{Entrant, Event, Judge, Submission, Trial, Validators};

pub(crate) struct Verification {
    pub checks: Vec<Check>,
    pub solutions: Vec<Judged>,
    /// Absent if no right solution ran.
    pub timing: Option<Timing>,
}

/// A known solution that is ready to run, or else its result.
pub(crate) type Entry = (Known, Result<Entrant, Box<Submission>>);

pub(crate) enum Progress<'a> {
    /// A pass over the cases begins.
    Stage(&'a str),
    Case,
}

pub(crate) fn verify(
    judge: &Judge,
    reference: Option<&Entrant>,
    validators: &Validators,
    entries: Vec<Entry>,
    on_progress: &(dyn Fn(Progress) + Sync),
) -> Verification {
    let on_case = &|| on_progress(Progress::Case);
    let test = |id: &str, candidate: &Entrant| {
        on_progress(Progress::Stage(id));
        let trial = Trial {
            id,
            candidate,
            reference,
            live: false,
            fail_fast: false,
        };
        judge.test(&trial, &|event| {
            if let Event::Progress = event {
                on_case();
            }
        })
    };
    on_progress(Progress::Stage("inputs"));
    let [valid, distinct] = cases::inputs(judge, validators, on_case);
    on_progress(Progress::Stage("answers"));
    let first_run = reference.map(|reference| cases::run(judge, reference, on_case));
    let judged = |(known, entrant): Entry| Judged {
        submission: entrant.map_or_else(|unrun| *unrun, |entrant| test(&known.id, &entrant)),
        known,
    };
    let solutions: Vec<_> = entries.into_iter().map(judged).collect();
    // As late as can be, so that a reference that reads the clock gets another reading.
    on_progress(Progress::Stage("answers again"));
    let second_run = reference.map(|reference| cases::run(judge, reference, on_case));
    let [current, repeatable] = cases::answers(judge, first_run.zip(second_run));

    let right = solutions
        .iter()
        .filter(|solution| solution.known.claim == Claim::Accepted);
    let timing = Timing::of(judge, right.map(|solution| &solution.submission))
        .or_else(|| Timing::of(judge, [&test("the reference", reference?)]));
    let mut checks = vec![
        valid,
        distinct,
        current,
        repeatable,
        solutions::points(judge.problem, &solutions),
        solutions::verdicts(&solutions),
        solutions::coverage(&solutions),
        timing::check(timing.as_ref()),
    ];
    if (judge.interrupted)() {
        checks.iter_mut().for_each(Check::cut_short);
    }
    Verification {
        checks,
        solutions,
        timing,
    }
}
