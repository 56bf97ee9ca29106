//! Makes the problem's cases, each with its files and its rules.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use grader_model::{
    Answer, Case, CaseGenerator, Checker, Content, GeneratorRun, NamedFiles, Problem,
};
use oj_sandbox::Bytes;

use super::checkers::{self, Checking};
use super::config::texts;
use super::files::DataFiles;
use super::listing::{Entry, ListedCase};
use super::programs;
use crate::error::Result;
use crate::readers::package::ReadOptions;
use crate::readers::values::{size, unsupported};
use crate::scan::markers::DMOJ_FILE;
use crate::scan::yaml::Node;
use crate::settings::check_named_files;

const OUTPUT_LIMIT: Bytes = Bytes::mib(24);
const DEVICES: [&str; 4] = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/null"];

/// What DMOJ lets each case set, and a problem here sets once.
#[derive(PartialEq)]
struct Shared {
    checker: Option<Checker>,
    output_limit: Bytes,
    links: Vec<(String, PathBuf)>,
}

pub(super) fn add_to(
    problem: &mut Problem,
    entries: &[Entry],
    files: &mut DataFiles,
    options: &ReadOptions,
) -> Result<()> {
    let is_judged_otherwise =
        problem.interactor.is_some() || options.has_own_checking || options.has_own_interactor;
    let (mut names, mut shared) = (names(entries).into_iter(), None);
    for entry in entries {
        for (position, listed) in (1..).zip(&entry.cases) {
            let config = &listed.config;
            let Checking { mut rules, checker } = match is_judged_otherwise {
                true => Checking::default(),
                false => checkers::read(config, files)?,
            };
            checkers::fit_to_batch(&mut rules, entry, position, entries)?;
            let own = Shared {
                checker,
                output_limit: config
                    .read("output_limit_length", |it| size(it, "B"))?
                    .unwrap_or(OUTPUT_LIMIT),
                links: config.read("symlinks", links)?.unwrap_or_default(),
            };
            match &shared {
                None => (shared, problem.rules[0]) = (Some(own), rules.clone()),
                Some(first) if *first == own => {}
                Some(_) => {
                    let what = "a bridged checker, `output_limit_length` or `symlinks` that differs between cases";
                    return Err(unsupported(
                        config.node(),
                        what,
                        "state it once, at the top of the file",
                    ));
                }
            }
            let mut case = Case::listed(
                &names.next().expect("each case has a name"),
                DMOJ_FILE.as_ref(),
            );
            (case.index, case.rules) = (problem.cases.len(), problem.add_rules(rules));
            add_files(problem, &mut case, listed, files)?;
            problem.cases.push(case);
        }
    }
    if let Some(shared) = shared {
        problem.checkers.extend(shared.checker);
        problem.limits.output = Some(shared.output_limit);
        problem.submission_rules.device_links = shared.links;
    }
    Ok(())
}

/// Names the cases after their inputs if that tells them all apart, and otherwise by number.
fn names(entries: &[Entry]) -> Vec<String> {
    let all = || {
        entries.iter().flat_map(|entry| {
            let folder = entry
                .batch
                .map(|it| format!("batch{it}/"))
                .unwrap_or_default();
            entry.cases.iter().map(move |case| (folder.clone(), case))
        })
    };
    let by_input = |(folder, case): (String, &ListedCase)| {
        let name = Path::new(case.input.as_ref()?).file_name()?.to_str()?;
        let stem = [".txt", ".in"]
            .iter()
            .fold(name, |rest, it| rest.strip_suffix(it).unwrap_or(rest));
        (!stem.is_empty()).then(|| folder + stem)
    };
    let named: Option<Vec<String>> = all().map(by_input).collect();
    let are_distinct =
        |names: &Vec<String>| HashSet::<&String>::from_iter(names).len() == names.len();
    let numbered = || {
        (1..)
            .zip(all())
            .map(|(number, (folder, _))| format!("{folder}{number}"))
            .collect()
    };
    named.filter(are_distinct).unwrap_or_else(numbered)
}

/// Gives a case its input and its answer. What it doesn't name comes from the generator, or is empty.
fn add_files(
    problem: &mut Problem,
    case: &mut Case,
    listed: &ListedCase,
    files: &mut DataFiles,
) -> Result<()> {
    let (config, node) = (&listed.config, listed.config.node());
    let is_binary = config.flag("binary_data", false)?;
    let mut stored = |name: &Option<String>| {
        name.as_ref()
            .map(|it| files.case_file(it, node, is_binary))
            .transpose()
    };
    let (mut input, mut answer) = (stored(&listed.input)?, stored(&listed.answer)?);
    if let Some(name) = &listed.input {
        case.defined_in = Some(files.holder(name).into());
    }
    if let Some(stated) = config.get("generator") {
        let args = config.read("generator_args", texts)?.unwrap_or_default();
        let stdin = config.read("generator_in", |it| files.find(it.text()?, it))?;
        if input.is_some() && (stdin.is_some() || !args.is_empty()) {
            return Err(node.error(
                "this case has both `in` and a generator's arguments or input; remove one of them",
            ));
        }
        let mut run = GeneratorRun {
            case: case.name.clone(),
            args,
            stdin: content(stdin),
            input: input.is_none().then(|| files.new_file()).transpose()?,
            answer: answer.is_none().then(|| files.new_file()).transpose()?,
            is_binary,
        };
        (input, answer) = (input.or(run.input.clone()), answer.or(run.answer.clone()));
        let (generator, usual_args) = programs::generator(stated, files)?;
        if run.args.is_empty() {
            run.args = usual_args;
        }
        let all = &mut problem.case_generators;
        let is_same = |it: &&mut CaseGenerator| {
            (&it.program, it.limits) == (&generator.program, generator.limits)
        };
        match all.iter_mut().find(is_same) {
            Some(known) => known.runs.push(run),
            None => all.push(CaseGenerator {
                runs: vec![run],
                ..generator
            }),
        }
    }
    case.input.stdin = content(input);
    case.expected.stdout = Answer::Stored(content(answer));
    Ok(())
}

fn content(path: Option<PathBuf>) -> Content {
    path.map(|path| Content::File(path.into()))
        .unwrap_or_default()
}

fn links(node: &Node) -> Result<Vec<(String, PathBuf)>> {
    let link = |entry: &Node| {
        let name = NamedFiles {
            input: Some(entry.key.clone()),
            output: None,
        };
        check_named_files(&name, "in `symlinks`").map_err(|why| entry.error(why))?;
        match entry.text()? {
            device if DEVICES.contains(&device) => Ok((entry.key.clone(), device.into())),
            _ => Err(unsupported(
                entry,
                "a link in `symlinks` to a file",
                &format!("link to one of {}", DEVICES.join(", ")),
            )),
        }
    };
    node.entries()?.map(link).collect()
}
