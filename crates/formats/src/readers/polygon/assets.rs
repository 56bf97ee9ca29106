//! A package's programs. Only their sources are used, since its binaries are for Windows.

use grader_files::read_source;
use grader_model::{
    Bound, Checker, KnownSolution, KnownSolutions, PackagedProgram, Problem, ProblemProgram,
    ProgramSource, Protocol, Requirement, Scale, ValidExit, Validator, VerdictSet, some_of,
};

use super::xml::Element;
use crate::error::{ProblemError, Result};

const SOLUTIONS: &str = "assets/solutions/solution";
const MAIN: &str = "main";
const FAILURES: VerdictSet = VerdictSet::ANY.without(VerdictSet::ACCEPTED);
/// Each tag, what it permits besides a pass, and whether some test must show that.
const TAGS: [(&str, VerdictSet, bool); 10] = [
    (MAIN, VerdictSet::NONE, false),
    ("accepted", VerdictSet::NONE, false),
    ("time-limit-exceeded-or-accepted", VerdictSet::TIME, false),
    ("wrong-answer", VerdictSet::WRONG, true),
    ("presentation-error", VerdictSet::WRONG, true),
    ("time-limit-exceeded", VerdictSet::TIME, true),
    (
        "time-limit-exceeded-or-memory-limit-exceeded",
        VerdictSet::TIME.or(VerdictSet::MEMORY),
        true,
    ),
    ("memory-limit-exceeded", VerdictSet::MEMORY, true),
    ("rejected", FAILURES, true),
    ("failed", FAILURES, true),
];
/// How a testlib checker asks which tests it is run on.
const GROUP_QUERIES: [&str; 4] = [
    "checker.group",
    "checker.testset",
    "getGroup(",
    "getTestset(",
];

/// Adds the programs, and returns whether the checker asks for its testset or group. An older
/// testlib.h rejects those arguments, so a checker that doesn't ask isn't given them.
pub(super) fn add_to(problem: &mut Problem, top: Element, scale: Scale) -> Result<bool> {
    let to_checker =
        |element| Ok::<_, ProblemError>(Checker::new(own(element)?, Protocol::Testlib, scale));
    let checker = top.needed("assets/checker")?;
    let interactor = top.first("assets/interactor");
    problem.checkers = vec![to_checker(checker)?];
    problem.interactor = interactor.map(to_checker).transpose()?;
    // Older packages have one validator, and no list around it.
    let paths = ["assets/validators/validator", "assets/validator"];
    for element in paths.into_iter().flat_map(|path| top.all(path)) {
        problem.validators.push(Validator {
            program: own(element)?,
            name: file_name(&source(element)?),
            valid: ValidExit::Zero,
        });
    }
    let solutions = top.all(SOLUTIONS);
    let main = (solutions.iter()).find(|each| each.attribute("tag") == Some(MAIN));
    problem.reference = main.copied().map(own).transpose()?;
    let sources = solutions.iter().filter_map(|&each| source(each).ok());
    let real = sources.filter_map(|source| source.path.canonicalize().ok());
    problem.private.extend(real.filter(|path| path.is_file()));

    let asks = |element: Element| {
        let text = source(element).map_or(Vec::new(), |own| read_source(&own.path));
        let has = |query: &&str| memchr::memmem::find(&text, query.as_bytes()).is_some();
        GROUP_QUERIES.iter().any(has)
    };
    match interactor.and_then(|interactor| [interactor, checker].into_iter().find(|&each| asks(each))) {
        Some(asker) => Err(asker.error(format!(
            "this {} asks for its group or testset, which is not supported in an interactive problem; have it read what it needs from the input",
            asker.name()
        ))),
        None => Ok(asks(checker)),
    }
}

pub(super) fn solutions(top: Element) -> Result<KnownSolutions> {
    let (mut ranked, mut unchecked) = (Vec::new(), Vec::new());
    for element in top.all(SOLUTIONS) {
        let (tag, program) = (element.needed_attribute("tag")?, source(element)?);
        let id = format!("{tag}/{}", file_name(&program));
        let Some(rank) = TAGS.iter().position(|(name, ..)| *name == tag) else {
            unchecked.push(id);
            continue;
        };
        let (_, faults, must_fail) = TAGS[rank];
        let required = if must_fail { faults } else { VerdictSet::ANY };
        let permitted = VerdictSet::PASSED.or(faults);
        let mut requirement = Requirement::new(format!("the tag {tag}"), permitted, required);
        requirement.bound = (faults == VerdictSet::NONE).then_some(Bound::Lower);
        let known = KnownSolution {
            id,
            program,
            requirements: vec![requirement],
            overall: None,
        };
        ranked.push((rank, known));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    Ok(KnownSolutions {
        solutions: ranked.into_iter().map(|(_, known)| known).collect(),
        unchecked: (!unchecked.is_empty()).then(|| {
            let names = some_of(&unchecked);
            format!("not checked: {names}; such a tag in problem.xml names no verdict")
        }),
        ..KnownSolutions::default()
    })
}

fn own(element: Element) -> Result<ProblemProgram> {
    Ok(ProblemProgram {
        source: ProgramSource::Packaged(source(element)?),
        origin: format!("<{}> in problem.xml", element.name()),
    })
}

fn source(program: Element) -> Result<PackagedProgram> {
    if let Some(second) = program.all("source").get(1) {
        let message = "a program with several sources is not supported; merge them into one";
        return Err(second.error(message));
    }
    let source = program.needed("source")?;
    let path = source.path_inside(source.needed_attribute("path")?)?;
    Ok(PackagedProgram {
        path: source.root().join(path),
        language: source.attribute("type").map(Into::into),
        ..PackagedProgram::default()
    })
}

fn file_name(program: &PackagedProgram) -> String {
    let name = program.path.file_name().unwrap_or_default();
    name.display().to_string()
}
