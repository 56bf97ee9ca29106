//! Files that speed up many builds. Each is made once it has been missed often enough to pay, and is
//! kept in the build cache.
//!
//! They are made from the grader's own sources, in a sandbox where none of a submission's code has run.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use grader_files::Key;
use oj_sandbox::{Bytes, Sandbox};

use super::{Attempt, describe};
use crate::cache::{CacheEntry, EntryInfo};
use crate::compile::compiler::{Adjust, Finished};
use crate::compile::failure::StepError;
use crate::compile::{OUT, Plan, products};
use crate::invocation::CommandSpec;
use crate::paths::names_in;
use crate::sources::SourceSet;

/// In a smaller cache, a precompiled header would push out all the builds.
const SMALLEST_CACHE: Bytes = Bytes::mib(256);

/// Each thing that has been found or begun, by name.
#[derive(Default)]
pub(super) struct Prepared(Mutex<HashMap<String, Arc<Slot>>>);

/// This is unset while the thing is being made, and holds `None` if that has failed.
type Slot = OnceLock<Option<Arc<CacheEntry>>>;

/// Looks in the cache for what a [`Recipe`] describes, and makes what is missing if it may.
pub(super) struct Maker<'a> {
    plan: Plan<'a>,
    may_make: bool,
}

/// How to prepare one thing.
pub(super) struct Recipe<'a> {
    pub name: String,
    /// It is made once this many builds have missed it, in time for the last of them.
    pub due_at: u32,
    /// Whether other builds wait while it is made, since a cold build would take as long.
    pub is_worth_waiting_for: bool,
    /// What the language's build command is given.
    pub sources: &'a dyn Fn() -> Option<SourceSet>,
    pub find_or_make: &'a dyn Fn(&Maker) -> Result<Option<CacheEntry>, StepError>,
}

impl Maker<'_> {
    /// The entry for one step, which `step` names along with all that it depends on beyond the
    /// toolchain and the command. If need be, the build is run with `adjust`, and `keep` fills the entry.
    pub(super) fn step(
        &self,
        step: &str,
        adjust: Adjust,
        keep: impl FnOnce(&Sandbox, &Path) -> io::Result<()>,
    ) -> Result<Option<CacheEntry>, StepError> {
        let (plan, cache) = (&self.plan, &self.plan.builder.cache);
        let key = plan.key.clone().add("prepared").add(step).hash();
        let found = cache.find(&key);
        let (None, true, Some(invocation)) = (&found, self.may_make, &plan.invocation) else {
            return Ok(found);
        };
        let mut limits = plan.limits();
        (limits.cpu, limits.wall) = (limits.cpu * 3, limits.wall * 3);
        let (sandbox, _) = plan.run_command(invocation, &invocation.view, limits, adjust)?;
        let fill = |folder: &Path| keep(&sandbox, folder);
        Ok(Some(cache.insert(&key, EntryInfo::default(), fill)?))
    }
}

impl Plan<'_> {
    /// What `recipe` makes, if it is there or is now due.
    pub(super) fn prepared(&self, recipe: &Recipe) -> Option<Arc<CacheEntry>> {
        let (builder, name) = (self.builder, &recipe.name);
        let mut slots = (builder.warm_builds.prepared.0.lock()).expect("no worker panics");
        if let Some(slot) = slots.get(name).cloned() {
            drop(slots);
            return match recipe.is_worth_waiting_for {
                true => slot.wait().clone(),
                false => slot.get()?.clone(),
            };
        }
        let sources = (recipe.sources)()?;
        let log = |error: &_| tracing::debug!(why = super::describe(error), "building cold");
        let plan = Plan::new(builder, self.language, &sources).map_err(Into::into);
        let mut maker = Maker {
            plan: plan.inspect_err(log).ok()?,
            may_make: false,
        };
        let found = (recipe.find_or_make)(&maker).inspect_err(log).ok()?;
        if found.is_none() && !self.count_miss(recipe) {
            return None;
        }
        let slot = slots.entry(name.clone()).or_default().clone();
        drop(slots);
        let entry = found.or_else(|| {
            tracing::debug!(name, "preparing for warm builds");
            maker.may_make = true;
            (recipe.find_or_make)(&maker).unwrap_or_else(|error| {
                let why = describe(&error);
                tracing::debug!(name, why, "the preparation failed, so builds stay cold");
                None
            })
        });
        slot.get_or_init(|| entry.map(Arc::new)).clone()
    }

    /// Counts a build that `recipe` would have helped, and says whether it is now due. The count
    /// outlasts this process, so repeated single runs add up as a class does.
    fn count_miss(&self, recipe: &Recipe) -> bool {
        let cache = &self.builder.cache;
        if self.sources.is_trial || cache.capacity() < SMALLEST_CACHE {
            return false;
        }
        let key = Key::default().add("misses").add(&recipe.name).hash();
        let misses = cache
            .tool_record::<u32>(&key)
            .unwrap_or(0)
            .saturating_add(1);
        let is_due = misses >= recipe.due_at;
        cache.keep_tool_record(&key, &if is_due { 0 } else { misses });
        is_due
    }

    /// Runs the build with `adjust`, and lets it read `entry`.
    pub(super) fn attempt_with(
        &self,
        invocation: &CommandSpec,
        entry: &CacheEntry,
        adjust: Adjust,
        decide: impl FnOnce(Result<Finished, StepError>) -> Attempt,
    ) -> Attempt {
        let mut view = invocation.view.clone();
        view.reveal(&entry.files, &self.builder.secrets);
        let ended = self.run_command(invocation, &view, self.warm_limits(), adjust);
        decide(ended.map(Finished::in_sandbox))
    }
}

/// Copies the file that a step left at `name` in its products' folder to `to`.
pub(super) fn keep_product(sandbox: &Sandbox, name: &str, to: &Path) -> io::Result<()> {
    keep_file(sandbox, &Path::new(OUT).join(name), to)
}

/// Copies all that a step left below `folder` to `to`.
pub(super) fn keep_folder(sandbox: &Sandbox, folder: &Path, to: &Path) -> io::Result<()> {
    let files: Vec<PathBuf> = sandbox.files().map_err(io::Error::other)?;
    let keep = |name: &PathBuf| keep_file(sandbox, &folder.join(name), &to.join(name));
    names_in(folder, &files).iter().try_for_each(keep)
}

pub(super) fn keep_file(sandbox: &Sandbox, name: &Path, to: &Path) -> io::Result<()> {
    let file = sandbox.take(name).map_err(io::Error::other)?;
    products::write(to, &mut file.ok_or(io::ErrorKind::NotFound)?)
}
