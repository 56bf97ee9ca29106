//! The common packages of Go's standard library, compiled once.
//!
//! `go` must be able to write to its cache, so each build gets one of its own, which starts with links
//! to the shared files. The sandbox lets it read those and no more.

use std::ffi::OsString;
use std::path::Path;
use std::time::UNIX_EPOCH;

use memchr::memmem;
use oj_sandbox::{Command, Sandbox};

use super::Attempt;
use super::prepared::{Maker, Recipe, keep_folder};
use crate::cache::CacheEntry;
use crate::compile::Plan;
use crate::compile::failure::{BuildFailure, StepError};
use crate::invocation::CommandSpec;
use crate::paths::{files_at, names_in};
use crate::pattern::regex;
use crate::sources::SourceSet;

/// A build compiles any other package for itself. A pattern, unlike a name, may match nothing, as
/// the last three do before Go 1.21.
const PACKAGES: &str = "bufio bytes container/... encoding/json errors flag fmt io io/ioutil log \
    math/... os regexp sort strconv strings sync time unicode/... cmp... maps... slices...";
/// Compiling them all costs little more than one cold build.
const DUE_AT: u32 = 2;
/// A build's own cache, in its working folder.
const CACHE: &str = ".go-cache";
/// If this file of a cache holds an old time, `go` searches it for old entries and rewrites the file.
const LAST_TRIMMED: &str = "trim.txt";

pub(super) fn build(plan: &Plan, invocation: &CommandSpec) -> Attempt {
    // A pattern of files to embed could match the cache.
    let mut files = plan.sources.files.values();
    if files.any(|file| memmem::find(&file.content, b"go:embed").is_some()) {
        return Attempt::NotMade;
    }
    let recipe = Recipe {
        name: "Go's standard library".into(),
        due_at: DUE_AT,
        is_worth_waiting_for: true,
        sources: &|| SourceSet::probe(plan.language, "Main", ""),
        find_or_make: &compile_packages,
    };
    let Some(entry) = plan.prepared(&recipe) else {
        return Attempt::NotMade;
    };
    let fill_cache = |sandbox: &mut Sandbox, command: &mut Command| {
        for name in names_in(&entry.files, &files_at(&entry.files)) {
            let own = Path::new(CACHE).join(&name);
            if name == Path::new(LAST_TRIMMED) {
                let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
                sandbox.put(&own, &mut now.to_string().as_bytes())?;
            } else {
                sandbox.link(&own, &entry.files.join(name))?;
            }
        }
        use_cache(sandbox, command);
        // Writing tables for a debugger is much of the linker's work, and a panic's trace needs none.
        command.args.insert(1, "-ldflags=-w".into());
        Ok(())
    };
    plan.attempt_with(invocation, &entry, &fill_cache, |result| match &result {
        Err(StepError::Failed { failure, error })
            if *failure == BuildFailure::Rejected && is_about_sources(&error.log) =>
        {
            Attempt::Decided(result)
        }
        _ => Attempt::of(result),
    })
}

fn compile_packages(maker: &Maker) -> Result<Option<CacheEntry>, StepError> {
    let name_packages = |sandbox: &mut Sandbox, command: &mut Command| {
        let output = command.args.iter().position(|word| word == "-o");
        command.args.truncate(output.unwrap_or(command.args.len()));
        (command.args).extend(PACKAGES.split_whitespace().map(OsString::from));
        use_cache(sandbox, command);
        Ok(())
    };
    maker.step(PACKAGES, &name_packages, |sandbox, folder| {
        keep_folder(sandbox, CACHE.as_ref(), folder)
    })
}

fn use_cache(sandbox: &Sandbox, command: &mut Command) {
    let folder = sandbox.work_dir().join(CACHE);
    command.env.push(("GOCACHE".into(), folder.into()));
}

/// Whether a log holds only the compiler's findings in the program's own lines. The cache has no part
/// in those, and a cold build would compile the whole library again to repeat them.
fn is_about_sources(log: &[u8]) -> bool {
    let log = String::from_utf8_lossy(log);
    let findings = regex!(r"\A# command-line-arguments\n(?:\./[^:\n]+:\d+:.*\n(?:\t.*\n)*)+\z");
    findings.is_match(&log)
        && !regex!(r"could not import|internal compiler|go-cache").is_match(&log)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_findings_in_the_sources_stand_without_a_cold_build() {
        let stands = |lines: &str| {
            is_about_sources(format!("# command-line-arguments\n{lines}\n").as_bytes())
        };
        assert!(stands(
            "./a.go:4:2: undefined: x\n./b.go:1:1: too few\n\thave ()"
        ));
        assert!(!stands(
            "./a.go:2:8: could not import fmt (not an object file)"
        ));
        assert!(!stands("./a.go:4:2: internal compiler error: panic"));
        assert!(!stands("link: cannot open file /work/.go-cache/ab/ab-d"));
        assert!(!is_about_sources(b"go: failed to trim cache\n"));
    }
}
