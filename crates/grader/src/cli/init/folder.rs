//! The folder of a new problem, which gets all of its files or none.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{anyhow, bail};
use grader_files::{TempFolder, write_remedy};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

/// Has `write` fill a temporary folder, and moves that into `folder`, which is made if need be.
pub(in crate::cli) fn fill<T>(
    folder: &Path,
    write: impl FnOnce(&Path) -> io::Result<T>,
) -> anyhow::Result<T> {
    let (base, missing) = check(folder)?;
    let attempt = || {
        // A rename needs the temporary folder to be on the same file system.
        let staging = TempFolder::new_in(&base)?;
        let written = write(&staging.folder.join(&missing))?;
        move_all(&staging.folder, &base)?;
        Ok(written)
    };
    attempt().map_err(|cause| failure(folder, &cause))
}

/// Fails unless `folder` is new or empty. Gives the deepest folder on the way that exists, and the rest of the way.
pub(in crate::cli) fn check(folder: &Path) -> anyhow::Result<(PathBuf, PathBuf)> {
    let (base, missing) = split_at_missing(folder)?;
    if missing.as_os_str().is_empty()
        && let Some(occupant) = occupant(&base).map_err(|cause| failure(folder, &cause))?
    {
        bail!(
            "{} already holds {}, and nothing is ever overwritten or mixed; name a new or empty folder",
            folder.display(),
            occupant.display()
        );
    }
    Ok((base, missing))
}

fn failure(folder: &Path, cause: &io::Error) -> anyhow::Error {
    let remedy = write_remedy(cause, "name a new folder in a place that you can write to");
    anyhow!(
        "can't write a problem in {}: {cause}; {remedy}",
        folder.display()
    )
}

fn split_at_missing(folder: &Path) -> anyhow::Result<(PathBuf, PathBuf)> {
    let exists = |above: &&Path| above.symlink_metadata().is_ok();
    let found = folder.ancestors().find(exists);
    let missing = found.map_or(Ok(folder), |found| folder.strip_prefix(found))?;
    let base = found.unwrap_or(Path::new("."));
    if !base.is_dir() {
        bail!(
            "{} exists and is not a folder; name a new or empty folder",
            base.display()
        );
    }
    if missing
        .components()
        .any(|part| part == Component::ParentDir)
    {
        bail!(
            "{} leads back out of a folder that doesn't exist; name it without `..`",
            folder.display()
        );
    }
    Ok((base.into(), missing.components().collect()))
}

/// The first name in `folder`. Dot-files, such as a new repository's, don't count.
fn occupant(folder: &Path) -> io::Result<Option<PathBuf>> {
    let mut names = names_in(folder)?.into_iter();
    Ok(names.find(|name| !name.to_string_lossy().starts_with('.')))
}

fn names_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().into()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>()?;
    names.sort();
    Ok(names)
}

/// If one entry can't be moved, the earlier ones are moved back.
fn move_all(from: &Path, to: &Path) -> io::Result<()> {
    let names = names_in(from)?;
    for (moved, name) in names.iter().enumerate() {
        if let Err(cause) = move_to_free_name(&from.join(name), &to.join(name)) {
            for name in &names[..moved] {
                let _ = fs::rename(to.join(name), from.join(name));
            }
            return Err(cause);
        }
    }
    Ok(())
}

fn move_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // NFS can't refuse to replace, so look first.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => match to.symlink_metadata() {
            Ok(_) => Err(Errno::EXIST.into()),
            Err(_) => fs::rename(from, to),
        },
        other => Ok(other?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write_two(staging: &Path) -> io::Result<()> {
        fs::create_dir_all(staging)?;
        fs::write(staging.join("a"), "ours")?;
        fs::write(staging.join("b"), "ours")
    }

    #[test]
    fn a_full_disk_leaves_nothing_not_even_the_folders_above() {
        let root = tempfile::tempdir().unwrap();
        let error = fill(&root.path().join("course/week1"), |staging| {
            write_two(staging).and(Err::<(), _>(io::ErrorKind::StorageFull.into()))
        });
        assert!(
            error
                .unwrap_err()
                .to_string()
                .ends_with("free some space there")
        );
        assert_eq!(names_in(root.path()).unwrap(), [] as [PathBuf; 0]);
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_kept_and_ours_are_withdrawn() {
        let root = tempfile::tempdir().unwrap();
        let theirs = root.path().join("b");
        let result = fill(root.path(), |staging| {
            write_two(staging).and(fs::write(&theirs, "theirs"))
        });
        assert!(result.is_err());
        assert_eq!(names_in(root.path()).unwrap(), [Path::new("b")]);
        assert_eq!(fs::read_to_string(theirs).unwrap(), "theirs");
    }
}
