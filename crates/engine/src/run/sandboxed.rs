//! The real executor: a warm sandbox, and the command to start in it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use grader_build::Program;
use grader_compare::protocol;
use grader_files::Content;
use grader_model::{Limits, Protocol};
use oj_sandbox::{Bytes, Command, Input, Outcome, Policy, Sandbox};

use super::context::Context;
use super::error::{Role, RunError};
use super::executor::{CHECKER_FOLDER, Executor, Invocation, ReadOutput, RunArgs};
use super::runnable::Runnable;
use super::text::Text;
use super::warm::{ServerState, Start};
use crate::scheduler::Cancelled;

pub(crate) struct Sandboxed {
    pub sandbox: Sandbox,
    command: Command,
    memory: Bytes,
    /// The files that were in the working folder before the last run that tracked them.
    files_before: BTreeMap<PathBuf, blake3::Hash>,
    server: ServerState,
}

/// The points at which a run is killed. It gets a quarter more time than it may use, so that a near
/// miss can be told from a clear one, and rerun.
pub(crate) fn kill_limits(limits: Limits, answer_size: Bytes) -> oj_sandbox::Limits {
    let mut kill = oj_sandbox::Limits::new(limits.time * 5 / 4, limits.wall(), limits.memory);
    kill.output = limits.output_for(answer_size);
    kill
}

impl Sandboxed {
    pub(crate) fn open(
        policy: Policy,
        program: &Program,
        memory: Bytes,
    ) -> Result<Box<dyn Executor>, oj_sandbox::Error> {
        let sandbox = Sandbox::open(policy)?;
        let command = program.command(memory, sandbox.temp_dir());
        Ok(Box::new(Self {
            sandbox,
            command,
            memory,
            files_before: BTreeMap::new(),
            server: ServerState::default(),
        }))
    }

    /// Lays out a fresh working folder, and gives the sandbox with the command to start in it.
    pub(crate) fn prepare(
        &mut self,
        context: &Context,
        program: &Runnable,
        invocation: &Invocation,
    ) -> Result<(&mut Sandbox, Cow<'_, Command>), RunError> {
        let sandbox = &mut self.sandbox;
        sandbox.clear()?;
        let case_files = context.list(invocation.case_files)?;
        let files = case_files.iter().filter(|(_, content)| content.is_some());
        let names = Vec::from_iter(files.map(|(name, _)| name.as_path()));
        program.program.put_files(sandbox, &names)?;
        for (name, content) in &case_files {
            match content {
                Some(content) => sandbox.put(name, &mut Text::of(content).open_raw(context)?)?,
                None => sandbox.make_folder(name)?,
            }
        }
        for (name, path) in invocation.submitted_files {
            // A submission must never replace a checker's own file, or write its feedback.
            if !name.starts_with(CHECKER_FOLDER) && !program.has_file(name) {
                sandbox.put(name, &mut File::open(path).map_err(RunError::Output)?)?;
            }
        }
        if let RunArgs::Checker(checker, _) = invocation.args
            && checker.settings.protocol == Protocol::Kattis
        {
            sandbox.make_folder(&Path::new(CHECKER_FOLDER).join(protocol::FEEDBACK))?;
        }
        for (name, text) in &invocation.files {
            let written = sandbox.put(name, &mut text.open(context)?);
            written.map_err(|error| text.cause_of(context, error))?;
        }

        if invocation.tracks_files {
            self.files_before = digests(sandbox)?;
        }

        let mut command = Cow::Borrowed(&self.command);
        match invocation.args {
            RunArgs::Words([], []) => {}
            RunArgs::Words(own, of_case) => {
                let words = own.iter().chain(of_case).map(OsString::from);
                command.to_mut().args.extend(words);
            }
            RunArgs::Shell(line) => {
                let temp_dir = sandbox.temp_dir();
                command = Cow::Owned(program.program.shell_command(line, self.memory, temp_dir)?);
            }
            RunArgs::Seed(seed) => seed.add_to_args(&mut command.to_mut().args),
            RunArgs::Checker(checker, extra) => {
                let folder = sandbox.work_dir().join(CHECKER_FOLDER);
                let words = protocol::arguments_of(
                    &checker.settings,
                    checker.role == Role::Interactor,
                    &folder,
                    extra,
                );
                command.to_mut().args.extend(words);
            }
        }
        if !invocation.streams.are_usual() {
            invocation.streams.apply(command.to_mut())?;
        }
        Ok((sandbox, command))
    }
}

impl Executor for Sandboxed {
    fn execute(
        &mut self,
        context: &Context,
        program: &Runnable,
        invocation: &Invocation,
        limits: oj_sandbox::Limits,
        cancelled: Cancelled,
        read: ReadOutput,
    ) -> Result<Outcome, RunError> {
        let (own_args, cases) = (self.command.args.len(), context.problem.cases.len());
        let (state, sandbox) = (&mut self.server, &mut self.sandbox);
        let mut start = match invocation.args {
            RunArgs::Shell(_) => Start::Cold,
            _ if !invocation.streams.are_usual() => Start::Cold,
            _ => program
                .warm
                .choose(state, sandbox, &self.command, limits, cases),
        };
        let server = self.server;
        loop {
            let (sandbox, mut command) = self.prepare(context, program, invocation)?;
            if let Start::With(option) = start {
                command.to_mut().args.insert(0, option.into());
            }
            let text = invocation.stdin;
            let (mut content, path) = (text.open(context)?.into_content(), OnceLock::new());
            let stdin = match (&mut content, text) {
                (Content::Memory(bytes), _) => Input::Bytes(bytes),
                (Content::Untouched(_), Text::File(name)) => {
                    Input::File(path.get_or_init(|| context.problem.root.join(name)))
                }
                (Content::Untouched(file), _) => Input::Stream(file),
                (Content::Converted(converted), _) => Input::Stream(converted),
            };
            let started = match start {
                Start::Fork => sandbox.fork(&command, &command.args[own_args..], limits, stdin),
                _ => sandbox.start(&command, limits, stdin),
            };
            let ended = match started {
                Ok(running) => {
                    let mut running = running.cancel_when(cancelled);
                    read(&mut running)?;
                    running.finish()
                }
                Err(error) if start != Start::Cold => Err(error),
                Err(error) => return Err(text.cause_of(context, error)),
            };
            if std::mem::replace(&mut start, Start::Cold) == Start::Cold {
                return Ok(ended?);
            }
            if let Some(outcome) = program.warm.accept(&server, ended, limits) {
                return Ok(outcome);
            }
        }
    }

    fn file(&self, name: &Path) -> Result<Option<File>, RunError> {
        Ok(self.sandbox.take(name)?)
    }

    fn written_files(&self) -> Result<Vec<PathBuf>, RunError> {
        let mut files = digests(&self.sandbox)?;
        files.retain(|name, hash| self.files_before.get(name) != Some(hash));
        Ok(files.into_keys().collect())
    }

    fn sandboxed(&mut self) -> &mut Sandboxed {
        self
    }
}

fn digests(sandbox: &Sandbox) -> Result<BTreeMap<PathBuf, blake3::Hash>, RunError> {
    let mut digests = BTreeMap::new();
    for name in sandbox.files()? {
        if let Some(file) = sandbox.take(&name)? {
            digests.insert(name, grader_files::digest(file).map_err(RunError::Output)?);
        }
    }
    Ok(digests)
}
