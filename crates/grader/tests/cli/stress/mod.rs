//! `grader stress`.

mod course;
mod marbles;
mod saving;
mod shapes;

use serde_json::Value;

use crate::desk::{Desk, GRADER, Run};

/// Runs `grader stress` with `--json -`, and with more time to shrink than it can need.
fn stress(desk: &Desk, args: &[&str]) -> Run {
    let mut command = desk.command(GRADER);
    Run::of(
        command
            .args(["stress", "--json", "-", "--shrink-time", "5min"])
            .args(args),
    )
}

#[track_caller]
fn finding(run: &Run) -> Value {
    run.exits(1).json()["finding"].take()
}

#[track_caller]
fn input(run: &Run) -> String {
    finding(run)["input"].as_str().unwrap().into()
}
