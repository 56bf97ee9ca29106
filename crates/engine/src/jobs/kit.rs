//! `kit`: the part of a problem that students may have, tried out before anyone gets it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use grader_build::{ProgramSpec, paths_named_by};
use grader_formats::{
    KNOWN_SOLUTIONS, Kit, KitError, KitPrograms, LoadOptions, check_kit, load_problem, place_in_kit,
};
use grader_model::{Audience, Case, LimitSettings, Limits, Report, Verdict};

use crate::Engine;
use crate::error::EngineError;
use crate::jobs::expect::Writes;
use crate::jobs::judge::{JudgeOptions, NamedProgram};
use crate::run::Sandboxed;
use crate::session::{Session, new_builder};
use crate::settings::{Job, Options, Settings};

/// A kit that has been written.
pub struct WrittenKit {
    pub withheld: Vec<String>,
    pub visible_cases: usize,
    pub hidden_cases: usize,
    pub limits: Limits,
    /// The checkers' files in the kit, which could give a solution away.
    pub checker_files: Vec<PathBuf>,
    /// The test files that have lost hidden tests, whose fixtures and helpers are still there.
    pub cut_files: Vec<PathBuf>,
    /// Whether the reference was run on the kit, and got what it gets on the problem.
    pub is_tried: bool,
}

