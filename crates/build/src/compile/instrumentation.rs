//! Has C and C++ compilers prepare a program for a memory check or for debugging.
//!
//! A wrapper stands in for each compiler, so this works for a Makefile and for a problem's own command too.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::{Build, CacheEntry, build, store_files};
use crate::invocation::CommandBuilder;
use crate::language::Assembly;
use crate::language::template::Word;
use crate::memcheck::{self, is_c_or_cpp};
use crate::sources::SourceSet;
use crate::{BuildError, Builder, DebugBuild, Language, ProgramSpec};

const COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];
/// Frames without their functions' names keep a report short enough to be captured whole.
const SANITIZER_OPTIONS: &str = "detect_leaks=0:quarantine_size_mb=64:handle_abort=1:handle_sigill=1:\
    print_legend=0:print_stacktrace=1:malloc_context_size=8:stack_trace_format='    #%n %S'";

#[derive(Clone, Copy)]
pub(crate) enum Instrument {
    Valgrind,
    Sanitizers(DebugBuild),
}

#[derive(Clone, Copy)]
pub(crate) struct Instrumentation {
    pub instrument: Instrument,
    pub is_optimised: bool,
}

/// Builds without the optimiser, which would remove faulty reads. A program that links only with it,
/// as one with C's `inline` functions does, is built again.
pub(crate) fn build_instrumented(
    builder: &Builder,
    spec: &ProgramSpec,
    instrument: Instrument,
    run: &mut CommandBuilder,
    on_build: &dyn Fn(&Language),
) -> Result<Build, BuildError> {
    let mut attempt = |is_optimised| {
        build(
            builder,
            spec,
            Some(Instrumentation {
                instrument,
                is_optimised,
            }),
            run,
            on_build,
        )
    };
    match attempt(false) {
        Err(BuildError::Compile(_) | BuildError::Toolchain(_)) => attempt(true),
        other => other,
    }
}

pub(super) fn may_compile_c(builder: &Builder, language: &Language, sources: &SourceSet) -> bool {
    let is_c = |file: &PathBuf| is_c_or_cpp(file, builder.languages);
    is_c(&sources.entry) || (language.assembly == Assembly::Make && sources.files.keys().any(is_c))
}

impl Instrumentation {
    /// Makes the build command `words`, and whatever it starts, call compilers through a wrapper.
    pub(crate) fn apply(
        self,
        builder: &Builder,
        words: &mut [Word],
        build: &mut CommandBuilder,
    ) -> Result<CacheEntry, BuildError> {
        let first = PathBuf::from(words[0].text());
        let name = first
            .file_name()
            .and_then(OsStr::to_str)
            .unwrap_or_default();
        // A compiler may have a version or a target in its name, as in `gcc-12`.
        let is_compiler = name.split('-').any(|part| COMPILERS.contains(&part));
        let mut names = Vec::from(COMPILERS);
        names.retain(|name| is_compiler || build.use_tool(name.as_ref()).is_ok());
        let wrapper = match self.instrument {
            Instrument::Valgrind => memcheck::WRAPPER,
            Instrument::Sanitizers(_) => include_str!("sanitize.sh"),
        };
        let files = names.iter().map(|name| (name.into(), wrapper.as_bytes()));
        let wrappers = store_files(&builder.cache, &Vec::from_iter(files))?;
        build.view.reveal(&wrappers.files, &builder.secrets);
        build.first_on_path = Some(wrappers.files.clone());
        // The variables are part of the build's key, and PATH isn't.
        build.set_literal("GRADER_WRAPPERS", &wrappers.files);
        if matches!(self.instrument, Instrument::Sanitizers(DebugBuild::Local)) {
            build.set("GRADER_LOCAL", "1");
        }
        if !self.is_optimised {
            build.set("GRADER_UNOPTIMISED", "1");
        }
        if is_compiler {
            build.set_literal("GRADER_COMPILER", &first);
            words[0] = Word::Literal(wrappers.files.join(COMPILERS[0]).into());
        }
        Ok(wrappers)
    }

    /// Gives the built program the settings that its sanitizers need.
    pub(super) fn prepare_run(self, run: &mut CommandBuilder) {
        if let Instrument::Sanitizers(_) = self.instrument {
            run.set("ASAN_OPTIONS", SANITIZER_OPTIONS);
            run.set("UBSAN_OPTIONS", SANITIZER_OPTIONS);
        }
    }
}
