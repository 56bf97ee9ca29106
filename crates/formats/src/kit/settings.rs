//! The problem.toml of a kit. It is written afresh, so no comment and no unknown key gets in.

use std::path::Path;

use grader_model::{
    Case, CaseKind, Comparison, Framework, LimitSettings, Problem, ProgramSource, Scale, UnitSuite,
};
use regex_lite::Regex;
use toml::{Table, Value};

use super::{KitError, SHARED, place_in_kit};

use crate::settings::ProblemToml;
use crate::settings::defaults::each_path_setting;
use crate::settings::groups::trim_name;

/// The keys that students get as they are.
const KEPT: [&str; 13] = [
    "output_only",
    "include",
    "entry",
    "require",
    "language",
    "compare",
    "checker",
    "interactor",
    "files",
    "languages",
    "vpl",
    "cases",
    "schema",
];

pub(super) fn for_students(problem: &Problem, limits: LimitSettings) -> Result<String, KitError> {
    let stated = ProblemToml::read(&problem.folder, problem.package.is_some())?.table;
    let visible = Vec::from_iter(problem.cases.iter().filter(|case| !problem.is_hidden(case)));
    let mut table = stated.clone();
    table.retain(|key, _| KEPT.contains(&key));
    let leading_out = Regex::new(r#"(^|[\s'"=:]|-[IL])(?:\.\./)+"#).expect("the pattern is valid");
    each_path_setting(&mut table, &mut |_, text| {
        *text = leading_out
            .replace_all(text, format!("${{1}}{SHARED}/"))
            .into()
    });

    let tables = |key: &str| {
        stated
            .get(key)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_table)
            .cloned()
    };
    let is_visible = |prefix: &str, entry: &Table| {
        let name = format!(
            "{prefix}{}",
            trim_name(
                entry
                    .get("name")
                    .and_then(Value::as_str)
                    .unwrap_or_default()
            )
        );
        visible.iter().any(|case| *case.name == name)
    };
    let checks = tables("check")
        .filter(|entry| is_visible("check/", entry))
        .filter_map(|entry| on_visible_cases(entry, &visible));
    let library = problem.library.iter().map(|folder| {
        Path::new(".")
            .join(place_in_kit(problem, folder))
            .display()
            .to_string()
    });
    let unit = problem
        .unit
        .as_ref()
        .map(|suite| unit_table(suite, stated.get("unit"), &visible));
    let made = [
        ("name", Value::from(&*problem.name)),
        ("limits", limits_table(limits).into()),
        ("library", Vec::from_iter(library).into()),
        ("groups", groups_table(problem, &stated, &visible).into()),
        (
            "case",
            Vec::from_iter(tables("case").filter(|entry| is_visible("", entry))).into(),
        ),
        ("check", Vec::from_iter(checks).into()),
        ("unit", unit.unwrap_or_default().into()),
    ];
    let is_empty = |value: &Value| {
        value.as_array().is_some_and(Vec::is_empty) || value.as_table().is_some_and(Table::is_empty)
    };
    table.extend(
        made.into_iter()
            .filter(|(_, value)| !is_empty(value))
            .map(|(key, value)| (key.into(), value)),
    );
    if becomes_plain(problem) {
        state_judging(problem, &mut table);
    }
    Ok(table.to_string())
}

fn limits_table(limits: LimitSettings) -> Table {
    let size = |size: oj_sandbox::Bytes| match size.0 % (1 << 20) {
        0 => format!("{}MB", size.0 >> 20),
        _ => format!("{}B", size.0),
    };
    let all = [
        (
            "time",
            limits.time.map(|time| format!("{}s", time.as_secs_f64())),
        ),
        ("memory", limits.memory.map(size)),
        ("output", limits.output.map(size)),
    ];
    all.into_iter()
        .filter_map(|(key, text)| Some((key.into(), text?.into())))
        .collect()
}

/// The declared groups that have a visible case.
fn groups_table(problem: &Problem, stated: &Table, visible: &[&Case]) -> Table {
    let is_kept = |name: &str| {
        visible
            .iter()
            .filter_map(|case| case.group)
            .any(|group| problem.groups[group].name == trim_name(name))
    };
    let holds_visible = |name: &str| visible.iter().any(|case| case.is_within(trim_name(name)));
    let mut groups = stated
        .get("groups")
        .and_then(Value::as_table)
        .cloned()
        .unwrap_or_default();
    groups.retain(|name, _| is_kept(name) || holds_visible(name));
    for group in groups
        .iter_mut()
        .filter_map(|(_, group)| group.as_table_mut())
    {
        group.retain(|key, _| {
            ["points", "scoring", "requires", "hidden", "time", "memory"].contains(&key)
        });
        if let Some(Value::Array(required)) = group.get_mut("requires") {
            required.retain(|name| name.as_str().is_some_and(is_kept));
        }
    }
    groups
}

