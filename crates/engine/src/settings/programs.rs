//! Finds the problem's own programs, from the flags or else from the problem.

use std::ffi::OsString;

use grader_build::{BuildError, Languages, ProgramSpec};
use grader_model::{Case, Problem, ProblemProgram, ProgramSource, Purpose, ValidExit};

use super::{Job, Options, Tools};
use crate::case::{DescribedValidator, ValidatorInfo, Validators};
use crate::error::EngineError;
use crate::jobs::expect::Writes;
use crate::run::Role;

/// A program that is named may still be missing, which matters only if the job runs it.
type MaybeSpec = Option<Result<ProgramSpec, BuildError>>;

pub(super) struct ToolFinder<'a> {
    pub problem: &'a Problem,
    pub languages: &'a Languages,
    pub options: &'a Options,
}

impl ToolFinder<'_> {
    /// The programs that `job` runs. It is an error if one that the job can't do without is missing.
    pub(super) fn tools_for(&self, job: Job) -> Result<Tools<ProgramSpec>, EngineError> {
        let required = |role, found: MaybeSpec| Ok(found.ok_or(EngineError::MissingTool(role))??);
        let makes_inputs = job.search_time().is_some()
            || matches!(job, Job::Generate | Job::Stress { has_input: false });
        let needs_program = makes_inputs || matches!(job, Job::Stress { .. });
        if needs_program && !self.problem.purposes().contains(&Purpose::Program) {
            return Err(EngineError::NoProgramForInputs);
        }
        let reference = match job {
            Job::Test { live } => self.reference_for_answers(live),
            Job::Grade { .. } if !makes_inputs => self.reference_for_answers(false),
            Job::Expect(writes) => self.reference_for_expect(writes).map(Some),
            Job::Verify => self.reference_for_verify(),
            Job::Run => Ok(None),
            Job::Add => Ok(self.reference().transpose()?),
            Job::Stress { .. } => Ok(self.reference().transpose()?),
            _ => required(Role::Reference, self.reference()).map(Some),
        }?;
        let generates = makes_inputs || (job == Job::Verify && self.options.mutates);
        let generator = generates.then(|| self.generator()).flatten().transpose()?;
        if makes_inputs && generator.is_none() && self.problem.input.is_none() {
            return Err(EngineError::MissingGenerator);
        }
        let validates = makes_inputs || matches!(job, Job::Verify | Job::Add | Job::Stress { .. });
        let mut validators = match validates {
            true => self.validators()?,
            false => Validators::default(),
        };
        let checks_all = validators.runnable.is_empty() && validators.skipped.is_empty();
        let input = self.problem.input.clone().filter(|_| validates);
        validators.described = input.map(|input| DescribedValidator {
            input,
            checks_all,
            destination: None,
        });
        let tools = Tools {
            reference,
            generator,
            validators,
        };
        if generates {
            tools.check_satisfiable()?;
        }
        Ok(tools)
    }

    /// Every program that the problem or the flags name, and that can be found.
    pub(super) fn all(&self) -> Vec<ProgramSpec> {
        let stated = self.problem.own_programs().map(|own| Some(self.spec(own)));
        let validator = self.find(Role::Validator, &self.options.validator, None);
        let all = stated.chain([self.reference(), self.generator(), validator]);
        all.flatten().flatten().collect()
    }

    fn spec(&self, program: &ProblemProgram) -> Result<ProgramSpec, BuildError> {
        ProgramSpec::own(program, self.problem, self.languages)
    }

    fn find(
        &self,
        role: Role,
        flag: &Option<OsString>,
        stated: Option<&ProblemProgram>,
    ) -> MaybeSpec {
        let given = flag.as_ref().map(|text| ProblemProgram::given(role, text));
        Some(self.spec(given.as_ref().or(stated)?))
    }

    pub(super) fn generator(&self) -> MaybeSpec {
        let stated = self.problem.generator.as_ref();
        self.find(Role::Generator, &self.options.generator, stated)
    }

    /// Of a package's right solutions, the first whose language is installed serves as the reference.
    fn reference(&self) -> MaybeSpec {
        let first = self.problem.reference.as_ref();
        let others = &self.problem.other_references;
        let can_run = |program: &&_| {
            self.spec(program)
                .is_ok_and(|spec| spec.has_toolchain(self.languages))
        };
        let stated = match others[..] {
            [] => first,
            _ => first.into_iter().chain(others).find(can_run).or(first),
        };
        let found = self.find(Role::Reference, &self.options.reference, stated)?;
        Some(found.map(ProgramSpec::solving))
    }

    pub(super) fn reference_is_known_solution(&self) -> bool {
        let source = self.problem.reference.as_ref().map(|own| &own.source);
        self.options.reference.is_none() && matches!(source, Some(ProgramSource::Packaged(_)))
    }

    /// The reference, if `live` or a case with no stored answer calls for it.
    fn reference_for_answers(&self, live: bool) -> Result<Option<ProgramSpec>, EngineError> {
        if live && !self.problem.takes_answers_from_reference() {
            return Err(EngineError::NothingToCompare);
        }
        let reference = self.reference();
        let need = "--live compares with the reference";
        let unanswered = self.problem.unanswered(reference.is_some()).next();
        match reference {
            Some(reference) if live || unanswered.is_some() => Ok(Some(reference?)),
            // A flag that names nothing is a mistake even if it isn't needed.
            Some(Err(error)) if self.options.reference.is_some() => Err(error.into()),
            None if live => Err(EngineError::MissingReference(need)),
            None => self.require_answers().map(|()| None),
            Some(_) => Ok(None),
        }
    }

    fn reference_for_expect(&self, writes: Writes) -> Result<ProgramSpec, EngineError> {
        if writes != Writes::Nothing {
            if let Some(zip) = &self.problem.zipped {
                return Err(EngineError::Zipped(zip.clone()));
            }
            let lacks_file = |case: &Case| case.expected.stdout.path().is_none();
            let has_no_place =
                self.problem.package.is_some() && self.problem.cases.iter().any(lacks_file);
            if self.problem.copies.is_some() || has_no_place {
                return Err(EngineError::NoAnswerFiles);
            }
            if !self.problem.takes_answers_from_reference() {
                return Err(EngineError::NothingToWrite);
            }
        }
        let missing = EngineError::MissingReference("answers come from the reference");
        Ok(self.reference().ok_or(missing)??)
    }

    fn reference_for_verify(&self) -> Result<Option<ProgramSpec>, EngineError> {
        let is_needed = self.problem.unanswered(true).next().is_some();
        match self.reference() {
            // A known solution that can't run is reported as such, and the other checks go on.
            Some(Err(_)) if self.reference_is_known_solution() && !is_needed => Ok(None),
            Some(reference) => Ok(Some(reference?)),
            None => self.require_answers().map(|()| None),
        }
    }

    /// Fails if some case can't be judged without a reference.
    fn require_answers(&self) -> Result<(), EngineError> {
        let problem = self.problem;
        let Some(first) = problem.unanswered(false).next() else {
            return Ok(());
        };
        let (input, answer) = (problem.case_path(first), problem.new_answer_path(first));
        let (case, answer) = match input == answer {
            true => (format!("`{}`", first.name), "its `stdout`".into()),
            false => (
                problem.shown(&input).display().to_string(),
                answer.file_name().unwrap_or_default().display().to_string(),
            ),
        };
        Err(EngineError::MissingAnswers {
            count: problem.unanswered(false).count(),
            total: problem.cases.len(),
            case,
            answer,
        })
    }

    /// The flag's validator replaces all of the problem's.
    fn validators(&self) -> Result<Validators<ProgramSpec>, EngineError> {
        let mut validators = Validators::default();
        if let Some(spec) = self.find(Role::Validator, &self.options.validator, None) {
            let info = ValidatorInfo {
                name: None,
                key: None,
                valid: ValidExit::ZeroOr42,
            };
            validators.add(Ok(spec?), info)?;
            return Ok(validators);
        }
        for stated in &self.problem.validators {
            let name = match &stated.program.source {
                ProgramSource::Packaged(packaged) => packaged.path.file_name(),
                ProgramSource::Written(_) | ProgramSource::Given(_) => None,
            };
            let info = ValidatorInfo {
                name: name.map(|name| name.display().to_string()),
                key: Some(stated.name.clone()),
                valid: stated.valid,
            };
            validators.add(self.spec(&stated.program).map_err(Into::into), info)?;
        }
        Ok(validators)
    }
}
