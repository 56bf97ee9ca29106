//! One worker's runners for the generator, the validators and the reference.

use std::time::{Duration, Instant};

use grader_input::{Description, Recipe};
use grader_model::{Audience, CaseResult, Credit, Hint, Seed, Verdict};

use crate::case::{CaseJudge, InputRejection, ValidatorRunners};
use crate::run::{
    Context, Role, RunError, RunInput, Runnable, Runner, Spool, evidence_of, judge_error,
};
use crate::scheduler::Cancelled;
use crate::settings::Tools;

pub(crate) struct ToolRunners<'a> {
    generator: Option<Runner<'a>>,
    validators: ValidatorRunners<'a>,
    reference: Option<CaseJudge<'a>>,
    /// Makes the inputs if no program does.
    described: Option<&'a Description>,
    /// The least size at which the reference has gone over a limit.
    too_large: Option<u64>,
}

/// A valid input, with the reference's output.
pub(crate) struct Answered {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    /// How long the reference took, by the clock.
    pub time: Duration,
}

/// A failure of the generator, a validator, the reference or the sandbox, on an input that is no case.
#[derive(Debug)]
pub struct ToolFailure {
    pub seed: Option<Seed>,
    /// Absent if none was made.
    pub input: Option<Vec<u8>>,
    /// Whether the failure is that a validator refused the input.
    pub is_invalid: bool,
    /// Whether the failure is that the reference went over a limit.
    is_over_limit: bool,
    /// The judge error, with its cause, its remedy and the program's standard error.
    pub result: CaseResult,
}

/// Why an input got no verdict.
pub(crate) enum NoVerdict {
    Cancelled,
    Failed(Box<ToolFailure>),
}

impl<'a> ToolRunners<'a> {
    pub(crate) fn new(context: &'a Context<'a>, tools: &'a Tools<Runnable>) -> Self {
        let generator = tools.generator.as_ref();

        Self {
            generator: generator.map(|generator| Runner::new(context, generator)),
            validators: ValidatorRunners::new(context, &tools.validators),
            reference: tools
                .reference
                .as_ref()
                .map(|reference| CaseJudge::new(context, reference)),
            described: tools.described_generator(),
            too_large: None,
        }
    }

    pub(crate) fn generate(
        &mut self,
        seed: Seed,
        cancelled: Cancelled,
    ) -> Result<Vec<u8>, NoVerdict> {
        match (&mut self.generator, self.described) {
            (Some(generator), _) => generator
                .generate(seed, cancelled)
                .map_err(|error| NoVerdict::of(error, None)),
            _ if cancelled() => Err(NoVerdict::Cancelled),
            (None, described) => self.generate_described(
                described
                    .expect("seeds need a generator")
                    .recipe(seed.into()),
            ),
        }
    }

    pub(crate) fn generate_described(&self, recipe: Recipe) -> Result<Vec<u8>, NoVerdict> {
        let description = self.described.expect("a recipe comes from the description");
        // Tight constraints may defeat one seed. The first is known to work.
        let first = |_| description.generate(description.recipe(Seed::FIRST.into()));
        let input = description.generate(recipe).or_else(first);
        input.map_err(|cause| NoVerdict::failed(judge_error(cause.to_string()), None, false))
    }

    /// Does `work` for a seed, unless its input is too large for the reference. `[input]` reaches the
    /// greatest size, and a reference is often meant only for small ones.
    pub(crate) fn unless_too_large<T>(
        &mut self,
        seed: Seed,
        work: impl FnOnce(&mut Self) -> Result<T, NoVerdict>,
    ) -> Result<Option<T>, NoVerdict> {
        if self.is_too_large(seed) {
            return Ok(None);
        }
        let result = work(self);
        self.excuse_reference(seed, result)
    }

    /// The size of a seed's input, if `[input]` makes it and it isn't tiny.
    fn size_of(&self, seed: Seed) -> Option<u64> {
        let (description, recipe) = self.described.map(|it| (it, it.recipe(seed.into())))?;
        (!recipe.is_tiny()).then(|| description.extent(recipe))
    }

    pub(crate) fn is_too_large(&self, seed: Seed) -> bool {
        // An input just below that size would take nearly as long.
        self.size_of(seed)
            .zip(self.too_large)
            .is_some_and(|(size, limit)| size >= limit - limit / 3)
    }

    /// Gives `None` in place of the reference's going over a limit on a large input.
    pub(crate) fn excuse_reference<T>(
        &mut self,
        seed: Seed,
        result: Result<T, NoVerdict>,
    ) -> Result<Option<T>, NoVerdict> {
        match (result, self.size_of(seed)) {
            (Err(NoVerdict::Failed(failure)), Some(size)) if failure.is_over_limit => {
                self.too_large = Some(size);
                Ok(None)
            }
            (result, _) => result.map(Some),
        }
    }

