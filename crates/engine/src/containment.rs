//! Which sandbox levels work on this machine.

use std::fs::read_to_string;

use oj_sandbox::{Command, Level, Policy};

/// The warning for a machine on which no level works.
pub const NO_SANDBOX: &str = "no sandbox works here, so programs can read the answers and all your files; `grader doctor` says why, and --sandbox off accepts this";

/// Why a level doesn't work here.
#[derive(Debug, thiserror::Error)]
#[error("the `{level}` sandbox doesn't work here: {cause}; {}", self.remedy())]
pub struct Unavailable {
    pub level: Level,
    pub cause: String,
}

impl Unavailable {
    pub fn remedy(&self) -> &'static str {
        let is_set = |path, value| read_to_string(path).is_ok_and(|text| text.trim() == value);
        match self.level {
            Level::Off => "check that TMPDIR can be written and that /proc is mounted",
            _ if !cfg!(target_os = "linux") => "grade inside a Linux virtual machine or container",
            Level::Landlock => {
                "it needs Linux 5.13 with `landlock` in the lsm= boot option, and a container profile that allows it"
            }
            _ if is_set(
                "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
                "1",
            ) =>
            {
                "AppArmor restricts user namespaces, so give grader a profile with `userns,`"
            }
            _ if is_set("/proc/sys/user/max_user_namespaces", "0") => {
                "raise the sysctl user.max_user_namespaces above 0"
            }
            _ => {
                "it needs Linux 5.12 with unprivileged user namespaces, which containers usually forbid"
            }
        }
    }
}

/// The level that was asked for, or else the strongest that works.
pub fn choose(asked: Option<Level>) -> Result<Level, Unavailable> {
    if let Some(level) = asked {
        return probe(level).map(|()| level);
    }
    let works = |&level: &Level| level != Level::Off && probe(level).is_ok();
    let strongest = Level::ALL.iter().copied().find(works);
    strongest.map_or_else(|| choose(Some(Level::Off)), Ok)
}

/// Runs a real program to its end, since a level may be refused at any step.
pub fn probe(level: Level) -> Result<(), Unavailable> {
    let mut policy = Policy::new(level);
    let system = ["/bin", "/lib", "/lib64", "/usr", "/nix/store", "/gnu/store"];
    policy.readable = system.map(Into::into).into();
    let mut command = Command::new("/bin/sh");
    command.args = vec!["-c".into(), "echo hello >/dev/stdout".into()];
    grader_build::expect_hello(policy, |_| command).map_err(|cause| Unavailable {
        level,
        cause: cause.to_string(),
    })
}
