//! Finds an input on which a program and the reference disagree, and makes it small.
//!
//! Work is shared out, but results are taken in order, so only a clock or an interruption can make two
//! calls differ.

mod finding;
mod search;
mod shrink;
mod slowest;
mod worker;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use finding::{Finding, StressResult};
use grader_build::ProgramSpec;
use grader_files::{CaseFile, CaseFileError};
use grader_formats::select_cases;
use oj_sandbox::{Bytes, Level};
pub use search::SeedRange;
pub(crate) use search::StressSearch;
#[cfg(feature = "fuzzing")]
pub use shrink::fuzzing;
pub use slowest::{Measurement, Slowest};
pub(crate) use worker::TimeRule;

use super::case_writer::CaseWriter;
use super::tools::{NoVerdict, ToolRunners};
use crate::Engine;
use crate::error::{EngineError, Responsibility};
use crate::scheduler::lock;
use crate::settings::Settings;

/// The shrinker holds some twenty bytes for each byte of an input.
const LARGEST_INPUT: Bytes = Bytes::mib(64);
/// By this seed, `[input]` has left its tiny inputs behind.
const TELLING_RUNS: usize = 30;

pub struct StressOptions<'a> {
    pub program: &'a ProgramSpec,
    /// An input to shrink, in place of a search over `seeds`.
    pub input: Option<&'a StressInput>,
    pub seeds: SeedRange,
    /// The time for all that follows the first failure.
    pub shrink_time: Duration,
    /// Whether to look for the input that takes longest, and not for a wrong output.
    pub slowest: bool,
    /// Whether the finding is added to the cases.
    pub save: bool,
    /// The folder to save in, from the cases' root.
    pub into: Option<&'a Path>,
}

/// The input that `--from` names.
pub struct StressInput {
    pub name: String,
    pub path: PathBuf,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct StressReport {
    pub result: StressResult,
    /// Why the program couldn't be tested, if it couldn't.
    pub not_run: Option<EngineError>,
    /// Absent if no sandbox could be set up.
    pub sandbox: Option<Level>,
    /// Without a validator nothing is shrunk, since a smaller input might break the problem's rules.
    pub has_validator: bool,
    /// Without a reference, only a crash, a limit or a checker can fail the program.
    pub has_reference: bool,
    /// Whether `[input]` made the inputs.
    pub is_described: bool,
    pub saved: Option<Result<SavedFinding, EngineError>>,
    pub interrupted: bool,
}

pub struct SavedFinding {
    /// The file that holds the input.
    pub path: PathBuf,
    /// False if the problem had this input already.
    pub is_new: bool,
    pub notice: Option<String>,
}

impl StressReport {
    /// Why a search that found nothing proves nothing, if its seeds all gave one input.
    pub fn lone_input(&self) -> Option<String> {
        let StressResult {
            runs,
            distinct_inputs,
            finding,
            tool_failure,
            ..
        } = &self.result;
        // The first few seeds of `[input]` are so small that they may well agree.
        let (fewest, remedy) = match self.is_described {
            true => (
                TELLING_RUNS,
                "check that the constraints of [input] allow others",
            ),
            false => (2, "have the generator use the seed in its last argument"),
        };
        let is_lone =
            *distinct_inputs == 1 && *runs >= fewest && finding.is_none() && tool_failure.is_none();
        is_lone.then(|| {
            format!("all {runs} seeds gave the same input, so only that was tested; {remedy}")
        })
    }
}

impl Engine<'_> {
    pub fn stress(&self, options: &StressOptions) -> Result<StressReport, EngineError> {
        let open = || CaseWriter::open(&self.settings, options.into, "regression");
        let writer = options.save.then(open).transpose()?;
        let candidates = std::slice::from_ref(options.program);
        let tested = self.in_session(candidates, &[], None, |session| {
            let (mut tools, candidate) = (session.tools()?, session.solution(options.program)?);
            if let Some(writer) = &writer {
                tools = writer.aim(tools)?;
            }
            let (context, scheduler) = (&session.context, &session.scheduler);
            session.announce(candidate.limits, 1);
            let search = StressSearch::new(context, scheduler, &tools, &candidate, self.on_event);
            let mut result = match options.input {
                Some(input) => search.starting_at(input.bytes.clone(), options.shrink_time),
                None if options.slowest => {
                    slowest::search(session, &tools, &candidate, options.seeds)
                }
                None => search.over_seeds(options.seeds, options.shrink_time),
            };
            // The reference may be slow, so it answers the slowest input only if that is to be saved.
            if let Some(Slowest { input: found, .. }) = result
                .slowest
                .as_mut()
                .filter(|_| options.save && tools.reference.is_some())
            {
                let found = result.finding.as_mut().unwrap_or(found);
                match ToolRunners::new(context, &tools)
                    .answered(found.input.clone(), &self.interrupted)
                {
                    Ok(answered) => found.expected = Some(answered.answer),
                    Err(NoVerdict::Failed(failure)) => self.warn(format!(
                        "the input is saved with no answer, since {}",
                        failure.message()
                    )),
                    Err(NoVerdict::Cancelled) => {}
                }
            }
            session.finish();
            Ok((result, tools.validators.can_run()))
        });
        let tools = &self.settings.tools;
        let mut report = StressReport {
            has_reference: tools.reference.is_some(),
            is_described: tools.described_generator().is_some(),
            ..StressReport::default()
        };
        match tested {
            Ok(tested) => (report.result, report.has_validator) = tested,
            Err(error) if error.responsibility() == Responsibility::User => return Err(error),
            Err(error) => report.not_run = Some(error),
        }
        let slowest = report.result.slowest.as_ref().map(|slowest| &slowest.input);
        if let (Some(writer), Some(finding)) = (writer, report.result.finding.as_ref().or(slowest))
        {
            report.saved = Some(save(
                writer,
                finding,
                if options.slowest { "slowest" } else { "stress" },
            ));
        }
        (report.sandbox, report.interrupted) = (*lock(&self.level), (self.interrupted)());
        Ok(report)
    }
}

