//! `grader grade`: judge a class, and write its gradebook, feedback and report.

mod files;
mod own_programs;
mod papers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;

use super::options::{ProblemOptions, RunOptions, ToolOptions};
use super::screen::{self, Screen};
use super::session::Session;
use super::tools::Tools;
use super::{Status, interrupt};
use crate::class::{Class, Download, Graded, Grading, OutputFolder, Row, Stage, Store};
use crate::judge::{Evidence, Role, Verdict, containment};
use crate::problem::parse_time;
use crate::program::{ProgramError, Secrets, Spec};
use crate::report::terminal::{self, BOLD, counted, inert};
use files::GRADEBOOK;
use own_programs::{find_counterexamples, supply_answers};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader grade submissions.zip -p week3 -o graded
  grader grade clones/ -o graded --roster class.csv
  grader grade submissions.zip -o graded --gradebook canvas-export.csv";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder or zip: a file or folder for each student, or a course system's download
    submissions: PathBuf,
    /// The folder for the results. Grading into it again reruns only what has changed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The class list, to add ids and to find who is missing or unknown
    #[arg(long, value_name = "CSV")]
    roster: Option<PathBuf>,
    /// Your changes to marks, with reasons [default: overrides.csv in DIR]
    #[arg(long, value_name = "CSV")]
    overrides: Option<PathBuf>,
    /// A sheet exported from Canvas or Moodle, to fill in as upload.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The column of that sheet to fill in, if several fit
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    gradebook_column: Option<String>,
    /// Run everything again, or only these students, though results are saved
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    rejudge: Option<Vec<String>>,
    /// Give each failing student a small generated input that fails, and stress those with full marks
    #[arg(long)]
    counterexamples: bool,
    /// How long to search for each student's counterexample, and again to shrink it
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = parse_time, requires = "counterexamples")]
    duration: Duration,
    /// Everyone's language, in place of detection
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Write the JSON report here too; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let screen = Screen::new(args.json.as_deref() == Some(Path::new("-")));
    // Students' own test files must never be taken for cases.
    let not_cases: Vec<_> = [&args.submissions, &args.output]
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let mut session = Session::open_without(&args.problem, &args.run, &not_cases)?;
    args.language
        .as_deref()
        .map(|name| session.languages.named(name))
        .transpose()?;
    let reference = session.reference_if_needed(false)?;
    let needed = [Role::Reference, Role::Generator];
    let tools = args
        .counterexamples
        .then(|| Tools::read(&session, &args.tools, &needed))
        .transpose()?;
    let mut papers = papers::read(args, &session)?;
    let level = containment::choose(args.run.sandbox.level())?;
    if session.exposure(level).is_some() {
        return Err(ProgramError::Toolchain(
            "no sandbox works here, so students' programs could read the answers and all your files; \
             `grader doctor` says why, and --sandbox off grades anyway"
                .into(),
        )
        .into());
    }
    let output = files::open(args, &session, &papers)?;
    let store = Store::open(&output).map_err(|cause| output.failed(cause))?;
    forget(args, &papers.download, &store, &output)?;

    let hidden = session
        .problem
        .cases
        .iter()
        .filter(|case| session.problem.is_hidden(case))
        .count();
    let students = counted(papers.download.hand_ins.len(), "student");
    let (name, cases) = (
        inert(&session.problem.name),
        counted(session.problem.cases.len(), "case"),
    );
    screen.line(&format!(
        "{BOLD}{students}{BOLD:#} ({}) on {BOLD}{name}{BOLD:#}, {cases}, {hidden} of them hidden from students",
        papers.download.layout
    ));
    papers
        .notices
        .iter()
        .for_each(|notice| screen::notice(notice));
    session.appoint(
        &session.workshop(level, Secrets::new(Some(&session.problem)))?,
        &screen,
    )?;
    let mut unanswered = BTreeMap::new();
    if let Some(spec) = reference {
        unanswered = supply_answers(&mut session, level, &spec, &output, &screen)?;
    }

    let workshop = session.workshop(level, secrets(args, &session, tools.as_ref(), &output))?;
    let stage = Stage::new(
        &workshop,
        args.language.as_deref(),
        args.run.limits(),
        &session.problem,
        &output,
    );
    let judge = session.judge_beyond_cases(level, stage.most_memory());
    screen.line(&terminal::conditions(
        &session.problem,
        stage.limits(None),
        level,
        judge.jobs.get(),
        screen.width(),
    ));
    screen.counting(papers.download.hand_ins.len());
    let grading = Grading {
        judge: &judge,
        stage: &stage,
        download: &papers.download,
        output: &output,
        store: &store,
        unanswered,
        describe: terminal::describe,
        on_progress: &|| screen.advance(),
    };
    let graded = grading.run();
    screen.clear_progress();
    let Graded {
        mut rows,
        cases_run,
        cases_kept,
    } = graded?;
    let hunt = |tools| find_counterexamples(args, &session, tools, &grading, &mut rows, &screen);
    let setback = tools
        .as_ref()
        .filter(|_| !interrupt::requested())
        .map(hunt)
        .transpose()?
        .flatten();
    if interrupt::requested() {
        screen.line("Interrupted. Finished work is saved, and the same command resumes.");
        return Ok(Status::Interrupted);
    }

    let absent = papers.absent.drain(..).map(|student| {
        Row::without_work(student, &session.problem, "nothing was handed in".into())
    });
    rows.extend(absent);
    rows.iter_mut()
        .zip(papers.adjustments)
        .for_each(|(row, adjustment)| row.adjustment = adjustment);
    papers.notices.extend(setback.clone());
    papers
        .notices
        .extend(terminal::wrong_despite_full_marks(&rows));
    let late_notices = judge
        .conversion_notice()
        .into_iter()
        .chain(stage.limits(None).stack_notice());
    let late_notices = late_notices.inspect(|notice| screen::notice(notice));
    let input = |case| {
        let evidence = Evidence::gather(&judge, case, None, Default::default());
        (evidence.input, evidence.input_size)
    };
    let class = Class {
        problem: &session.problem,
        level,
        layout: papers.download.layout,
        rows,
        inputs: session.problem.cases.iter().map(input).collect(),
        notices: session
            .notices
            .iter()
            .cloned()
            .chain(papers.notices)
            .chain(late_notices)
            .collect(),
    };
    // A sheet that fits no one is reported last, so that everything else is still written.
    let filled = papers.sheet.map(|sheet| sheet.fill(&class)).transpose();
    let files = files::write(
        args,
        &class,
        filled.as_ref().ok().and_then(Option::as_ref),
        &output,
    )?;
    let (before, marks) = (store.last_marks(), class.marks());
    store.finish(&marks).map_err(|cause| output.failed(cause))?;
    output
        .close()?
        .iter()
        .for_each(|notice| screen::notice(notice));
    let work = terminal::Work {
        cases_run,
        cases_kept,
        marks_before: before,
        folder: &args.output,
        files: &files,
    };
    screen.print(&terminal::class_summary(&class, &work, screen.width()));
    setback.as_deref().inspect(|setback| screen::error(setback));
    filled?;
    let failed = setback.is_some()
        || class
            .rows
            .iter()
            .any(|row| row.submission.verdict == Verdict::JudgeError);
    Ok(if failed {
        Status::JudgeError
    } else {
        Status::Holds
    })
}

