//! Sets up the workshop, at the sandbox level that is asked for or that works.

use std::path::PathBuf;

use anyhow::anyhow;
use oj_sandbox::Level;

use super::Session;
use crate::cli::interrupt;
use crate::cli::screen::{self, Screen};
use crate::judge::containment;
use crate::problem::parse_size;
use crate::program::{Cache, ProgramError, Secrets, Workshop};

impl Session<'_> {
    /// Does `prepare` at the level that was asked for, or else at the strongest that works.
    ///
    /// The programs' own sandboxes are the trial, so a host that allows the first level pays for no probe.
    pub(in crate::cli) fn contained<T>(
        &self,
        secrets: Secrets,
        screen: &Screen,
        prepare: impl Fn(&Workshop) -> Result<T, ProgramError>,
    ) -> anyhow::Result<(Level, Result<T, ProgramError>)> {
        let asked = self.run.sandbox.level();
        let mut workshop = self.workshop(asked.unwrap_or(Level::ALL[0]), secrets)?;
        loop {
            self.exposure(workshop.level)
                .inspect(|exposure| screen::warning(exposure));
            let prepared = self
                .appoint(&workshop, screen)
                .and_then(|()| prepare(&workshop));
            let refusal = match &prepared {
                Ok(_)
                | Err(
                    ProgramError::Usage(_)
                    | ProgramError::NoProgram { .. }
                    | ProgramError::Compile(_),
                ) => None,
                Err(_) => containment::probe(workshop.level).err(),
            };
            let Some(refusal) = refusal else {
                return Ok((workshop.level, prepared));
            };
            let weaker = Level::ALL
                .iter()
                .skip_while(|&&level| level != workshop.level)
                .nth(1);
            workshop.level = *weaker.filter(|_| asked.is_none()).ok_or(refusal)?;
        }
    }

    /// A warning if `level` gives less than the user would assume.
    pub(in crate::cli) fn exposure(&self, level: Level) -> Option<String> {
        (level == Level::Off && self.run.sandbox.level().is_none()).then(|| {
            "no sandbox works here, so programs can read the answers and all your files; \
             `grader doctor` says why, and --sandbox off accepts this"
                .into()
        })
    }

    pub(in crate::cli) fn workshop(
        &self,
        level: Level,
        secrets: Secrets,
    ) -> anyhow::Result<Workshop<'_>> {
        let allow = |path: &PathBuf| {
            let exists = path.metadata().and_then(|_| std::path::absolute(path));
            exists.map_err(|cause| {
                anyhow!(
                    "--allow-read {}: {cause}; name a file or folder that exists",
                    path.display()
                )
            })
        };
        let allowed = self
            .run
            .allow_read
            .iter()
            .map(allow)
            .collect::<Result<_, _>>()?;
        let cache = open_cache(self.run.no_cache)?;
        Ok(Workshop::new(
            level,
            &self.languages,
            cache,
            secrets,
            allowed,
            interrupt::requested,
        )
        .for_problem(&self.problem))
    }
}

pub(in crate::cli) fn open_cache(bypass: bool) -> anyhow::Result<Cache> {
    let capacity = match std::env::var("GRADER_CACHE_SIZE") {
        Ok(size) => parse_size(&size).map_err(|error| anyhow!("GRADER_CACHE_SIZE: {error}"))?,
        Err(_) => Cache::DEFAULT_CAPACITY,
    };
    Ok(Cache::open(
        Cache::usual_place().filter(|_| !bypass).as_deref(),
        capacity,
    )?)
}
