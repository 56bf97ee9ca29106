//! Tells a judge's settings file from another tool's file of the same name, by its keys.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use grader_files::{CaseFile, is_one_of};

use crate::scan::text::{MAX_SIZE, read_start};

pub(crate) const CMS_FILE: &str = "task.yaml";
pub(crate) const DMOJ_FILE: &str = "init.yml";

/// The keys at the top of a format's settings file, in lists that are separated by spaces.
pub(crate) struct FormatKeys {
    /// Keys that identify the format by themselves.
    pub own: &'static str,
    /// Keys that bear on marks, but that other tools use too.
    pub judging: &'static str,
    /// The format's remaining keys.
    pub other: &'static str,
}

pub(crate) const DMOJ_KEYS: FormatKeys = FormatKeys {
    own: "test_cases pretest_test_cases custom_judge signature_grader \
          output_limit_length output_prefix_length wall_time_factor",
    judging: "archive checker generator interactive points",
    other: "binary_data hints symlinks unbuffered",
};

pub(crate) const CMS_KEYS: FormatKeys = FormatKeys {
    own: "n_input nome_breve public_testcases score_mode score_type \
          score_type_parameters token_mode total_value",
    judging: "time_limit memory_limit timeout memlimit infile outfile output_only",
    other: "name title nome primary_language risultati",
};

impl FormatKeys {
    /// Whether the file's keys include one of the format's own, or bear on marks and are mostly its.
    pub(crate) fn fit(&self, file: &Path) -> bool {
        let keys = top_level_keys(file);
        let count = |list| keys.iter().filter(|key| is_one_of(key, list)).count();
        let judging = count(self.judging);
        count(self.own) > 0 || (judging > 0 && 2 * (judging + count(self.other)) > keys.len())
    }
}

/// The settings of the CMS task in `folder`. An old contest keeps them beside the folder, under its name.
pub(crate) fn cms_settings(folder: &Path) -> Option<PathBuf> {
    let beside = || {
        let is_task = folder.join("input/input0.txt").is_file();
        is_task.then(|| PathBuf::from(OsString::from_iter([folder.as_os_str(), ".yaml".as_ref()])))
    };
    let own = Some(folder.join(CMS_FILE)).filter(|file| file.is_file());
    own.or_else(beside).filter(|file| CMS_KEYS.fit(file))
}

/// Whether `folder` is a CMS task or a DMOJ problem.
pub(crate) fn is_marked_by_keys(folder: &Path) -> bool {
    DMOJ_KEYS.fit(&folder.join(DMOJ_FILE)) || cms_settings(folder).is_some()
}

/// Whether a file of this name makes its folder a problem, given the right keys.
pub(crate) fn may_mark_by_keys(name: &[u8]) -> bool {
    name == CMS_FILE.as_bytes() || name == DMOJ_FILE.as_bytes()
}

/// The keys of a file of YAML, JSON or TOML. It is read by lines, so that one which is too large or
/// too odd to parse is still recognised.
pub(crate) fn top_level_keys(path: &Path) -> Vec<String> {
    let bytes = read_start(path, MAX_SIZE.0).unwrap_or_default();
    let text = String::from_utf8(CaseFile::plain(bytes, false));
    let text = text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    if let Ok(object) = serde_json::from_str::<serde_json::Map<_, _>>(&text) {
        return object.into_iter().map(|(key, _)| key).collect();
    }
    let separator = if path.extension() == Some("toml".as_ref()) {
        '='
    } else {
        ':'
    };
    let lines = text.trim_start_matches('\u{feff}').lines();
    let entries = lines.filter(|line| !line.trim_start().starts_with('#'));
    let keys = Vec::from_iter(entries.filter_map(|line| Some(line.split_once(separator)?.0)));
    let indent = |key: &str| key.len() - key.trim_start().len();
    let top = keys.iter().map(|key| indent(key)).min();
    let is_top = |key: &&str| Some(indent(key)) == top && !key.trim_start().starts_with('-');
    let keys = keys.into_iter().filter(is_top);
    Vec::from_iter(keys.map(|key| key.trim_matches([' ', '{', '"', '\'']).to_owned()))
}
