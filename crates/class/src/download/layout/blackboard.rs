//! Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each attempt.

use std::collections::BTreeSet;

use grader_model::TimeSource;

use super::{ClassFolder, Upload, composed, group_by, note_attempts};
use crate::download::HandIn;
use crate::pattern::LazyRegex;

static NAME: LazyRegex = LazyRegex::new(
    r"^(?<head>.+?)_(?:attempt|[^_]*[^\x00-\x7F][^_]*|Versuch|tentative|intento|tentativa|poging)_(?<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?<file>.+))$",
);
const LONGEST_RECEIPT: u64 = 1 << 20;

pub(super) fn claim(class: &mut ClassFolder) -> Option<Vec<HandIn>> {
    class.claim_matching(&NAME, |class, uploads| {
        let students = group_by(uploads, |upload| composed(upload.part("head")));
        // The assignment's name and the usernames may both have underscores.
        let first = students.keys().next()?.clone();
        let prefixes = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
        let mut shared =
            prefixes.filter(|prefix| students.keys().all(|head| head.starts_with(prefix)));
        let assignment = shared.next().map_or(0, str::len);
        let of_student =
            |(head, all): (String, Vec<_>)| hand_in(class, &head, &head[assignment..], &all);
        Some(students.into_iter().map(of_student).collect())
    })
}

fn hand_in(class: &ClassFolder, head: &str, likely_username: &str, all: &[Upload]) -> HandIn {
    let times: BTreeSet<_> = all.iter().map(|upload| upload.part("time")).collect();
    let latest_time = times.last().copied().unwrap_or_default();
    let is_latest = |upload: &&Upload| upload.part("time") == latest_time;
    let (receipts, files): (Vec<_>, Vec<_>) =
        (all.iter().filter(is_latest)).partition(|upload| upload.part("file").is_empty());
    let read = |upload: &&Upload| class.source.read(&upload.named(""), LONGEST_RECEIPT).ok();
    let receipt = receipts.first().and_then(read);
    let receipt = composed(&String::from_utf8_lossy(&receipt.unwrap_or_default()));
    // A receipt's labels follow the interface language, so only the values are read.
    let fields = receipt
        .lines()
        .flat_map(|line| line.split_once([':', '：']));
    let values = Vec::from_iter(fields.map(|(_, value)| value.trim()));

    let person = (values.first()).and_then(|value| value.strip_suffix(')')?.rsplit_once('('));
    let person = person.filter(|(_, username)| head.ends_with(&format!("_{username}")));
    let username = person.map_or(likely_username, |(_, username)| username);
    let mut hand_in = HandIn::new(username, head);
    let student = &mut hand_in.student;
    student.name = person.map(|(name, _)| name.trim().to_owned());
    let (day, clock) = latest_time.split_at("2026-03-01".len());
    let submitted = format!("{day} {}", clock[1..].replace('-', ":"));
    student.submitted = Some((submitted, TimeSource::Blackboard));
    student.identity.handles.push(student.id.clone());
    student.identity.names.extend(student.name.clone());

    for upload in files {
        // Blackboard mangles names, and lists each after the original.
        let stored = composed(&upload.captures[0]);
        let pair = values.windows(2).find(|pair| pair[1] == stored);
        let is_fitting = |name: &&str| {
            !name.contains(['/', '\\']) && name.rsplit('.').next() == stored.rsplit('.').next()
        };
        let original = pair.map(|pair| pair[0]).filter(is_fitting);
        let name = original.unwrap_or(upload.part("file"));
        hand_in.entries.push(upload.named(name));
    }
    note_attempts(&mut hand_in, times.len(), latest_time);
    hand_in
}
