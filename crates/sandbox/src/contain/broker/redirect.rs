//! Gives a program a private /tmp and /dev/shm without a mount, by redirecting them to scratch space.
//!
//! A call that isn't redirected goes on to the kernel, where Landlock keeps the real folders closed.
//! A redirected path is resolved with `RESOLVE_BENEATH`, so no link or `..` leads out of its area.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{self, Access, AtFlags, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, Result};

use super::caller::{Caller, PathArgument};
use super::path_call::{Operation, PathCall};
use super::{Answer, Broker, by_descriptor};
use crate::Denial;
use crate::scratch::Area;
use crate::wire::Setup;

const REDIRECTED: [Area; 2] = [Area::Temp, Area::SharedMemory];

/// Which paths are redirected.
pub(super) struct Redirects {
    /// Whether the policy asks for redirection. If it doesn't, the broker only notices the need.
    pub enabled: bool,
    /// Entries of the real folders that hold scratch space or something readable, and so stay visible.
    exempt: HashSet<PathBuf>,
}

/// A place in scratch space.
#[derive(Debug, PartialEq)]
pub(super) struct Target {
    pub area: Area,
    /// The path below the area's folder. It is empty for the folder itself.
    pub path: PathBuf,
}

impl Redirects {
    pub(super) fn new(setup: &Setup, scratch: &Path) -> Self {
        let granted = || setup.readable.iter().map(Path::new).chain([scratch]);
        let mut exempt = HashSet::new();
        for folder in REDIRECTED.map(|area| area.path_inside(None)) {
            let first_names =
                granted().filter_map(|path| path.strip_prefix(&folder).ok()?.iter().next());
            exempt.extend(first_names.map(|name| folder.join(name)));
            if !folder.is_symlink() && granted().any(|path| folder.starts_with(path)) {
                let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
                exempt.extend(entries.map(|entry| entry.path()));
            }
        }
        Self {
            enabled: setup.redirect_tmp,
            exempt,
        }
    }

    /// Where an absolute path leads if redirection is on.
    pub(super) fn target(&self, path: &Path) -> Option<Target> {
        REDIRECTED.into_iter().find_map(|area| {
            let folder = area.path_inside(None);
            let path = path.strip_prefix(&folder).ok()?;
            let is_exempt = |name: &OsStr| name == ".." || self.exempt.contains(&folder.join(name));
            if path.iter().next().is_some_and(is_exempt) {
                return None;
            }
            let path = path.to_owned();
            Some(Target { area, path })
        })
    }
}

impl Broker {
    /// Where a path argument leads, if redirection is on and covers it.
    pub(super) fn redirected(&self, caller: &Caller, path: PathArgument) -> Option<Target> {
        if !self.redirects.enabled {
            return None;
        }
        self.redirects.target(&caller.absolute_path(path).ok()?)
    }

    pub(super) fn redirect(&self, caller: &Caller, call: PathCall) -> Result<Answer> {
        let source = match call.operation {
            Operation::Link { from } | Operation::Rename { from, .. } => Some(from),
            _ => None,
        };
        // The kernel has its own error for a path that can't be read.
        let paths = [Some(call.path), source].map(|path| caller.absolute_path(path?).ok());
        let mut redirected = paths.iter().flatten();
        let Some(first) = redirected.find_map(|path| self.redirects.target(path)) else {
            return Ok(Answer::Continue);
        };
        if !self.redirects.enabled {
            // `mkdir -p` tries to make /tmp itself, and must hear that it exists.
            if first.is_area() {
                return Ok(Answer::Continue);
            }
            return Err(self.deny(Denial::TmpNotRedirected));
        }
        let [target, source] = paths.map(|path| self.target_by_either_name(&path?));
        // Each area is a mount of its own under namespaces, so no link or rename crosses its edge.
        let target = target.ok_or(Errno::XDEV)?;
        let source = source.filter(|source| source.area == target.area);
        self.carry_out(caller, call.operation, &target, source.ok_or(Errno::XDEV))
    }

    /// A program may know one file both by a redirected path and by its real one below `TMPDIR`.
    fn target_by_either_name(&self, path: &Path) -> Option<Target> {
        self.redirects.target(path).or_else(|| {
            REDIRECTED.into_iter().find_map(|area| {
                let path = path
                    .strip_prefix(self.scratch.join(area.name()))
                    .ok()?
                    .into();
                Some(Target { area, path })
            })
        })
    }

