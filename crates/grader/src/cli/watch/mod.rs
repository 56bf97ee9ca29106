//! `grader test --watch`: run again when something changes.
//!
//! Files are polled. That works on network and container mounts, which send no events, and a file
//! that is saved during a run can't be missed.

mod snapshot;

use std::ffi::OsStr;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use grader_engine::Options;
use grader_model::escape_control;
use grader_report::terminal::DIM;
use snapshot::Snapshot;

use super::interrupt;
use super::screen::{self, Screen};
use super::status::Status;

const PAUSE: Duration = Duration::from_millis(150);
/// A pause is at least this many times as long as a look, so that a large problem costs little.
const IDLE_SHARE: u32 = 10;

/// Repeats `round` until Ctrl-C. Only the first round's error ends it, since that is in the call.
pub(super) fn run(
    program: &OsStr,
    options: &Options,
    screen: &Screen,
    mut round: impl FnMut() -> anyhow::Result<Status>,
) -> anyhow::Result<Status> {
    let (mut seen, mut started) = (Snapshot::take(program, options, None), SystemTime::now());
    round()?;
    while !interrupt::requested() {
        seen.add_inputs(options, Some(started));
        screen.line(&format!("\n{DIM}watching for changes; Ctrl-C stops{DIM:#}"));
        let Some(changed) = next_change(program, options, &seen) else {
            break;
        };
        screen.line(&format!(
            "\n{DIM}━━ {}{DIM:#}\n",
            escape_control(&changed.change_from(&seen))
        ));
        (seen, started) = (changed, SystemTime::now());
        if let Err(error) = round() {
            screen::error(&error.to_string());
        }
    }
    Ok(Status::Interrupted)
}

/// Waits until the files differ from `seen` and have come to rest, or else until Ctrl-C.
fn next_change(program: &OsStr, options: &Options, seen: &Snapshot) -> Option<Snapshot> {
    let mut last = None;
    loop {
        let started = Instant::now();
        let now = Snapshot::take(program, options, Some(seen));
        if now != *seen && last.as_ref() == Some(&now) {
            return Some(now);
        }
        last = Some(now);
        let wake = Instant::now() + PAUSE.max(started.elapsed() * IDLE_SHARE);
        while Instant::now() < wake {
            if interrupt::requested() {
                return None;
            }
            thread::sleep(PAUSE / 5);
        }
    }
}
