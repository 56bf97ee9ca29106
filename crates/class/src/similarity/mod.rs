//! Finds the submissions whose code is most alike.
//!
//! Each submission becomes a set of short runs of tokens, which are weighted by how few others have them.
//! The similarity of two is the cosine of those sets. Only the best pairs are then aligned, for display.

mod code;
mod regions;
mod scores;
mod selection;
#[cfg(test)]
mod tests;
mod wrong_outputs;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_build::Languages;
use grader_model::{
    ComparedProgram, Problem, Report, SimilarPair, Similarity, counted, names_file, some_of,
};
use grader_syntax::Grammar;
use itertools::Itertools;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::code::{Code, Files, LARGEST_CODE, Starter};
use self::scores::Index;
use crate::download::{Download, DownloadError};

/// Every pair is scored, so the time grows with the square of this.
const MOST_SUBMISSIONS: usize = 10_000;
const MOST_STARTER_ENTRIES: usize = 50_000;

#[derive(Debug, thiserror::Error)]
pub enum SimilarityError {
    #[error(transparent)]
    Download(#[from] DownloadError),
    #[error("can't read the starter code {path}: {1}; name a file or a folder of the code that everyone was given", path = .0.display())]
    Starter(PathBuf, io::Error),
    #[error("the starter code {} has no source in a language that can be compared; name the code that everyone was given, unpacked", .0.display())]
    EmptyStarter(PathBuf),
    #[error(
        "{0} submissions are too many to compare, since the most is {MOST_SUBMISSIONS}; compare them in parts"
    )]
    TooMany(usize),
}

/// What a class is compared with, besides itself.
pub struct Comparer {
    starter: Starter,
    /// The names of the problem's files that replace a student's own.
    included: Vec<PathBuf>,
    earlier: Vec<(String, Download)>,
}

/// One submission, ready to be compared.
struct Entry {
    id: String,
    name: Option<String>,
    code: Code,
}

impl Comparer {
    /// Reads what it can, so that a mistake shows before a class is graded.
    pub fn new(
        starter: &[PathBuf],
        earlier: &[PathBuf],
        problems: &[&Problem],
        languages: &Languages,
    ) -> Result<Self, SimilarityError> {
        let mut given: Vec<Files> = starter
            .iter()
            .map(|path| read_starter(path))
            .try_collect()?;
        let includes = || {
            problems
                .iter()
                .flat_map(|problem| &problem.submission_rules.include)
        };
        let sources = includes().filter(|file| Grammar::of_file(&file.name).is_some());
        given.extend(sources.flat_map(|file| {
            fs::read(&file.path).map(|bytes| Files::from([(file.name.clone(), bytes)]))
        }));
        let tests = || {
            problems
                .iter()
                .flat_map(|problem| &problem.unit)
                .flat_map(|suite| &suite.files)
        };
        given.extend(tests().filter_map(|file| {
            Some(Files::from([(
                file.name.clone(),
                file.visible.as_deref()?.into(),
            )]))
        }));
        let open = |(index, path): (usize, &PathBuf)| {
            let label = if index == 0 {
                "earlier".into()
            } else {
                format!("earlier-{}", index + 1)
            };
            Download::open(path, languages, &[]).map(|download| (label, download))
        };
        Ok(Self {
            starter: Starter::of(&given),
            included: includes()
                .map(|file| file.name.clone())
                .chain(
                    tests()
                        .filter(|file| !file.is_default)
                        .map(|file| file.name.clone()),
                )
                .collect(),
            earlier: earlier.iter().enumerate().map(open).try_collect()?,
        })
    }

    /// With the class's `report`, pairs also get the rare wrong outputs that they share.
    pub fn compare(
        &self,
        class: &Download,
        report: Option<&Report>,
    ) -> Result<Similarity, SimilarityError> {
        let of_class = class
            .hand_ins
            .iter()
            .map(|each| (each.student.id.clone(), class, each));
        let earlier = self.earlier.iter().flat_map(|(label, download)| {
            download
                .hand_ins
                .iter()
                .map(move |each| (format!("{label}/{}", each.student.id), download, each))
        });
        let all = Vec::from_iter(of_class.chain(earlier));
        if all.len() > MOST_SUBMISSIONS {
            return Err(SimilarityError::TooMany(all.len()));
        }
        let entries = all.into_par_iter().map(|(id, download, hand_in)| {
            let mut files = download
                .unpack(hand_in)
                .map(|copy| copy.files)
                .unwrap_or_default();
            files.retain(|name, _| {
                !self
                    .included
                    .iter()
                    .any(|included| names_file(included, name))
            });
            Entry {
                id,
                name: hand_in.student.name.clone(),
                code: Code::of(&files).without(&self.starter),
            }
        });
        Ok(compare_entries(
            entries.collect(),
            class.hand_ins.len(),
            report,
        ))
    }
}

