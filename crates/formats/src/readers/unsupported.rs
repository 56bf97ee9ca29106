//! Recognises the formats that aren't read. Their inputs and answers look like plain cases, so
//! their points, limits and checkers would otherwise be ignored in silence.

use std::path::{Path, PathBuf};

use grader_files::is_one_of;

use crate::error::FormatMarker;
use crate::scan::kinds::{is_case_folder, is_source_extension, is_zip, split_extension};
use crate::scan::listing::{ListedDir, Listing, Location};
use crate::scan::locate::{holds_problem_file, name_of};
use crate::scan::names::{FileName, FileRole, folder_role};
use crate::scan::text::{MAX_SIZE, read_start};

/// How many folders above the cases' root a format's settings are looked for.
const LEVELS_ABOVE: usize = 2;

/// A format whose settings are in a YAML file. Other tools use the same file names, so the keys
/// decide.
struct YamlFormat {
    name: &'static str,
    files: &'static [&'static str],
    /// Keys that identify the format by themselves.
    own_keys: &'static str,
    /// Keys that bear on marks, but that other tools use too.
    judging_keys: &'static str,
    /// The format's remaining keys.
    other_keys: &'static str,
}

const YAML_FORMATS: [YamlFormat; 4] = [
    YamlFormat {
        name: "a DMOJ problem",
        files: &["init.yml", "init.yaml"],
        own_keys: "test_cases pretest_test_cases custom_judge signature_grader \
                   output_limit_length output_prefix_length wall_time_factor",
        judging_keys: "archive checker generator interactive points",
        other_keys: "binary_data hints symlinks unbuffered",
    },
    YamlFormat {
        name: "a CMS task",
        files: &["task.yaml", "task.yml"],
        own_keys: "n_input nome_breve public_testcases score_mode score_type \
                   score_type_parameters token_mode total_value",
        judging_keys: "time_limit memory_limit timeout memlimit infile outfile output_only",
        other_keys: "name title nome primary_language risultati",
    },
    YamlFormat {
        name: "a Sinol package",
        files: &["config.yml", "config.yaml"],
        own_keys: "time_limits memory_limits override_limits extra_compilation_files \
                   extra_compilation_args extra_execution_files sinol_task_id \
                   sinol_contest_type sinol_expected_scores",
        judging_keys: "time_limit memory_limit scores",
        other_keys: "title title_en title_pl",
    },
    YamlFormat {
        name: "a Hydro problem",
        files: &["config.yaml", "config.yml"],
        own_keys: "subtasks checker_type user_extra_files judge_extra_files time_limit_rate \
                   memory_limit_rate",
        judging_keys: "time memory score cases checker interactor manager filename",
        other_keys: "type subType target detail langs validator num_processes",
    },
];

impl YamlFormat {
    /// Whether the keys include one of the format's own, or bear on marks and are mostly its.
    fn matches(&self, keys: &[String]) -> bool {
        let count = |list| keys.iter().filter(|key| is_one_of(key, list)).count();
        let judging = count(self.judging_keys);
        count(self.own_keys) > 0
            || (judging > 0 && 2 * (judging + count(self.other_keys)) > keys.len())
    }
}

/// Whether a file has a name that one of the formats gives to a problem's settings.
pub(crate) fn is_settings_name(name: &[u8]) -> bool {
    let mut files = YAML_FORMATS.iter().flat_map(|format| format.files);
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
    YAML_FORMATS.iter().find_map(|format| {
        let mut paths = format.files.iter().map(|file| folder.join(file));
        Some(FormatMarker {
            path: paths.find(|path| format.matches(&top_level_keys(path)))?,
            format: format.name,
            ignored: "points, limits and checker",
        })
    })
}

/// Goes by lines, so that a file which is too large or too odd to parse is still recognised.
fn top_level_keys(path: &Path) -> Vec<String> {
    let bytes = read_start(path, MAX_SIZE.0).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines();
    let entries = lines.filter(|line| !line.trim_start().starts_with('#'));
    let keys = Vec::from_iter(entries.filter_map(|line| Some(line.split_once(':')?.0)));
    let indent = |key: &str| key.len() - key.trim_start().len();
    let top = keys.iter().map(|key| indent(key)).min();
    let is_top = |key: &&str| Some(indent(key)) == top && !key.trim_start().starts_with('-');
    let keys = keys.into_iter().filter(is_top);
    Vec::from_iter(keys.map(|key| key.trim_matches([' ', '{', '"', '\'']).to_owned()))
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
    })
}

fn case_files(folder: &ListedDir) -> impl Iterator<Item = FileName<'_>> {
    folder.case_names().filter(|name| !name.doubtful)
}
