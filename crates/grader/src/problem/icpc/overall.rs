//! Reads how a package's groups pass their verdicts up, which only `verify` needs.

use super::data::{Data, Folder, Member};
use super::yaml::Node;
use crate::problem::error::ProblemError;
use crate::problem::known::{Blame, GroupGrader};
use crate::problem::listing::Site;
use crate::problem::{Grader, Problem};

pub(in crate::problem) fn grader(problem: &Problem) -> Result<Grader, ProblemError> {
    let constants = problem.package.as_ref().map(|own| own.constants.clone());
    let site = Site::whole(problem.folder.clone());
    let data = Data::read(&site, &constants.unwrap_or_default())?;
    of_folder(&data.top, &data)
}

fn of_folder(folder: &Folder, data: &Data) -> Result<Grader, ProblemError> {
    let keys = &folder.config.grader;
    let members = folder.members.iter().map(|member| match member {
        Member::Case(case) => Ok(Grader::Case(data.cases[*case].name.clone())),
        Member::Folder(inner) => of_folder(inner, data),
    });
    let on_reject = |setting: &Node| setting.one_of(&[("break", true), ("continue", false)]);
    let mut group = GroupGrader {
        members: members.collect::<Result<_, _>>()?,
        stops_at_failure: keys.on_reject.as_ref().map_or(Ok(true), on_reject)?,
        ..GroupGrader::default()
    };
    for flag in (keys.grader_flags.as_ref()).map_or(Ok(Vec::new()), Node::words)? {
        match &*flag {
            "worst_error" | "no_errors" => group.blame = Blame::Worst,
            "first_error" => group.blame = Blame::First,
            "always_accept" => group.blame = Blame::None,
            "accept_if_any_accepted" => group.passes_if_any_does = true,
            "ignore_sample" => group.heeds_only_the_last = folder.name.is_empty(),
            _ => {}
        }
    }
    Ok(Grader::Group(group))
}
