//! `grader init --from-cases`: draft `[input]` from the inputs that a problem has.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};
use grader_files::{CaseFile, atomic, to_utf8};
use grader_formats::{LoadOptions, load_problem};
use grader_input::Draft;
use grader_model::{Content, Problem, SETTINGS_FILE, counted, escape_control};

use crate::cli::screen::Screen;
use crate::cli::status::Status;

/// All the inputs are held in memory, up to so many bytes.
const MOST_BYTES: u64 = 256 << 20;

pub(super) fn run(folder: &Path) -> anyhow::Result<Status> {
    let problem = load_problem(&LoadOptions {
        path: Some(folder.into()),
        ..LoadOptions::default()
    })?;
    let file = problem.folder.join(SETTINGS_FILE);
    let shown = problem.shown(&file).display().to_string();
    if problem.zipped.is_some() {
        bail!(
            "{SETTINGS_FILE} can't be written into {}; unpack it first",
            folder.display()
        );
    }
    if let Some(input) = &problem.input {
        bail!(
            "{} has an [input] already; remove it to have a new one drafted",
            input.origin
        );
    }
    let inputs = inputs(&problem)?;
    let Some(draft) = grader_input::draft(&Vec::from_iter(inputs.iter().map(String::as_str)))
    else {
        bail!(
            "no format of lines, lists and tables was found that fits all {}; copy the statement's format and constraints into [input] in {shown}",
            counted(inputs.len(), "input")
        );
    };
    let table = table(&draft, inputs.len());
    let mut settings = match std::fs::read(&file) {
        Ok(bytes) => format!("{}\n\n", to_utf8(&bytes).trim_end()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        Err(error) => return Err(error).with_context(|| format!("can't read {shown}")),
    };
    settings += &match settings.contains("\r\n") {
        true => table.replace('\n', "\r\n"),
        false => table.clone(),
    };
    atomic::replace_synced(&file, &mut settings.as_bytes())
        .with_context(|| format!("can't write {shown}"))?;

    let screen = Screen::new(false);
    screen.line(&format!("Added this to {}:\n", escape_control(&shown)));
    table
        .lines()
        .for_each(|line| screen.line(&format!("  {}", escape_control(line))));
    screen.line("\nCorrect it against the statement, and then run `grader verify`.");
    Ok(Status::Success)
}

fn inputs(problem: &Problem) -> anyhow::Result<Vec<String>> {
    let (mut inputs, mut room) = (Vec::new(), MOST_BYTES);
    for case in problem.cases.iter().filter(|case| case.kind.has_outputs()) {
        let mut bytes = Vec::new();
        match &case.input.stdin {
            Content::Inline(inline) => bytes.extend_from_slice(inline),
            Content::File(path) => {
                let path = problem.root.join(path);
                let read = CaseFile::open(&path, false)?
                    .take(room + 1)
                    .read_to_end(&mut bytes);
                read.with_context(|| format!("can't read {}", problem.shown(&path).display()))?;
            }
        }
        let Some(left) = room.checked_sub(bytes.len() as u64) else {
            bail!(
                "the inputs have over {} MB in all; draft from a folder with some of them",
                MOST_BYTES >> 20
            );
        };
        room = left;
        inputs.push(String::from_utf8_lossy(&bytes).into());
    }
    Ok(inputs)
}

fn table(draft: &Draft, inputs: usize) -> String {
    // A draft has only visible ASCII, which Rust and TOML escape alike.
    let constraints = String::from_iter(
        draft
            .constraints
            .iter()
            .map(|each| format!("    {each:?},\n")),
    );
    format!(
        "# Drafted from {}. The bounds are the values seen, rounded outwards.\n[input]\nformat = \"\"\"\n{}\"\"\"\nconstraints = [\n{constraints}]\n",
        counted(inputs, "input"),
        draft.format
    )
}
