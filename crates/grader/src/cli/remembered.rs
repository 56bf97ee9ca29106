//! The call that an output folder remembers, so that `grader grade -o DIR` repeats it.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

use anyhow::{anyhow, bail};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{CommandFactory, Parser};
use grader_class::OutputFolder;
use grader_files::{GRADING_STATE, resolved};
use serde::{Deserialize, Serialize};

use super::{Cli, rerun, screen};

const FILE: &str = "call.json";
const SCHEMA: u32 = 1;
const OUTPUT: &str = "output";
/// These flags ask for something to be done once.
const ONE_OFF: [&str; 3] = ["rejudge", "review", "verbose"];

/// The command line in force, which differs from the process's own if it repeats a call.
static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

#[derive(Serialize, Deserialize)]
struct SavedCall {
    schema: u32,
    /// The current folder and the output folder, as they were.
    current_folder: Word,
    output_folder: Word,
    call: Call,
}

#[derive(Serialize, Deserialize)]
struct Call {
    command: String,
    /// The submissions or the shards.
    inputs: Vec<Word>,
    /// The values of each flag, by its long name. A switch has none.
    flags: BTreeMap<String, Vec<Word>>,
}

/// A word of a command line, which need not be UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Word {
    Text(String),
    Bytes(Vec<u8>),
}

impl Word {
    fn new(word: impl AsRef<OsStr>) -> Self {
        let word = word.as_ref();
        word.to_str().map_or_else(
            || Self::Bytes(word.as_bytes().into()),
            |text| Self::Text(text.into()),
        )
    }

    fn path(&self) -> &Path {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Bytes(bytes) => OsStr::from_bytes(bytes).as_ref(),
        }
    }
}

/// Parses the command line. If it names an output folder and nothing to grade, the folder's call is
/// parsed in its place, with any new flags, and the current folder becomes the one of that call.
pub(super) fn parse() -> anyhow::Result<Result<Cli, clap::Error>> {
    let mut words = Vec::from_iter(env::args_os());
    let mut parsed = Cli::try_parse_from(&words);
    if parsed
        .as_ref()
        .is_err_and(|error| error.kind() == ErrorKind::MissingRequiredArgument)
        && let Some(given) = Call::of(&words, false).filter(|call| call.inputs.is_empty())
        && let Some([output]) = given.flags.get(OUTPUT).map(Vec::as_slice)
    {
        let SavedCall {
            mut call,
            current_folder,
            ..
        } = SavedCall::load(output.path())?;
        let folder = current_folder.path();
        let moves = resolved(folder) != resolved(Path::new("."));
        call.flags.extend(
            Call::of(&words, moves)
                .into_iter()
                .flat_map(|given| given.flags),
        );
        env::set_current_dir(folder).map_err(|cause| {
            anyhow!("the last call was made in {}, which can't be entered: {cause}; give the whole command again", folder.display())
        })?;
        words = call.words();
        let place = if moves {
            format!(" in {}", folder.display())
        } else {
            String::new()
        };
        screen::notice(&format!("repeating{place}: {}", rerun::joined(&words)));
        parsed = Cli::try_parse_from(&words);
    }
    WORDS.get_or_init(|| words);
    Ok(parsed)
}

/// Makes `output` remember the call in force.
pub(super) fn save(output: &OutputFolder) -> anyhow::Result<()> {
    let Some(mut call) = WORDS.get().and_then(|words| Call::of(words, false)) else {
        return Ok(());
    };
    let is_stdout = |value: &Word| value.path() == "-";
    call.flags.retain(|name, values| {
        name != OUTPUT && !ONE_OFF.contains(&&**name) && !values.iter().any(is_stdout)
    });
    let saved = SavedCall {
        schema: SCHEMA,
        current_folder: Word::new(resolved(Path::new("."))),
        output_folder: Word::new(output.root()),
        call,
    };
    Ok(output.write_state(FILE, &serde_json::to_vec_pretty(&saved)?)?)
}