    fn carry_out(
        &self,
        caller: &Caller,
        operation: Operation,
        target: &Target,
        source: Result<Target>,
    ) -> Result<Answer> {
        let look_up = |follow| self.open_target(target, follow | OFlags::PATH, Mode::empty());
        match operation {
            Operation::Open { flags, mode } => return self.open(caller, target, flags, mode),
            Operation::Stat { follow, buffer } => {
                caller.write(buffer, &stat(&look_up(follow)?)?)?
            }
            Operation::Statx {
                follow,
                mask,
                buffer,
            } => {
                caller.write(buffer, &statx(&look_up(follow)?, mask)?)?;
            }
            Operation::Access { follow, mode } => {
                fs::access(
                    by_descriptor(&look_up(follow)?),
                    Access::from_bits_retain(mode as _),
                )?;
            }
            Operation::ReadLink { buffer, size } => {
                let (folder, name) = self.open_parent(target)?;
                let mut text = fs::readlinkat(folder, name, Vec::new())?.into_bytes();
                text.truncate(size as usize);
                caller.write(buffer, &text)?;
                return Ok(Answer::Value(text.len() as i64));
            }
            Operation::ReadAttributes { follow } => {
                return look_up(follow).and(Err(Errno::OPNOTSUPP));
            }
            Operation::MakeFolder { mode } => {
                let (folder, name) = self.open_parent(target)?;
                fs::mkdirat(folder, name, caller.creation_mode(mode)?)?;
            }
            Operation::MakeNode => {
                self.open_parent(target)?;
                return Err(self.deny(Denial::TmpOperation));
            }
            Operation::Symlink { target: text } => {
                let (folder, name) = self.open_parent(target)?;
                fs::symlinkat(caller.read_path(text)?, folder, name)?;
            }
            Operation::Link { .. } => {
                let ((folder, name), source) = (self.open_parent(target)?, source?);
                let (old_folder, old_name) = self.open_parent(&source)?;
                fs::linkat(old_folder, old_name, folder, name, AtFlags::empty())?;
            }
            Operation::Rename { flags, .. } => {
                let ((folder, name), source) = (self.open_parent(target)?, source?);
                let (old_folder, old_name) = self.open_parent(&source)?;
                fs::renameat_with(old_folder, old_name, folder, name, flags)?;
            }
            Operation::Remove { flags } => {
                let (folder, name) = self.open_parent(target)?;
                fs::unlinkat(folder, name, flags)?;
            }
            // A program may enter the real /tmp, since paths that start there are redirected too.
            Operation::KernelOnly if target.is_area() => return Ok(Answer::Continue),
            Operation::KernelOnly => {
                look_up(OFlags::empty())?;
                return Err(self.deny(Denial::TmpOperation));
            }
        }
        Ok(Answer::Value(0))
    }

    fn open(&self, caller: &Caller, target: &Target, flags: OFlags, mode: u64) -> Result<Answer> {
        let lookup = OFlags::DIRECTORY | OFlags::NOFOLLOW;
        let status = OFlags::APPEND | OFlags::NONBLOCK;
        let access = OFlags::ACCMODE | OFlags::CREATE | OFlags::EXCL | OFlags::TRUNC;
        // The kernel can't pass on an `O_PATH` descriptor, so a read-only one stands in.
        let kept = match flags.contains(OFlags::PATH) {
            true if target.is_area() => return Ok(Answer::Continue),
            true => flags & lookup,
            false => flags & (lookup | status | access),
        };
        let mode = match kept.contains(OFlags::CREATE) {
            true => caller.creation_mode(mode)?,
            false => Mode::empty(),
        };
        // Opening a named pipe waits for its other end, and the broker must never wait.
        let file = match self.open_target(target, kept | OFlags::NONBLOCK, mode) {
            Err(Errno::NXIO) => return Err(self.deny(Denial::TmpOperation)),
            other => other?,
        };
        if FileType::from_raw_mode(fs::fstat(&file)?.st_mode) == FileType::Fifo {
            return Err(self.deny(Denial::TmpOperation));
        }
        fs::fcntl_setfl(&file, kept & status)?;
        Ok(Answer::NewDescriptor { file, flags })
    }

