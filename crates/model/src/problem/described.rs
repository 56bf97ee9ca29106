//! A problem's `[input]`, and the further constraints of its groups.

use std::path::Path;
use std::sync::Arc;

use grader_input::Description;

use super::{Case, Problem};

#[derive(Debug)]
pub struct DescribedInput {
    pub common: Arc<Description>,
    /// Each group with constraints of its own, after the groups that hold it. A group's description
    /// has their constraints too.
    pub groups: Vec<(String, Arc<Description>)>,
    /// The file that describes the input, for messages.
    pub origin: String,
}

impl DescribedInput {
    /// The groups whose constraints a case must meet.
    pub fn groups_of(&self, problem: &Problem, case: &Case) -> Vec<&(String, Arc<Description>)> {
        let in_groups = case
            .groups()
            .map(|group| Path::new(&problem.groups[group].name));
        let paths = Vec::from_iter(in_groups.chain([Path::new(&*case.name), case.path()]));
        let applies = |(name, _): &&(String, _)| paths.iter().any(|path| path.starts_with(name));
        self.groups.iter().filter(applies).collect()
    }

    /// The deepest group that a new case in this folder would belong to.
    pub fn group_at(
        &self,
        problem: &Problem,
        folder: &Path,
    ) -> Option<&(String, Arc<Description>)> {
        let folder = folder.strip_prefix(&problem.root).ok()?;
        // A group may be named from the problem's folder, or from the cases' root inside it.
        let mut inner = folder.components();
        inner.next();
        let holds = |(name, _): &&(String, _)| {
            folder.starts_with(name) || inner.as_path().starts_with(name)
        };
        self.groups.iter().rfind(holds)
    }
}
