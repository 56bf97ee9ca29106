//! Moodle: `<name>_<number>_assignsubmission_file`, as a folder or before a file's name.
//!
//! The name and number are a participant's or a group's. The default group has no number.

use std::collections::BTreeMap;

use grader_model::Account;

use super::{ClassFolder, composed};
use crate::download::HandIn;
use crate::pattern::LazyRegex;

pub(super) static NAME: LazyRegex =
    LazyRegex::new(r"^(?<name>.*?)(?:_(?<number>\d+))?_assignsubmission_[a-z]+(?:_(?<file>.*))?$");

pub(super) fn claim(class: &mut ClassFolder) -> Option<Vec<HandIn>> {
    class.claim_matching(&NAME, |_, uploads| {
        let mut hand_ins = BTreeMap::new();
        for upload in uploads {
            let (name, number) = (composed(upload.part("name")), upload.part("number"));
            let id = match number {
                // Overrides and saved results know the default group by its folder's whole name.
                "" => format!("{name}_assignsubmission_file"),
                number => format!("{name}_{number}"),
            };
            let hand_in = hand_ins.entry(id).or_insert_with_key(|id| {
                let mut hand_in = HandIn::new(id, id);
                let student = &mut hand_in.student;
                if !number.is_empty() {
                    student.identity.account = Some(Account::MoodleParticipant(number.to_owned()));
                    // Moodle before 4.1 ends the folder's name with an underscore, and needs it back.
                    let is_old = upload.captures.name("file").is_some();
                    let end = if is_old { "_" } else { "" };
                    student.feedback_path = Some(format!(
                        "{name}_{number}_assignsubmission_file{end}/feedback.txt"
                    ));
                }
                student.identity.names.push(name.clone());
                student.name = Some(name);
                hand_in
            });
            hand_in.entries.push(upload.file());
        }
        let mut hand_ins = Vec::from_iter(hand_ins.into_values());
        // Under anonymous marking everyone is called "Participant", in the interface language.
        let same_name = |a: &HandIn, b: &HandIn| a.student.name == b.student.name;
        if hand_ins.len() > 2 && hand_ins.chunk_by(same_name).count() == 1 {
            for hand_in in &mut hand_ins {
                hand_in.student.identity.names.clear();
            }
        }
        Some(hand_ins)
    })
}
