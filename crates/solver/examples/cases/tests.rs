//! The committed cases are what this program makes, and cover what they promise to.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use marble_escape::{Board, TILT_LIMIT};

use crate::{Case, cases, drawn, workload};

static CASES: LazyLock<Vec<Case>> = LazyLock::new(cases);

fn problem_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cases/marble-escape-2")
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
    let folder = problem_folder();
    let mut unexplained = case_files_under(&folder);
    for (name, text) in CASES.iter().flat_map(Case::files) {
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

#[test]
fn the_cases_are_distinct_and_valid_and_both_methods_agree_on_them() {
    assert!((100..=150).contains(&CASES.len()));
    let mut seen = HashSet::new();
    for Case { name, board } in CASES.iter() {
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
fn the_statement_shows_every_sample() {
    let statement = fs::read_to_string(problem_folder().join("statement.md")).unwrap();
    let samples: Vec<_> = CASES
        .iter()
        .filter(|case| case.name.starts_with("sample/"))
        .collect();
    assert_eq!(samples.len(), statement.matches("### Example").count());
    for case in samples {
        let [(_, input), (_, answer)] = case.files();
        let example = format!("```\n{input}```\n\nAnswer: `{}`", answer.trim_end());
        assert!(statement.contains(&example), "{}", case.name);
    }
}
