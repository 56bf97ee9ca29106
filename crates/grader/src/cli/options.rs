//! The flags that mean the same in every command.

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};
use grader_engine::Options;
use grader_formats::LoadOptions;
use grader_model::{LimitSettings, Mode, NamedFiles, Protocol, Tolerance, parse_size, parse_time};
use oj_sandbox::{Bytes, Level};

use super::rerun;

#[derive(Args)]
pub(super) struct ProgramOptions {
    /// A source file, a project folder, an executable, or a command line in quotes
    #[arg(id = "program", index = 1, value_name = "PROGRAM")]
    pub text: OsString,
    /// Further words, which are accepted only so that the mistake can be explained.
    #[arg(index = 2, hide = true)]
    stray: Vec<OsString>,
    /// The program's language, in place of detection; `grader doctor` lists them
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Build with sanitizers, assertions and warnings, without ONLINE_JUDGE, and relax the limits
    #[arg(long)]
    debug: bool,
}

impl ProgramOptions {
    pub(super) fn add_to(&self, mut options: Options) -> Options {
        options.problem.program = (!self.text.is_empty()).then(|| self.text.clone().into());
        Options {
            debug: self.debug,
            language: self.language.clone(),
            ..options
        }
    }

    /// The word after the program, for a command that takes one.
    pub(super) fn one_further_word(&self, command: &str) -> anyhow::Result<Option<&OsString>> {
        match &self.stray[..] {
            [word] if !Path::new(word).is_dir() => Ok(Some(word)),
            _ => self.refuse_stray_words(command).map(|()| None),
        }
    }

