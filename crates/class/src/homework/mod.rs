//! `grade --all`: a homework of several problems, judged one after another into one report.

mod names;
mod split;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use grader_engine::{Engine, EngineError, JudgeOptions, Source, StoreError, Submissions};
use grader_model::{ProblemSummary, Report, Submission};
use split::{PartNames, Split};

use crate::grading::Grading;

/// The class as one of the homework's problems sees it.
struct Part<'a> {
    grading: &'a Grading,
    parts: &'a [PartNames],
    index: usize,
    engines: &'a [Engine<'a>],
}

impl Grading {
    /// Judges the class on each engine's problem. `name` is the homework's.
    pub fn judge_homework(
        &self,
        name: String,
        engines: &[Engine],
        options: JudgeOptions,
    ) -> Result<Report, EngineError> {
        let labels = Vec::from_iter(
            engines
                .iter()
                .map(|engine| engine.settings().summary().label().to_owned()),
        );
        let parts = Vec::from_iter(labels.iter().zip(engines).map(|(label, engine)| {
            PartNames::of(
                label,
                &engine.settings().problem,
                &engine.settings().languages,
            )
        }));
        let judge = |(index, engine): (usize, &Engine)| {
            let part = Part {
                grading: self,
                parts: &parts,
                index,
                engines,
            };
            engine.judge(&part, Some(&self.results.of_part(&labels[index])), options)
        };
        let reports = engines.iter().enumerate().map(judge);
        Ok(Report::of_homework(
            name,
            reports.collect::<Result<_, _>>()?,
        ))
    }
}

impl Submissions for Part<'_> {
    fn count(&self) -> usize {
        self.grading.count()
    }

    fn load(
        &self,
        index: usize,
        problem: &ProblemSummary,
    ) -> Result<(Submission, Source), StoreError> {
        let languages = &self.engines[self.index].settings().languages;
        self.grading.load_with(index, problem, |files, wrapper| {
            Split::new(self.parts, languages, files, wrapper).source(self.index)
        })
    }

    /// One problem's programs must not read another's answers either.
    fn private_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.grading.private_paths();
        for (_, engine) in self
            .engines
            .iter()
            .enumerate()
            .filter(|(index, _)| *index != self.index)
        {
            let settings = engine.settings();
            paths.extend(
                settings
                    .own_program_paths()
                    .chain(settings.problem.private_paths().iter().cloned()),
            );
        }
        paths
    }
}
