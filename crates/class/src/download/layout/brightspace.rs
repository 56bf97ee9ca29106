//! Brightspace: `<user>-<assignment> - <name> - <time>`, as a folder or before ` - <file>`.
//!
//! A download holds every attempt, and only the times tell which is the latest.

use grader_model::{TimeSource, wall_clock_time};
use jiff::civil::DateTime;

use super::{ClassFolder, Upload, composed, group_by, note_attempts};
use crate::download::HandIn;
use crate::download::kinds::stem;
use crate::identity::safe_id;
use crate::pattern::LazyRegex;

pub(super) static NAME: LazyRegex = LazyRegex::new(concat!(
    r"^(?<user>\d+)-\d+ - (?<name>.+?) ?- ",
    r"(?<date>(?:[^-]|\d-)*?\b20\d\d\b(?:[^-]|-\d)*?) ",
    r"(?<hour>\d\d?)(?:[:._h]| h )?(?<minute>\d\d)(?:\W?(?<half>[AaPp])\.?\W?[Mm]\.?)?",
    r"(?: - (?<file>.+))?$",
));

/// Brightspace adds this page, which lists the submissions, to every download.
const INDEX: &str = "index.html";

pub(super) fn claim(class: &mut ClassFolder) -> Option<Vec<HandIn>> {
    let mut notices = Vec::new();
    let hand_ins = class.claim_matching(&NAME, |class, uploads| {
        let mut hand_ins = Vec::new();
        for (id, uploads) in group_by(uploads, id) {
            let when = ["date", "hour", "minute", "half"];
            let attempts = group_by(uploads, |upload| when.map(|part| upload.part(part)));
            let attempts = Vec::from_iter(attempts.into_values());
            if attempts.len() > 1 && attempts.iter().any(|attempt| time(&attempt[0]).is_none()) {
                notices.push(format!(
                    "the dates of the attempts of {id} can't be read, so each is graded; remove all but \
                     the latest, or download again with Brightspace set to English"
                ));
                hand_ins.extend(attempts.iter().map(|attempt| hand_in(&id, attempt)));
            } else {
                hand_ins.push(latest(class, &id, attempts));
            }
        }
        Some(hand_ins)
    })?;
    class.items.remove(INDEX);
    class.notices.extend(notices);
    Some(hand_ins)
}

fn id(upload: &Upload) -> String {
    // After a group's name comes that of the member who submitted.
    let name = upload.part("name").split(" - ").next().unwrap_or_default();
    format!("{}_{}", composed(name), upload.part("user"))
}

/// A report that is sent afterwards doesn't replace a program.
fn latest(class: &ClassFolder, id: &str, mut attempts: Vec<Vec<Upload>>) -> HandIn {
    attempts.sort_by_key(|attempt| time(&attempt[0]));
    let is_work = |upload: &Upload| class.classifier.is_work(&upload.file().path);
    let holds_work = |attempt: &Vec<Upload>| attempt.iter().any(is_work);
    let last = attempts.len() - 1;
    let chosen = attempts.iter().rposition(holds_work).unwrap_or(last);
    let mut hand_in = hand_in(id, &attempts[chosen]);
    note_attempts(&mut hand_in, chosen + 1, &attempts[chosen][0].captures[0]);
    if chosen < last {
        let note = "what was handed in later holds no program, and is left out";
        hand_in.notes.push(note.into());
    }
    hand_in
}

fn hand_in(id: &str, attempt: &[Upload]) -> HandIn {
    let first = &attempt[0];
    let origin = &first.captures[0];
    let mut hand_in = HandIn::new(id, origin);
    hand_in.entries = attempt.iter().map(Upload::file).collect();

    let name = composed(first.part("name"));
    let mut labels = name.split(" - ").map(str::to_owned);
    let student = &mut hand_in.student;
    student.name = labels.next();
    student.submitted = Some((written_time(first), TimeSource::Brightspace));
    let identity = &mut student.identity;
    identity.names.extend(student.name.clone());
    identity.hints.extend(labels.chain(student.name.clone()));
    // Some institutions put a username or a student number before the name.
    if let Some((login, rest)) = name.split_once(' ')
        && login.chars().all(|c| c.is_ascii_graphic())
        && (login.contains(|c: char| c.is_ascii_digit()) || !login.contains(char::is_uppercase))
    {
        identity.hints.extend([login.to_owned(), rest.to_owned()]);
    }
    // An overrides file may know the student by the attempt's whole name.
    let label = match first.part("file") {
        "" => origin,
        _ => stem(origin),
    };
    identity.handles.push(safe_id(label));
    hand_in
}

fn written_time(upload: &Upload) -> String {
    let [date, hour, minute, half] =
        ["date", "hour", "minute", "half"].map(|part| upload.part(part));
    let suffix = if half.is_empty() { "" } else { "M" };
    format!("{} {hour}:{minute}{half}{suffix}", composed(date))
}

/// Returns `None` for a date such as `03-04-2026`, whose month is unclear.
fn time(upload: &Upload) -> Option<DateTime> {
    wall_clock_time(&written_time(upload))
}
