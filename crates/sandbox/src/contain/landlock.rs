//! The `landlock` level: the host's own file tree, closed but for what the policy opens.

use std::io;
use std::os::fd::{AsFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::thread::CapabilitySet;

use super::broker::Broker;
use super::seccomp::{self, Profile};
use super::{drop_capabilities, root};
use crate::error::{Result, Step, os};
use crate::scratch::Area;
use crate::supervisor::{Containment, Role, fork};
use crate::wire::{Channel, InputKind, Setup};

/// The first Landlock version that can keep signals inside a domain (Linux 6.12). No later one is used.
const SCOPED: ABI = ABI::V6;

/// Forks the supervisor. The monitor returns only when it has finished serving as the broker.
pub(crate) fn fork_supervisor(setup: &Setup) -> Result<Role> {
    let abi = version().step("use Landlock")?;
    let scratch = PathBuf::from(setup.scratch_dir.clone().unwrap_or_default());
    let rules = Rules::new(setup, &scratch, abi).step("make Landlock rules")?;
    let (to_supervisor, to_broker) = UnixStream::pair().step("create a socket")?;
    let (to_supervisor, to_broker) = (Channel(to_supervisor), Channel(to_broker));
    if let Some(supervisor) = fork()? {
        drop(to_broker);
        // If no listener comes, the supervisor has failed and says why.
        if let Ok(((), mut listeners)) = to_supervisor.receive()
            && let Some(listener) = listeners.pop()
            && drop_capabilities(CapabilitySet::empty()).is_ok()
        {
            let _ = Broker::new(listener, supervisor, setup, rules).serve(&to_supervisor);
        }
        return Ok(Role::Monitor(supervisor));
    }
    drop_capabilities(CapabilitySet::empty())?;
    let listener = seccomp::install(Profile::Landlock {
        scopes_signals: abi >= SCOPED,
        redirect_tmp: setup.redirect_tmp,
    })?;
    let listener: Vec<_> = listener.iter().map(AsFd::as_fd).collect();
    to_broker.send(&(), &listener).step("reach the broker")?;
    Ok(Role::Supervisor(Containment {
        broker: Some(to_broker),
        landlock: Some(rules),
        ..Containment::default()
    }))
}

/// Puts the calling thread, and all that it starts, under a ruleset for good. Never allocates.
pub(crate) fn restrict_thread(ruleset: RawFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and no pointers.
    os(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) }).map(drop)
}

/// A ruleset whose domain can't signal or trace any process outside it. `own` are the level's rules, if it has any.
pub(crate) fn ruleset_for_forks(own: Option<&Rules>) -> io::Result<OwnedFd> {
    if version()? < SCOPED {
        return Err(io::Error::other("it needs Landlock from Linux 6.12"));
    }
    if let Some(rules) = own {
        return rules.ruleset.try_clone();
    }
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset.scope(Scope::Signal).and_then(Ruleset::create);
    Option::from(ruleset.map_err(io::Error::other)?)
        .ok_or_else(|| io::ErrorKind::Unsupported.into())
}

fn version() -> io::Result<ABI> {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no attributes.
    let mut version = os(unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    })?;
    // Tests set this variable to behave as an older kernel does.
    if cfg!(debug_assertions)
        && let Some(cap) = std::env::var("OJ_SANDBOX_LANDLOCK_ABI")
            .ok()
            .and_then(|v| v.parse().ok())
    {
        version = version.min(cap);
    }
    Ok(ABI::from(version as i32).min(SCOPED))
}

/// The rules that each program takes on as it starts. The supervisor stays outside them.
pub(crate) struct Rules {
    abi: ABI,
    grants: Vec<(PathBuf, BitFlags<AccessFs>)>,
    ruleset: OwnedFd,
}

impl Rules {
    fn new(setup: &Setup, scratch: &Path, abi: ABI) -> io::Result<Self> {
        let read = AccessFs::from_read(abi);
        let mut grants: Vec<(PathBuf, _)> = vec![("/proc".into(), read)];
        grants.extend(setup.readable.iter().map(|path| (path.into(), read)));
        grants.extend(
            setup
                .listable
                .iter()
                .map(|path| (path.into(), AccessFs::ReadDir.into())),
        );
        let use_device = AccessFs::ReadFile | AccessFs::WriteFile;
        grants.extend(root::DEVICES.map(|path| (path.into(), use_device)));
        grants.extend(setup.pipes.iter().map(|path| (path.into(), use_device)));
        let everything = AccessFs::from_all(abi);
        grants.extend(Area::ALL.map(|area| (scratch.join(area.name()), everything)));
        Ok(Self {
            abi,
            ruleset: compile(abi, &grants, None)?,
            grants,
        })
    }

    pub(crate) fn ruleset(&self) -> &OwnedFd {
        &self.ruleset
    }

    /// Makes a ruleset for one run, if it needs one to open `input` again. The shared ruleset can't
    /// serve, since a rule can't be removed from it afterwards.
    pub(crate) fn with_input(&self, input: &OwnedFd, kind: InputKind) -> Result<Option<OwnedFd>> {
        let access = match kind {
            InputKind::Host => AccessFs::ReadFile.into(),
            InputKind::Terminal => AccessFs::from_file(self.abi),
            InputKind::Copy | InputKind::Pipe => return Ok(None),
        };
        let ruleset = compile(self.abi, &self.grants, Some((input, access)));
        ruleset.map(Some).step("make Landlock rules for the input")
    }
}

fn compile(
    abi: ABI,
    grants: &[(PathBuf, BitFlags<AccessFs>)],
    input: Option<(&OwnedFd, BitFlags<AccessFs>)>,
) -> io::Result<OwnedFd> {
    let build = || {
        let mut ruleset = Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(abi))?;
        if abi >= SCOPED {
            ruleset = ruleset.scope(Scope::from_all(SCOPED))?;
        }
        let mut ruleset = ruleset.create()?;
        for (path, access) in grants {
            // A path that is missing, or closed to the user, is simply not granted.
            let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let Ok(fd) = fs::open(path, flags, Mode::empty()) else {
                continue;
            };
            let access = match fs::fstat(&fd).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
                Ok(FileType::Directory) => *access,
                Ok(FileType::Symlink) | Err(_) => continue,
                Ok(_) => *access & AccessFs::from_file(abi),
            };
            ruleset = ruleset.add_rule(PathBeneath::new(fd, access))?;
        }
        if let Some((input, access)) = input {
            ruleset = ruleset.add_rule(PathBeneath::new(input, access))?;
        }
        Ok::<_, landlock::RulesetError>(Option::<OwnedFd>::from(ruleset))
    };
    build()
        .map_err(io::Error::other)?
        .ok_or_else(|| io::ErrorKind::Unsupported.into())
}
