//! The command line: one file for each command. Nothing outside this module knows clap or prints.

mod destination;
mod doctor;
mod expect;
mod filter;
mod grade;
mod interrupt;
mod marble;
mod options;
mod rerun;
mod screen;
mod session;
mod status;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use status::Status;

/// An online judge for your own machine.
#[derive(Parser)]
#[command(name = "grader", version, max_term_width = 100, after_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge one program on a folder of cases
    #[command(after_help = format!("{}\n\n{}", test::EXAMPLES, status::HELP))]
    Test(test::Args),
    /// Judge a class, and write its gradebook, feedback and report
    #[command(after_help = grade::EXAMPLES)]
    Grade(grade::Args),
    /// Write missing answers from the reference, and find stale ones
    #[command(after_help = format!("{}\n\n{}", expect::EXAMPLES, status::HELP))]
    Expect(expect::Args),
    /// Show the languages found and the protections that hold here
    Doctor(doctor::Args),
    /// Solve, check or generate boards of the bundled marble puzzle
    Marble(marble::Args),
}

pub(crate) fn run() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Test(args) => test::run(&args),
        Command::Grade(args) => grade::run(&args),
        Command::Expect(args) => expect::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Marble(args) => return args.run(),
    };
    let status = result.unwrap_or_else(|error| {
        let status = Status::of(&error);
        if status != Status::Interrupted {
            screen::error(&error.to_string());
        }
        status
    });
    if interrupt::requested() {
        Status::Interrupted
    } else {
        status
    }
    .into()
}
