//! The input and the output of the last `grader run` in each folder, which `grader add --last` takes.

use std::path::PathBuf;

use anyhow::{Context, bail};
use grader_engine::{Options, open_cache};
use grader_files::Key;
use grader_model::Sample;
use serde::{Deserialize, Serialize};

const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct LastRun {
    schema: u32,
    pub program: Option<PathBuf>,
    pub problem: Option<PathBuf>,
    /// The input and the output, unless one was too long to keep.
    streams: Option<(Sample, Sample)>,
    /// Whether the program ended well, so that its output may serve as an answer.
    pub has_succeeded: bool,
}

impl LastRun {
    pub(super) fn save(
        options: &Options,
        streams: Option<(Vec<u8>, Vec<u8>)>,
        has_succeeded: bool,
    ) -> anyhow::Result<()> {
        let run = Self {
            schema: SCHEMA,
            program: options.problem.program.clone(),
            problem: options.problem.path.clone(),
            streams: streams.map(|(input, output)| (Sample::whole(&input), Sample::whole(&output))),
            has_succeeded,
        };
        open_cache(options.no_cache)?.keep_results(&key().hash(), &run);
        Ok(())
    }

    pub(super) fn load() -> anyhow::Result<Self> {
        let run = open_cache(false)?
            .results::<Self>(&key().hash())
            .filter(|run| run.schema == SCHEMA);
        run.context("--last takes the last run in this folder, and there is none; use `grader run PROGRAM` first")
    }

    pub(super) fn streams(&self) -> anyhow::Result<(&[u8], &[u8])> {
        let Some((input, output)) = &self.streams else {
            bail!(
                "the last run's input or output was over 64 MB, so it wasn't kept; pipe the input to `grader add`"
            );
        };
        Ok((&input.bytes, &output.bytes))
    }
}

fn key() -> Key {
    let (mut key, folder) = (Key::default(), std::env::current_dir().unwrap_or_default());
    key.add("last run")
        .add(folder.as_os_str().as_encoded_bytes());
    key
}