impl SavedCall {
    fn load(output: &Path) -> anyhow::Result<Self> {
        let path = output.join(GRADING_STATE).join(FILE);
        let remedy = format!(
            "name the submissions, as in `grader grade submissions.zip -o {}`",
            rerun::quoted(output.as_ref())
        );
        let json = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                bail!("{} remembers no call to repeat; {remedy}", output.display())
            }
            read => {
                read.map_err(|cause| anyhow!("can't read {}: {cause}; {remedy}", path.display()))?
            }
        };
        let Ok(mut saved @ Self { schema: SCHEMA, .. }) = serde_json::from_slice(&json) else {
            bail!(
                "{} is damaged, or is from a newer grader; {remedy}",
                path.display()
            );
        };
        if let Some(moved) = saved.moved_with(&resolved(output)) {
            saved.current_folder = Word::new(moved);
        }
        Ok(saved)
    }

    /// Where the call's folder is now, if it was moved or copied together with the output folder.
    fn moved_with(&self, output: &Path) -> Option<PathBuf> {
        let (folder, old_output) = (self.current_folder.path(), self.output_folder.path());
        let mut above = old_output.ancestors().zip(output.ancestors());
        let moved = above.find_map(|(old, new)| Some(new.join(folder.strip_prefix(old).ok()?)))?;
        let moved = moved.canonicalize().ok()?;
        let has = |input: &Word| moved.join(input.path()).exists();
        self.call.inputs.iter().all(has).then_some(moved)
    }
}

impl Call {
    /// Gives `None` for a command with no output folder to remember it. With `absolute`, paths are
    /// spelled so that they hold in any folder.
    fn of(words: &[OsString], absolute: bool) -> Option<Self> {
        let mut grader = Cli::command().ignore_errors(true);
        let matches = grader.try_get_matches_from_mut(words).ok()?;
        let (command @ ("grade" | "merge"), matches) = matches.subcommand()? else {
            return None;
        };
        let mut call = Self {
            command: command.into(),
            inputs: Vec::new(),
            flags: BTreeMap::new(),
        };
        for argument in grader.find_subcommand(command)?.get_arguments() {
            let id = argument.get_id().as_str();
            if !matches.try_contains_id(id).is_ok_and(|has| has)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let kind = argument.get_value_parser().type_id();
            let spell = |value: &OsStr| {
                // A PROGRAM may be a file or a command line.
                let is_path = (kind == TypeId::of::<PathBuf>() && value != "-")
                    || (kind == TypeId::of::<OsString>() && Path::new(value).exists());
                match std::path::absolute(value) {
                    Ok(path) if absolute && is_path => Word::new(path),
                    _ => Word::new(value),
                }
            };
            let values = matches
                .get_raw(id)
                .filter(|_| argument.get_action().takes_values());
            let values = Vec::from_iter(values.into_iter().flatten().map(spell));
            match argument.get_long() {
                Some(name) => _ = call.flags.insert(name.into(), values),
                None => call.inputs.extend(values),
            }
        }
        Some(call)
    }

    fn words(&self) -> Vec<OsString> {
        let mut words = vec!["grader".into(), OsString::from(&self.command)];
        let inputs = self.inputs.iter().map(Word::path);
        words.extend(inputs.map(|path| match path.as_os_str().as_bytes() {
            [b'-', ..] => Path::new(".").join(path).into_os_string(),
            _ => path.into(),
        }));
        for (name, values) in &self.flags {
            if values.is_empty() {
                words.push(format!("--{name}").into());
            }
            for value in values {
                let value = value.path().as_os_str();
                // After a space, such a value would be taken for a flag or for the submissions.
                if name == "rejudge" || value.as_bytes().starts_with(b"-") {
                    words.push(OsString::from_iter([format!("--{name}=").as_ref(), value]));
                } else {
                    words.extend([format!("--{name}").into(), value.into()]);
                }
            }
        }
        words
    }
}
