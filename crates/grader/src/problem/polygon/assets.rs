//! A package's programs, always by their sources: its binaries are for Windows.

use super::inside;
use super::xml::Element;
use crate::problem::error::{ProblemError, some_of};
use crate::problem::programs::read_source;
use crate::problem::{
    Bound, Demand, Known, KnownSolutions, Limits, Outcomes, OwnProgram, Packaged, Problem,
    Protocol, Referee, Scale, Source, ValidExit, Validator,
};

const SOLUTIONS: &str = "assets/solutions/solution";
const MAIN: &str = "main";
const FAILURES: Outcomes = Outcomes::ANY.without(Outcomes::ACCEPTED);
/// Each tag, what it permits besides a pass, and whether some test must show that.
const TAGS: [(&str, Outcomes, bool); 10] = [
    (MAIN, Outcomes::NONE, false),
    ("accepted", Outcomes::NONE, false),
    ("time-limit-exceeded-or-accepted", Outcomes::TIME, false),
    ("wrong-answer", Outcomes::WRONG, true),
    ("presentation-error", Outcomes::WRONG, true),
    ("time-limit-exceeded", Outcomes::TIME, true),
    (
        "time-limit-exceeded-or-memory-limit-exceeded",
        Outcomes::TIME.or(Outcomes::MEMORY),
        true,
    ),
    ("memory-limit-exceeded", Outcomes::MEMORY, true),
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

/// Says whether the checker must be told the testset and the group. An older testlib.h takes those
/// arguments for a mistake, so one that doesn't ask isn't told.
pub(super) fn add_to(
    problem: &mut Problem,
    top: Element,
    scale: Scale,
) -> Result<bool, ProblemError> {
    let referee = |element| {
        Ok::<_, ProblemError>(Referee {
            program: own(element)?,
            protocol: Protocol::Testlib,
            scale,
            limits: Limits::default(),
        })
    };
    let (checker, interactor) = (
        top.needed("assets/checker")?,
        top.first("assets/interactor"),
    );
    problem.checkers = vec![referee(checker)?];
    problem.interactor = interactor.map(referee).transpose()?;
    // Older packages have one validator, and no list around it.
    for element in ["assets/validators/validator", "assets/validator"]
        .into_iter()
        .flat_map(|path| top.all(path))
    {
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
        Some(asker) => Err(asker.mistake(format!(
            "this {} asks for its group or testset, which is not supported in an interactive problem; have it read what it needs from the input",
            asker.name()
        ))),
        None => Ok(asks(checker)),
    }
}

pub(super) fn solutions(top: Element) -> Result<KnownSolutions, ProblemError> {
    let (mut ranked, mut unchecked) = (Vec::new(), Vec::new());
    for element in top.all(SOLUTIONS) {
        let (tag, program) = (element.needed_attribute("tag")?, source(element)?);
        let id = format!("{tag}/{}", file_name(&program));
        let Some(rank) = TAGS.iter().position(|(name, ..)| *name == tag) else {
            unchecked.push(id);
            continue;
        };
        let (_, faults, must_fail) = TAGS[rank];
        let required = if must_fail { faults } else { Outcomes::ANY };
        let demand = Demand {
            bound: (faults == Outcomes::NONE).then_some(Bound::Lower),
            ..Demand::new(
                format!("the tag {tag}"),
                Outcomes::PASSED.or(faults),
                required,
            )
        };
        let known = Known {
            id,
            program,
            demands: vec![demand],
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

fn own(element: Element) -> Result<OwnProgram, ProblemError> {
    Ok(OwnProgram {
        source: Source::Packaged(source(element)?),
        origin: format!("<{}> in problem.xml", element.name()),
    })
}

fn source(program: Element) -> Result<Packaged, ProblemError> {
    if let Some(second) = program.all("source").get(1) {
        let message = "a program with several sources is not supported; merge them into one";
        return Err(second.mistake(message.into()));
    }
    let source = program.needed("source")?;
    let path = inside(source, source.needed_attribute("path")?)?;
    Ok(Packaged {
        path: source.root().join(path),
        language: source.attribute("type").map(Into::into),
        entry_point: None,
    })
}

fn file_name(program: &Packaged) -> String {
    let name = program.path.file_name().unwrap_or_default();
    name.display().to_string()
}
