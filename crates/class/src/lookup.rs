//! Finds the student whom a teacher means in a row of the overrides or of review.csv.

use std::collections::HashMap;

use grader_model::Student;

use crate::identity::folded;
use crate::matching::PersonIndex;
use crate::people::Person;
use crate::table::TableErrorKind;

/// For each of `names`, which may be any id or a name, the index of its student.
pub(crate) fn find_students<'a>(
    students: &[Student],
    names: impl IntoIterator<Item = &'a str>,
) -> Vec<Result<usize, TableErrorKind>> {
    let by_id: HashMap<_, _> = students.iter().map(|s| folded(&s.id)).zip(0..).collect();
    let (people, owners) = people_of(students);
    let list = PersonIndex::new(&people);
    let id = |&index: &usize| students[owners[index]].id.clone();
    let find = |who: &str| {
        let found = match by_id.get(&folded(who)) {
            Some(&index) => vec![index],
            None => Vec::from_iter(list.search(who)),
        };
        let who = who.to_owned();
        match found[..] {
            [] => Err(TableErrorKind::UnknownStudent(who)),
            [index] if index < students.len() => Ok(index),
            [index] => Err(TableErrorKind::TeamMember {
                who,
                team: id(&index),
            }),
            _ => Err(TableErrorKind::AmbiguousStudent {
                who,
                ids: found.iter().map(id).collect(),
            }),
        }
    };
    names.into_iter().map(find).collect()
}

/// The students and then the members of their teams, each with the index of their student. Members
/// are included so that one's number is never taken for another team's.
fn people_of(students: &[Student]) -> (Vec<Person>, Vec<usize>) {
    let person = |identity| Person {
        identity,
        ..Person::default()
    };
    let own = students.iter().zip(0..).map(|(student, index)| {
        let mut identity = student.identity.clone();
        identity.handles.push(student.id.clone());
        identity.handles.extend(student.roster_id.clone());
        identity.names.extend(student.name.clone());
        (person(identity), index)
    });
    let members = students.iter().zip(0..).flat_map(|(team, index)| {
        (team.identity.members.iter()).map(move |member| (person(member.clone()), index))
    });
    own.chain(members).unzip()
}