/// A check, less the hidden cases that it names. There is none if it would have nothing to run.
fn on_visible_cases(mut check: Table, visible: &[&Case]) -> Option<Table> {
    let runs = || visible.iter().filter(|case| case.runs_program());
    let is_of_memory = check.get("memory").and_then(Value::as_bool) == Some(true);
    if let Some(Value::Array(names)) = check.get_mut("cases") {
        names.retain(|name| {
            name.as_str()
                .is_some_and(|name| runs().any(|case| case.is_within(trim_name(name))))
        });
        if names.is_empty() {
            return None;
        }
    }
    (!is_of_memory || runs().next().is_some()).then_some(check)
}

/// States what was detected too, since the files that it was detected from may be withheld.
fn unit_table(suite: &UnitSuite, stated: Option<&Value>, visible: &[&Case]) -> Table {
    let test_of = |case: &Case| match &case.kind {
        CaseKind::UnitTest(test) => Some(test.id.clone()),
        _ => None,
    };
    let ids = Vec::from_iter(visible.iter().filter_map(|case| test_of(case)));
    if ids.is_empty() {
        return Table::new();
    }
    let mut unit = stated
        .and_then(Value::as_table)
        .cloned()
        .unwrap_or_default();
    unit.remove("hidden");
    let files = suite
        .files
        .iter()
        .filter(|file| file.visible.is_some() && !file.is_default);
    unit.insert(
        "files".into(),
        Vec::from_iter(files.map(|file| file.name.display().to_string())).into(),
    );
    let framework = match suite.framework {
        Framework::Unittest => "unittest",
        Framework::Pytest => "pytest",
        Framework::Junit4 | Framework::Junit5 => "junit",
        Framework::Unity => "unity",
        Framework::Cargo => "cargo",
        Framework::Command => "command",
    };
    unit.insert("framework".into(), framework.into());
    if !suite.flags.is_empty() {
        unit.entry("flags").or_insert(suite.flags.join(" ").into());
    }
    match unit.get_mut("tests") {
        Some(Value::Array(names)) => {
            names.retain(|name| ids.iter().any(|id| name.as_str() == Some(id)))
        }
        Some(Value::Table(points)) => points.retain(|name, _| ids.iter().any(|id| id == name)),
        // A command's tests may have been learnt from the reference, which students lack.
        _ if suite.framework == Framework::Command
            && suite.tests.iter().all(|test| test.file.is_none()) =>
        {
            let worth = |case: &&Case| Some((test_of(case)?, Value::from(case.points?)));
            let with_points = Table::from_iter(visible.iter().filter_map(worth));
            unit.insert(
                "tests".into(),
                if with_points.len() == ids.len() {
                    with_points.into()
                } else {
                    ids.into()
                },
            );
        }
        _ => {}
    }
    unit
}

/// Every package format but ICPC's lists all its cases in one file, which a kit can't have.
pub(super) fn becomes_plain(problem: &Problem) -> bool {
    problem.package.is_some()
        && !problem
            .settings_files
            .iter()
            .any(|path| path.ends_with("problem.yaml"))
}

/// States how a package judges, for a kit that is a plain problem.
fn state_judging(problem: &Problem, table: &mut Table) {
    for (key, checker) in [
        ("checker", problem.checkers.first()),
        ("interactor", problem.interactor.as_ref()),
    ] {
        let Some((checker, ProgramSource::Packaged(program))) =
            checker.map(|it| (it, &it.program.source))
        else {
            continue;
        };
        let (program, protocol) = (
            place_in_kit(problem, &program.path).display().to_string(),
            checker.protocol.name(),
        );
        let mut entry = toml::toml! { program = program protocol = protocol };
        match checker.scale {
            Scale::Percent => _ = entry.insert("scale".into(), "percent".into()),
            Scale::Points => _ = entry.insert("scale".into(), "points".into()),
            Scale::Fraction | Scale::PassFail | Scale::Raw => {}
        }
        table.insert(key.into(), entry.into());
    }
    let Comparison {
        mode,
        float_tolerance,
        ignore_case,
        ..
    } = problem.common_rules().comparison;
    if problem.protocols().is_none() {
        let mode = mode.name();
        let mut compare = toml::toml! { mode = mode ignore_case = ignore_case };
        compare.extend(float_tolerance.map(|it| ("float_tolerance".into(), it.get().into())));
        table.insert("compare".into(), compare.into());
    }
    let files = [
        ("input", &problem.files.input),
        ("output", &problem.files.output),
    ];
    let files = Table::from_iter(
        files
            .into_iter()
            .filter_map(|(key, name)| Some((key.into(), name.clone()?.into()))),
    );
    table.extend((!files.is_empty()).then(|| ("files".into(), files.into())));
}