    /// C's `tmpfile` ignores `TMPDIR`, so the file goes in scratch space whichever folder is named.
    pub(super) fn open_unnamed_file(&self, flags: OFlags, mode: Mode) -> Result<Answer> {
        let kept = flags & (OFlags::ACCMODE | OFlags::EXCL | OFlags::APPEND | OFlags::TMPFILE);
        let folder = self.scratch.join(Area::Temp.name());
        let file = fs::open(folder, kept | OFlags::CLOEXEC, mode)?;
        Ok(Answer::NewDescriptor { file, flags })
    }

    pub(super) fn open_target(
        &self,
        target: &Target,
        flags: OFlags,
        mode: Mode,
    ) -> Result<OwnedFd> {
        let area = self.scratch.join(target.area.name());
        let area = fs::open(area, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let path = Path::new(".").join(&target.path);
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_MAGICLINKS;
        match fs::openat2(area, path, flags | OFlags::CLOEXEC, mode, resolve) {
            // The path leaves the area, or the kernel lacks the means to be sure that it doesn't.
            Err(Errno::XDEV | Errno::AGAIN | Errno::NOSYS) => Err(self.deny(Denial::TmpOperation)),
            other => other,
        }
    }

    /// Opens the folder that holds a target, and gives the target's name there.
    fn open_parent<'a>(&self, target: &'a Target) -> Result<(OwnedFd, &'a OsStr)> {
        let (path, name) = match (target.path.parent(), target.path.file_name()) {
            (Some(parent), Some(name)) => (parent, name),
            _ => (target.path.as_path(), OsStr::new(".")),
        };
        let parent = Target {
            area: target.area,
            path: path.into(),
        };
        let flags = OFlags::PATH | OFlags::DIRECTORY;
        Ok((self.open_target(&parent, flags, Mode::empty())?, name))
    }
}

impl Target {
    fn is_area(&self) -> bool {
        self.path.as_os_str().is_empty()
    }
}

/// The bytes that `stat` would write for a file.
fn stat(file: &OwnedFd) -> Result<[u8; size_of::<libc::stat>()]> {
    let mut bytes = [0; _];
    // SAFETY: the buffer is as large as the structure that the kernel writes.
    match unsafe { libc::syscall(libc::SYS_fstat, file.as_raw_fd(), bytes.as_mut_ptr()) } {
        0 => Ok(bytes),
        _ => Err(Errno::IO),
    }
}

/// The bytes that `statx` would write for a file.
fn statx(file: &OwnedFd, mask: u64) -> Result<[u8; size_of::<fs::Statx>()]> {
    let mut bytes = [0; _];
    let (fd, path, flags) = (file.as_raw_fd(), c"".as_ptr(), libc::AT_EMPTY_PATH);
    // SAFETY: the path is a C string, and the buffer is as large as the structure that the kernel
    // writes.
    match unsafe { libc::syscall(libc::SYS_statx, fd, path, flags, mask, bytes.as_mut_ptr()) } {
        0 => Ok(bytes),
        _ => Err(Errno::INVAL),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bytes, Level};

    #[test]
    fn redirects_all_of_both_folders_but_scratch_space_and_what_is_readable() {
        let setup = Setup {
            pipes: Vec::new(),
            level: Level::Landlock,
            readable: vec!["/usr".into(), "/tmp/course/hw/main.py".into()],
            listable: Vec::new(),
            linked: Vec::new(),
            scratch_dir: None,
            scratch: Bytes(0),
            tasks: 1,
            redirect_tmp: true,
        };
        let redirects = Redirects::new(&setup, Path::new("/tmp/scratch"));
        for (path, area, below) in [
            ("/tmp", Area::Temp, ""),
            ("//tmp/./a/b", Area::Temp, "a/b"),
            ("/tmp/courses", Area::Temp, "courses"),
            ("/dev/shm/course", Area::SharedMemory, "course"),
        ] {
            let expected = Target {
                area,
                path: below.into(),
            };
            assert_eq!(redirects.target(path.as_ref()), Some(expected));
        }
        for path in [
            "/tmp/course/other",
            "/tmp/scratch/work",
            "/tmp/../etc",
            "/tmpfile",
            "/var/tmp/a",
        ] {
            assert_eq!(redirects.target(path.as_ref()), None, "{path}");
        }
    }
}
