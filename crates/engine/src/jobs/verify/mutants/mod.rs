//! Mutation testing: makes small changes to the reference, and finds those that every case lets through.

mod inputs;
mod kill;
mod source;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use grader_model::{Seed, counted};
use kill::{Fate, Trial};
use source::Mutant;
pub(super) use source::Original;

use super::{Check, CheckStatus, Remark, Topic};
use crate::error::EngineError;
use crate::event::{Event, Stage};
use crate::jobs::case_writer::CaseWriter;
use crate::jobs::stress::Finding;
use crate::run::Runnable;
use crate::scheduler::{Cancelled, Tasks, lock};
use crate::session::Session;
use crate::settings::Tools;

#[derive(Clone, Copy)]
pub struct MutantOptions<'a> {
    /// If there are more, so many are taken evenly from all through the source.
    pub most: NonZeroU32,
    /// How many generated inputs each survivor is tried on.
    pub runs: NonZeroU32,
    pub first_seed: Seed,
    /// Whether the inputs that tell survivors apart are added to the cases.
    pub save: bool,
    /// The folder to save in, from the cases' root.
    pub into: Option<&'a Path>,
}

#[derive(Default)]
pub struct Mutants {
    pub killed: usize,
    pub survivors: Vec<Survivor>,
    /// These two kinds count neither way.
    pub not_compiled: usize,
    pub not_judged: usize,
    /// How many distinct inputs the survivors were tried on. Absent if there is no generator.
    pub inputs_tried: Option<usize>,
}

pub struct Survivor {
    /// The file as the user knows it.
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    pub change: String,
    /// The original line.
    pub code: String,
    /// A small input on which the mutant fails.
    pub finding: Option<Finding>,
    /// The case file that holds that input now.
    pub saved: Option<PathBuf>,
}

impl Mutants {
    pub fn total(&self) -> usize {
        self.killed + self.survivors.len()
    }
}

pub(super) fn run(
    session: &Session,
    original: &Original,
    tools: &Tools<Runnable>,
    options: MutantOptions,
    writer: Option<&Mutex<CaseWriter>>,
) -> Result<(Mutants, Check), EngineError> {
    session.engine.emit(Event::Stage(Stage::Mutants));
    let mut mutants = Mutants::default();
    let trial = Trial::new(session, original, tools)?;
    let Some(trial) = trial else {
        let why = "the reference passes no case, so nothing can be learnt from its mutants";
        return Ok((
            mutants,
            Check::made(
                Topic::Mutants,
                "",
                vec![Remark::general(CheckStatus::Failed, why)],
            ),
        ));
    };
    let chosen = original.mutants(options.most.get() as usize);
    if chosen.len() < original.mutant_count() {
        let (tried, all) = (chosen.len(), original.mutant_count());
        session.engine.closing_notice(format!("{tried} of the reference's {all} mutants were tried; --max-mutants {all} tries them all"));
    }
    let try_mutant = |(): &mut (), index: usize, cancelled: Cancelled| {
        trial
            .fate_of(original, chosen[index], cancelled)
            .transpose()
    };
    let fates = session.scheduler.collect(
        Tasks::until(chosen.len(), Result::is_err),
        || (),
        try_mutant,
    );
    let (mut surviving, mut remarks) = (Vec::<&Mutant>::new(), Vec::new());
    for (&mutant, fate) in chosen.iter().zip(fates) {
        match fate.transpose()? {
            Some(Fate::Killed) => mutants.killed += 1,
            Some(Fate::Survived) => surviving.push(mutant),
            Some(Fate::NotCompiled) => mutants.not_compiled += 1,
            Some(Fate::NotJudged(why)) => {
                mutants.not_judged += 1;
                remarks.push(Remark::on(
                    &original.survivor(mutant).place(),
                    CheckStatus::Warning,
                    format!("not counted, since it {why}"),
                ));
            }
            None => {}
        }
    }

    let mut inputs = None;
    if tools.can_generate() && !surviving.is_empty() {
        session.engine.emit(Event::Stage(Stage::Counterexamples));
        let made = inputs.insert(inputs::Inputs::generate(session, tools, options));
        mutants.inputs_tried = Some(made.len());
        let failure = made
            .failure
            .take()
            .map(|failure| format!("the search for inputs stopped early: {}", failure.message()));
        remarks.extend(failure.map(|message| Remark::general(CheckStatus::JudgeError, message)));
    }
    for mutant in surviving {
        let mut survivor = original.survivor(mutant);
        if let Some(inputs) = inputs.as_mut().filter(|_| !(session.context.interrupted)())
            && let Some(built) = original.build(session, Some(mutant))?
        {
            survivor.finding = inputs.tell_apart(session, tools, &built.runnable, trial.time_rule);
        }
        if let (Some(finding), Some(writer)) = (&survivor.finding, writer) {
            let (mut writer, label) = (lock(writer), format!("mutant-line-{}", survivor.line));
            survivor.saved = Some(match writer.find(&finding.input) {
                Some(path) => path,
                None => writer.add(
                    &label,
                    &finding.input,
                    finding.expected.as_deref().unwrap_or_default(),
                )?,
            });
        }
        mutants.survivors.push(survivor);
    }
    if let Some(notice) = writer.and_then(|writer| lock(writer).points_notice()) {
        session.engine.closing_notice(notice);
    }
    let check = check(&mutants, remarks, options.save);
    Ok((mutants, check))
}

impl Survivor {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}

fn check(mutants: &Mutants, mut remarks: Vec<Remark>, saves: bool) -> Check {
    let killed = format!(
        "the cases kill {} of {}",
        mutants.killed,
        counted(mutants.total(), "mutant")
    );
    let wrong = mutants
        .survivors
        .iter()
        .filter(|each| each.finding.is_some())
        .count();
    let remark = match (wrong, mutants.inputs_tried) {
        _ if mutants.total() == 0 => Some((
            CheckStatus::Warning,
            "no mutant of the reference could be built".into(),
        )),
        (1.., _) => {
            let remedy = if saves {
                "the inputs that show this are now cases"
            } else {
                "--save adds the inputs that show this as cases"
            };
            Some((
                CheckStatus::Failed,
                format!(
                    "{killed}, and let through {}; {remedy}",
                    counted(wrong, "wrong one")
                ),
            ))
        }
        (0, None) if !mutants.survivors.is_empty() => Some((
            CheckStatus::Warning,
            format!(
                "{killed}; to learn whether the others are wrong, describe the [input] or name a generator"
            ),
        )),
        _ => None,
    };
    remarks.splice(
        ..0,
        remark.map(|(status, message)| Remark::general(status, message)),
    );
    let summary = match mutants.inputs_tried {
        Some(inputs) => format!(
            "{killed}, and the others are right on {}",
            counted(inputs, "generated input")
        ),
        None => killed,
    };
    Check::made(Topic::Mutants, summary, remarks)
}
