//! `grader grade`: judge a class, and write its gradebook, feedback and report.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use oj_sandbox::Level;

use super::options::{ProblemOptions, RunOptions, ToolOptions};
use super::screen::{self, Screen};
use super::session::{self, Session};
use super::tools::Tools;
use super::{Status, interrupt};
use crate::class::{
    self, Adjustment, Class, Download, Graded, Grading, Hunter, OutputFolder, Overrides, Roster,
    Row, Stage, Store, Student,
};
use crate::judge::{Evidence, Role, Verdict, containment};
use crate::problem::parse_time;
use crate::program::{ProgramError, Secrets, Spec};
use crate::report::gradebook::{self, Filled, Sheet};
use crate::report::terminal::{self, BOLD, counted, inert};
use crate::report::{feedback, html, json};

pub(super) const EXAMPLES: &str = "\
Examples:
  grader grade submissions.zip -p week3 -o graded
  grader grade clones/ -o graded --roster class.csv
  grader grade submissions.zip -o graded --gradebook canvas-export.csv";

const GRADEBOOK: &str = "gradebook.csv";
const UPLOAD: &str = "upload.csv";
const PAGE: &str = "report.html";
const REPORT: &str = "report.json";
const OVERRIDES: &str = "overrides.csv";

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

/// All that the teacher hands us, read before any slow work so that a mistake in it costs nothing.
struct Papers {
    download: Download,
    /// On the roster, with no hand-in.
    absent: Vec<Student>,
    /// For each hand-in, and then for each of the absent.
    adjustments: Vec<Option<Adjustment>>,
    sheet: Option<Sheet>,
    notices: Vec<String>,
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
    let mut papers = read_papers(args, &session)?;
    let level = containment::choose(args.run.sandbox.level())?;
    if session.exposure(level).is_some() {
        return Err(ProgramError::Toolchain(
            "no sandbox works here, so students' programs could read the answers and all your files; \
             `grader doctor` says why, and --sandbox off grades anyway"
                .into(),
        )
        .into());
    }
    let output = open_output(args, &session, &papers)?;
    let store = Store::open(&output).map_err(|cause| output.failed(cause))?;
    forget(args, &papers.download, &store, &output)?;

