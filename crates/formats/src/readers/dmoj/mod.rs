//! Reads DMOJ problems.

mod cases;
mod checkers;
mod config;
mod files;
mod listing;
mod patterns;
mod programs;
mod scoring;

use std::path::{Path, PathBuf};

use grader_model::{
    KnownSolutions, Limits, Package, Problem, ProgramSource, SETTINGS_FILE, show_limit,
};

use self::config::Config;
use self::files::DataFiles;
use super::new_cases::NewCases;
use super::package::{Format, PackageContents, ReadOptions};
use crate::error::{ProblemError, Result};
use crate::scan::kinds::SUBMISSIONS;
use crate::scan::markers::{DMOJ_FILE, DMOJ_KEYS};
use crate::scan::paths::{private_entries, within};
use crate::scan::yaml::Node;

const NAME: &str = "DMOJ";

pub(super) struct Dmoj;

impl Format for Dmoj {
    fn names(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn recognises(&self, folder: &Path) -> bool {
        DMOJ_KEYS.fit(&folder.join(DMOJ_FILE))
    }

    fn read(&self, options: &ReadOptions) -> Result<PackageContents> {
        let root = &options.location.root;
        let file = root.join(DMOJ_FILE);
        within(root, &file)?;
        let top = Node::read(&file)?;
        config::refuse_unsupported(&top, options)?;
        let config = Config::new(&top)?;

        let mut problem = Problem::blank(options.name.into(), root.clone());
        let mut files = DataFiles::open(root, &config)?;
        let entries = listing::read(&config, &files)?;
        programs::add_to(&mut problem, &config, &mut files, options)?;
        cases::add_to(&mut problem, &entries, &mut files, options)?;
        let tree = scoring::tree(&mut problem, &entries)?;
        files.hand_over(&mut problem);

        let is_private = |name: &[u8]| {
            [DMOJ_FILE, SETTINGS_FILE, SUBMISSIONS]
                .map(str::as_bytes)
                .contains(&name)
        };
        problem.private.extend(private_entries(root, is_private)?);
        problem.private.extend(program_files(&problem));
        problem.private.retain(|path| !root.starts_with(path));
        problem.settings_files.push(file);
        if !options.has_own_limits {
            let Limits { time, memory, .. } = Limits::default();
            problem.notices.push(format!(
"DMOJ keeps time and memory limits on its site, so the defaults apply ({} and {memory}) unless -t and -m, or [limits] in a problem.toml, give others",
show_limit(time)
));
        }
        problem.package = Some(Package {
            format: NAME,
            may_be_python2: true,
            ..Package::default()
        });
        Ok(PackageContents {
            problem,
            tree: Some(tree),
            unscored_group: None,
            cases_folder: "",
            layout: "its cases are those that `test_cases` in init.yml lists, or finds in the archive",
        })
    }

    fn known_solutions(&self, problem: &Problem) -> Result<KnownSolutions> {
        crate::submissions::plain(problem)
    }

    fn holds_programs(&self, problem: &Problem, private: &Path) -> bool {
        private == problem.folder.join(SUBMISSIONS)
            || program_files(problem).iter().any(|file| file == private)
    }

    fn new_cases(&self, _: &Problem, _: Option<&Path>) -> Result<NewCases> {
        Err(ProblemError::AddingToPackage(
            "a DMOJ problem, whose cases are those that init.yml lists; add them there",
        ))
    }

    fn has_bare_cases(&self) -> bool {
        true
    }

    fn reads_zips(&self) -> bool {
        true
    }
}

/// The canonical files of the problem's checker, interactor and generators.
fn program_files(problem: &Problem) -> Vec<PathBuf> {
    let packaged = problem.own_programs().filter_map(|own| match &own.source {
        ProgramSource::Packaged(packaged) => Some(packaged),
        ProgramSource::Written(_) | ProgramSource::Given(_) => None,
    });
    let files = packaged.flat_map(|it| it.other_files.iter().chain([&it.path]));
    files.flat_map(|file| file.canonicalize()).collect()
}
