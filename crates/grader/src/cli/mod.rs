//! The command line: one file for each command. Nothing outside this module knows clap or prints.

mod add;
mod all;
mod completions;
mod destination;
mod doctor;
mod expect;
mod generate;
mod grade;
mod init;
mod interrupt;
mod kit;
mod last_run;
pub(crate) mod listen;
mod logging;
mod manual;
mod marble;
mod merge;
mod options;
mod remembered;
mod rerun;
mod results;
mod run;
mod screen;
mod similar;

mod status;
mod stress;
mod suggestions;
mod test;
mod verify;
mod watch;
mod wrap;

#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use status::Status;

const EXAMPLES: &str = "\
Examples:
  grader init my-problem
  grader test sol.cpp -p my-problem
  grader grade submissions.zip -p my-problem -o graded
  grader help test";

const ENVIRONMENT: &str = "\
Environment:
  GRADER_CACHE_DIR   Where builds are kept [default: grader in XDG_CACHE_HOME or ~/.cache]
  GRADER_CACHE_SIZE  How much is kept there [default: 512MB]
  GRADER_LOG         What to log to standard error, such as debug or oj_grader_build=debug
  NO_COLOR           Print no colours";

/// An online judge for your own machine.
///
/// It builds a program, runs it on a folder of cases in parallel and in a sandbox, and shows where
/// the output goes wrong. A PROGRAM is a source file, a project folder, an executable, or a command
/// line in quotes. Flags override the problem's problem.toml, which is optional.
#[derive(Parser)]
#[command(name = "grader", version, max_term_width = 100)]
#[command(after_help = format!("{EXAMPLES}\n\n{ENVIRONMENT}\n\n{}", status::HELP))]
#[command(mut_subcommand("marble", marble::mounted))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge one program on a folder of cases, or every solution in a repository
    #[command(after_help = format!("{}\n\n{}", test::EXAMPLES, status::HELP))]
    Test(test::Args),
    /// Build a program and run it once, with its output as it comes
    #[command(after_help = format!("{}\n\n{}", run::EXAMPLES, status::HELP))]
    Run(run::Args),
    /// Add a case from the terminal, a pipe or the last run
    #[command(after_help = add::EXAMPLES)]
    Add(add::Args),
    /// Take problems from the Competitive Companion browser extension
    #[command(after_help = listen::EXAMPLES)]
    Listen(listen::Args),
    /// Judge a class, and write its gradebook, feedback and report
    #[command(after_help = grade::EXAMPLES)]
    Grade(grade::Args),
    /// Find the submissions in a class whose code is most alike
    #[command(after_help = similar::EXAMPLES)]
    Similar(similar::Args),
    /// Write the part of a problem that students may have
    #[command(after_help = kit::EXAMPLES)]
    Kit(kit::Args),
    /// Join the shards of a class that was graded on several machines
    #[command(after_help = merge::EXAMPLES)]
    Merge(merge::Args),
    /// Write missing answers from the reference, and find stale ones
    #[command(after_help = format!("{}\n\n{}", expect::EXAMPLES, status::HELP))]
    Expect(expect::Args),
    /// Find an input on which a program and the reference disagree, and shrink it
    #[command(after_help = format!("{}\n\n{}", stress::EXAMPLES, status::HELP))]
    Stress(stress::Args),
    /// Add valid, distinct cases from the generator, with their answers
    #[command(after_help = format!("{}\n\n{}", generate::EXAMPLES, status::HELP))]
    Generate(generate::Args),
    /// Check the problem itself: its inputs, its answers and its known solutions
    #[command(after_help = format!("{}\n\n{}", verify::EXAMPLES, status::HELP))]
    Verify(verify::Args),
    /// Start a small problem to edit, or write out a bundled one
    #[command(after_help = init::examples())]
    Init(init::Args),
    /// Show the languages found and the protections that hold here
    #[command(after_help = doctor::EXAMPLES)]
    Doctor(doctor::Args),
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Args),
    /// Print a manual page, or write them all into a folder
    #[command(after_help = manual::EXAMPLES)]
    Manual(manual::Args),
    /// Solve, check or generate boards of the bundled marble puzzle
    Marble(marble::Args),
}

impl Command {
    /// Sets up logging and Ctrl-C, for the commands that take a while.
    fn start(&self) -> anyhow::Result<()> {
        let log = match self {
            Self::Test(args) => &args.run.log,
            Self::Run(args) => &args.run.log,
            Self::Grade(args) => &args.run.log,
            // Ctrl-C must end a prompt at once, and no file is written in more than one step.
            Self::Add(args) => return logging::start(args.run.log.verbose),
            Self::Expect(args) => &args.run.log,
            Self::Kit(args) => &args.run.log,
            Self::Stress(args) => &args.run.log,
            Self::Generate(args) => &args.run.log,
            Self::Verify(args) => &args.run.log,
            Self::Doctor(args) => &args.log,
            // A merge has no runs to end in good order, so Ctrl-C stops it at once.
            Self::Merge(args) => return logging::start(args.log.verbose),
            _ => return Ok(()),
        };
        interrupt::listen()?;
        logging::start(log.verbose)
    }
}

pub(crate) fn run() -> ExitCode {
    let parsed = match remembered::parse() {
        Ok(parsed) => parsed,
        Err(error) => {
            screen::error(&error.to_string());
            return Status::of(&error).into();
        }
    };
    let cli = parsed.unwrap_or_else(|error| {
        let words = std::env::args_os()
            .skip(1)
            .map(|word| word.display().to_string());
        suggestions::add_to(error, &Vec::from_iter(words)).exit()
    });
    if let Command::Marble(args) = cli.command {
        return args.run();
    }
    let result = cli.command.start().and_then(|()| match &cli.command {
        Command::Test(args) => test::run(args),
        Command::Run(args) => run::run(args),
        Command::Add(args) => add::run(args),
        Command::Listen(args) => listen::run(args),
        Command::Grade(args) => grade::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Similar(args) => similar::run(args),
        Command::Kit(args) => kit::run(args),
        Command::Expect(args) => expect::run(args),
        Command::Stress(args) => stress::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Manual(args) => manual::run(args),
        Command::Marble(_) => unreachable!("it has run already"),
    });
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
