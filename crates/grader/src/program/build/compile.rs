//! Runs a compiler in a sandbox, and decides whose fault a failure is.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oj_sandbox::{Bytes, Captured, Exit, Input, Level, Limits, Outcome, Sandbox, Signal, Stop};

use super::{OUT, Plan, Sources, products};
use crate::program::cache::Entry;
use crate::program::language::{Assembly, pattern};
use crate::program::{CompileError, Invocation, Language, ProgramError, Workshop};

const TIME: Duration = Duration::from_secs(60);
const MEMORY: Bytes = Bytes::mib(2048);
const SCRATCH: Bytes = Bytes::mib(2048);
const TASKS: u32 = 1024;

pub(super) fn compile(
    workshop: &Workshop,
    language: &Language,
    sources: &Sources,
    plan: &Plan,
) -> Result<Entry, ProgramError> {
    let sandbox = plan
        .invocation
        .as_ref()
        .map(|build| run(workshop, language, sources, build));
    let sandbox = match sandbox.transpose() {
        Err(ProgramError::Compile(error)) => return Err(blame(workshop, language, sources, error)),
        other => other?,
    };
    products::store(
        &workshop.cache,
        &plan.key,
        language,
        sources,
        sandbox.as_ref(),
    )
}

/// Cargo's downloaded packages. Its settings and credentials, next to them, stay hidden.
pub(super) fn cargo_stores(language: &Language) -> Vec<PathBuf> {
    if language.assembly != Assembly::Cargo {
        return Vec::new();
    }
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
        .unwrap_or_default();
    let stores = ["registry", "git"].map(|store| home.join(store));
    stores
        .into_iter()
        .filter(|store| store.is_absolute() && store.exists())
        .collect()
}

/// Gives the sandbox, with the products in it.
fn run(
    workshop: &Workshop,
    language: &Language,
    sources: &Sources,
    build: &Invocation,
) -> Result<Sandbox, ProgramError> {
    let mut policy = build.view.policy(workshop.level);
    (policy.scratch, policy.tasks) = (SCRATCH, TASKS);
    let mut sandbox = Sandbox::open(policy)?;
    for (path, file) in &sources.files {
        sandbox.put(path, &mut &file.content[..])?;
    }
    sandbox.put(
        &Path::new(OUT).join(products::PLACEHOLDER),
        &mut std::io::empty(),
    )?;
    for store in cargo_stores(language) {
        sandbox.link(
            &Path::new(".cargo-home").join(store.file_name().unwrap_or_default()),
            &store,
        )?;
    }

    let time = language.build_time.unwrap_or(TIME);
    let limits = Limits::new(time, time * 3, language.build_memory.unwrap_or(MEMORY));
    let command = build.command(limits.memory, sandbox.temp_dir());
    let running = sandbox.start(&command, limits, Input::Bytes(&[]))?;
    let mut running = running.cancel_when(&workshop.interrupted);
    let mut stdout = Captured::default();
    let mut chunk = [0; 8192];
    while let Ok(count @ 1..) = running.read(&mut chunk) {
        stdout.push(&chunk[..count]);
    }
    let outcome = running.finish()?;
    let Some(summary) = failure(&outcome, limits)? else {
        return Ok(sandbox);
    };
    let log = [outcome.stderr.head(), stdout.head()].concat();
    let hint = hint(&log, language, workshop.level);
    let log_total = outcome.stderr.total() + stdout.total();
    Err(ProgramError::Compile(CompileError {
        summary,
        log,
        log_total,
        hint,
    }))
}

fn failure(outcome: &Outcome, limits: Limits) -> Result<Option<String>, ProgramError> {
    let host = |what| {
        Err(ProgramError::Toolchain(format!(
            "the compiler {what}; try again when the machine is less busy"
        )))
    };
    Ok(Some(match (outcome.stop, outcome.exit) {
        (None, Exit::Code(0)) => return Ok(None),
        (Some(Stop::Cancelled), _) => return Err(ProgramError::Interrupted),
        (Some(Stop::Starved), _) => return host("ran out of time while waiting for a core"),
        (None, Exit::Signal(Signal::KILL)) => return host("was killed from outside"),
        (None, Exit::Code(_)) => "it doesn't compile".into(),
        (None, Exit::Signal(signal)) => format!("the compiler crashed with {signal}"),
        (Some(Stop::Cpu | Stop::Wall | Stop::Delayed), _) => {
            format!(
                "compiling took more than {}",
                humantime::format_duration(limits.cpu)
            )
        }
        (Some(Stop::Memory), _) => format!("compiling took more than {} of memory", limits.memory),
        (Some(Stop::Tasks), _) => format!("compiling started more than {TASKS} processes"),
        (Some(_), _) => "compiling wrote too much".into(),
    }))
}

fn hint(log: &[u8], language: &Language, level: Level) -> Option<String> {
    let log = String::from_utf8_lossy(log);
    if language.assembly == Assembly::Cargo && log.contains("offline") {
        return Some("builds have no network; run `cargo fetch` in the package first".into());
    }
    if language.assembly == Assembly::Cargo && log.contains("workspace root") {
        return Some("a package is built apart from its workspace; build it yourself and name the executable".into());
    }
    let missing = pattern("No such file|Permission denied|file not found").is_match(&log);
    (missing && level != Level::Off).then(|| {
        "the compiler sees only the program's own files; --allow-read PATH opens others".into()
    })
}

/// A compile error stands only if the same toolchain can build a program that we know to be good.
fn blame(
    workshop: &Workshop,
    language: &Language,
    sources: &Sources,
    error: CompileError,
) -> ProgramError {
    let broken = |log: &[u8]| {
        let log = String::from_utf8_lossy(log);
        let said = log
            .lines()
            .find(|line| !line.trim().is_empty())
            .unwrap_or(&error.summary);
        let remedy = match language.customised_in {
            Some(_) => format!(
                "check `build` under [languages.{}] in problem.toml",
                language.name
            ),
            None => "repair or reinstall it".into(),
        };
        let title = &language.title;
        ProgramError::Toolchain(format!(
            "the {title} toolchain can't build even a hello program ({said}); {remedy}"
        ))
    };
    if sources.is_hello {
        return broken(&error.log);
    }
    let Some(hello) = Sources::hello(language) else {
        return ProgramError::Compile(error);
    };
    let build_hello = || match Plan::new(workshop, language, &hello, None)?.invocation {
        Some(build) => run(workshop, language, &hello, &build).map(drop),
        None => Ok(()),
    };
    match build_hello() {
        // A problem's own command may need more of a program, such as a certain function.
        Err(ProgramError::Compile(other))
            if language.customised_in.is_some() && other.log != error.log =>
        {
            ProgramError::Compile(error)
        }
        Err(ProgramError::Compile(other)) => broken(&other.log),
        Err(other) => other,
        Ok(()) => ProgramError::Compile(error),
    }
}
