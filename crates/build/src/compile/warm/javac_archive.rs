//! A class-data archive of javac's own classes, which shortens the start of a single build.

use std::ffi::OsString;
use std::path::Path;

use oj_sandbox::{Command, Sandbox};

use super::Attempt;
use super::prepared::{Maker, Recipe, keep_product};
use crate::cache::CacheEntry;
use crate::compile::failure::StepError;
use crate::compile::{OUT, Plan};
use crate::invocation::CommandSpec;
use crate::sources::SourceSet;

/// Making the archive costs about as much as four cold builds lose.
const DUE_AT: u32 = 5;
const ARCHIVE: &str = "javac.jsa";

pub(super) fn build(plan: &Plan, invocation: &CommandSpec) -> Attempt {
    let recipe = Recipe {
        name: "javac's class-data archive".into(),
        due_at: DUE_AT,
        is_worth_waiting_for: false,
        sources: &|| SourceSet::probe(plan.language, "Main", include_str!("Sample.java")),
        find_or_make: &dump,
    };
    let Some(entry) = plan.prepared(&recipe) else {
        return Attempt::NotMade;
    };
    let archive = entry.files.join(ARCHIVE);
    let use_archive = |_: &mut Sandbox, command: &mut Command| {
        add_option(command, "-J-XX:SharedArchiveFile=", &archive);
        // Without this the JVM would trust a damaged archive.
        command.args.insert(0, "-J-XX:+VerifySharedSpaces".into());
        Ok(())
    };
    plan.attempt_with(invocation, &entry, &use_archive, Attempt::of)
}

/// This fails before JDK 13, which has no such option.
fn dump(maker: &Maker) -> Result<Option<CacheEntry>, StepError> {
    let archive = Path::new(OUT).join(ARCHIVE);
    let dump_at_exit = |_: &mut Sandbox, command: &mut Command| {
        add_option(command, "-J-XX:ArchiveClassesAtExit=", &archive);
        Ok(())
    };
    maker.step(ARCHIVE, &dump_at_exit, |sandbox, folder| {
        keep_product(sandbox, ARCHIVE, &folder.join(ARCHIVE))
    })
}

fn add_option(command: &mut Command, option: &str, path: &Path) {
    let mut word = OsString::from(option);
    word.push(path);
    command.args.insert(0, word);
}
