//! Reads cargo-compete's `testcases/NAME.yml`, which holds the cases of `src/bin/NAME.rs`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use grader_files::stays_inside;
use grader_model::{Answer, Case, Comparison, Content, Mode, Rules, Tolerance, parse_time};

use super::{Folder, unique_name};
use crate::error::Result;
use crate::readers::plain::Discovery;
use crate::scan::locate::entries_in;
use crate::scan::names::natural_key;
use crate::scan::yaml::Node;

const FOLDER: &str = "testcases";

fn is_suite(path: &Path) -> bool {
    let is_yaml = path.extension().is_some_and(|it| it == "yml");
    let package = path
        .parent()
        .filter(|folder| folder.ends_with(FOLDER))
        .and_then(Path::parent);
    is_yaml && path.is_file() && package.is_some_and(|it| it.join("Cargo.toml").is_file())
}

/// The suites of the Cargo package in `folder`.
pub(crate) fn suites_in(folder: &Path) -> Vec<PathBuf> {
    let paths = entries_in(&folder.join(FOLDER)).map(|entry| entry.path());
    paths.filter(|path| is_suite(path)).collect()
}

/// The suite of a source such as `src/bin/a.rs`, if it has one.
pub(crate) fn suite_of(source: &Path) -> Option<PathBuf> {
    let name = Path::new(source.file_name()?).with_extension("yml");
    let mut suites = source
        .ancestors()
        .skip(1)
        .take(3)
        .map(|above| above.join(FOLDER).join(&name));
    suites.find(|path| is_suite(path))
}

pub(super) fn read(folder: &Folder) -> Result<Option<Discovery>> {
    let (root, file) = (&folder.location.root, &folder.location.scope);
    let path = root.join(file);
    if !is_suite(&path) {
        return Ok(None);
    }
    let suite = Node::read(&path)?;
    let mut found = Discovery {
        private: vec![path.clone()],
        settings_files: vec![path.clone()],
        ..Discovery::default()
    };
    let (mut cases, mut taken) = (Vec::new(), HashMap::new());
    let common = rules(&suite, Rules::default())?;
    found.limits.time = common.time;
    let common = Rules {
        time: None,
        ..common
    };
    for entry in suite.entries()? {
        match entry.key.as_str() {
"type" if entry.text()? == "Batch" => {}
"type" => return Err(entry.error("only a suite of the type Batch can be judged; for an interactive problem, write a problem.toml with an [interactor]")),
"timelimit" | "match" => {}
"cases" => {
for item in entry.items()? {
let stated = item.get("name").map_or(Ok("case"), Node::text)?;
let case = listed_case(item, &unique_name(stated, &mut taken), file, root)?;
cases.push((case, rules(item, common.clone())?));
}
}
"extend" => {
for item in entry.items()? {
let rules = rules(item, common.clone())?;
let more = extension(item, file, root, &mut found)?;
cases.extend(more.into_iter().map(|case| (Case { name: unique_name(&case.name, &mut taken).into(), ..case }, rules.clone())));
}
}
_ => return Err(entry.unknown_key(&["type timelimit match cases extend"])),
}
    }
    if cases.is_empty() && !folder.allow_no_cases {
        return Err(suite.error("this suite has no cases; add some under `cases`"));
    }
    let files = cases.iter().flat_map(|(case, _)| case.paths());
    found
        .private
        .extend(files.flat_map(|path| root.join(path).canonicalize()));
    found.name = file.file_stem().map(|stem| stem.to_string_lossy().into());
    found.add(root, cases)?;
    Ok(Some(found))
}