    let students = counted(papers.download.hand_ins.len(), "student");
    let (name, cases) = (
        inert(&session.problem.name),
        counted(session.problem.cases.len(), "case"),
    );
    screen.line(&format!(
        "{BOLD}{students}{BOLD:#} ({}) on {BOLD}{name}{BOLD:#}, {cases}",
        papers.download.layout
    ));
    papers
        .notices
        .iter()
        .for_each(|notice| screen::notice(notice));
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
        on_row: &|_| screen.advance(),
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
    let files = write_files(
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

fn read_papers(args: &Args, session: &Session) -> anyhow::Result<Papers> {
    let own_overrides = args.output.join(OVERRIDES);
    let overrides = args
        .overrides
        .as_ref()
        .or(Some(&own_overrides).filter(|path| path.exists()));
    let ours = [
        Some(&args.output),
        Some(&session.problem.folder),
        args.roster.as_ref(),
        args.gradebook.as_ref(),
        overrides,
    ];
    let mut skip: Vec<_> = ours
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    skip.extend(
        session
            .problem
            .private_paths()
            .into_iter()
            .chain(session.stated_programs().iter().flat_map(Spec::named_paths)),
    );
    if let Ok(submissions) = args.submissions.canonicalize() {
        if args
            .output
            .canonicalize()
            .is_ok_and(|output| output == submissions)
        {
            bail!(
                "{} holds the submissions; name another folder for the results with -o",
                args.output.display()
            );
        }
        skip.retain(|path| path.starts_with(&submissions) && *path != submissions);
    }
    let mut download = Download::open(&args.submissions, &session.languages, &skip)?;
    let mut notices = std::mem::take(&mut download.notices);
    let mut absent = Vec::new();
    if let Some(path) = &args.roster {
        let matching = Roster::read(path)?.match_up(&mut download.hand_ins);
        notices.extend(matching.notices);
        if !matching.unknown.is_empty() {
            notices.push(format!(
                "not on the roster, but graded: {}",
                matching.unknown.join(", ")
            ));
        }
        absent = matching.missing;
    }
    let everyone: Vec<_> = download
        .hand_ins
        .iter()
        .map(|hand_in| &hand_in.student)
        .chain(&absent)
        .cloned()
        .collect();
    let adjustments = match overrides {
        Some(path) => Overrides::read(path)?.resolve(&everyone)?,
        None => vec![None; everyone.len()],
    };
    let sheet = args
        .gradebook
        .as_ref()
        .map(|path| Sheet::read(path, args.gradebook_column.as_deref()))
        .transpose()?;
    Ok(Papers {
        download,
        absent,
        adjustments,
        sheet,
        notices,
    })
}

fn feedback_file(student: &Student) -> PathBuf {
    Path::new("feedback").join(format!("{}.txt", student.id))
}

fn open_output(args: &Args, session: &Session, papers: &Papers) -> anyhow::Result<OutputFolder> {
    let absolute = std::path::absolute(&args.output)?;
    let existing = absolute
        .ancestors()
        .find_map(|path| path.canonicalize().ok())
        .unwrap_or_default();
    if session
        .problem
        .private_paths()
        .iter()
        .any(|cases| existing.starts_with(cases))
    {
        bail!(
            "{} lies among the problem's own files; name another folder with -o",
            args.output.display()
        );
    }
    let output = OutputFolder::open(&args.output)?;
    let students = papers
        .download
        .hand_ins
        .iter()
        .map(|hand_in| &hand_in.student)
        .chain(&papers.absent);
    let names = [GRADEBOOK, PAGE, REPORT]
        .into_iter()
        .chain(papers.sheet.as_ref().map(|_| UPLOAD))
        .map(PathBuf::from);
    names
        .chain(students.map(feedback_file))
        .try_for_each(|name| output.reserve(&name))?;
    Ok(output)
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

/// Runs the reference once on each case with no stored answer. Gives the cases on which it failed.
fn supply_answers(
    session: &mut Session,
    level: Level,
    spec: &Spec,
    output: &OutputFolder,
    screen: &Screen,
) -> anyhow::Result<BTreeMap<usize, String>> {
    let workshop = session.workshop(level, Secrets::new(Some(&session.problem)))?;
    let reference = session::prepare_reference(&workshop, spec, screen)
        .and_then(|program| session.enter_beside_a_candidate(program, level));
    let answers = match reference {
        Ok(reference) => class::make_missing(
            &session.judge(level, reference.limits.memory),
            &reference,
            output,
        ),
        Err(error) => {
            let missing = session
                .problem
                .cases
                .iter()
                .enumerate()
                .filter(|(_, case)| !case.has_answer());
            missing
                .map(|(index, _)| (index, Err(error.to_string())))
                .collect()
        }
    };
    let mut unanswered = BTreeMap::new();
    for (index, answer) in answers {
        match answer {
            Ok(path) => session.problem.supply_answer(index, &path),
            Err(why) => drop(unanswered.insert(index, why)),
        }
    }
    Ok(unanswered)
}

/// Gives our failure, if there was one. The marks stand all the same.
fn find_counterexamples(
    args: &Args,
    session: &Session,
    specs: &Tools<Spec>,
    grading: &Grading,
    rows: &mut [Row],
    screen: &Screen,
) -> anyhow::Result<Option<String>> {
    let workshop = session.workshop(grading.judge.level, Secrets::new(Some(&session.problem)))?;
    let failure = match specs.prepare(session, &workshop, screen) {
        Ok(tools) => {
            let generator = tools.generator.as_ref().expect("the generator was needed");
            let tools_key = class::tools_key(specs.iter());
            let hunter = Hunter {
                grading,
                generator,
                panel: tools.panel(),
                tools_key,
                budget: args.duration,
            };
            screen.counting(rows.len());
            let failure = hunter.hunt(rows, &|| screen.advance());
            screen.clear_progress();
            failure
        }
        Err(error) => Some(error.to_string()),
    };
    Ok(failure.map(|why| {
        format!("the search for counterexamples stopped, though the marks stand: {why}")
    }))
}

/// Gives the names of what a teacher should open.
fn write_files(
    args: &Args,
    class: &Class,
    filled: Option<&Filled>,
    output: &OutputFolder,
) -> anyhow::Result<Vec<&'static str>> {
    output.stream(GRADEBOOK.as_ref(), |out| gradebook::write(class, out))?;
    for row in &class.rows {
        let mut page = Vec::new();
        feedback::write(class, row, &mut page)?;
        output.write(&feedback_file(&row.student), &page)?;
    }
    let (page, report) = rayon::join(
        || output.stream(PAGE.as_ref(), |out| html::write(class, out)),
        || output.stream(REPORT.as_ref(), |out| json::write_class(class, out)),
    );
    page.and(report)?;
    let mut files = vec![PAGE, GRADEBOOK, "feedback/", "sources/", REPORT];
    if let Some(filled) = filled {
        filled
            .notices
            .iter()
            .for_each(|notice| screen::notice(notice));
        output.write(UPLOAD.as_ref(), &filled.csv)?;
        files.insert(2, UPLOAD);
    }
    if args.overrides.is_none() {
        output.offer(OVERRIDES.as_ref(), Overrides::TEMPLATE.as_bytes())?;
        files.push(OVERRIDES);
    }
    if let Some(path) = &args.json {
        copy_report(&output.root().join(REPORT), path).map_err(|cause| {
            anyhow!(
                "can't write the report {}: {cause}; name a file in a folder that you can write to",
                path.display()
            )
        })?;
    }
    Ok(files)
}

fn copy_report(report: &Path, to: &Path) -> std::io::Result<()> {
    let mut report_file = std::fs::File::open(report)?;
    if to == "-" {
        // A reader that has gone doesn't undo the grading.
        let _ = std::io::copy(&mut report_file, &mut std::io::stdout())
            .and_then(|_| std::io::stdout().flush());
    } else if to.canonicalize().ok().as_deref() != Some(report) {
        std::io::copy(&mut report_file, &mut std::fs::File::create(to)?)?;
    }
    Ok(())
}
