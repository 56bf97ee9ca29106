//! Problems, loaded from real folders.

use std::collections::HashSet;

use grader_build::Languages;
use grader_compare::{Compared, compare, matches};
use grader_formats::{LoadOptions, known_solutions, load_problem, select_cases};
use grader_model::{Content, Credit, Mode, Problem, Score};

use super::scratch::{Scratch, confined, sections};

/// A `--filter` pattern on the first line, and a file's name on each of the others.
pub(super) fn cases(data: &[u8]) {
    let scratch = Scratch::of("");
    let mut lines = data.split(|&byte| byte == b'\n');
    let pattern = confined(lines.next().unwrap_or_default());
    for name in lines.take(24) {
        scratch.put(name, b"");
    }
    let Some(problem) = load(&scratch) else {
        return;
    };
    let selected = |pattern| {
        Vec::from_iter(
            select_cases(pattern, &problem)
                .into_iter()
                .map(|case| &*case.name),
        )
    };
    let names = Vec::from_iter(problem.cases.iter().map(|case| &*case.name));
    for name in &names {
        assert_eq!(selected(name), [*name]);
    }
    let found = selected(&pattern);
    let is_literal = names.iter().any(|name| name.contains(['*', '?']));
    if pattern.contains(['*', '?']) && !pattern.contains('[') && !is_literal {
        let fits =
            |name: &&str| glob_fits(&pattern, name) || glob_fits(&format!("*/{pattern}"), name);
        assert_eq!(found, Vec::from_iter(names.into_iter().filter(fits)));
    }
}

fn glob_fits(pattern: &str, name: &str) -> bool {
    let name = Vec::from_iter(name.chars());
    // The lengths of the starts of the name that the pattern so far fits.
    let lengths = pattern.chars().fold(vec![0], |lengths, sign| match sign {
        '*' => Vec::from_iter(
            lengths
                .first()
                .into_iter()
                .flat_map(|&least| least..=name.len()),
        ),
        _ => {
            let fits = |&at: &usize| name.get(at).is_some_and(|&own| sign == '?' || sign == own);
            lengths.into_iter().filter(fits).map(|at| at + 1).collect()
        }
    });
    lengths.contains(&name.len())
}

/// A problem.toml.
pub(super) fn settings(data: &[u8]) {
    let scratch = Scratch::of("1.in sample/1.in secret/a/1.in secret/a/2.in secret/b/1.in");
    scratch.put("problem.toml", data);
    if let Some(problem) = load(&scratch)
        && !problem.languages.is_empty()
        && let Err(error) = Languages::built_in().customise(&problem.languages, &problem.folder)
    {
        assert!(error.to_string().contains("problem.toml"), "{error}");
    }
}

/// The files of a course's suite, as sections: sidecars, or another autograder's.
pub(super) fn suite(data: &[u8]) {
    let scratch = Scratch::of("");
    for (name, content) in sections(data).1 {
        scratch.put(name, confined(content).as_bytes());
    }
    let problem = load(&scratch);
    for case in problem.iter().flat_map(|problem| &problem.cases) {
        for path in case.paths() {
            assert!(
                scratch.root.join(path).starts_with(&scratch.root),
                "{case:?}"
            );
        }
    }
}

/// A vpl_evaluate.cases, and then as sections the outputs to compare with its answers.
pub(super) fn vpl(data: &[u8]) {
    let (scratch, (cases, outputs)) = (Scratch::of(""), sections(data));
    scratch.put("vpl_evaluate.cases", cases);
    let Some(problem) = load(&scratch) else {
        return;
    };
    for case in &problem.cases {
        let Some(Content::Inline(answer)) = case.expected.stdout.stored() else {
            continue;
        };
        let rules = problem.rules(case).comparison;
        assert!(rules.mode == Mode::Regex || matches(rules, answer, answer));
        for (_, output) in &outputs {
            if let Compared::Mismatch(mismatch, _) = compare(rules, &answer[..], *output).unwrap() {
                assert!(mismatch.is_valid() && !mismatch.difference().to_string().is_empty());
                assert!(!grader_report::diff::render(&mismatch, 80).is_empty());
            }
        }
    }
}

/// The settings files of an ICPC or a Polygon package, as sections.
pub(super) fn package(data: &[u8]) {
    let (_, files) = sections(data);
    let scratch = Scratch::of(match files.first() {
        Some((b"problem.xml", _)) => "tests/01 tests/01.a tests/02 tests/03 files/check.cpp",
        _ => {
            "data/sample/1.in data/secret/a/1.in data/secret/a/2.in data/secret/b/1.in \
             submissions/accepted/a.py submissions/wrong_answer/b.c"
        }
    });
    for (name, content) in files {
        scratch.put(name, content);
    }
    let Some(problem) = load(&scratch) else {
        return;
    };
    for known in known_solutions(&problem)
        .iter()
        .flat_map(|all| &all.solutions)
    {
        assert!(known.program.path.starts_with(&scratch.root));
    }
}

/// A refusal names its file. A problem has distinct cases, hidden from programs, and sound marks.
pub(super) fn load(scratch: &Scratch) -> Option<Problem> {
    let problem = load_problem(&LoadOptions {
        path: Some(scratch.root.clone()),
        ..LoadOptions::default()
    })
    .inspect_err(|error| {
        let message = error.to_string();
        assert!(
            message.contains(&*scratch.root.to_string_lossy()),
            "{message}"
        );
    });
    let problem = problem.ok()?;
    let (mut names, mut files) = (HashSet::new(), HashSet::new());
    for case in &problem.cases {
        assert!(names.insert(&*case.name), "{case:?}");
        let (input, expected) = (&case.input, &case.expected);
        let texts = [
            Some(&input.stdin),
            expected.stdout.stored(),
            expected.stderr.as_ref(),
        ];
        let texts = texts.into_iter().flatten().filter_map(Content::path);
        for file in texts
            .chain(expected.files.paths())
            .map(|path| problem.root.join(path))
        {
            let mut private = problem.private_paths().iter();
            assert!(
                file.exists() && private.any(|path| file.starts_with(path)),
                "{file:?}"
            );
        }
        if case.defined_in.is_none() {
            let (input, answer) = (problem.case_path(case), problem.new_answer_path(case));
            assert_eq!(answer.is_file(), case.has_answer(), "{case:?}");
            assert!(files.insert(input) && files.insert(answer), "{case:?}");
        }
    }
    let [best, some, none] = [1, 2, 0].map(|every| score_passing(&problem, every));
    for score in [&best, &some, &none] {
        assert!(
            score.points.is_finite() && score.max_points.is_finite(),
            "{score:?}"
        );
        assert_eq!(score.max_points, best.max_points);
    }
    if problem.package.is_none() {
        assert_eq!(best.points, best.max_points);
        assert!(none.points == 0.0 || problem.weights.deducted_from.is_some());
        assert!((0.0..=best.points).contains(&some.points));
    }
    Some(problem)
}

/// The score of a program that passes each case whose index is a multiple of `every`, or none if that is 0.
pub(super) fn score_passing(problem: &Problem, every: usize) -> Score {
    problem.score(|index| match index.checked_rem(every) {
        Some(0) => Some(Credit::Full),
        _ => Some(Credit::Nothing),
    })
}
