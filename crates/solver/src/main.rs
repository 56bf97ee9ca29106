//! The `marble` command.

use std::process::ExitCode;

use clap::Parser;

/// Solve, validate and generate boards of the red and blue marble puzzle
#[derive(Parser)]
#[command(name = "marble", version)]
struct Marble {
    #[command(flatten)]
    command: marble_escape::cli::Command,
}

fn main() -> ExitCode {
    Marble::parse().command.run()
}
