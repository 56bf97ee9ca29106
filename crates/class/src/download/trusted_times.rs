//! Times that students can set themselves: those of their commits and of their files.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use grader_model::{LatePolicy, TimeSource, TrustedTimes};
use jiff::Timestamp;
use rayon::prelude::*;

use super::kinds::is_in_junk;
use super::{Download, HandIn};

impl Download {
    /// Leaves each student with the time of hand-in that `policy` goes by. `path` is the download's own.
    pub(crate) fn choose_times(&mut self, path: &Path, policy: Option<&LatePolicy>) {
        let Some(policy) = policy else {
            self.hand_ins
                .iter_mut()
                .for_each(|each| each.student.submitted = None);
            return;
        };
        let Some(trusted) = policy.trust else { return };
        if !path.is_dir() {
            self.notices.push(
                "late.trust has no effect on an archive; unpack it, and name the folder".into(),
            );
            return;
        }
        let entries = &self.source.archive.entries;
        let untimed = self
            .hand_ins
            .par_iter_mut()
            .filter(|each| each.student.submitted.is_none());
        untimed.for_each(
            |HandIn {
                 student,
                 entries: own,
                 ..
             }| {
                let mut files = own
                    .iter()
                    .map(|entry| (&entry.path, path.join(&entries[entry.index].path)));
                let (time, source) = match trusted {
                    TrustedTimes::Commits => {
                        let repository = files.find_map(|(name, file)| repository_of(name, &file));
                        (
                            repository.map(|folder| last_commit(&folder)),
                            TimeSource::Commit,
                        )
                    }
                    TrustedTimes::Files => {
                        let work = files.filter(|(name, file)| !is_in_junk(name) && file.is_file());
                        let newest = work
                            .filter_map(|(_, file)| file.symlink_metadata().ok()?.modified().ok())
                            .max();
                        (
                            newest.map(|time| Timestamp::try_from(time).map_err(io::Error::other)),
                            TimeSource::File,
                        )
                    }
                };
                // The cause of a failure takes the time's place, so that the teacher is shown it.
                let text = time.map(|time| {
                    time.map_or_else(|cause| cause.to_string(), |time| time.to_string())
                });
                student.submitted = text.map(|text| (text, source));
            },
        );
    }
}

/// The `.git` at the top of a hand-in, if the entry that the student calls `name` is that or lies in it.
fn repository_of(name: &str, file: &Path) -> Option<PathBuf> {
    let depth = Path::new(name).strip_prefix(".git").ok()?.iter().count();
    file.ancestors().nth(depth)?.canonicalize().ok()
}

/// A repository's own settings can make git run commands, so git is shown only its commits.
fn last_commit(repository: &Path) -> io::Result<Timestamp> {
    let view = tempfile::tempdir()?;
    fs::copy(repository.join("HEAD"), view.path().join("HEAD"))?;
    for name in ["objects", "refs", "packed-refs", "shallow"] {
        symlink(repository.join(name), view.path().join(name))?;
    }
    let mut git = Command::new("git");
    git.arg("--git-dir").arg(view.path());
    let output = git
        .args(["rev-list", "--max-count=1", "--timestamp", "HEAD"])
        .output();
    let output = output.map_err(|cause| io::Error::other(format!("git can't be run: {cause}")))?;
    let line = String::from_utf8_lossy(&output.stdout);
    let seconds = line
        .split(' ')
        .next()
        .and_then(|seconds| seconds.parse().ok());
    let time = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
    time.ok_or_else(|| io::Error::other("git finds no commit"))
}