/// The first `current` entries are this class's. Two of the others are no pair.
fn compare_entries(entries: Vec<Entry>, current: usize, report: Option<&Report>) -> Similarity {
    let index = Index::of(&Vec::from_iter(entries.iter().map(|entry| &entry.code)));
    let mut pairs = index.pairs(current);
    let places = HashMap::from_iter(
        entries
            .iter()
            .enumerate()
            .map(|(place, entry)| (&*entry.id, place)),
    );
    let mut shared = report.map_or_else(BTreeMap::new, |report| {
        wrong_outputs::by_pair(report, &places)
    });
    pairs.iter_mut().for_each(|pair| {
        pair.same_wrong_outputs = shared.remove(&pair.programs).unwrap_or_default()
    });
    let others = shared
        .into_iter()
        .map(|(programs, same_wrong_outputs)| SimilarPair {
            programs,
            same_wrong_outputs,
            similarity: index.similarity(programs),
            regions: None,
        });
    pairs.extend(others);
    pairs.sort_by(scores::most_similar_first);

    let shown = selection::shown(&pairs, entries.len());
    let with_files =
        HashSet::<usize>::from_iter(shown.iter().flat_map(|&place| pairs[place].programs));
    let align = |(place, pair): (usize, &mut SimilarPair)| {
        pair.regions = shown
            .contains(&place)
            .then(|| regions::between(pair.programs.map(|side| &entries[side].code), &index));
    };
    pairs.par_iter_mut().enumerate().for_each(align);
    let program = |(place, entry): (usize, Entry)| ComparedProgram {
        id: entry.id,
        name: entry.name,
        files: if with_files.contains(&place) {
            entry.code.files
        } else {
            Vec::new()
        },
    };
    Similarity {
        clusters: selection::clusters(&pairs, entries.len()),
        notices: notices(&entries, &index),
        programs: entries.into_iter().enumerate().map(program).collect(),
        pairs,
    }
}

fn notices(entries: &[Entry], index: &Index) -> Vec<String> {
    let ids = |holds: &dyn Fn(usize) -> bool| {
        Vec::from_iter(
            (0..entries.len())
                .filter(|&place| holds(place))
                .map(|place| entries[place].id.clone()),
        )
    };
    let kinds = [
(ids(&|place| index.is_mostly_common(place)), "with little but what most of the class has, which doesn't count; if that is no starter code (--starter), read".to_owned()),
        (
            ids(&|place| entries[place].code.files.is_empty()),
            "not compared, for want of a source in a built-in language".to_owned(),
        ),
        (
            ids(&|place| entries[place].code.is_partial),
            format!(
                "compared only in part, as too large or too slow to parse (the most is {} KB of code)",
                LARGEST_CODE >> 10
            ),
        ),
    ];
    let found = kinds.into_iter().filter(|(ids, _)| !ids.is_empty());
    found
        .map(|(ids, what)| {
            format!(
                "{} {what}: {}",
                counted(ids.len(), "submission"),
                some_of(&ids)
            )
        })
        .collect()
}

fn read_starter(path: &Path) -> Result<Files, SimilarityError> {
    let unreadable = |cause| SimilarityError::Starter(path.into(), cause);
    let is_own = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Files::new();
    for (seen, entry) in WalkDir::new(path)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_own)
        .enumerate()
    {
        let entry = entry.map_err(|cause| {
            unreadable(
                cause
                    .into_io_error()
                    .unwrap_or_else(|| io::Error::other("its links form a loop")),
            )
        })?;
        if seen > MOST_STARTER_ENTRIES {
            return Err(unreadable(io::Error::other(format!(
                "it has over {MOST_STARTER_ENTRIES} files"
            ))));
        }
        let is_small = entry
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= LARGEST_CODE as u64);
        if is_small && Grammar::of_file(entry.path()).is_some() {
            files.insert(
                entry.path().into(),
                fs::read(entry.path()).map_err(unreadable)?,
            );
        }
    }
    match files.is_empty() {
        true => Err(SimilarityError::EmptyStarter(path.into())),
        false => Ok(files),
    }
}
