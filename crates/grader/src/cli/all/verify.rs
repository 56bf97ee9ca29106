//! `grader verify --all`.

use std::io::Write;

use grader_engine::{Job, Options, Verification, VerifyOptions};
use grader_model::counted;
use grader_report::terminal::{self, BOLD};
use grader_report::{json, junit};

use super::{Output, broken, name, name_width};
use crate::cli::interrupt;
use crate::cli::status::Status;
use crate::cli::verify::status_of;

pub(in crate::cli) fn verify(output: &Output, options: Options) -> anyhow::Result<Status> {
    let suite = output.start(options)?;
    let width = name_width(&suite);
    let check = |index| match suite
        .engine(index, Job::Verify, &|_| {})
        .and_then(|engine| engine.verify(VerifyOptions::default()))
    {
        Ok(verification) => {
            let status = status_of(&verification);
            (verification, status)
        }
        Err(error) => {
            let (report, status) = broken(&suite, index, &error);
            (
                Verification {
                    report,
                    ..Verification::default()
                },
                status,
            )
        }
    };
    let lines = |(verification, status): &(Verification, Status), lists_all| match lists_all
        || *status != Status::Success
    {
        true => terminal::suite::verification_lines(verification, width),
        false => String::new(),
    };
    let (all, statuses): (Vec<_>, Vec<_>) = output
        .run(&suite, check, |(it, _)| &it.report, lines)
        .into_iter()
        .unzip();

    let sound = statuses
        .iter()
        .filter(|&&status| status == Status::Success)
        .count();
    output.screen.line(&format!(
        "{BOLD}{sound} of {} passed{BOLD:#}",
        counted(all.len(), "problem")
    ));
    output
        .screen
        .print(&terminal::suite::broken(all.iter().map(|it| &it.report)));
    let json =
        |out: &mut dyn Write| json::suite::write_verifications(&all, interrupt::requested(), out);
    output.destinations.write_as(&json, &|out| {
        junit::write_verifications(&name(&suite), &all, out)
    })?;
    Ok(statuses.into_iter().max().unwrap_or(Status::Success))
}
