//! The known solutions of foreign packages, and the time limit that is inferred from them.

mod current;
mod legacy;
mod time_limit;

use crate::desk::{Desk, Run};

pub(crate) const SPIN: &str = "ulimit -t 20; while :; do :; done";

/// An ICPC package in the working folder. Each case's input and answer is its file's name.
fn package(metadata: &str, cases: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("problem.yaml", metadata);
    for case in cases {
        let number = case.rsplit('/').next().unwrap();
        for extension in ["in", "ans"] {
            desk.write(format!("data/{case}.{extension}"), format!("{number}\n"));
        }
    }
    desk
}

/// A shell program that echoes its input, but for the inputs in `slips`.
pub(crate) fn echo_but(slips: &[(&str, &str)]) -> String {
    let arms = slips
        .iter()
        .map(|(input, slip)| format!("{input}) {slip};; "));
    format!(
        "read n; case $n in {}*) echo $n; esac\n",
        arms.collect::<String>()
    )
}

fn solution(desk: &Desk, id: &str, slips: &[(&str, &str)]) {
    desk.write(format!("submissions/{id}"), echo_but(slips));
}

pub(crate) fn verify(desk: &Desk, args: &[&str]) -> Run {
    desk.grader(&[&["verify", "--json", "-"], args].concat())
}

/// The status and subject of each remark of one check.
#[track_caller]
pub(crate) fn remarks(run: &Run, name: &str) -> Vec<String> {
    let json = run.json();
    let mut checks = json["checks"].as_array().unwrap().iter();
    let check = checks.find(|check| check["name"] == name).unwrap();
    let remarks = check["remarks"].as_array().unwrap().iter();
    let words = remarks.map(|remark| ["status", "subject"].map(|key| remark[key].as_str()));
    words
        .map(|words| Vec::from_iter(words.into_iter().flatten()).join(" "))
        .collect()
}

pub(crate) fn ids(run: &Run) -> Vec<String> {
    let json = run.json();
    let submissions = json["submissions"].as_array().unwrap().iter();
    submissions
        .map(|each| each["id"].as_str().unwrap().into())
        .collect()
}