fn forget(
    args: &Args,
    download: &Download,
    store: &Store,
    output: &OutputFolder,
) -> anyhow::Result<()> {
    let Some(ids) = &args.rejudge else {
        return Ok(());
    };
    let known = || download.hand_ins.iter().map(|hand_in| &hand_in.student.id);
    if let Some(unknown) = ids.iter().find(|&id| known().all(|known| known != id)) {
        let example = known().next().cloned().unwrap_or_default();
        bail!(
            "--rejudge names {unknown}, who has no submission; use an id from {GRADEBOOK}, such as {example}"
        );
    }
    if ids.is_empty() && store.is_rejudging() {
        screen::notice(
            "this resumes an unfinished --rejudge; to start afresh, let it end and run it again",
        );
    }
    let forgotten = if ids.is_empty() {
        store.forget_all()
    } else {
        ids.iter().try_for_each(|id| store.forget(id))
    };
    Ok(forgotten.map_err(|cause| output.failed(cause))?)
}

fn secrets(
    args: &Args,
    session: &Session,
    tools: Option<&Tools<Spec>>,
    output: &OutputFolder,
) -> Secrets {
    let mut secrets = Secrets::new(Some(&session.problem));
    let programs = session.stated_programs();
    let reference = session.reference().and_then(Result::ok);
    let named = programs
        .iter()
        .chain(&reference)
        .chain(tools.into_iter().flat_map(Tools::iter))
        .flat_map(Spec::named_paths);
    let class = [
        Some(&args.submissions),
        args.roster.as_ref(),
        args.gradebook.as_ref(),
        args.overrides.as_ref(),
    ];
    let class = class
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok());
    named
        .chain(class)
        .chain([output.root().to_owned()])
        .for_each(|path| secrets.hide_program(path));
    secrets
}
