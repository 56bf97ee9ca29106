//! Under Landlock, the keeper answers the calls that are fine in scratch space and harmful outside:
//! a change of mode or times, an unnamed temporary file and, on older kernels, a signal.
//!
//! A call on a file is carried out here, on a descriptor that we have checked, so the program can't
//! swap the path after we have looked.

use std::fs::File;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, AtFlags, CWD, FileType, Mode, OFlags, Timespec, Timestamps};
use rustix::io::{Errno, Result};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use crate::scratch::Area;
use crate::supervisor::tree::is_descendant;

enum Answer {
    Done,
    /// Let the kernel carry out the call. Safe only if no argument that we checked is a pointer.
    Proceed,
    Descriptor(OwnedFd, OFlags),
}

/// Returns when the supervisor has ended.
pub(super) fn serve(listener: &OwnedFd, supervisor: Pid, scratch: &Path) {
    let Ok(ended) = pidfd_open(supervisor, PidfdFlags::empty()) else {
        return;
    };
    loop {
        let mut fds = [listener, &ended].map(|fd| PollFd::new(fd, PollFlags::IN));
        if poll(&mut fds, None).is_err() || !fds[0].revents().contains(PollFlags::IN) {
            return;
        }
        let mut request = MaybeUninit::<libc::seccomp_notif>::zeroed();
        // SAFETY: the request is zeroed, as the kernel demands, and that is a valid value.
        let request = unsafe {
            let receive = libc::SECCOMP_IOCTL_NOTIF_RECV;
            if libc::ioctl(listener.as_raw_fd(), receive, request.as_mut_ptr()) != 0 {
                continue;
            }
            request.assume_init()
        };
        let call = Call {
            request: &request,
            supervisor,
            scratch,
        };
        respond(listener, request.id, call.answer());
    }
}

fn respond(listener: &OwnedFd, id: u64, answer: Result<Answer>) {
    let mut response = libc::seccomp_notif_resp {
        id,
        val: 0,
        error: 0,
        flags: 0,
    };
    match answer {
        Ok(Answer::Done) => {}
        Ok(Answer::Proceed) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(Answer::Descriptor(file, flags)) => {
            let gift = libc::seccomp_notif_addfd {
                id,
                flags: 0,
                srcfd: file.as_raw_fd() as u32,
                newfd: 0,
                newfd_flags: (flags & OFlags::CLOEXEC).bits(),
            };
            // SAFETY: the argument has the type that this request takes.
            match unsafe {
                libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift)
            } {
                -1 => response.error = -libc::EMFILE,
                fd => response.val = fd.into(),
            }
        }
        Err(errno) => response.error = -errno.raw_os_error(),
    }
    // SAFETY: as above. It fails only if the caller has died.
    unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SEND,
            &response,
        )
    };
}

struct Call<'a> {
    request: &'a libc::seccomp_notif,
    supervisor: Pid,
    scratch: &'a Path,
}