    pub(super) fn refuse_stray_words(&self, command: &str) -> anyhow::Result<()> {
        match &self.stray[..] {
            [] => Ok(()),
            [folder] if Path::new(folder).is_dir() => bail!(
                "`{command}` takes one PROGRAM; name the cases with -p {}",
                rerun::quoted(folder)
            ),
            [reference, generator]
                if command == "stress"
                    && self.stray.iter().all(|word| Path::new(word).is_file()) =>
            {
                bail!(
                    "`stress` takes one PROGRAM; name the others by their roles, as in --reference {} --generator {}",
                    rerun::quoted(reference),
                    rerun::quoted(generator)
                )
            }
            stray => {
                let line = rerun::joined(&[std::slice::from_ref(&self.text), stray].concat());
                bail!(
                    "`{command}` takes one PROGRAM; put a command line in quotes, as in {}, or name the folder of a program with several files",
                    rerun::quoted(line.as_ref())
                )
            }
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Problem")]
pub(super) struct ProblemOptions {
    /// A folder of cases, a problem.toml, a zip or one input [default: found from the current folder]
    #[arg(short, long, value_name = "PATH")]
    pub problem: Option<PathBuf>,
    /// Only this case or folder, by name or path, or the names that hold this text or match this glob
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub filter: Vec<String>,
    /// The program whose output is right
    #[arg(long, value_name = "PROGRAM")]
    pub reference: Option<OsString>,
    /// Use case files byte for byte, without converting line ends or encodings
    #[arg(long)]
    pub raw: bool,

    /// Judge the inputs and answers of a package whose format isn't read, without its settings
    #[arg(long)]
    pub bare_cases: bool,

    /// The file that programs read, in place of standard input
    #[arg(long, value_name = "NAME")]
    input_file: Option<String>,
    /// The file that programs write, in place of standard output
    #[arg(long, value_name = "NAME")]
    output_file: Option<String>,
    /// What about an output must match the answer [default: lines]
    #[arg(long, value_name = "MODE", value_parser = modes(), help_heading = "Comparison")]
    pub compare: Option<Mode>,
    /// Accept numbers with |out - ans| <= E * max(1, |ans|)
    #[arg(
        long,
        value_name = "E",
        allow_negative_numbers = true,
        help_heading = "Comparison"
    )]
    pub float_tolerance: Option<Tolerance>,
    /// Let letter case differ
    #[arg(long, help_heading = "Comparison")]
    pub ignore_case: bool,
    /// Judges each output, in place of a comparison
    #[arg(long, value_name = "PROGRAM", help_heading = "Comparison")]
    pub checker: Option<OsString>,
    /// Talks to the program on its standard streams, and judges it
    #[arg(long, value_name = "PROGRAM", help_heading = "Comparison")]
    pub interactor: Option<OsString>,
    /// How the checker or interactor is called, and how it answers
    #[arg(long, value_name = "NAME", value_parser = protocols(), help_heading = "Comparison")]
    pub protocol: Option<Protocol>,
}

#[derive(Args)]
#[command(next_help_heading = "Problem")]
pub(super) struct ToolOptions {
    /// Prints an input; its seed replaces {seed}, or else comes as its last argument
    #[arg(long, value_name = "PROGRAM")]
    pub generator: Option<OsString>,
    /// Reads an input, and exits 0 or 42 if it is valid
    #[arg(long, value_name = "PROGRAM")]
    pub validator: Option<OsString>,
}

fn protocols() -> impl TypedValueParser<Value = Protocol> {
    let value = |protocol: Protocol| {
        PossibleValue::new(protocol.name()).aliases((protocol == Protocol::Boj).then_some("hustoj"))
    };
    let named = |name: String| {
        Protocol::ALL
            .into_iter()
            .find(|each| each.name() == name)
            .unwrap_or(Protocol::Boj)
    };
    PossibleValuesParser::new(Protocol::ALL.map(value)).map(named)
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let named = |name: String| {
        Mode::ALL
            .into_iter()
            .find(|mode| mode.name() == name)
            .unwrap_or_default()
    };
    PossibleValuesParser::new(Mode::ALL.map(Mode::name)).map(named)
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub(super) struct RunOptions {
    /// CPU time for a case; a bare number is seconds [default: 2s]
    #[arg(short, long, value_name = "TIME", value_parser = parse_time, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Resident memory; a bare number is MB [default: 512MB]
    #[arg(short, long, value_name = "SIZE", value_parser = parse_size, allow_negative_numbers = true)]
    memory_limit: Option<Bytes>,
    /// Output for a case [default: 64MB, or twice the answer if that is more]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, allow_negative_numbers = true)]
    output_limit: Option<Bytes>,
    /// Cases to run at once [default: as many as fit the cores and the free memory]
    #[arg(short, long, value_name = "N", value_parser = parse_jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// How programs are contained; auto takes the strongest level that works here
    #[arg(long, value_name = "LEVEL", default_value = "auto")]
    pub sandbox: SandboxChoice,
    /// Let programs and compilers read this file or folder too
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// Build afresh, and keep nothing
    #[arg(long)]
    pub no_cache: bool,
    /// Start every compiler and program afresh, with nothing prepared ahead
    #[arg(long)]
    pub cold: bool,

    #[command(flatten)]
    pub log: LogOptions,
}

#[derive(Args)]
pub(super) struct LogOptions {
    /// Log each command run, cache hit and decision to standard error; `test` also lists every case
    #[arg(short, long)]
    pub verbose: bool,
}

/// The engine's options from the flags that every job has.
pub(super) fn engine_options(problem: &ProblemOptions, run: &RunOptions) -> Options {
    let overrides = grader_formats::JudgingFlags {
        compare: problem.compare,
        float_tolerance: problem.float_tolerance,
        ignore_case: problem.ignore_case,
        checker: problem.checker.clone(),
        interactor: problem.interactor.clone(),
        protocol: problem.protocol,
        files: NamedFiles {
            input: problem.input_file.clone(),
            output: problem.output_file.clone(),
        },
    };
    Options {
        problem: LoadOptions {
            path: problem.problem.clone(),
            program: problem.reference.clone().map(Into::into),
            bare_cases: problem.bare_cases,
            filter: problem.filter.clone(),
            overrides,
            ..LoadOptions::default()
        },
        reference: problem.reference.clone(),
        raw: problem.raw,
        limits: LimitSettings {
            time: run.time_limit,
            memory: run.memory_limit,
            output: run.output_limit,
        },
        jobs: run.jobs,
        sandbox: run.sandbox.level(),
        allow_read: run.allow_read.clone(),
        no_cache: run.no_cache,
        cold: run.cold,
        ..Options::default()
    }
}

impl ToolOptions {
    pub(super) fn add_to(&self, options: Options) -> Options {
        Options {
            generator: self.generator.clone(),
            validator: self.validator.clone(),
            ..options
        }
    }
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 1024)
        .ok_or("give a whole number from 1 to 1024")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum SandboxChoice {
    Auto,
    Namespaces,
    Landlock,
    Off,
}

impl SandboxChoice {
    pub(super) fn level(self) -> Option<Level> {
        match self {
            Self::Auto => None,
            Self::Namespaces => Some(Level::Namespaces),
            Self::Landlock => Some(Level::Landlock),
            Self::Off => Some(Level::Off),
        }
    }
}

pub(super) fn parse_count<const MOST: u32>(text: &str) -> anyhow::Result<NonZeroU32> {
    let count = text
        .parse()
        .ok()
        .filter(|count: &NonZeroU32| count.get() <= MOST);
    count.ok_or_else(|| anyhow::anyhow!("give a whole number from 1 to {MOST}"))
}

/// The shared flags that only say how outputs are judged, or on which cases.
pub(super) const JUDGING_FLAGS: [&str; 7] = [
    "filter",
    "compare",
    "float_tolerance",
    "ignore_case",
    "checker",
    "interactor",
    "protocol",
];

/// Hides from the help the shared flags that never apply to a command. They are still accepted.
pub(super) fn hiding(ids: &[&str]) -> impl Fn(Arg) -> Arg {
    move |flag| match ids.contains(&flag.get_id().as_str()) {
        true => flag.hide(true),
        false => flag,
    }
}
