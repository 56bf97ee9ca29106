//! Gradescope: folders called `submission_<number>`, and a file that says whose each is.

use std::collections::BTreeMap;

use grader_files::archive::ArchiveError;
use grader_model::TimeSource;
use oj_sandbox::Bytes;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ClassFolder, composed, inside, note_attempts};
use crate::download::HandIn;
use crate::download::source::EntryRef;
use crate::identity::is_digits;

const METADATA: &str = "submission_metadata.yml";
const LARGEST_METADATA: Bytes = Bytes::mib(512);
const DEEPEST_METADATA: usize = 64;

#[derive(Debug, thiserror::Error)]
enum MetadataError {
    #[error("it is missing")]
    Missing,
    #[error("it is over {LARGEST_METADATA}")]
    TooLarge,
    #[error(transparent)]
    Unreadable(ArchiveError),
    #[error("{0}")]
    Invalid(Box<serde_saphyr::Error>),
}

/// What is known of each submission, by the name of its folder.
type MetadataFile = BTreeMap<String, SubmissionMetadata>;

#[derive(Deserialize)]
struct SubmissionMetadata {
    #[serde(rename = ":submitters", alias = "submitters")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at", alias = "created_at")]
    created_at: Option<CreatedAt>,
}

/// Ruby writes a time as text or, if it has a zone of its own, as an object.
#[derive(Deserialize)]
#[serde(untagged)]
enum CreatedAt {
    Text(String),
    Object { utc: String },
    Other(IgnoredAny),
}

impl CreatedAt {
    /// A time in any other form gives text that can't be read, so that the teacher is told of it.
    fn into_text(self) -> String {
        match self {
            Self::Text(text) | Self::Object { utc: text } => text,
            Self::Other(_) => ":created_at".into(),
        }
    }
}

#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Submitter {
    #[serde(rename = ":sid", alias = "sid")]
    sid: Option<String>,
    #[serde(rename = ":email", alias = "email")]
    email: Option<String>,
    #[serde(rename = ":name", alias = "name")]
    name: Option<String>,
}

pub(super) fn is_student(folder: &str) -> bool {
    folder.strip_prefix("submission_").is_some_and(is_digits)
}

pub(super) fn claim(class: &mut ClassFolder) -> Option<Vec<HandIn>> {
    let mut folders = Vec::from_iter(class.items.keys().filter(|item| is_student(item)).cloned());
    if folders.is_empty()
        || (!class.items.contains_key(METADATA) && folders.len() * 2 <= class.items.len())
    {
        return None;
    }
    let mut metadata = read_metadata(class).unwrap_or_else(|cause| {
        class.notices.push(format!(
            "{METADATA} can't be read ({cause}), so students go by their folders' names; export it again"
        ));
        BTreeMap::new()
    });
    // Someone whose folder is missing still gets a row.
    let is_missing = |folder: &&String| is_student(folder) && !class.items.contains_key(*folder);
    folders.extend(metadata.keys().filter(is_missing).cloned());
    // Numbers are given out in the order of submission.
    folders.sort_by_key(|folder| (folder.len(), folder.clone()));

    let mut attempts = BTreeMap::<_, Vec<_>>::new();
    for folder in folders {
        let entries = inside(&folder, &class.items.remove(&folder).unwrap_or_default());
        let (team, time) = match metadata.remove(&folder) {
            Some(found) => (found.submitters, found.created_at.map(CreatedAt::into_text)),
            None => (None, None),
        };
        let mut team = team.unwrap_or_default();
        if team.is_empty() {
            team.push(Submitter::default());
        }
        for submitter in team {
            let mut hand_in = hand_in(&submitter, &folder, entries.clone());
            hand_in.student.submitted = time.clone().map(|time| (time, TimeSource::Gradescope));
            // A name alone doesn't show that two submissions are one person's.
            let has_id = hand_in.student.identity.ids().next().is_some();
            let key = (submitter, if has_id { None } else { Some(folder.clone()) });
            let own = attempts.entry(key).or_default();
            own.push((folder.clone(), hand_in));
        }
    }
    let latest = |mut attempts: Vec<(String, HandIn)>| {
        let count = attempts.len();
        let (folder, mut hand_in) = attempts.pop()?;
        note_attempts(&mut hand_in, count, &folder);
        Some(hand_in)
    };
    Some(attempts.into_values().filter_map(latest).collect())
}

fn read_metadata(class: &mut ClassFolder) -> Result<MetadataFile, MetadataError> {
    let entries = class.items.remove(METADATA).ok_or(MetadataError::Missing)?;
    let bytes = match class.source.read(&entries[0], LARGEST_METADATA.0) {
        Err(ArchiveError::TooLarge(_)) => return Err(MetadataError::TooLarge),
        other => other.map_err(MetadataError::Unreadable)?,
    };
    // The file holds whatever the autograder reported on every student. That is far over the default
    // budget in a large class, and nothing odd in it may cost the names.
    let options = serde_saphyr::options! {
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        merge_keys: serde_saphyr::MergeKeyPolicy::AsOrdinary,
        ignore_binary_tag_for_string: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST_METADATA,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_total_scalar_bytes: 2 * LARGEST_METADATA.0 as usize,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(&String::from_utf8_lossy(&bytes), options)
        .map_err(|error| MetadataError::Invalid(Box::new(error)))
}

fn hand_in(submitter: &Submitter, folder: &str, entries: Vec<EntryRef>) -> HandIn {
    let [sid, email, name] = [&submitter.sid, &submitter.email, &submitter.name].map(|value| {
        let value = value.as_deref()?.trim();
        (!value.is_empty()).then(|| composed(value))
    });
    let id = sid.as_deref().or(email.as_deref()).or(name.as_deref());
    let mut hand_in = HandIn::new(id.unwrap_or(folder), email.as_deref().unwrap_or(folder));
    hand_in.entries = entries;
    let student = &mut hand_in.student;
    student.identity.number = sid;
    student.identity.handles.extend(email);
    student.identity.names.extend(name.clone());
    student.name = name;
    hand_in
}
