//! What `--all`, `--baseline` and `listen` read.

use std::path::Path;

use grader_formats::{LoadOptions, find_problems, load_problem};
use grader_report::baseline::Baseline;

use super::scratch::{Scratch, confined, sections};
use crate::cli::listen::problem::SentProblem;
use crate::cli::listen::request::read_body;

/// A repository's files, as sections. Its problems have different names, and their cases lie inside it.
pub(super) fn repository(data: &[u8]) {
    let scratch = Scratch::of(".git");
    for (name, content) in sections(data).1 {
        scratch.put(name, confined(content).as_bytes());
    }
    let options = LoadOptions {
        path: Some(scratch.root.clone()),
        ..LoadOptions::default()
    };
    let Ok((_, found)) = find_problems(&options) else {
        return;
    };
    let labels = std::collections::HashSet::<_>::from_iter(found.iter().map(|it| &it.label));
    assert_eq!(labels.len(), found.len());
    for problem in found
        .iter()
        .flat_map(|it| load_problem(&it.options(&options)))
    {
        let mut paths = problem.cases.iter().flat_map(|case| case.paths());
        assert!(
            problem.zipped.is_some()
                || paths.all(|path| problem.root.join(path).starts_with(&scratch.root))
        );
    }
}

/// A JSON report. It is a baseline of one kind at most, and every refusal names the file.
pub(super) fn baseline(data: &[u8]) {
    let read = [false, true].map(|is_suite| {
        Baseline::parse(
            &String::from_utf8_lossy(data),
            Path::new("old.json"),
            is_suite,
        )
    });
    assert!(read.iter().any(Result::is_err));
    for outcome in read {
        match outcome.and_then(|baseline| baseline.compare(&[], true)) {
            Ok(changes) => assert!(changes.regressed.is_empty()),
            Err(error) => assert!(error.to_string().contains("old.json")),
        }
    }
}

/// An HTTP request, or its body alone. Whatever is taken becomes a folder that stays inside, with settings that parse.
pub(super) fn sent_problem(data: &[u8]) {
    let body = read_body(&mut &data[..]).unwrap_or_else(|_| data.into());
    let Ok(problem) = SentProblem::parse(&body) else {
        return;
    };
    let name = problem.folder_name();
    assert!(!name.is_empty() && !name.contains(['/', '.', '\0']) && name.len() < 255);
    let files = problem.files();
    assert!(
        files
            .iter()
            .all(|(path, _)| grader_files::stays_inside(path))
    );
    files[0].1.parse::<toml::Table>().unwrap();
}
