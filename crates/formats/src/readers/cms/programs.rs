//! A task's checker or manager, what it adds to submissions, and its solutions.

use std::path::{Path, PathBuf};
use std::time::Duration;

use grader_files::read_source;
use grader_model::{
    Bound, Checker, IncludedFile, KnownSolution, KnownSolutions, Problem, ProblemProgram,
    ProgramSource, Protocol, Requirement, Scale, VerdictSet,
};

use crate::error::{ProblemError, Result};
use crate::readers::icpc::packaged;
use crate::scan::kinds::is_source_extension;
use crate::scan::locate::entries_in;
use crate::scan::paths::within;
use crate::scan::text::read_start;
use crate::scan::yaml::Node;

const CHECKERS: [&str; 2] = ["check/checker", "cor/correttore"];
const MANAGERS: [&str; 2] = ["check/manager", "cor/manager"];
const CONTROLLERS: [&str; 2] = ["check/controller", "cor/controller"];
const SOLUTIONS: [&str; 2] = ["solution", "soluzione"];
/// The sources that are built in place of an executable, which may be for another machine.
const PREFERRED: [&str; 7] = ["cpp", "cc", "c", "py", "rs", "go", "java"];
/// What CMS gives its checkers.
const CHECKER_TIME: Duration = Duration::from_secs(10);

/// `name` is the task's short name, which a submission's file takes.
pub(super) fn add_to(problem: &mut Problem, task: &Node, name: &str) -> Result<()> {
    let root = problem.folder.clone();
    if let Some(controller) = find(&root, CONTROLLERS) {
        let cause = "makes this an interactive task with a controller, which is not supported; judge it on CMS";
        return Err(ProblemError::layout(controller, cause));
    }
    let own = |path: PathBuf| {
        within(&root, &path)?;
        let mut checker = Checker::new(packaged(&root, &path), Protocol::Cms, Scale::Fraction);
        checker.limits.time = Some(CHECKER_TIME);
        Ok::<_, ProblemError>(checker)
    };
    let is_output_only = problem.submission_rules.is_output_only;
    problem.interactor = find(&root, MANAGERS)
        .filter(|_| !is_output_only)
        .map(own)
        .transpose()?;
    if problem.interactor.is_none() {
        problem
            .checkers
            .extend(find(&root, CHECKERS).map(own).transpose()?);
    }

    let mut files = Vec::from_iter(entries_in(&root.join("sol")).map(|entry| entry.path()));
    files.retain(|file| file.is_file());
    files.sort_by_key(|file| (rank(file), file.clone()));
    let is_called = |file: &Path, stem: &str| {
        let extension = file.extension().unwrap_or_default();
        file.file_stem() == Some(stem.as_ref()) && is_source_extension(extension.as_encoded_bytes())
    };
    let solutions = files
        .iter()
        .filter(|file| SOLUTIONS.iter().any(|stem| is_called(file, stem)));
    let mut solutions = solutions.map(|file| packaged(&root, file));
    problem.reference = solutions.next();
    problem.other_references = solutions.collect();

    let (is_managed, rules) = (problem.interactor.is_some(), &mut problem.submission_rules);
    rules.compiler_flags = vec!["-DEVAL".into()];
    let driver = if is_managed { "stub" } else { "grader" };
    let has_driver = !is_output_only && files.iter().any(|file| is_called(file, driver));
    if has_driver {
        if name.is_empty() || name.contains(['/', '\0']) || name == driver {
            return Err(task.error(format!(
                "the task's name, {name:.60?}, can't be that of a submission's file; change it"
            )));
        }
        (rules.entry, rules.module_name) = (Some(driver.into()), Some(name.into()));
    }
    for file in files.iter().filter(|_| has_driver || is_managed) {
        if is_called(file, driver) || file.extension() == Some("h".as_ref()) {
            let name = file.file_name().unwrap_or_default().into();
            rules
                .include
                .push(IncludedFile::new(within(&root, file)?, name));
        }
    }
    let stated = task
        .get("user_io")
        .map(|it| it.one_of(&[("fifo_io", true), ("std_io", false)]));
    rules.takes_pipe_names = is_managed && stated.unwrap_or(Ok(has_driver))?;
    Ok(())
}

/// The solutions that the task's answers come from, which must earn everything.
pub(super) fn known_solutions(problem: &Problem) -> KnownSolutions {
    let known = |own: &ProblemProgram| {
        let ProgramSource::Packaged(program) = &own.source else {
            return None;
        };
        let mut requirement = Requirement::new(
            "the task's own solution".into(),
            VerdictSet::ACCEPTED,
            VerdictSet::ANY,
        );
        requirement.bound = Some(Bound::Lower);
        Some(KnownSolution {
            id: own.origin.clone(),
            program: program.clone(),
            requirements: vec![requirement],
            overall: None,
        })
    };
    let all = problem.reference.iter().chain(&problem.other_references);
    KnownSolutions {
        solutions: all.filter_map(known).collect(),
        ..KnownSolutions::default()
    }
}

fn rank(file: &Path) -> usize {
    let is_other = |extension: &&&str| file.extension() != Some(extension.as_ref());
    PREFERRED.iter().take_while(is_other).count()
}

/// The source or the executable at the first of `places` that has one.
fn find(root: &Path, places: [&str; 2]) -> Option<PathBuf> {
    places.into_iter().find_map(|place| {
        let executable = root.join(place);
        let extensions = PREFERRED.into_iter().chain(["pas", "sh"]);
        let source = extensions
            .map(|it| executable.with_extension(it))
            .find(|it| it.is_file());
        let can_replace = |source: &PathBuf| {
            let is_script = read_start(&executable, 2).is_ok_and(|start| start == b"#!");
            rank(source) < PREFERRED.len() && !is_script && !lacks_its_testlib(source)
        };
        match executable.symlink_metadata() {
            Ok(_) => Some(source.filter(can_replace).unwrap_or(executable)),
            Err(_) => source,
        }
    })
}

/// A source needs the testlib.h that was changed for CMS, and the usual one would speak another protocol.
fn lacks_its_testlib(source: &Path) -> bool {
    memchr::memmem::find(&read_source(source), b"testlib.h").is_some()
        && !source.with_file_name("testlib.h").is_file()
}
