//! Finds the problem that a path is part of.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use grader_files::{is_one_of, near_name};
use grader_model::Problem;

use crate::error::{ProblemError, Result};
use crate::scan::kinds::{
    CASE_FOLDERS, CLASSROOM_FILE, PROBLEM_FILES, VPL_FILE, is_case_folder, is_problem_file,
};
use crate::scan::listing::Location;
use crate::scan::markers::{is_marked_by_keys, may_mark_by_keys};
use crate::scan::names::{FileRole, folder_role};

pub(crate) fn holds_problem_file(folder: &Path) -> bool {
    let exists = |name| folder.join(name).symlink_metadata().is_ok();
    PROBLEM_FILES.iter().any(exists) || is_marked_by_keys(folder)
}

/// The folder above the problem, if the problem is no more than a project's folder of cases.
pub(crate) fn project_folder(problem: &Problem) -> Option<&Path> {
    let folder = &problem.folder;
    let is_bare = is_case_folder(name_of(folder)) && !holds_problem_file(folder);
    if is_bare { folder.parent() } else { None }
}

/// The folders to try, in order, when no path is given.
pub(crate) fn default_folders(current: &Path) -> Vec<PathBuf> {
    let has = |name| current.join(name).is_file();
    if holds_problem_file(current) || has(CLASSROOM_FILE) || has(VPL_FILE) {
        return vec![current.to_owned()];
    }
    let rank = |name: &[u8]| CASE_FOLDERS.iter().position(|each| is_one_of(name, each));
    let mut folders = subfolders(current, is_case_folder);
    folders.sort_by_key(|path| rank(name_of(path)));
    folders.push(current.to_owned());
    folders
}

/// Splits `path` into the root of its problem and the part of that problem which it names.
pub(crate) fn locate(path: &Path) -> Result<Location> {
    let unreadable = || ProblemError::unreadable(path);
    let metadata = fs::metadata(path).map_err(|cause| match near_name(path, Path::new(".")) {
        Some(near) if cause.kind() == io::ErrorKind::NotFound => ProblemError::Misspelt {
            path: path.into(),
            near,
        },
        _ => unreadable()(cause),
    })?;
    let given = std::path::absolute(path).map_err(unreadable())?;
    let (folder, file) = match (given.parent(), given.file_name()) {
        _ if given.ends_with(CLASSROOM_FILE) => (given.ancestors().nth(3).unwrap_or(&given), None),
        (Some(folder), Some(name)) if name == VPL_FILE => (folder, None),
        _ if metadata.is_dir() => (given.as_path(), None),
        (Some(folder), Some(name)) if metadata.is_file() => {
            let is_settings = is_problem_file(name.as_bytes())
                || (may_mark_by_keys(name.as_bytes()) && is_marked_by_keys(folder));
            (folder, (!is_settings).then_some(name))
        }
        _ => return Err(ProblemError::NotAnInput(given)),
    };
    let real = fs::canonicalize(folder).map_err(unreadable())?;

    // The path as written comes first: `data` in one problem may be a link into another.
    let is_direct = !folder.components().any(|part| part == Component::ParentDir);
    let routes = (is_direct && folder != real).then_some(folder).into_iter();
    let problem = routes.chain([real.as_path()]).find_map(|route| {
        let root = route.ancestors().find(|above| holds_problem_file(above))?;
        Some((route, root))
    });
    let (route, root, shallow) = match (problem, above_input_folder(&real)) {
        (Some((route, root)), _) => (route, root, false),
        (None, Some(root)) => (real.as_path(), root, true),
        (None, None) => (real.as_path(), real.as_path(), file.is_some()),
    };
    let below = route.components().skip(root.components().count());
    Ok(Location {
        scope: below.map(Component::as_os_str).chain(file).collect(),
        shallow,
        ..Location::whole(fs::canonicalize(root).map_err(unreadable())?)
    })
}

/// If `folder` is in an `input/`, its answers are to be found from the folder above that.
fn above_input_folder(folder: &Path) -> Option<&Path> {
    let is_answers = |name: &[u8]| folder_role(name) == Some(FileRole::Answer);
    folder
        .ancestors()
        .filter(|above| folder_role(name_of(above)) == Some(FileRole::Input))
        .find_map(|inputs| {
            let above = inputs.parent()?;
            (inputs == folder || !subfolders(above, is_answers).is_empty()).then_some(above)
        })
}

/// The entries of a folder, or none if it can't be read.
pub(crate) fn entries_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn subfolders(folder: &Path, wanted: impl Fn(&[u8]) -> bool) -> Vec<PathBuf> {
    let named = entries_in(folder).filter(|entry| wanted(entry.file_name().as_bytes()));
    let mut paths = Vec::from_iter(named.map(|entry| entry.path()).filter(|path| path.is_dir()));
    paths.sort();
    paths
}

pub(crate) fn name_of(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_bytes()
}
