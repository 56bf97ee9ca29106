//! Looks at a run from the caller's side, to see whether it has come to rest.

use rustix::process::Pid;

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) enum Activity {
    Unknown,
    Asleep,
    /// Blocked on a pipe.
    Reading,
    Busy,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) struct Onlooker {
    keeper: Pid,
    table: super::table::Table,
}

impl Onlooker {
    pub(crate) fn new(keeper: Pid) -> Self {
        Self {
            keeper,
            table: Default::default(),
        }
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn look(&mut self) -> Activity {
        use super::table::Sleep;

        let mut members = self.table.below(self.keeper, None);
        // The keeper's one child is the supervisor.
        members.retain(|member| member.parent != Some(self.keeper));
        let threads: Vec<_> = members.iter().flat_map(super::table::sleeps).collect();
        let any = |sleep| threads.contains(&sleep);
        if any(None) {
            Activity::Busy
        } else if any(Some(Sleep::OnPipe)) {
            Activity::Reading
        } else if any(Some(Sleep::OnTimer)) {
            Activity::Busy
        } else if threads.is_empty() {
            Activity::Unknown
        } else {
            Activity::Asleep
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn look(&mut self) -> Activity {
        Activity::Unknown
    }
}
