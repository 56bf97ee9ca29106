//! The problem's own files that results depend on. Builds record those of programs.

use grader_model::{Case, SETTINGS_FILE};
use walkdir::WalkDir;

use super::Settings;
use crate::scheduler::lock;

impl Settings {
    /// Records the files, some of which may not exist, if the options ask for that.
    pub(super) fn note_inputs(&self) {
        let (problem, Some(inputs)) = (&self.problem, &self.options.inputs) else {
            return;
        };
        let mut paths = vec![problem.folder.join(SETTINGS_FILE)];
        paths.extend(
            problem
                .zipped
                .iter()
                .chain(&problem.settings_files)
                .chain(&self.allow_read)
                .cloned(),
        );
        paths.extend(
            problem
                .all_cases()
                .flat_map(Case::paths)
                .map(|path| problem.root.join(path)),
        );
        paths.extend(
            problem
                .submission_rules
                .include
                .iter()
                .map(|file| file.path.clone()),
        );
        paths.extend(
            problem
                .unit
                .iter()
                .flat_map(|suite| &suite.files)
                .map(|file| problem.folder.join(&file.name)),
        );
        // A package has settings in many folders, and its time limit may follow from its solutions.
        paths.extend(problem.package.as_ref().map(|_| problem.folder.clone()));
        let unpacked = problem.unpacked.as_ref().map(|it| &it.folder);
        paths.retain(|path| unpacked.is_none_or(|folder| !path.starts_with(folder)));
        let mut inputs = lock(inputs);
        for path in paths {
            match path.is_dir() {
                true => {
                    let walk = WalkDir::new(path).follow_links(true).into_iter();
                    let entries = walk
                        .filter_entry(|entry| entry.file_name() != ".git")
                        .flatten();
                    inputs.extend(entries.map(walkdir::DirEntry::into_path));
                }
                false => _ = inputs.insert(path),
            }
        }
    }
}