fn listed_case(item: &Node, name: &str, file: &Path, root: &Path) -> Result<Case> {
    let mut case = Case::listed(name, file);
    let input = item
        .get("in")
        .ok_or_else(|| item.error("a case has no `in`; add its input"))?;
    case.input.stdin = Content::inline(input.text()?);
    // The suite's own file is never rewritten, so a missing answer goes beside it.
    let spare = file.with_extension("").join(format!("{name}.out"));
    case.expected.stdout = match item.get("out") {
        Some(answer) => Answer::Stored(Content::inline(answer.text()?)),
        None if root.join(&spare).is_file() => Answer::Stored(Content::File(spare.into())),
        None => Answer::Missing(Some(spare.into())),
    };
    Ok(case)
}

/// The cases of an `extend` entry, which lie in files of their own.
fn extension(item: &Node, file: &Path, root: &Path, found: &mut Discovery) -> Result<Vec<Case>> {
    let text = |key: &str| {
        item.get(key)
            .ok_or_else(|| item.error(format!("an entry of `extend` has no `{key}`; add it")))?
            .text()
    };
    if text("type")? == "SystemTestCases" {
        found.notices.push(format!(
            "{}: the system tests that cargo-compete downloads are not run",
            file.display()
        ));
        return Ok(Vec::new());
    }
    let folder = file.with_file_name(text("path")?.trim_start_matches("./"));
    let pattern = |key: &str| {
        let pattern = folder
            .join(text(key)?.trim_start_matches('/'))
            .to_string_lossy()
            .into_owned();
        match pattern.split_once('*') {
Some((_, rest)) if !rest.contains(['*', '/']) && stays_inside(pattern.as_ref()) => Ok(pattern),
_ => Err(item.error(format!("`{key}` must name files beside this one, with one `*` in their names, as /in/*.txt does"))),
}
    };
    let (inputs, answers) = (pattern("in")?, pattern("out")?);
    let (prefix, suffix) = inputs.split_once('*').expect("it has a star");
    let parent = Path::new(&inputs).parent().unwrap_or(root);
    let mut cases = Vec::new();
    for input in entries_in(&root.join(parent)).map(|entry| parent.join(entry.file_name())) {
        let Some(label) = input
            .to_str()
            .and_then(|it| it.strip_prefix(prefix)?.strip_suffix(suffix))
        else {
            continue;
        };
        let answer = PathBuf::from(answers.replace('*', label));
        let case = Case::new(label, &input, &answer, root.join(&answer).is_file());
        cases.push(Case {
            defined_in: Some(file.into()),
            ..case
        });
    }
    cases.sort_by_cached_key(|case| natural_key(&case.name));
    found.case_patterns.get_or_insert([inputs.clone(), answers]);
    Ok(cases)
}

/// `inherited` with the `timelimit` and the `match` that `node` states.
fn rules(node: &Node, mut inherited: Rules) -> Result<Rules> {
    if let Some(limit) = node.get("timelimit") {
        // A duration is written in parts, as in `2s 500ms`.
        let parts = limit.text()?.split_whitespace().map(parse_time);
        inherited.time = Some(
            parts
                .sum::<Result<_, _>>()
                .map_err(|why| limit.error(why))?,
        );
    }
    let Some(stated) = node.get("match") else {
        return Ok(inherited);
    };
    let mut comparison = Comparison::default();
    if let Some(float) = stated.get("Float") {
        let tolerance = |key: &str| {
            float
                .get(key)
                .map(|it| it.text()?.parse::<Tolerance>().map_err(|why| it.error(why)))
                .transpose()
        };
        comparison.mode = Mode::Tokens;
        (comparison.absolute_tolerance, comparison.relative_tolerance) =
            (tolerance("absolute_error")?, tolerance("relative_error")?);
    } else if stated.get("Checker").is_some() {
        return Err(stated.error("a `Checker` that is a shell line can't be run; set `match: Lines`, and pass the checker with --checker and --protocol"));
    } else {
        comparison.mode = stated.one_of(&[
            ("Lines", Mode::Lines),
            ("SplitWhitespace", Mode::Tokens),
            ("Exact", Mode::Exact),
        ])?;
    }
    Ok(Rules {
        comparison,
        has_own_comparison: comparison != Comparison::default(),
        ..inherited
    })
}
