//! Recognises the formats that aren't read. Their inputs and answers look like plain cases, so
//! their points, limits and checkers would otherwise be ignored in silence.

use std::path::{Path, PathBuf};

use grader_files::is_one_of;

use crate::error::FormatMarker;
use crate::scan::kinds::{is_case_folder, is_source_extension, is_zip, split_extension};
use crate::scan::listing::{ListedDir, Listing, Location};
use crate::scan::locate::{holds_problem_file, name_of};
use crate::scan::markers::{CMS_FILE, CMS_KEYS, DMOJ_FILE, DMOJ_KEYS, FormatKeys, top_level_keys};
use crate::scan::names::{FileName, FileRole, folder_role};

/// How many folders above the cases' root a format's settings are looked for.
const LEVELS_ABOVE: usize = 2;

/// A format that is known by its settings file. Other tools use the same file names, so the keys decide.
struct KnownFormat {
    name: &'static str,
    files: &'static [&'static str],
    keys: FormatKeys,
    /// How to have its problems judged in full.
    instead: &'static str,
}

const FORMATS: [KnownFormat; 6] = [
    // These two are read, unless their file is misnamed or only the bare cases are wanted.
    KnownFormat {
        name: "a DMOJ problem",
        files: &[DMOJ_FILE, "init.yaml"],
        keys: DMOJ_KEYS,
        instead: "call the file init.yml, as DMOJ does, and name its folder with -p",
    },
    KnownFormat {
        name: "a CMS task",
        files: &[CMS_FILE, "task.yml"],
        keys: CMS_KEYS,
        instead: "call the file task.yaml, as CMS does, and name its folder with -p",
    },
    KnownFormat {
        name: "a Sinol package",
        files: &["config.yml", "config.yaml"],
        keys: FormatKeys {
            own: "time_limits memory_limits override_limits extra_compilation_files \
                  extra_compilation_args extra_execution_files sinol_task_id \
                  sinol_contest_type sinol_expected_scores",
            judging: "time_limit memory_limit scores",
            other: "title title_en title_pl",
        },
        instead: "make its tests with sinol-make, and state its limits, groups and checker in a problem.toml",
    },
    KnownFormat {
        name: "a Hydro problem",
        files: &["config.yaml", "config.yml"],
        keys: FormatKeys {
            own: "subtasks checker_type user_extra_files judge_extra_files time_limit_rate \
                  memory_limit_rate",
            judging: "time memory score cases checker interactor manager filename",
            other: "type subType target detail langs validator num_processes",
        },
        instead: "state its limits, subtasks and checker in a problem.toml",
    },
    KnownFormat {
        name: "a TPS task",
        files: &["problem.json", "subtasks.json"],
        keys: FormatKeys {
            own: "has_grader has_manager has_checker grader_name tps_web_url global_validators subtask_sensitive_validators",
            judging: "time_limit memory_limit subtasks",
            other: "name code title type description score_precision num_processes python_enabled java_enabled pascal_enabled",
        },
        instead: "make its tests with `tps gen`, and state its limits, subtasks and checker (protocol = \"cms\") in a problem.toml",
    },
    KnownFormat {
        name: "a Library Checker problem",
        files: &["info.toml"],
        keys: FormatKeys {
            own: "timelimit",
            judging: "",
            other: "",
        },
        instead: "make its tests with generate.py, and state its time limit and checker (protocol = \"testlib\") in a problem.toml",
    },
];

/// Whether a file has a name that one of the formats gives to a problem's settings.
pub(crate) fn is_settings_name(name: &[u8]) -> bool {
    let mut files = FORMATS.iter().flat_map(|format| format.files);
    files.any(|file| file.as_bytes() == name)
}

/// Looks in the folders that lead to the cases in scope. `program` has the files under test.
pub(crate) fn find_in(
    listing: &Listing,
    location: &Location,
    program: &[PathBuf],
) -> Option<FormatMarker> {
    let folders = &listing.folders;
    let mut leads_to_cases = vec![false; folders.len()];
    leads_to_cases[0] = true;
    let mut markers = Vec::new();
    for (index, folder) in folders.iter().enumerate().rev() {
        if !location.covers(&folder.path) && !location.scope.starts_with(&folder.path) {
            continue;
        }
        let is_case_file = |name| is_zip(name) || FileName::parse(name, None).is_some();
        leads_to_cases[index] |=
            folder_role(folder.name()).is_some() || folder.file_names().any(is_case_file);
        if let Some(parent) = folder.parent {
            leads_to_cases[parent] |= leads_to_cases[index];
        }
        if leads_to_cases[index] && folder.file_names().any(is_settings_name) {
            markers.extend(settings_in(&folder.real));
        }
        markers.extend(script_of_case(folder, program));
    }
    markers.into_iter().min_by(|a, b| a.path.cmp(&b.path))
}

/// Looks just above `root`, which may be a problem's `tests`. The search stays `within` a folder.
pub(crate) fn find_above(root: &Path, within: &Path) -> Option<FormatMarker> {
    if holds_problem_file(root) {
        return None;
    }
    let above = root.ancestors().skip(1).take(LEVELS_ABOVE);
    (above.take_while(|folder| folder.starts_with(within))).find_map(settings_in)
}

/// The settings file in `folder` that belongs to one of the formats, if there is one.
pub(crate) fn settings_in(folder: &Path) -> Option<FormatMarker> {
    FORMATS.iter().find_map(|format| {
        let mut paths = format.files.iter().map(|file| folder.join(file));
        Some(FormatMarker {
            path: paths.find(|path| format.keys.fit(path))?,
            format: format.name,
            ignored: "points, limits and checker",
            instead: format.instead,
        })
    })
}

/// Finds the `run.sh` or `settings.yml` in a folder that is one case, as Gradescope's diff tests
/// have. A project's own `run.sh` lies beside its sources, or beside many cases.
fn script_of_case(folder: &ListedDir, program: &[PathBuf]) -> Option<FormatMarker> {
    let has = |wanted: &&str| folder.file_names().any(|name| name == wanted.as_bytes());
    let is_source = |name: &[u8]| name != b"run.sh" && is_source_extension(split_extension(name).1);
    let is_one_case = || {
        let count = |role| case_files(folder).filter(|name| name.role == role).count();
        let is_top = folder.parent.is_none() || is_case_folder(name_of(&folder.real));
        count(FileRole::Input).max(count(FileRole::Answer)) == 1
            && (!is_top || ["input", "output"].iter().any(has))
            && !folder.file_names().any(is_source)
    };
    let file = ["run.sh", "settings.yml"].into_iter().find(has)?;
    let path = folder.real.join(file);
    let is_case_setting = |key: &String| is_one_of(key, "weight visibility timeout msg");
    let belongs_to_case = match file {
        "run.sh" => !program.contains(&path),
        _ => top_level_keys(&path).iter().any(is_case_setting),
    };
    (belongs_to_case && is_one_case()).then_some(FormatMarker {
        path,
        format: "a Gradescope-style suite whose cases are not all in test_data",
        ignored: "commands, weights and time limits",
        instead: "state the settings in a problem.toml",
    })
}

fn case_files(folder: &ListedDir) -> impl Iterator<Item = FileName<'_>> {
    folder.case_names().filter(|name| !name.doubtful)
}
