//! `grader add`: make a case from the terminal, a pipe or the last `grader run`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use grader_engine::{AddOptions, Added, Engine, Event, Job};
use grader_files::CaseFile;
use grader_model::{escape_control, first_line};
use grader_report::terminal::{DIM, GOOD};

use super::last_run::LastRun;
use super::options::{
    JUDGING_FLAGS, ProblemOptions, RunOptions, ToolOptions, engine_options, hiding,
};
use super::screen::{self, Screen};
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader add
  grader add negative --answer 5
  grader add large --reference slow.py
  grader add --last --accept";

const LARGEST: u64 = 256 << 20;

#[derive(clap::Args)]
#[command(mut_args(hiding(&JUDGING_FLAGS)), mut_args(hiding(&["generator", "jobs"])))]
pub(super) struct Args {
    /// The case's name [default: the next number]
    name: Option<String>,
    /// Take the input of the last `grader run` in this folder
    #[arg(long)]
    last: bool,
    /// Take that run's output as the answer
    #[arg(long, requires = "last", group = "given")]
    accept: bool,
    /// The answer [default: the reference's, or else typed]
    #[arg(long, value_name = "TEXT", group = "given", allow_hyphen_values = true)]
    answer: Option<String>,
    /// A file that holds the answer
    #[arg(long, value_name = "FILE", group = "given")]
    answer_file: Option<PathBuf>,
    /// The solution whose problem gets the case, where several share a folder
    #[arg(long = "for", value_name = "PROGRAM")]
    program: Option<PathBuf>,
    /// The folder to write in, from the cases' root [default: the cases' only folder, or else added]
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let screen = Screen::new(false);
    let last = args.last.then(LastRun::load).transpose()?;
    let mut options = args.tools.add_to(engine_options(&args.problem, &args.run));
    let chosen = &mut options.problem;
    chosen.program = args
        .program
        .clone()
        .or(last.as_ref().and_then(|it| it.program.clone()))
        .or(chosen.program.take());
    chosen.path = chosen
        .path
        .take()
        .or(last.as_ref().and_then(|it| it.problem.clone()));
    let on_event = |event: Event| screen.show_event(&event);
    let engine = Engine::new(options, Job::Add, &on_event, || false)?;
    let (name, into) = (args.name.as_deref(), args.into.as_deref());
    engine.check_adding(name, into)?;

    let is_typed = io::stdin().is_terminal();
    let typed = |prompt: &str| {
        if is_typed {
            screen.line(&format!("{DIM}── {prompt}; Ctrl-D ends it{DIM:#}"));
        }
        read(io::stdin(), "standard input".as_ref())
    };
    let given = match (&args.answer, &args.answer_file, &last) {
        (Some(text), ..) => Some(format!("{}\n", text.trim_end_matches('\n')).into_bytes()),
        (_, Some(path), _) => Some(CaseFile::plain(
            read(CaseFile::open(path, true)?, path)?,
            args.problem.raw,
        )),
        (.., Some(last)) if args.accept && !last.has_succeeded => {
            bail!("the last run failed, so its output is no answer; give one with --answer")
        }
        (.., Some(last)) if args.accept => Some(last.streams()?.1.to_vec()),
        _ => None,
    };
    let input = match &last {
        Some(last) => last.streams()?.0.to_vec(),
        None => typed("type the input")?,
    };
    if input.is_empty() && given.is_none() {
        bail!("the input is empty, so no case was added; type or pipe one, or pass --last");
    }
    let answer = match given {
        None if is_typed && !engine.settings().has_generator_and_reference().1 => {
            Some(typed("type the answer")?).filter(|text| !text.is_empty())
        }
        given => given,
    };

    let shown = |path: &Path| escape_control(&path.to_string_lossy());
    match engine.add(&AddOptions {
        input: &input,
        answer: answer.as_deref(),
        name,
        into,
    })? {
        Added::Known(path) => screen.line(&format!(
            "{} has this input already, so nothing was added",
            shown(&path)
        )),
        Added::New {
            paths,
            answer,
            notice,
        } => {
            screen.line(&format!("{GOOD}written{GOOD:#} {}", shown(&paths.input)));
            match answer {
                Some(answer) => {
                    let start = String::from_iter(
                        first_line(&String::from_utf8_lossy(&answer))
                            .chars()
                            .take(40),
                    );
                    screen.line(&format!(
                        "{GOOD}written{GOOD:#} {}  {DIM}{}{DIM:#}",
                        shown(&paths.answer),
                        escape_control(&start)
                    ));
                }
                None => screen::notice(&format!(
                    "the case has no answer yet; write it in {}, or run `grader expect --reference PROGRAM`",
                    paths.answer.display()
                )),
            }
            notice.iter().for_each(|notice| screen::notice(notice));
        }
    }
    Ok(Status::Success)
}

fn read(source: impl Read, name: &Path) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), name.display());
    source
        .take(LARGEST + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| anyhow!("can't read {name}: {cause}; check it and try again"))?;
    if bytes.len() as u64 > LARGEST {
        bail!(
            "{name} is over {} MB, so no case was added; save it among the cases yourself",
            LARGEST >> 20
        );
    }
    Ok(bytes)
}