fn save(
    mut writer: CaseWriter,
    finding: &Finding,
    name: &str,
) -> Result<SavedFinding, EngineError> {
    let label = finding
        .seed
        .map_or(name.into(), |seed| format!("{name}-{seed}"));
    let (path, is_new) = match writer.find(&finding.input) {
        Some(path) => (path, false),
        None => (
            writer
                .add_named(Some(&label), &finding.input, finding.expected.as_deref())?
                .input,
            true,
        ),
    };
    Ok(SavedFinding {
        path,
        is_new,
        notice: is_new.then(|| writer.points_notice()).flatten(),
    })
}

impl StressInput {
    /// A case's exact name comes first, then any file, and then what `--filter` would select.
    pub fn find(settings: &Settings, pattern: &str) -> Result<Self, EngineError> {
        let (problem, is_file) = (&settings.problem, Path::new(pattern).is_file());
        let (name, path) = match &select_cases(pattern, problem)[..] {
            [only] if *only.name == *pattern || !is_file => {
                let input = &only.input;
                let is_plain = input.shell.is_none()
                    && input.files.is_empty()
                    && *input.args == *problem.default_args;
                match problem.input_path(only) {
                    Some(path) if is_plain || problem.package.is_some() => {
                        (only.name.to_string(), path)
                    }
                    _ => return Err(EngineError::NotPlainInput(pattern.into())),
                }
            }
            _ if is_file => (pattern.into(), pattern.into()),
            [] => return Err(EngineError::NoSuchInput(pattern.into())),
            several => {
                let (count, example) = (several.len(), several[0].name.to_string());
                return Err(EngineError::SeveralInputs(pattern.into(), count, example));
            }
        };
        let (file, mut bytes) = (CaseFile::open(&path, settings.options.raw)?, Vec::new());
        if let Err(cause) = file.take(LARGEST_INPUT.0 + 1).read_to_end(&mut bytes) {
            return Err(CaseFileError { path, cause }.into());
        }
        if bytes.len() as u64 > LARGEST_INPUT.0 {
            return Err(EngineError::InputTooLarge(pattern.into(), LARGEST_INPUT));
        }
        Ok(Self { name, path, bytes })
    }
}
