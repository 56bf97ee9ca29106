//! Unpacks the zip of a problem.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use grader_files::TempFolder;
use grader_files::archive::{Archive, ArchiveEntry, EntryKind, ExtractError, Links};
use grader_model::SETTINGS_FILE;
use oj_sandbox::Bytes;

use crate::scan::kinds::{is_problem_file, is_secret};
use crate::scan::markers::CMS_FILE;
use crate::scan::names::{FileName, FileRole, folder_role};

/// The most that a problem's zip may hold.
#[derive(Clone, Copy)]
pub(crate) struct ZipLimits {
    pub entries: usize,
    pub inflated: Bytes,
}

pub(crate) const ZIP_LIMITS: ZipLimits = ZipLimits {
    entries: 500_000,
    inflated: Bytes::mib(4096),
};

/// Whether any entry is named like an input. An unreadable archive may have one.
pub(crate) fn may_hold_cases(zip: &Path) -> bool {
    let is_input = |entry: &ArchiveEntry| {
        let mut parts = entry.path.rsplit('/').map(str::as_bytes);
        let file = parts.next().unwrap_or_default();
        entry.kind != EntryKind::Folder
            && FileName::parse(file, parts.find_map(folder_role))
                .is_some_and(|name| name.role == FileRole::Input && !name.doubtful)
    };
    Archive::open_zip(zip, usize::MAX).map_or(true, |zip| zip.entries.iter().any(is_input))
}

/// Extracts `zip` to a temporary folder.
pub(crate) fn unpack(zip: &Path, limits: ZipLimits) -> Result<TempFolder, ExtractError> {
    let archive = Archive::open_zip(zip, limits.entries)?;
    let is_package = archive.entries.iter().any(marks_package);
    let links = if is_package {
        Links::KeepInside
    } else {
        Links::Refuse
    };
    archive.extract(limits.inflated, links)
}

/// The folder of an unpacked problem. A lone folder is entered, unless its name has a meaning.
pub(crate) fn problem_folder(unpacked: &TempFolder) -> io::Result<PathBuf> {
    let entries = fs::read_dir(&unpacked.folder)?.take(2);
    if let [lone] = &entries.collect::<io::Result<Vec<_>>>()?[..] {
        let name = lone.file_name();
        let has_meaning = folder_role(name.as_bytes()).is_some() || is_secret(name.as_bytes());
        if lone.file_type()?.is_dir() && !has_meaning {
            return Ok(lone.path());
        }
    }
    Ok(unpacked.folder.clone())
}

/// Whether an entry is the settings file of a foreign package, whose format allows links.
fn marks_package(entry: &ArchiveEntry) -> bool {
    let name = entry.path.rsplit('/').next().unwrap_or_default();
    (is_problem_file(name.as_bytes()) && name != SETTINGS_FILE) || name == CMS_FILE
}
