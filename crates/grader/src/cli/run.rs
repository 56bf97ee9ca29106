//! `grader run`: build a program and run it once, as if by hand but contained.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, IsTerminal, Write};

use grader_build::BuildError;
use grader_engine::{Engine, EngineError, Event, Job, RunSource};
use grader_model::Verdict;
use grader_report::terminal::{self, DIM};
use rustix::fd::AsFd;

use super::interrupt;
use super::last_run::LastRun;
use super::options::{
    JUDGING_FLAGS, ProblemOptions, ProgramOptions, RunOptions, engine_options, hiding,
};
use super::screen::Screen;
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader run sol.cpp
  grader run sol.cpp sample/1 --debug
  grader run sol.cpp large.txt -t 10s";

#[derive(clap::Args)]
#[command(mut_args(hiding(&JUDGING_FLAGS)), mut_args(hiding(&["reference", "jobs"])))]
#[command(mut_arg("stray", |arg| arg.hide(false).value_name("CASE").help("A case's name, or an input file [default: standard input]")))]
pub(super) struct Args {
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let screen = Screen::new(true);
    let case = args.program.one_further_word("run")?;
    let on_event = |event: Event| match event {
        Event::Started(_) if case.is_none() && io::stdin().is_terminal() => {
            screen.line(&format!("{DIM}── type the input; Ctrl-D ends it{DIM:#}"))
        }
        other => screen.show_event(&other),
    };
    let options = args
        .program
        .add_to(engine_options(&args.problem, &args.run));
    let engine = Engine::new(options.clone(), Job::Run, &on_event, interrupt::requested)?;
    let stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let is_mid_line = Cell::new(false);
    // A closed pipe doesn't stop the run, whose exit code is still wanted.
    let pass_on = |out: &mut dyn Write, bytes: &[u8]| {
        let _ = out.write_all(bytes).and_then(|()| out.flush());
        is_mid_line.set(!bytes.ends_with(b"\n"));
    };
    let ended = engine.run(grader_engine::RunOptions {
        program: &engine.settings().program(&args.program.text)?,
        source: match case {
            Some(name) => RunSource::Named(name.to_string_lossy().into()),
            None if stdin.metadata()?.is_file() => RunSource::File(stdin),
            None => RunSource::Live(Box::new(stdin)),
        },
        stdout: &|bytes| pass_on(&mut io::stdout(), bytes),
        stderr: &|bytes| pass_on(&mut io::stderr(), bytes),
    });
    if let Err(EngineError::Build(BuildError::Compile(error))) = &ended {
        let name = args.program.text.to_string_lossy();
        screen.line(&terminal::compile_failure(
            Verdict::CompileError,
            &name,
            error,
            screen.width(),
        ));
    }
    let report = ended?;
    let verdict = report.result.verdict;
    screen.print(&format!(
        "{}{}",
        if is_mid_line.get() { "\n" } else { "" },
        terminal::run::closing(&report.result)
    ));
    LastRun::save(&options, report.streams, verdict == Verdict::Accepted)?;
    Ok(match verdict {
        Verdict::Accepted => Status::Success,
        Verdict::JudgeError => Status::JudgeError,
        _ => Status::Failed,
    })
}
