//! What all the shards of a class must have in common, and the words for how two of them differ.

use std::collections::BTreeMap;

use grader_files::Key;
use grader_model::{Conditions, ProblemSummary, show_limit, some_of};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::id::ShardId;
use crate::download::{Download, HandIn};

/// A digest is absent if that machine couldn't read or make the thing. Its results are then JE, and say why.
type Digest = Option<String>;

/// The id and the digest of every hand-in of the whole class, in the gradebook's order.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ClassDigest(Vec<(String, Digest)>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShardTerms {
    pub problem: ProblemSummary,
    #[serde(flatten)]
    pub conditions: Conditions,
    pub hand_ins: ClassDigest,
}

impl ClassDigest {
    /// Reads everyone's work, so that a shard of an older download can't pass for one of this.
    pub(super) fn of(download: &Download) -> Self {
        let entry = |hand_in: &HandIn| {
            let student = &hand_in.student;
            let files = match download.unpack(hand_in) {
                Ok(copy) => copy.files,
                Err(why) if why.is_ours() => return (student.id.clone(), None),
                Err(_) => BTreeMap::new(),
            };
            let mut key = Key::default();
            key.add_optional(student.name.as_ref())
                .add([student.late.into()]);
            if let Some((time, _)) = &student.submitted {
                key.add(time);
            }
            for (path, content) in files {
                key.add(path.as_os_str().as_encoded_bytes()).add(content);
            }
            (student.id.clone(), Some(key.finish()))
        };
        Self(download.hand_ins.par_iter().map(entry).collect())
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(id, _)| id.as_str())
    }

    pub(super) fn ids_in(&self, shard: ShardId) -> impl Iterator<Item = &str> {
        self.ids().filter(move |id| shard.holds(id))
    }

    fn digests(&self) -> BTreeMap<&str, &Digest> {
        self.0.iter().map(|(id, digest)| (&**id, digest)).collect()
    }
}

impl ShardTerms {
    /// Takes from terms that agree with these the digests that these lack.
    pub(super) fn learn_from(&mut self, other: &Self) {
        let own = (self.conditions.case_keys.iter_mut()).zip(&other.conditions.case_keys);
        let hand_ins = self.hand_ins.0.iter_mut().zip(&other.hand_ins.0);
        for (own, other) in own.chain(hand_ins.map(|(own, other)| (&mut own.1, &other.1))) {
            if own.is_none() {
                own.clone_from(other);
            }
        }
    }

    /// How these terms differ from `usual`, in phrases such as "other limits (…)".
    pub(super) fn differences(&self, usual: &Self) -> Vec<String> {
        let (own, other) = (&self.conditions, &usual.conditions);
        let (own_cases, other_cases) = (self.case_digests(), usual.case_digests());
        let mut found = Vec::new();
        // The comparison is part of every case's key.
        if self.problem.comparison != usual.problem.comparison {
            found.push("other rules for comparing outputs".into());
        } else if let Some(how) = contrast(&own_cases, &other_cases) {
            found.push(format!(
                "other cases, or other rules for judging them ({how})"
            ));
        }
        if own_cases.keys().eq(other_cases.keys()) && self.scoring() != usual.scoring() {
            found.push("other groups or points".into());
        }
        if self.problem.marking != usual.problem.marking {
            found.push("other [late] or [manual] tables".into());
        }
        found.extend(other_limits(own, other).map(|how| format!("other limits ({how})")));
        let languages = changed(&own.language_commands, &other.language_commands);
        let languages = some_of(&languages.sorted().dedup().collect_vec());
        if own.language_commands != other.language_commands {
            found.push(format!("other settings for {languages} in problem.toml"));
        }
        if own.program_key != other.program_key {
            found.push("other rules for building programs".into());
        }
        if own.language != other.language {
            found.push("another --language".into());
        }
        if own.counterexamples != other.counterexamples {
            found.push("other options or programs for --counterexamples".into());
        }
        let hand_ins = contrast(&self.hand_ins.digests(), &usual.hand_ins.digests());
        found.extend(hand_ins.map(|how| format!("other submissions ({how})")));
        found
    }

    fn case_digests(&self) -> BTreeMap<&str, &Digest> {
        let names = self.problem.cases.iter().map(|case| &*case.name);
        names.zip(&self.conditions.case_keys).collect()
    }

    /// All that decides the points, with the order of the cases, which results go by.
    fn scoring(&self) -> impl PartialEq {
        let problem = &self.problem;
        let places = Vec::from_iter(problem.cases.iter().map(|case| (&case.name, case.group)));
        let points = (&problem.groups, &problem.unearned);
        (
            points,
            &self.conditions.scoring_key,
            problem.left_out,
            places,
        )
    }
}

/// Describes the first limits that differ: the general ones, or else a language's.
fn other_limits(own: &Conditions, usual: &Conditions) -> Option<String> {
    let mut language = None;
    if own.limits == usual.limits {
        language = Some(changed(&own.language_limits, &usual.language_limits).next()?);
    }
    let [own, usual] = [own, usual].map(|conditions| {
        let special = language.and_then(|name| conditions.language_limits.get(name));
        let limits = special.unwrap_or(&conditions.limits);
        let output = limits.output.map(|most| format!(" with {most} of output"));
        let time = show_limit(limits.time);
        format!("{time} and {}{}", limits.memory, output.unwrap_or_default())
    });
    let whose = language.map_or(String::new(), |name| format!("for {name}, "));
    Some(format!("{whose}{own} against {usual}"))
}

/// The names that only one map has, or that have different values.
fn changed<'a, T: PartialEq>(
    own: &'a BTreeMap<String, T>,
    usual: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = &'a String> {
    (own.keys().chain(usual.keys())).filter(|name| own.get(*name) != usual.get(*name))
}

/// Describes how two sets of digests differ, as in "extra: ada; changed: bo, cy".
fn contrast(own: &BTreeMap<&str, &Digest>, usual: &BTreeMap<&str, &Digest>) -> Option<String> {
    let extra = own.keys().filter(|name| !usual.contains_key(*name));
    let missing = usual.keys().filter(|name| !own.contains_key(*name));
    let changed = own
        .keys()
        .filter(|name| match (own[*name], usual.get(*name)) {
            (Some(own), Some(Some(usual))) => own != usual,
            _ => false,
        });
    let kinds = [
        ("extra", extra.collect_vec()),
        ("missing", missing.collect()),
        ("changed", changed.collect()),
    ];
    let kinds = kinds.iter().filter(|(_, names)| !names.is_empty());
    let mut phrases = kinds.map(|(kind, names)| format!("{kind}: {}", some_of(names)));
    Some(phrases.join("; ")).filter(|text| !text.is_empty())
}
