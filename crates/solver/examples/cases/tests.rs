//! The committed cases are what this program makes, and cover what they promise to.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use marble_escape::{Board, TILT_LIMIT};

use crate::{Case, Problem, drawn, workload};

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| Problem::Count.cases());
static ROUTE_CASES: LazyLock<Vec<Case>> = LazyLock::new(|| Problem::Route.cases());

fn problems() -> [(Problem, &'static [Case]); 2] {
    [(Problem::Count, &CASES), (Problem::Route, &ROUTE_CASES)]
}

fn folder_of(problem: Problem) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../cases")
        .join(problem.folder())
}

fn case_files_under(folder: &Path) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(case_files_under(&path));
        } else if path
            .extension()
            .is_some_and(|extension| extension == "in" || extension == "out")
        {
            files.insert(path);
        }
    }
    files
}

#[test]
fn the_committed_cases_are_reproduced_byte_for_byte() {
    for (problem, cases) in problems() {
        let folder = folder_of(problem);
        let mut unexplained = case_files_under(&folder);
        for (name, text) in cases.iter().flat_map(|case| problem.files(case)) {
            let path = folder.join(&name);
            assert!(
                unexplained.remove(&path),
                "{name:?} is missing, or is made twice"
            );
            assert_eq!(fs::read_to_string(path).unwrap(), text, "{name:?}");
        }
        assert_eq!(
            unexplained,
            BTreeSet::new(),
            "these files aren't made by this program"
        );
    }
}

#[test]
fn the_cases_are_distinct_and_valid_and_both_methods_agree_on_them() {
    assert!((100..=150).contains(&CASES.len()));
    assert!((50..=70).contains(&ROUTE_CASES.len()));
    for (_, cases) in problems() {
        let mut seen = HashSet::new();
        for Case { name, board } in cases {
            assert!(seen.insert(board), "{name} repeats another case");
            assert_eq!(
                Board::parse_strict(board.to_string().as_bytes()),
                Ok(*board),
                "{name}"
            );
            let route = board.shortest_route_by_sequences(TILT_LIMIT);
            assert_eq!(board.shortest_route(Some(TILT_LIMIT)), route, "{name}");
        }
    }
}

#[test]
fn each_drawn_board_has_its_intended_answer() {
    for (Case { name, board }, intended) in drawn::cases() {
        assert_eq!(board.fewest_tilts(None), intended, "{name}");
    }
}

#[test]
fn every_answer_is_covered_and_eleven_most_of_all() {
    let needing = |tilts| {
        CASES
            .iter()
            .filter(|case| case.board.fewest_tilts(None) == tilts)
            .count()
    };
    for tilts in (1..=10).map(Some).chain([None]) {
        assert!(needing(tilts) >= 2, "{tilts:?}");
    }
    assert!(needing(Some(11)) >= 30);
}

#[test]
fn the_slow_boards_keep_almost_every_sequence_going() {
    let all = 4_usize.pow(10);
    let slow: Vec<_> = CASES
        .iter()
        .filter(|case| case.name.starts_with("secret/slow/"))
        .collect();
    assert!(!slow.is_empty());
    for Case { name, board } in slow {
        let least = if name.contains("endless") {
            all
        } else {
            all * 99 / 100
        };
        assert!(workload::live_sequences(board) >= least, "{name}");
    }
}

#[test]
fn shortest_routes_are_counted() {
    for (name, routes) in [("1-two-tilts", 1), ("2-two-routes", 2), ("3-both-drop", 0)] {
        let case = ROUTE_CASES.iter().find(|case| case.name.ends_with(name));
        assert_eq!(workload::shortest_routes(&case.unwrap().board), routes);
    }
}

#[test]
fn routes_of_every_length_have_rivals() {
    let tied: Vec<usize> = ROUTE_CASES
        .iter()
        .filter_map(|case| Some((case.board, case.board.fewest_tilts(Some(TILT_LIMIT))?)))
        .filter_map(|(board, tilts)| (workload::shortest_routes(&board) > 1).then_some(tilts))
        .collect();
    assert!(tied.len() >= 25, "{tied:?}");
    assert!(
        (2..=TILT_LIMIT).all(|tilts| tied.contains(&tilts)),
        "{tied:?}"
    );
}

#[test]
fn the_statement_shows_every_sample() {
    for (problem, cases) in problems() {
        let statement = fs::read_to_string(folder_of(problem).join("statement.md")).unwrap();
        let samples: Vec<_> = cases
            .iter()
            .filter(|case| case.name.starts_with("sample/"))
            .collect();
        assert_eq!(samples.len(), statement.matches("### Example").count());
        for case in samples {
            let [(_, input), (_, answer)] = problem.files(case);
            let answer = answer.trim_end().replace('\n', "`, then `");
            let example = format!("```\n{input}```\n\nAnswer: `{answer}`");
            assert!(statement.contains(&example), "{}", case.name);
        }
    }
}
