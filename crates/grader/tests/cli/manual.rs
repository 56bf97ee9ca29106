//! Runs the commands in the README and the guides, and holds them to the output that is shown.
//!
//! In a `console` block, `$` starts a command and `…` stands for any lines. A block with
//! `title="NAME"` is saved as that file first.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use walkdir::WalkDir;

use crate::desk::{Desk, GRADER, Run, have};

const ANY_LINES: &str = "…";

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn page(name: &str) -> String {
    fs::read_to_string(checkout().join(name)).unwrap()
}

/// Each fenced block's opening words, and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.map(|block| block.split_once('\n').unwrap())
}

/// Without what differs from run to run, or from machine to machine.
fn steady(text: &str) -> Vec<String> {
    static MEASURED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d+\.\d+ (MB|s)\b|[\d.]+ (ms|jobs?)\b|sandbox \w+").unwrap());
    let tidy = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = text.trim().lines();
    lines
        .map(|line| tidy(&MEASURED.replace_all(line, "#")))
        .collect()
}

fn fits(shown: &[String], actual: &[String]) -> bool {
    match shown.split_first() {
        None => actual.is_empty(),
        Some((first, rest)) if first == ANY_LINES => {
            (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..]))
        }
        Some((first, rest)) => actual.first() == Some(first) && fits(rest, &actual[1..]),
    }
}

struct Reader {
    desk: Desk,
    folder: PathBuf,
    commands: usize,
}

impl Reader {
    fn new() -> Self {
        let desk = Desk::new();
        let folder = desk.path("");
        Self {
            desk,
            folder,
            commands: 0,
        }
    }

    fn in_a_checkout() -> Self {
        let reader = Self::new();
        for entry in WalkDir::new(checkout().join("cases"))
            .into_iter()
            .map(Result::unwrap)
        {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(checkout()).unwrap();
                reader.desk.write(name, fs::read(entry.path()).unwrap());
            }
        }
        reader
    }

    fn run(&mut self, command: &str) -> Run {
        let installed = Path::new(GRADER).parent().unwrap().display();
        let mut shell = self.desk.command("sh");
        shell.current_dir(&self.folder).env(
            "PATH",
            format!("{installed}:{}", std::env::var("PATH").unwrap()),
        );
        self.commands += 1;
        Run::of(shell.args(["-c", &format!("exec 2>&1; {command}")]))
    }

    fn follow(mut self, name: &str) {
        for (opening, text) in blocks(&page(name)) {
            match opening.split('"').collect::<Vec<_>>()[..] {
                [_, file, _] => drop(self.desk.write(self.folder.join(file), text)),
                ["console"] => self.replay(text),
                ["sh"] => text.lines().for_each(|command| self.run_silently(command)),
                _ => panic!("{name} has a block of {opening:?}, which nothing checks"),
            }
        }
        assert!(self.commands > 0, "{name} has no commands");
    }

    fn replay(&mut self, text: &str) {
        for step in format!("\n{text}").split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(folder) = command.strip_prefix("cd ") {
                self.folder.push(folder);
                continue;
            }
            let run = self.run(command);
            assert!(
                run.code <= 1 && fits(&steady(shown), &steady(&run.stdout)),
                "`{command}` exits with {} and prints:\n{}",
                run.code,
                run.stdout
            );
        }
    }

    /// What needs Cargo itself is left to CI.
    fn run_silently(&mut self, command: &str) {
        let command = command.replace("cargo run --release --", "grader");
        if command.starts_with("cargo ") {
            let scripts = page(".ci/run") + &page(".ci/check-install");
            assert!(scripts.contains(&command), "CI doesn't run `{command}`");
        } else {
            self.run(&command).exits(0);
        }
    }
}

#[test]
fn the_readme_is_true() {
    Reader::in_a_checkout().follow("README.md");
}

#[test]
fn the_teachers_guide_is_true() {
    if have(&["python3"]) {
        Reader::new().follow("docs/teaching.md");
    }
}

#[test]
fn the_solvers_guide_is_true() {
    if have(&["g++", "python3"]) {
        Reader::new().follow("docs/solving.md");
    }
}

#[test]
fn the_setters_guide_is_true() {
    if have(&["python3"]) {
        Reader::new().follow("docs/setting.md");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words.replace(
            |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter),
            "",
        )
    };
    let docs = fs::read_dir(checkout().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    let mut broken = Vec::new();
    for path in pages.chain([checkout().join("README.md")]) {
        let text = fs::read_to_string(&path).unwrap();
        for found in link
            .captures_iter(&text)
            .filter(|found| !found[1].contains("://"))
        {
            let target = if found[1].is_empty() {
                path.clone()
            } else {
                path.with_file_name(&found[1])
            };
            let has_heading = |wanted: &str| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists()
                || !found
                    .get(2)
                    .is_none_or(|wanted| has_heading(wanted.as_str()))
            {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
