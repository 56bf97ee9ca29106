//! From a student's files to a program that is ready to run, or to the reason why not.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use oj_sandbox::Bytes;

use super::OutputFolder;
use crate::judge::{Entrant, Judge, Limits, Unready, containment};
use crate::problem;
use crate::program::{Language, ProgramError, Spec, Workshop};

/// What a student last tried their program on.
const LEFTOVERS: [&str; 4] = ["input.txt", "in.txt", "output.txt", "out.txt"];

pub(crate) struct Stage<'a> {
    pub(super) workshop: &'a Workshop<'a>,
    /// In place of detection.
    pub(super) language: Option<&'a str>,
    flags: problem::Limits,
    stated: problem::Limits,
    folder: PathBuf,
    /// Whether each language's runtime works.
    runtimes: Mutex<HashMap<String, Result<(), String>>>,
}

/// A student's files on disk, for as long as their program runs.
pub(super) struct Staged(PathBuf);

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl<'a> Stage<'a> {
    pub(crate) fn new(
        workshop: &'a Workshop<'a>,
        language: Option<&'a str>,
        flags: problem::Limits,
        problem: &problem::Problem,
        output: &OutputFolder,
    ) -> Self {
        Self {
            workshop,
            language,
            flags,
            stated: problem.limits,
            folder: output.work(),
            runtimes: Mutex::default(),
        }
    }

    /// The most memory that any one run may use.
    pub(crate) fn most_memory(&self) -> Bytes {
        let memory = |language| Limits::new(self.flags, Some(language), self.stated).memory;
        self.workshop
            .languages
            .iter()
            .map(memory)
            .max()
            .unwrap_or_default()
    }

    pub(crate) fn limits(&self, language: Option<&str>) -> Limits {
        Limits::new(
            self.flags,
            language.and_then(|name| self.workshop.languages.named(name).ok()),
            self.stated,
        )
    }

    pub(super) fn enter(
        &self,
        judge: &Judge,
        index: usize,
        files: &BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<(Entrant, Staged), Unready> {
        let staged = Staged(self.folder.join(index.to_string()));
        write_all(&staged.0, files).map_err(|cause| {
            Unready::OurFault(format!(
                "could not write the files out to build them: {cause}"
            ))
        })?;
        let prepare = || {
            // A compiler must not run beside a case that is being rerun alone.
            let _turn = judge.turn();
            let spec = Spec::parse(
                staged.0.as_os_str(),
                &staged.0,
                self.language,
                self.workshop.languages,
            )?;
            let program = self.workshop.prepare(&spec, &|_| {})?;
            if let Some(language) = &program.language {
                self.check_runtime(language)
                    .map_err(ProgramError::Toolchain)?;
            }
            let limits = self.limits(
                program
                    .language
                    .as_ref()
                    .map(|language| language.name.as_str()),
            );
            Ok(Entrant::new(program, limits, judge.problem, judge.level)?)
        };
        let entrant = prepare().map_err(|error: ProgramError| Unready::from(&error))?;
        Ok((entrant, staged))
    }

    /// Why it is our failure, if a hello program dies just as this one did under problem.toml's commands.
    pub(super) fn blame_commands(&self, language: &str, stderr: &str) -> Option<String> {
        let language = self.workshop.languages.named(language).ok();
        let language = language
            .filter(|language| language.is_customised() && !language.uses_problem_files())?;
        let said = containment::complaint(
            &self.workshop.prepare_hello(language).ok()??,
            self.workshop.level,
        )?;
        stderr.trim_end().ends_with(&said).then(|| {
            format!("even a hello program fails ({said}); check the commands under [languages.{}] in problem.toml", language.name)
        })
    }

    /// A runtime that can't start would give every student in its language RE, and so zero.
    fn check_runtime(&self, language: &Language) -> Result<(), String> {
        // A problem's own commands may not suit a hello program.
        if language.is_customised() {
            return Ok(());
        }
        let check = || match self
            .workshop
            .prepare_hello(language)
            .map_err(|error| error.to_string())?
        {
            Some(hello) => containment::greets(&hello, self.workshop.level)
                .map_err(|why| format!("{} can't run here: {why}", language.title)),
            None => Ok(()),
        };
        let mut runtimes = self.runtimes.lock().expect("no worker panics");
        runtimes
            .entry(language.name.clone())
            .or_insert_with(check)
            .clone()
    }
}

fn write_all(folder: &Path, files: &BTreeMap<PathBuf, Vec<u8>>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Many programs read such a file if it is there, as it never is on a judge.
    let is_leftover = |name: &Path| {
        LEFTOVERS
            .iter()
            .any(|leftover| name.as_os_str().eq_ignore_ascii_case(leftover))
    };
    files
        .iter()
        .filter(|(name, _)| !is_leftover(name))
        .try_for_each(|(name, content)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, content)
        })
}
