//! Facts about this machine that bear on running programs.

use std::fs::read_to_string;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

use crate::Bytes;

/// The memory that programs could take now, within this process's cgroup, if that is known.
pub fn available_memory() -> Option<Bytes> {
    #[cfg(target_os = "macos")]
    let machine = {
        // SAFETY: sysconf has no preconditions.
        let pages = u64::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }).ok()?;
        // macOS keeps little memory free by design, so half of the whole is a better guide.
        pages * rustix::param::page_size() as u64 / 2
    };
    #[cfg(not(target_os = "macos"))]
    let machine = field(&read_to_string("/proc/meminfo").ok()?, "MemAvailable:")? * 1024;
    Some(Bytes(
        cgroup_limit().map_or(machine, |limit| limit.min(machine)),
    ))
}

fn cgroup_limit() -> Option<u64> {
    let membership = read_to_string("/proc/self/cgroup").ok()?;
    let limits = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group| read_to_string(Path::new(mount).join(group).join(file)).ok();
        Path::new(group)
            .ancestors()
            .filter_map(|group| limit(group)?.trim().parse().ok())
            .min()
    });
    limits.min()
}

/// How many processes the kernel has killed for want of memory since boot, if that is known.
pub fn oom_kills() -> Option<u64> {
    field(&read_to_string("/proc/vmstat").ok()?, "oom_kill ")
}

/// The largest stack that a program can be given, if there is such a limit.
pub fn stack_ceiling() -> Option<Bytes> {
    getrlimit(Resource::Stack).maximum.map(Bytes)
}

/// The number that follows `name` at the start of a line.
pub(crate) fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        line.strip_prefix(name)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}

/// Makes a named pipe for [`Policy::pipes`](crate::Policy::pipes). Programs may run as another user,
/// so anyone may use it: put it in a private folder.
pub fn make_pipe(path: &std::path::Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let name = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the name is a C string that outlives the call.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        return Err(std::io::Error::last_os_error());
    }
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o666))
}
