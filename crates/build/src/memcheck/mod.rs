//! Builds a C or C++ program for a memory check, and runs it under Valgrind.
//!
//! LeakSanitizer stops a program's threads with `ptrace`, which the sandbox refuses. Valgrind needs
//! no such call, but doesn't see a write past a local array, so the compiler adds checks for that.

mod log;

use std::path::{Path, PathBuf};

use grader_files::{Key, is_native};
use grader_model::MemoryFault;
pub use log::{Finding, MemoryLog};
use oj_sandbox::{Bytes, Input, Sandbox};

use crate::compile::{self, Build, Instrument, Instrumentation};
use crate::health::run_trial;
use crate::invocation::CommandBuilder;
use crate::language::template::Word;
use crate::sources::SourceSet;
use crate::spec::first_bytes;
use crate::{BuildError, Builder, Language, Languages, OwnSource, Program, ProgramSpec};

/// How the name of each process's log starts. It lies in the folder where the process started.
const LOG: &str = ".memcheck-";

pub(crate) const WRAPPER: &str = include_str!("compiler.sh");
const MANUAL: [&str; 2] = ["c", "cpp"];
const AUTOMATIC: [&str; 7] = [
    "csharp",
    "go",
    "java",
    "javascript",
    "kotlin",
    "python",
    "rust",
];

/// A student's `.valgrindrc` could suppress every error, so only these options count.
const OPTIONS: &str = "--command-line-only=yes --tool=memcheck --quiet --vgdb=no --xml=yes \
    --child-silent-after-fork=yes --leak-check=full --show-leak-kinds=definite --num-callers=40 \
    --main-stacksize={stack_kb}000 --max-stackframe={stack_kb}000";

const LEAK: &str = "#include <stdlib.h>
int main(void) {
    for (int i = 0; i < 9; i++) *(volatile char *)malloc(9) = 0;
}
";

/// Who frees a program's memory.
#[derive(Debug, PartialEq)]
pub enum MemoryManagement {
    Manual,
    Automatic,
    /// This file is in a language that only problem.toml defines.
    Unknown(PathBuf),
}

impl MemoryManagement {
    pub fn of(code: &[OwnSource], table: &Languages) -> Self {
        if code
            .iter()
            .any(|source| is_in(&MANUAL, &source.name, table))
        {
            return Self::Manual;
        }
        match code
            .iter()
            .find(|source| !is_in(&AUTOMATIC, &source.name, table))
        {
            Some(source) => Self::Unknown(source.name.clone()),
            None => Self::Automatic,
        }
    }
}

pub(crate) fn is_c_or_cpp(file: &Path, table: &Languages) -> bool {
    is_in(&MANUAL, file, table)
}

fn is_in(languages: &[&str], file: &Path, table: &Languages) -> bool {
    let mut languages = languages.iter().flat_map(|name| table.named(name));
    languages.any(|language| language.is_code(file))
}

impl Builder<'_> {
    /// Builds a program that is known to build. One in C or C++ is made to run under Valgrind.
    pub(crate) fn build_for_memory_check(
        &self,
        spec: &ProgramSpec,
        run: &mut CommandBuilder,
        on_build: &dyn Fn(&Language),
    ) -> Result<Build, BuildError> {
        let built = compile::build_instrumented(self, spec, Instrument::Valgrind, run, on_build);
        let mut build = built.map_err(|error| match error {
            BuildError::Compile(error) => BuildError::toolchain(
                format!(
                    "the program builds, but not for the memory check ({})",
                    first_words(&error.log).unwrap_or(error.summary)
                ),
                "mark this check by hand",
            ),
            other => other,
        })?;
        let code = build.own_code.as_deref().unwrap_or_default();
        if MemoryManagement::of(code, self.languages) != MemoryManagement::Manual {
            return Ok(build);
        }
        let executable = Path::new(build.command[0].text());
        let is_product = (build.entry.as_ref()).is_some_and(|it| executable.starts_with(&it.files));
        if !is_product || !is_native(&first_bytes(executable).unwrap_or_default()) {
            return Err(BuildError::toolchain(
                "the memory check needs an executable that was built from the C or C++ source",
                "start the executable with no script or other command in between",
            ));
        }
        self.locate_valgrind()?;
        build.command.splice(..0, valgrind(run)?);
        Ok(build)
    }

    /// Finds Valgrind, and fails unless it finds a known leak at this sandbox level.
    pub fn locate_valgrind(&self) -> Result<PathBuf, BuildError> {
        let mut run = CommandBuilder::new(self);
        let executable = run.use_tool("valgrind".as_ref())?;
        let mut key = Key::default();
        key.add(format!(
            "memcheck {} {:?} {OPTIONS} {WRAPPER}",
            self.level,
            run.tool_stamps()
        ));
        if self.cache.measurement(&key.hash()) != Some(true) {
            self.check_once_by_key(("valgrind".into(), false), || self.find_known_leak())?;
            self.cache.keep_measurement(&key.hash(), &true);
        }
        Ok(executable)
    }

    fn find_known_leak(&self) -> Result<(), BuildError> {
        let c = self.languages.named("c")?.without_overrides();
        let mut sources = SourceSet::probe(&c, "leak", LEAK).expect("C has an extension");
        sources.instrumentation = Some(Instrumentation {
            instrument: Instrument::Valgrind,
            is_optimised: false,
        });
        let own = [OwnSource {
            name: sources.entry.clone(),
            text: LEAK.into(),
        }];
        let mut run = CommandBuilder::new(self);
        let mut build = compile::build_sources(self, &c, &sources, &mut run, &|_| {})?;
        build.command.splice(..0, valgrind(&mut run)?);
        let program = Program::new(self, build, run);
        let mut policy = program.policy(self.level);
        policy.redirect_tmp = true;
        let mut sandbox = Sandbox::open(policy)?;
        let command = program.command(Bytes::mib(256), sandbox.temp_dir());
        let said = match run_trial(&mut sandbox, &command, Input::Bytes(&[])) {
            Ok((outcome, _)) => first_words(outcome.stderr.head()),
            Err(error) => Some(error.to_string()),
        };
        let found = MemoryLog::read(&sandbox, &own)?.finding;
        if found.is_some_and(|it| it.fault == MemoryFault::Leak && it.line.is_some()) {
            return Ok(());
        }
        let said = said.as_deref().unwrap_or("it printed nothing");
        Err(BuildError::toolchain(
            format!("valgrind doesn't find a known leak here ({said})"),
            "repair or reinstall valgrind, with the C library's debugging symbols",
        ))
    }
}

/// The words that go before a program's command.
fn valgrind(run: &mut CommandBuilder) -> Result<Vec<Word>, BuildError> {
    let mut words = vec![Word::Literal(run.use_tool("valgrind".as_ref())?.into())];
    words.extend(
        OPTIONS
            .split_whitespace()
            .map(|it| Word::Template(it.into())),
    );
    words.push(Word::Literal(format!("--xml-file={LOG}%p").into()));
    Ok(words)
}

/// The first line of a tool's output that isn't blank.
fn first_words(output: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(output);
    text.lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .map(Into::into)
}