    pub(crate) fn has_outgrown_reference(&self) -> bool {
        self.too_large.is_some()
    }

    pub(crate) fn has_reference(&self) -> bool {
        self.reference.is_some()
    }

    /// Generates in a new interpreter, since forks of one share the addresses that can order a set.
    pub(crate) fn generate_cold(
        &mut self,
        seed: Seed,
        cancelled: Cancelled,
    ) -> Result<Vec<u8>, NoVerdict> {
        match self.generator.as_ref().map(|generator| generator.runnable) {
            Some(generator) => generator.warm.without(|| self.generate(seed, cancelled)),
            None => self.generate(seed, cancelled),
        }
    }

    pub(crate) fn validate(&mut self, input: &[u8], cancelled: Cancelled) -> Result<(), NoVerdict> {
        let rejection = self
            .validators
            .rejection_of(RunInput::Bytes(input), cancelled);
        match rejection.map_err(|error| NoVerdict::of(error, Some(input)))? {
            Some(rejection) => Err(NoVerdict::invalid(rejection, input)),
            None => Ok(()),
        }
    }

    /// Has the reference answer an input, once the validators have accepted it.
    pub(crate) fn answered(
        &mut self,
        input: Vec<u8>,
        cancelled: Cancelled,
    ) -> Result<Answered, NoVerdict> {
        self.validate(&input, cancelled)?;
        let (reference, start) = (
            self.reference.as_mut().expect("the job has a reference"),
            Instant::now(),
        );
        match reference
            .answer(RunInput::Bytes(&input), cancelled)
            .and_then(Spool::into_bytes)
        {
            Ok(answer) => Ok(Answered {
                input,
                answer,
                time: start.elapsed(),
            }),
            Err(error) => Err(NoVerdict::of(error, Some(&input))),
        }
    }

    /// What the checker gives the reference on an input.
    pub(crate) fn credit_of_reference(
        &mut self,
        input: &[u8],
        answer: &[u8],
        cancelled: Cancelled,
    ) -> Result<Credit, NoVerdict> {
        let reference = self.reference.as_mut().expect("the answer came from it");
        let judged = reference.judge_input(input, answer, cancelled);
        Ok(judged
            .map_err(|error| NoVerdict::of(error, Some(input)))?
            .0
            .credit)
    }
}

impl ToolFailure {
    pub fn message(&self) -> String {
        self.result.message(Audience::Judge).unwrap_or_default()
    }
}

impl NoVerdict {
    pub(crate) fn of(error: RunError, input: Option<&[u8]>) -> Self {
        let is_over_limit = matches!(
            error,
            RunError::Tool {
                role: Role::Reference,
                verdict: Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit,
                ..
            }
        );
        match error {
            RunError::Cancelled => Self::Cancelled,
            error => Self::Failed(Box::new(ToolFailure {
                seed: None,
                input: input.map(Into::into),
                is_invalid: false,
                is_over_limit,
                result: error.into_result(),
            })),
        }
    }

    /// Fails if the program under test got a judge error.
    pub(crate) fn unless_judged(result: &CaseResult, input: &[u8]) -> Result<(), Self> {
        if result.verdict != Verdict::JudgeError {
            return Ok(());
        }
        let message = result.message(Audience::Judge).unwrap_or_default();
        Err(Self::failed(
            judge_error(format!("the program {message}")),
            Some(input),
            false,
        ))
    }

    pub(crate) fn failed(result: CaseResult, input: Option<&[u8]>, is_invalid: bool) -> Self {
        Self::Failed(Box::new(ToolFailure {
            seed: None,
            input: input.map(Into::into),
            is_invalid,
            is_over_limit: false,
            result,
        }))
    }

    fn invalid(rejection: InputRejection, input: &[u8]) -> Self {
        let message = format!("the validator refuses the input: {}", rejection.reason());
        let mut result = judge_error(message);
        let hint = "mend what made the input, or the validator if the input is in fact valid";
        result.hints.push(Hint::new(hint));
        // An explanation of one line is in the message already.
        if rejection.explanation.bytes.trim_ascii().contains(&b'\n') {
            evidence_of(&mut result).stderr = rejection.explanation;
        }
        Self::failed(result, Some(input), true)
    }

    pub(crate) fn on_seed(mut self, seed: Seed) -> Self {
        if let Self::Failed(failure) = &mut self {
            failure.seed = Some(seed);
        }
        self
    }
}