impl Call<'_> {
    fn answer(&self) -> Result<Answer> {
        let [a, b, c, d, ..] = self.request.data.args;
        match libc::c_long::from(self.request.data.nr) {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => self.change_mode(libc::AT_FDCWD, a, b),
            libc::SYS_fchmod => self.change_mode(a as i32, 0, b),
            libc::SYS_fchmodat => self.change_mode(a as i32, b, c),
            libc::SYS_utimensat => self.change_times(a as i32, b, c, d),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.unnamed_file(b, c),
            libc::SYS_openat => self.unnamed_file(c, d),
            _ => self.signal(a as i32),
        }
    }

    fn change_mode(&self, folder: i32, path: u64, mode: u64) -> Result<Answer> {
        let file = self.scratch_file(folder, path, OFlags::empty())?;
        fs::chmod(
            by_descriptor(&file),
            Mode::from_raw_mode(mode as u32 & 0o777),
        )?;
        Ok(Answer::Done)
    }

    fn change_times(&self, folder: i32, path: u64, times: u64, flags: u64) -> Result<Answer> {
        let follow = flags as i32 & libc::AT_SYMLINK_NOFOLLOW == 0;
        let flags = if follow {
            OFlags::empty()
        } else {
            OFlags::NOFOLLOW
        };
        let file = self.scratch_file(folder, path, flags)?;
        let mut words = [0, fs::UTIME_NOW, 0, fs::UTIME_NOW];
        if times != 0 {
            let mut bytes = [0; 32];
            self.memory()?
                .read_exact_at(&mut bytes, times)
                .map_err(|_| Errno::FAULT)?;
            words = std::array::from_fn(|i| i64::from_ne_bytes(bytes.as_chunks().0[i]) as _);
        }
        let times = Timestamps {
            last_access: Timespec {
                tv_sec: words[0] as _,
                tv_nsec: words[1],
            },
            last_modification: Timespec {
                tv_sec: words[2] as _,
                tv_nsec: words[3],
            },
        };
        // The links to the program's files last from run to run, so their times must not change.
        if FileType::from_raw_mode(fs::fstat(&file)?.st_mode) != FileType::Symlink {
            fs::utimensat(CWD, by_descriptor(&file), &times, AtFlags::empty())?;
        }
        Ok(Answer::Done)
    }

    /// C's `tmpfile` ignores TMPDIR, so whichever folder is asked for, the file goes in ours.
    fn unnamed_file(&self, flags: u64, mode: u64) -> Result<Answer> {
        let asked = OFlags::from_bits_retain(flags as u32);
        let flags = asked & (OFlags::ACCMODE | OFlags::EXCL | OFlags::APPEND) | OFlags::TMPFILE;
        let mode = Mode::from_raw_mode(mode as u32 & 0o777);
        let file = fs::open(
            self.scratch.join(Area::Temp.name()),
            flags | OFlags::CLOEXEC,
            mode,
        )?;
        Ok(Answer::Descriptor(file, asked))
    }

    fn signal(&self, target: i32) -> Result<Answer> {
        let from_supervisor = self.request.pid as i32 == self.supervisor.as_raw_pid();
        // Zero is the caller's own group. Any other group goes by its leader.
        let Some(pid) = Pid::from_raw(target.checked_abs().ok_or(Errno::SRCH)?) else {
            return Ok(Answer::Proceed);
        };
        if from_supervisor || is_descendant(pid, self.supervisor) {
            return Ok(Answer::Proceed);
        }
        Err(if Path::new(&format!("/proc/{pid}")).exists() {
            Errno::PERM
        } else {
            Errno::SRCH
        })
    }

    fn memory(&self) -> Result<File> {
        File::open(format!("/proc/{}/mem", self.request.pid)).map_err(|_| Errno::PERM)
    }

    /// Opens what the caller means by a folder descriptor and a path, if that is in scratch space.
    /// A null path means the descriptor itself.
    fn scratch_file(&self, folder: i32, path: u64, flags: OFlags) -> Result<OwnedFd> {
        let caller = PathBuf::from(format!("/proc/{}", self.request.pid));
        let base = match folder {
            libc::AT_FDCWD => caller.join("cwd"),
            fd => caller.join(format!("fd/{fd}")),
        };
        let path = match path {
            0 => base,
            address => {
                let path = self.read_path(address)?;
                path.strip_prefix("/proc/self")
                    .map_or_else(|_| base.join(&path), |own| caller.join(own))
            }
        };
        let file = fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let real = std::fs::read_link(by_descriptor(&file)).map_err(|_| Errno::PERM)?;
        let inside = |area: &Area| real.starts_with(self.scratch.join(area.name()));
        Area::ALL
            .iter()
            .any(inside)
            .then_some(file)
            .ok_or(Errno::PERM)
    }

    fn read_path(&self, address: u64) -> Result<PathBuf> {
        use std::os::unix::ffi::OsStrExt;

        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self
            .memory()?
            .read_at(&mut buffer, address)
            .map_err(|_| Errno::FAULT)?;
        let path = std::ffi::CStr::from_bytes_until_nul(&buffer[..length]);
        Ok(std::ffi::OsStr::from_bytes(path.map_err(|_| Errno::NAMETOOLONG)?.to_bytes()).into())
    }
}

fn by_descriptor(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
