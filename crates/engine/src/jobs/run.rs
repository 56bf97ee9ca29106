//! Builds a program and runs it once, with its output shown as it comes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::take;
use std::path::Path;
use std::sync::{Arc, Mutex};

use grader_build::{BuildError, ProgramSpec};
use grader_files::{CaseFile, CaseFileError};
use grader_formats::select_cases;
use grader_model::{Case, CaseResult, Problem};

use crate::Engine;
use crate::case::{CaseJudge, Streams};
use crate::error::EngineError;
use crate::run::{RunError, RunInput, read_all};
use crate::scheduler::lock;

/// An input or an output is kept for `grader add` up to this size.
const MOST_KEPT: usize = 64 << 20;

pub struct RunOptions<'a> {
    pub program: &'a ProgramSpec,
    pub source: RunSource,
    pub stdout: &'a dyn Fn(&[u8]),
    pub stderr: &'a dyn Fn(&[u8]),
}

pub enum RunSource {
    /// A case's name, or the path of an input.
    Named(String),
    /// Standard input that is a file, which the program may seek in.
    File(File),
    /// Standard input from a terminal or a pipe.
    Live(Box<dyn Read + Send>),
}

pub struct RunReport {
    /// AC only means that the program neither crashed nor broke a limit.
    pub result: CaseResult,
    /// The input and the output, unless one is too long to keep.
    pub streams: Option<(Vec<u8>, Vec<u8>)>,
}

/// Passes bytes on, and keeps a copy of a little more than [`MOST_KEPT`] of them.
struct Recorder<T>(T, Arc<Mutex<Vec<u8>>>);

impl<T> Recorder<T> {
    fn keep(&self, bytes: &[u8]) {
        let mut kept = lock(&self.1);
        if kept.len() <= MOST_KEPT {
            kept.extend(bytes);
        }
    }
}

impl<T: Read> Read for Recorder<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|&count| self.keep(&buffer[..count]))
    }
}

impl Write for Recorder<&dyn Fn(&[u8])> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes);
        self.keep(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Engine<'_> {
    pub fn run(&self, options: RunOptions) -> Result<RunReport, EngineError> {
        let (problem, raw) = (&self.settings.problem, self.settings.options.raw);
        let (mut case, mut bytes, mut live) = (None, Vec::new(), None);
        let (input, output) = (Arc::default(), Arc::default());
        let whole = |path: &str, source: &mut dyn Read| {
            let mut bytes = Vec::new();
            let read = source
                .read_to_end(&mut bytes)
                .map(|_| CaseFile::plain(bytes, raw));
            read.map_err(|cause| CaseFileError {
                path: path.into(),
                cause,
            })
        };
        match options.source {
            RunSource::Named(pattern) => match named_case(problem, &pattern)? {
                Some(found) => case = Some(found),
                None => bytes = whole(&pattern, &mut CaseFile::open(pattern.as_ref(), raw)?)?,
            },
            RunSource::File(mut file) => bytes = whole("standard input", &mut file)?,
            // An input file must be complete before the program starts.
            RunSource::Live(mut source) if problem.files.input.is_some() => {
                bytes = whole("standard input", &mut source)?
            }
            RunSource::Live(source) => live = Some(Recorder(source, Arc::clone(&input))),
        }
        let live = Mutex::new(live);
        let result = self.in_session(
            std::slice::from_ref(options.program),
            &[],
            Some(1),
            |session| {
                let (context, program) = (&session.context, session.solution(options.program)?);
                session.announce(program.limits, 1);
                let given = case.map_or(RunInput::Bytes(&bytes), RunInput::Case);
                let stored = given
                    .stdin()
                    .open(context)
                    .and_then(|file| read_all(&mut file.take(MOST_KEPT as u64 + 1)));
                *lock(&input) = stored.unwrap_or_default();
                let streams = Streams {
                    live_input: lock(&live).take().map(|source| Box::new(source) as _),
                    stdout: &mut Recorder(options.stdout, Arc::clone(&output)),
                    stderr: &|bytes| (options.stderr)(&program.program.with_user_paths(bytes)),
                };
                match CaseJudge::new(context, &program).run_attached(
                    given,
                    streams,
                    &self.interrupted,
                ) {
                    Err(RunError::Cancelled) => Err(BuildError::Interrupted.into()),
                    result => Ok(result.unwrap_or_else(RunError::into_result)),
                }
            },
        )?;
        let [input, output] = [input, output].map(|kept| take(&mut *lock(&kept)));
        let streams = (input.len().max(output.len()) <= MOST_KEPT).then_some((input, output));
        Ok(RunReport { result, streams })
    }
}

/// A case's exact name comes first, then any file, which gives `None`, and then what `--filter` would select.
fn named_case<'a>(problem: &'a Problem, pattern: &str) -> Result<Option<&'a Case>, EngineError> {
    let file = Path::new(pattern)
        .canonicalize()
        .ok()
        .filter(|path| path.is_file());
    let is_meant = |case: &Case| {
        *case.name == *pattern
            || file
                .as_ref()
                .is_none_or(|file| *file == problem.case_path(case))
    };
    match select_cases(pattern, problem)[..] {
        [only] if is_meant(only) => Ok(Some(only)),
        _ if file.is_some() => Ok(None),
        [] => Err(EngineError::NoSuchCase(pattern.into())),
        ref several => Err(EngineError::SeveralCases(
            pattern.into(),
            several.len(),
            several[0].name.to_string(),
        )),
    }
}
