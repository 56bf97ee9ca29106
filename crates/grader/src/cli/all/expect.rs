//! `grader expect --all`.

use std::sync::Mutex;

use grader_engine::{AnswerStatus, EngineError, Event, Job, Options, Writes};
use grader_model::Report;
use grader_report::terminal::{self, expect::AnswerLog};

use super::{Output, broken, name_width};
use crate::cli::expect::status_of;
use crate::cli::status::Status;

struct Answered {
    report: Report,
    status: Status,
    /// The log of the problem's answers, and the lines for those that aren't current.
    log: (AnswerLog, String),
}

pub(in crate::cli) fn expect(
    output: &Output,
    options: Options,
    writes: Writes,
) -> anyhow::Result<Status> {
    let suite = output.start(options)?;
    let (name_width, width) = (name_width(&suite), output.screen.width());
    let answer = |index| {
        let state = Mutex::new(((AnswerLog::default(), String::new()), Status::Success));
        let record = |name: &str, status: &AnswerStatus| {
            let ((log, lines), worst) = &mut *state.lock().expect("no worker panics");
            *worst = status_of(status, writes == Writes::Nothing).max(*worst);
            let name = format!("{}/{name}", suite.problem(index).label);
            lines.extend(
                log.record(&name, status, name_width, width)
                    .map(|line| line + "\n"),
            );
        };
        let on_event = |event: Event| {
            if let Event::AnswerSettled { case, status } = event {
                record(&case.name, status)
            }
        };
        let (report, status) = match suite
            .engine(index, Job::Expect(writes), &on_event)
            .and_then(|engine| engine.expect())
        {
            Ok(report) => (report, Status::Success),
            // A problem that no one has solved yet needs no reference while it has all its answers.
            Err(EngineError::MissingReference(_))
                if let Ok(engine) = suite.engine(index, Job::Test { live: false }, &|_| {}) =>
            {
                (engine.report(), Status::Success)
            }
            Err(error) => broken(&suite, index, &error),
        };
        let (log, worst) = state.into_inner().expect("no worker panics");
        Answered {
            report,
            status: status.max(worst),
            log,
        }
    };
    let answered = output.run(&suite, answer, |it| &it.report, |it, _| it.log.1.clone());
    let status = answered
        .iter()
        .map(|it| it.status)
        .max()
        .unwrap_or(Status::Success);
    let (reports, logs): (Vec<_>, Vec<_>) =
        answered.into_iter().map(|it| (it.report, it.log.0)).unzip();
    let unchecked = || {
        reports
            .iter()
            .filter(|report| report.error.is_none() && report.submissions.is_empty())
    };
    output
        .screen
        .print(AnswerLog::of_all(logs).summary().trim_start_matches('\n'));
    output.screen.print(
        &(terminal::suite::named("unsolved", unchecked())
            + &terminal::suite::broken(reports.iter())),
    );
    output.write(&suite, &reports, None)?;
    match unchecked().count() == suite.count() {
        true => Err(EngineError::MissingReference(
            "answers come from a problem's reference or its only solution",
        )
        .into()),
        false => Ok(status),
    }
}
