//! Reads ICPC (Kattis) problem packages: legacy, DOMjudge's dialect of it, and 2025-09.

mod cases;
mod config;
mod data;
mod domjudge;

mod expected_results;
mod files;
mod grader;
mod metadata;
mod new_cases;
mod programs;
mod scoring;
mod submissions;

use std::path::Path;

use grader_model::{
    Example, KnownSolutions, LimitSettings, Package, Problem, ProblemProgram, ProgramSource,
    Protocol, SubmissionRules,
};
use oj_sandbox::Bytes;

use self::data::{DATA, SAMPLE, SECRET, TestData};
use self::domjudge::INI_FILE;
use self::metadata::{DEFAULT_MEMORY, DEFAULT_OUTPUT, Metadata, Version};
pub(super) use self::programs::packaged;
use super::new_cases::NewCases;
use super::package::{Format, PackageContents, ReadOptions};
use crate::error::Result;
use crate::scan::text::read_text;

pub(super) struct Icpc;

impl Format for Icpc {
    fn names(&self) -> &'static [&'static str] {
        const { &[Version::Legacy.name(), Version::V2025.name()] }
    }

    /// Other judges have a problem.yaml too, so there must be a second sign.
    fn recognises(&self, folder: &Path) -> bool {
        let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
        let parts = "data/sample data/secret output_validator output_validators";
        let has_own_key = |text: String| {
            let keys = ["problem_format_version", "validation", "validator_flags"];
            let mut stated = text.lines().filter_map(|line| line.split_once(':'));
            stated.any(|(key, _)| keys.contains(&key))
        };
        let text = || read_text(&folder.join(metadata::FILE_NAME)).ok().flatten();
        (has(metadata::FILE_NAME) || has(INI_FILE))
            && (parts.split(' ').any(has) || text().is_some_and(has_own_key))
    }

    fn read(&self, options: &ReadOptions) -> Result<PackageContents> {
        let root = &options.location.root;
        let mut problem = Problem::blank(options.name.to_owned(), root.clone());
        problem.private = files::private_paths(root)?;
        let mut metadata = Metadata::read(root)?;
        domjudge::add_to(&mut metadata, root)?;
        programs::add_to(&mut problem, &metadata, options)?;
        submissions::choose_reference(&mut problem, metadata.version)?;

        let data = TestData::read(options.location, &metadata.constants)?;
        let tree = scoring::tree(&mut problem, &data, &metadata, options)?;
        cases::add_to(&mut problem, &data, &metadata, tree.as_ref())?;
        problem.limits = limits(&problem, &metadata);
        problem.passes = metadata.passes();
        let margins = Some(metadata.margins());
        problem.name = metadata.name.unwrap_or(problem.name);
        problem.notices.extend(data.notices);
        problem.settings_files.extend(files::settings_files(root));
        problem.settings_files.extend(data.settings_files);
        problem.package = Some(Package {
            format: metadata.version.name(),
            solutions_folder: Some(root.join("submissions")),
            has_default_includes: metadata.version == Version::V2025,
            may_be_python2: metadata.version == Version::Legacy,
            forbids_scoring_a_failure: metadata.version == Version::V2025,
            checkers_see_submission: metadata.version == Version::V2025,
            takes_new_cases: true,
            includes: Some(root.join("include")).filter(|folder| folder.is_dir()),
            constants: metadata.constants,
            margins,
        });
        problem.submission_rules = SubmissionRules {
            languages: metadata.languages,
            code_limit: metadata.code_limit,
            build_limits: metadata.build_limits,
            ..SubmissionRules::default()
        };
        let has_cases =
            |name| (data.top.subfolder(name)).is_some_and(|all| !all.cases().is_empty());
        Ok(PackageContents {
            problem,
            tree,
            unscored_group: (has_cases(SAMPLE) && has_cases(SECRET)).then_some(SAMPLE),
            cases_folder: DATA,
            layout: "its cases are the .in files under data/sample and data/secret",
        })
    }

    fn known_solutions(&self, problem: &Problem) -> Result<KnownSolutions> {
        let known = match Version::of(problem) {
            Version::Legacy => submissions::read_legacy(problem)?,
            Version::V2025 => submissions::read(problem)?,
        };
        let grader = grader::verdict_rules(problem)?;
        Ok(KnownSolutions { grader, ..known })
    }

    fn holds_programs(&self, problem: &Problem, private: &Path) -> bool {
        let is_program = |program: &ProblemProgram| matches!(&program.source, ProgramSource::Packaged(own) if own.path.canonicalize().is_ok_and(|real| real == private));
        match private.is_dir() {
            true => !private.starts_with(problem.folder.join(DATA)),
            false => problem.own_programs().any(is_program),
        }
    }

    fn new_cases(&self, problem: &Problem, into: Option<&Path>) -> Result<NewCases> {
        new_cases::new_cases(problem, into)
    }

    fn validator_examples(&self, problem: &mut Problem) -> Result<Vec<Example>> {
        match Version::of(problem) {
            Version::Legacy => Ok(Vec::new()),
            Version::V2025 => cases::examples(problem),
        }
    }

    /// A checker of any other protocol would take the package's flags for file names.
    fn passes_args_to(&self, protocol: Protocol) -> bool {
        protocol == Protocol::Kattis
    }
}

fn limits(problem: &Problem, metadata: &Metadata) -> LimitSettings {
    // A default must leave room for the package's own answers.
    let usual_output = || {
        let cases = problem.cases.iter();
        let answers = cases.filter_map(|case| problem.answer_path(case)?.metadata().ok());
        let largest = answers.map(|answer| answer.len()).max().unwrap_or(0);
        DEFAULT_OUTPUT.max(Bytes(largest.saturating_mul(2)))
    };
    let stated = metadata.limits;
    LimitSettings {
        time: stated.time,
        memory: stated.memory.or(Some(DEFAULT_MEMORY)),
        output: (stated.output).or_else(|| (!metadata.kind.interactive).then(usual_output)),
    }
}