impl Engine<'_> {
    /// Writes the kit into `folder`, which is new and is to be thrown away if this fails.
    pub fn kit(&self, folder: &Path) -> Result<WrittenKit, EngineError> {
        let (problem, options) = (&self.settings.problem, &self.settings.options);
        let (programs, limits) = self.in_session(&[], &[], Some(1), |session| {
            Ok((self.kit_programs(session)?, session.limits(None)))
        })?;
        let checker_files = programs
            .checkers
            .iter()
            .map(|path| place_in_kit(problem, path))
            .collect();
        let stated = LimitSettings {
            time: Some(limits.time),
            memory: Some(limits.memory),
            output: limits.output,
        };
        let kit = Kit::of(problem, programs, stated)?;
        kit.write(folder)?;

        let reference = problem
            .reference
            .as_ref()
            .and_then(|it| ProgramSpec::listed(it, problem, &self.settings.languages).ok());
        let in_kit = Options {
            problem: LoadOptions {
                path: Some(folder.into()),
                ..LoadOptions::default()
            },
            sandbox: options.sandbox,
            jobs: options.jobs,
            raw: options.raw,
            no_cache: options.no_cache,
            // A package keeps its programs from reading outside it, where the reference now is.
            allow_read: options
                .allow_read
                .iter()
                .cloned()
                .chain(reference.iter().flat_map(ProgramSpec::named_paths))
                .collect(),
            ..Options::default()
        };
        let unreadable =
            |error: EngineError| KitError::Differs(format!("it can't be read ({error})"));
        check_kit(
            problem,
            &load_problem(&in_kit.problem).map_err(|error| unreadable(error.into()))?,
        )?;
        let is_visible = |case: &&Case| !problem.is_hidden(case);
        if problem
            .unanswered(problem.reference.is_some())
            .any(|case| is_visible(&case))
        {
            let report = self.answering(folder)?.expect()?;
            if let Some((name, why)) = failures(&report).next() {
                return Err(KitError::NoAnswer {
                    case: name.into(),
                    why,
                }
                .into());
            }
        }
        let as_student = Engine::new(in_kit, self.settings.job, &|_| {}, self.interrupted)
            .map_err(unreadable)?;
        as_student
            .in_session(&[], &[], Some(1), |_| Ok(()))
            .map_err(unreadable)?;
        let cut = problem
            .unit
            .iter()
            .flat_map(|suite| &suite.files)
            .filter(|file| {
                file.visible
                    .as_ref()
                    .is_some_and(|text| *text != file.content)
            });
        let is_tried = reference.is_some();
        if let Some(spec) = reference {
            self.try_reference(spec, &as_student)?;
        }
        Ok(WrittenKit {
            withheld: kit.withheld,
            visible_cases: as_student.settings.problem.cases.len(),
            hidden_cases: problem
                .cases
                .iter()
                .filter(|case| !is_visible(case))
                .count(),
            limits,
            checker_files,
            cut_files: cut.map(|file| file.name.clone()).collect(),
            is_tried,
        })
    }

    fn kit_programs(&self, session: &Session) -> Result<KitPrograms, EngineError> {
        let (problem, languages) = (session.problem, &self.settings.languages);
        let read = Mutex::default();
        let mut builder =
            new_builder(self, session.context.level, self.settings.secrets(&[], &[]))?;
        builder.inputs = Some(&read);
        let (mut folders, mut mentioned) = (vec![problem.folder.clone()], Vec::new());
        for checker in &session.context.checkers {
            let program = session.build_with(&builder, &checker.spec)?;
            let named = checker.spec.named_paths();
            mentioned.extend(
                program
                    .files_merely_mentioned()
                    .into_iter()
                    .filter(|file| named.iter().all(|path| !file.starts_with(path))),
            );
            let sources = named.into_iter().filter(|path| languages.is_code(path));
            folders.extend(sources.flat_map(|path| path.parent().map(Path::to_owned)));
        }
        let commands = problem
            .languages
            .values()
            .flat_map(|it| it.build.iter().chain(&it.run));
        let mut drivers =
            Vec::from_iter(commands.flat_map(|command| paths_named_by(command, &problem.folder)));
        drivers.extend(
            languages
                .iter()
                .flat_map(|language| builder.files_behind_commands(language)),
        );
        drop(builder);
        let read: BTreeSet<PathBuf> = read.into_inner().expect("no worker panics");

        let validators = problem
            .validators
            .iter()
            .map(|it| (&it.program, "the validator"));
        let references = problem
            .reference
            .iter()
            .chain(&problem.other_references)
            .map(|it| (it, "the reference"));
        let secret = references
            .chain(problem.generator.iter().map(|it| (it, "the generator")))
            .chain(
                problem
                    .solutions
                    .iter()
                    .flatten()
                    .map(|it| (it, KNOWN_SOLUTIONS)),
            )
            .chain(validators)
            .flat_map(|(program, role)| {
                ProgramSpec::own(program, problem, languages).map(|spec| (spec, role))
            })
            .flat_map(|(spec, role)| spec.named_paths().into_iter().map(move |path| (path, role)));
        // A command also names its interpreter, which is the machine's.
        let is_own = |path: &Path| folders.iter().any(|folder| path.starts_with(folder));
        Ok(KitPrograms {
            secret: secret
                .filter(|(path, _)| is_own(path) || languages.is_code(path) || path.is_dir())
                .collect(),
            checkers: read
                .into_iter()
                .filter(|path| is_own(path) && !mentioned.contains(path))
                .collect(),
            drivers,
        })
    }

    /// An engine whose reference writes the answers that the kit in `folder` lacks.
    fn answering(&self, folder: &Path) -> Result<Engine<'static>, EngineError> {
        let mut problem = load_problem(&self.settings.options.problem)?;
        let wanted = problem
            .cases
            .iter()
            .filter(|case| !problem.is_hidden(case) && !case.has_answer());
        let wanted = BTreeSet::from_iter(wanted.map(|case| case.name.clone()));
        problem.retain_cases(|case| wanted.contains(&case.name));
        (problem.root, problem.zipped) = (folder.join(place_in_kit(&problem, &problem.root)), None);
        let settings = Settings::of_problem(
            problem,
            Vec::new(),
            self.settings.options.clone(),
            Job::Expect(Writes::Missing),
        )?;
        Ok(Engine::with_executor(
            settings,
            &|_| {},
            self.interrupted,
            Box::new(Sandboxed::open),
        ))
    }

    /// The reference must pass on the kit whatever it passes on the problem.
    fn try_reference(&self, spec: ProgramSpec, as_student: &Engine) -> Result<(), EngineError> {
        let reference = NamedProgram {
            id: spec.display_name(),
            spec,
        };
        let on_kit = as_student.judge(&reference, None, JudgeOptions::default())?;
        if on_kit.submissions[0].verdict != Verdict::Accepted {
            let on_problem = self.judge(&reference, None, JudgeOptions::default())?;
            let known = BTreeSet::from_iter(failures(&on_problem).map(|(name, _)| name));
            if let Some((name, why)) = failures(&on_kit).find(|(name, _)| !known.contains(name)) {
                return Err(KitError::Differs(format!(
                    "the reference would fail {name} there ({why})"
                ))
                .into());
            }
        }
        Ok(())
    }
}

/// The name of each case that the report's one program didn't pass, and why not.
fn failures(report: &Report) -> impl Iterator<Item = (&str, String)> {
    let program = &report.submissions[0];
    let failed = report
        .problem
        .cases
        .iter()
        .zip(&program.cases)
        .filter(|(_, result)| result.verdict != Verdict::Accepted);
    failed.map(|(case, result)| {
        (
            &*case.name,
            result
                .headline(Audience::Judge)
                .or_else(|| program.reason.clone())
                .unwrap_or_default(),
        )
    })
}
