//! The order of the modules, as docs/architecture.md gives it.

use std::fs;
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

const LAYERS: [&str; 10] = [
    "cli",
    "report",
    "class",
    "authoring",
    "stress",
    "judge",
    "compare",
    "program",
    "problem",
    "disk",
];

#[test]
fn imports_run_down_and_only_the_command_line_prints() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut breaches = Vec::new();
    for (depth, layer) in LAYERS.into_iter().enumerate().skip(1) {
        let above = LAYERS[..depth].join("|");
        let prints = r"(?m)(?:^|=>)\s*e?print(ln)?!";
        let breach = format!(r"crate::({above})\b|use crate::\{{|\bclap::|{prints}");
        let breach = Regex::new(&breach).unwrap();
        for entry in WalkDir::new(sources.join(layer))
            .into_iter()
            .map(Result::unwrap)
        {
            if entry.path().extension().is_some_and(|kind| kind == "rs") {
                let text = fs::read_to_string(entry.path()).unwrap();
                let found = breach.find(&text).map(|found| found.as_str());
                breaches.extend(found.map(|found| format!("{}: {found}", entry.path().display())));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}
