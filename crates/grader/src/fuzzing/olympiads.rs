//! CMS tasks and DMOJ problems, loaded from real folders.

use std::collections::HashSet;
use std::io::{Cursor, Write};

use grader_compare::{Compared, compare, share_of_lines};
use grader_formats::{LoadOptions, load_problem};
use grader_model::Problem;

use super::problems::score_passing;
use super::scratch::{Scratch, sections};

/// A task.yaml, and then as sections gen/GEN, other files, and outputs to compare.
pub(super) fn cms(data: &[u8]) {
    let files = (0..4).map(|n| format!("input/input{n}.txt output/output{n}.txt "));
    check(&Scratch::of(&String::from_iter(files)), "task.yaml", data);
}

/// An init.yml, and then as sections its files. Each is also in data.zip, and is an output to compare.
pub(super) fn dmoj(data: &[u8]) {
    let (scratch, mut zip) = (
        Scratch::of(""),
        zip::ZipWriter::new(Cursor::new(Vec::new())),
    );
    for (name, content) in sections(data).1 {
        let options = zip::write::SimpleFileOptions::default();
        if zip
            .start_file(String::from_utf8_lossy(name), options)
            .is_ok()
        {
            zip.write_all(content).unwrap();
        }
    }
    scratch.put("data.zip", zip.finish().unwrap().get_ref());
    check(&scratch, "init.yml", data);
}

fn check(scratch: &Scratch, settings_file: &str, data: &[u8]) {
    let (settings, files) = sections(data);
    scratch.put(settings_file, settings);
    for (name, content) in files.iter().filter(|(name, _)| !name.ends_with(b".toml")) {
        scratch.put(name, content);
    }
    let options = LoadOptions {
        path: Some(scratch.root.clone()),
        ..LoadOptions::default()
    };
    let problem = match load_problem(&options) {
        Ok(problem) if problem.package.is_some() => problem,
        Ok(_) => return,
        Err(error) => {
            return assert!(
                error.to_string().contains(&*scratch.root.to_string_lossy()),
                "{error}"
            );
        }
    };
    check_paths(&problem);
    check_marks(&problem);
    for rules in problem.rules.iter().take(4) {
        for pair in files.windows(2).take(8) {
            let (answer, output) = (pair[0].1, pair[1].1);
            if let Compared::Mismatch(mismatch, _) =
                compare(rules.comparison, answer, output).unwrap()
            {
                assert!(mismatch.is_valid() && !mismatch.difference().to_string().is_empty());
                assert!(!grader_report::diff::render(&mismatch, 80).is_empty());
            }
            let shares = rules
                .line_weights
                .iter()
                .flat_map(|it| share_of_lines(rules.comparison, it, answer, output));
            assert!(shares.flatten().all(|share| (0.0..=1.0).contains(&share)));
        }
    }
}

/// Every file lies in the problem or among its copies, and no program may see a case.
fn check_paths(problem: &Problem) {
    let copies = problem.copies.iter().map(|it| &it.temporary.folder);
    let homes = Vec::from_iter(copies.chain([&problem.folder]));
    let included = problem
        .submission_rules
        .include
        .iter()
        .map(|file| &file.path);
    for path in problem.private.iter().chain(included) {
        assert!(homes.iter().any(|home| path.starts_with(home)), "{path:?}");
    }
    let mut names = HashSet::new();
    for case in &problem.cases {
        assert!(names.insert(&case.name) && case.group.is_some(), "{case:?}");
        for path in problem
            .input_path(case)
            .into_iter()
            .chain(problem.answer_path(case))
        {
            assert!(
                problem.private.iter().any(|it| path.starts_with(it)),
                "{path:?}"
            );
        }
    }
}

/// Passing more cases never earns less, from nothing up to the maximum.
fn check_marks(problem: &Problem) {
    let scores = [0, 4, 2, 1].map(|every| score_passing(problem, every));
    let [none, .., all] = &scores;
    assert!(scores.is_sorted_by_key(|score| score.points), "{scores:?}");
    assert!(all.max_points.is_finite() && all.fault.is_none(), "{all:?}");
    assert_eq!((none.points, all.points), (0.0, all.max_points));
}
