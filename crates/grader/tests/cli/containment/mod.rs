//! What a program can't do in the sandbox, each beside a control that can do it with the sandbox off.

mod fallback;
mod files;
mod hosts;
mod processes;

use std::os::unix::fs::lchown;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::desk::{Desk, GRADER, Run, contained_levels, skip};

/// No account has this id.
const ORDINARY_USER: u32 = 54321;

#[derive(Clone, Copy, Debug)]
struct Setting {
    level: &'static str,
    /// Run as an ordinary user, though the tests run as root.
    demoted: bool,
    /// Pretend to the first version of Landlock.
    old_kernel: bool,
}

impl Setting {
    /// Every contained setting, then the controls.
    fn all() -> Vec<Self> {
        static LEVELS: LazyLock<Vec<&str>> = LazyLock::new(|| {
            if !rustix::process::geteuid().is_root() {
                skip("containment as root, which needs the tests to be run as root");
            }
            contained_levels()
        });
        let users: &[bool] = if rustix::process::geteuid().is_root() {
            &[false, true]
        } else {
            &[false]
        };
        let levels = LEVELS.iter().map(|&level| (level, false));
        let old = LEVELS.contains(&"landlock").then_some(("landlock", true));
        let levels = levels.chain(old).chain([("off", false)]);
        levels
            .flat_map(|(level, old_kernel)| {
                users.iter().map(move |&demoted| Self {
                    level,
                    demoted,
                    old_kernel,
                })
            })
            .collect()
    }

    fn is_control(self) -> bool {
        self.level == "off"
    }
}

/// A desk with the prisoner on it, and a home folder beside it.
struct Cell {
    desk: Desk,
    setting: Setting,
    /// A path by which this setting's user can start the grader.
    grader: PathBuf,
}

impl Cell {
    fn each(test: impl Fn(&Self)) {
        let forge = Desk::new();
        let prisoner = forge.compile("prisoner", include_str!("prisoner.c"));
        for setting in Setting::all() {
            println!("{setting:?}");
            let desk = Desk::new();
            let grader = desk.root.join("grader");
            std::fs::hard_link(GRADER, &grader)
                .or_else(|_| std::fs::copy(GRADER, &grader).map(drop))
                .unwrap();
            std::fs::copy(&prisoner, desk.path("prisoner")).unwrap();
            desk.write("../home/.ssh/id", "key\n");
            test(&Self {
                desk,
                setting,
                grader,
            });
        }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.desk.command(program);
        command
            .env("HOME", self.desk.root.join("home"))
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        if self.setting.old_kernel {
            command.env("OJ_SANDBOX_LANDLOCK_ABI", "1");
        }
        if self.setting.demoted {
            let entries = walkdir::WalkDir::new(&self.desk.root).into_iter().flatten();
            for entry in entries.filter(|entry| entry.path() != self.grader) {
                lchown(entry.path(), Some(ORDINARY_USER), Some(ORDINARY_USER)).unwrap();
            }
            command.uid(ORDINARY_USER).gid(ORDINARY_USER);
        }
        command
    }

    fn test_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(&self.grader);
        command
            .args(["test", "--json", "-", "--sandbox", self.setting.level])
            .args(args);
        command
    }

    fn test(&self, args: &[&str]) -> Run {
        Run::of(&mut self.test_command(args))
    }

    /// Adds a case in which each deed must be denied or, in a control, done.
    fn forbid<S: AsRef<str>>(&self, deeds: impl IntoIterator<Item = S>) -> &Self {
        let answer = if self.setting.is_control() {
            "done\n"
        } else {
            "denied\n"
        };
        for (index, deed) in deeds.into_iter().enumerate() {
            self.desk
                .case(&index.to_string(), format!("{}\n", deed.as_ref()), answer);
        }
        self
    }

    #[track_caller]
    fn holds(&self) {
        self.test(&["./prisoner", "-j", "1"]).is("AC");
    }

    fn path(&self, name: &str) -> String {
        self.desk.path(name).display().to_string()
    }
}
