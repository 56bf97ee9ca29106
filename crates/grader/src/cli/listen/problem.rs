//! A problem as Competitive Companion sends it, and the files that it becomes.

use std::path::PathBuf;

use serde::Deserialize;

use super::request::Refusal;
use grader_model::{SETTINGS_FILE, escape_control, parse_size, parse_time};

const MOST_CASES: usize = 1000;
const LONGEST_FOLDER_NAME: usize = 60;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SentProblem {
    name: String,
    url: Option<String>,
    #[serde(default)]
    interactive: bool,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In megabytes.
    memory_limit: Option<f64>,
    tests: Vec<Sample>,
    #[serde(default)]
    input: Stream,
    #[serde(default)]
    output: Stream,
    batch: Option<Batch>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    #[serde(rename = "type")]
    kind: String,
    file_name: Option<String>,
}

#[derive(Deserialize)]
struct Batch {
    size: usize,
}

impl Stream {
    fn file(&self) -> Option<&str> {
        self.file_name.as_deref().filter(|_| self.kind == "file")
    }
}

impl SentProblem {
    pub(crate) fn parse(body: &[u8]) -> Result<Self, Refusal> {
        let problem: Self = serde_json::from_slice(body)
            .map_err(|error| Refusal::bad(format!("it holds no problem ({error})")))?;
        let is_separator = |c| c == '/' || c == '\\';
        let leads_out = |name: &str| {
            name.starts_with(is_separator)
                || name.split(is_separator).any(|part| part.trim() == "..")
        };
        let files = [&problem.input, &problem.output].map(Stream::file);
        let bad_file = files
            .into_iter()
            .flatten()
            .find(|name| leads_out(name) || name.contains(is_separator));
        if let Some(name) = Some(&*problem.name)
            .filter(|name| leads_out(name))
            .or(bad_file)
        {
            return Err(Refusal::bad(format!(
                "the name `{name:.80}` leads out of the folder"
            )));
        }
        if problem.folder_name().is_empty() {
            return Err(Refusal::bad("the problem's name has no letter or digit"));
        }
        if problem.tests.len() > MOST_CASES {
            return Err(Refusal::bad(format!("it has over {MOST_CASES} cases")));
        }
        Ok(problem)
    }

    /// The number of problems that are sent together with this one, itself included.
    pub(super) fn batch_size(&self) -> usize {
        self.batch.as_ref().map_or(1, |batch| batch.size)
    }

    /// The name's words in lower case, as in `a-watermelon`.
    pub(crate) fn folder_name(&self) -> String {
        let lowercase = self.name.to_lowercase();
        let words = Vec::from_iter(
            lowercase
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty()),
        );
        String::from_iter(words.join("-").chars().take(LONGEST_FOLDER_NAME))
            .trim_end_matches('-')
            .into()
    }

    /// problem.toml and the cases, each by its path in the problem's folder.
    pub(crate) fn files(&self) -> Vec<(PathBuf, String)> {
        let mut files = vec![(SETTINGS_FILE.into(), self.settings())];
        // An interactive problem's samples are dialogues, which would fail any right program as cases.
        for (number, sample) in (1..).zip(&self.tests).filter(|_| !self.interactive) {
            files.push((
                format!("tests/sample-{number}.in").into(),
                sample.input.clone(),
            ));
            files.push((
                format!("tests/sample-{number}.out").into(),
                sample.output.clone(),
            ));
        }
        files
    }

    fn settings(&self) -> String {
        let text = |text: &str| toml::Value::from(text).to_string();
        let time = self
            .time_limit
            .map(|millis| format!("{millis}ms"))
            .filter(|it| parse_time(it).is_ok());
        let memory = self
            .memory_limit
            .map(|size| format!("{size}MB"))
            .filter(|it| parse_size(it).is_ok());
        let mut settings = String::from_iter(
            self.url
                .iter()
                .map(|url| format!("# {}\n", escape_control(url))),
        );
        settings += &format!("name = {}\n", text(&self.name));
        let tables = [
            (
                "limits",
                [("time", time.as_deref()), ("memory", memory.as_deref())],
            ),
            (
                "files",
                [("input", self.input.file()), ("output", self.output.file())],
            ),
        ];
        for (table, keys) in tables {
            let lines = String::from_iter(
                keys.iter()
                    .filter_map(|(key, value)| Some(format!("{key} = {}\n", text((*value)?)))),
            );
            if !lines.is_empty() {
                settings += &format!("\n[{table}]\n{lines}");
            }
        }
        settings
    }

    pub(super) fn notices(&self) -> Vec<&'static str> {
        let notices = [
            (
                self.interactive,
                "it is interactive, so its samples are no cases; write an interactor, or talk to your program under `grader run`",
            ),
            (
                self.input.kind == "regex",
                "the site names its input file by a pattern; choose a name with --input-file",
            ),
        ];
        notices
            .into_iter()
            .filter_map(|(applies, notice)| applies.then_some(notice))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(name: &str, file: &str) -> Result<SentProblem, Refusal> {
        let sent = json!({"name": name, "url": "a\nb = 1", "timeLimit": 2500, "memoryLimit": 0, "tests": [], "input": {"type": "file", "fileName": file}});
        SentProblem::parse(sent.to_string().as_bytes())
    }

    #[test]
    fn the_sites_text_stays_text_in_the_settings() {
        let problem = parse("B. A/B \"Test\"\n[limits]", "paint.in").unwrap();
        assert_eq!(problem.folder_name(), "b-a-b-test-limits");
        let expected = toml::toml! { name = "B. A/B \"Test\"\n[limits]" limits = { time = "2500ms" } files = { input = "paint.in" } };
        assert_eq!(problem.settings().parse::<toml::Table>().unwrap(), expected);
    }

    #[test]
    fn a_name_that_leads_out_of_the_folder_is_refused() {
        for (name, file) in [
            ("../x", "a"),
            ("/tmp/x", "a"),
            ("a\\..\\b", "a"),
            ("...", "a"),
            ("x", "../a"),
            ("x", "a/b"),
        ] {
            assert!(parse(name, file).is_err(), "{name} {file}");
        }
    }
}
