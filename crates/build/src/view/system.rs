//! The parts of the system and of toolchains that hold programs and libraries, never settings or
//! tokens.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Secrets, View};
use crate::paths::entries;

pub(crate) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

const SYSTEM_PREFIXES: [&str; 3] = ["/usr", "/usr/local", "/"];
const PREFIX_FOLDERS: [&str; 8] = [
    "bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share",
];
/// What a JDK, a virtual environment and PyPy keep in a prefix beside the usual folders.
const TOOLCHAIN_EXTRAS: [&str; 6] = [
    "conf",
    "jmods",
    "release",
    "pyvenv.cfg",
    "lib_pypy",
    "lib-python",
];
const SYSTEM_EXTRAS: [&str; 14] = [
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/group",
    "/etc/ld.so.cache",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/pki/tls/openssl.cnf",
    "/etc/ssl/openssl.cnf",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];
/// Distributions move parts of these runtimes to /etc, and link to them from /usr.
const RUNTIMES_IN_ETC: [&str; 6] = ["java", "ld-musl", "mono", "perl", "pypy", "python"];

impl View {
    pub(crate) fn of_system(secrets: &Secrets) -> Self {
        let mut view = Self::default();
        for prefix in SYSTEM_PREFIXES.map(Path::new) {
            for folder in PREFIX_FOLDERS {
                view.show(&prefix.join(folder), secrets);
            }
        }
        for path in SYSTEM_EXTRAS {
            view.show(path.as_ref(), secrets);
        }
        let is_runtime = |name: &str| RUNTIMES_IN_ETC.iter().any(|it| name.starts_with(it));
        view.show_named("/etc".as_ref(), is_runtime, secrets);
        view
    }

    /// Shows an installation's programs and libraries, and `extras` from its prefix.
    pub(crate) fn show_prefix(&mut self, prefix: &Path, extras: &[String], secrets: &Secrets) {
        if is_system(prefix) {
            return;
        }
        // In ~, ~/.local or ~/.cargo, `bin` and `share` hold much that is no part of this tool.
        let personal =
            is_shared_folder(prefix) || [".local", ".cargo"].iter().any(|p| prefix.ends_with(p));
        let wanted = |name: &str| match personal {
            true => name == "lib",
            false => {
                PREFIX_FOLDERS.contains(&name)
                    || TOOLCHAIN_EXTRAS.contains(&name)
                    // A cross or conda compiler has a system root of its own.
                    || name.contains("-linux-")
            }
        };
        self.show_named(prefix, wanted, secrets);
        for extra in extras.iter().filter(|_| !personal) {
            self.show(&prefix.join(extra), secrets);
        }
    }

    fn show_named(&mut self, folder: &Path, wanted: impl Fn(&str) -> bool, secrets: &Secrets) {
        for entry in entries(folder) {
            if entry.file_name().to_str().is_some_and(&wanted) {
                self.show(&entry.path(), secrets);
            }
        }
    }
}

/// Whether every view shows this prefix or path already.
pub(crate) fn is_system(path: &Path) -> bool {
    let is_usual = |top: &OsStr| PREFIX_FOLDERS.iter().any(|folder| top == *folder);
    let mut rests = SYSTEM_PREFIXES.iter().flat_map(|it| path.strip_prefix(it));
    rests.any(|rest| rest.iter().next().is_none_or(is_usual))
}

/// Whether `folder` is, or lies above, a home or a shared temporary folder. The files there belong
/// to no one program.
pub(crate) fn is_shared_folder(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    let usual = ["/root", "/home", "/Users", "/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
    let ours = [std::env::home_dir(), Some(std::env::temp_dir())];
    let ours = ours.iter().flatten().flat_map(|path| path.canonicalize());
    ours.chain(usual).any(|path| path.starts_with(folder))
        || (folder.parent()).is_some_and(|above| above == "/home" || above == "/Users")
        || fs::metadata(folder).is_ok_and(|folder| folder.mode() & STICKY != 0)
}
