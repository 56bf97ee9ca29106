//! Spreads cases over workers, and hands their results back in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use oj_sandbox::Bytes;

/// As many as there are cores, and as fit in free memory if each uses all that it may.
pub(crate) fn default_jobs(memory_limit: Bytes) -> NonZeroUsize {
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    jobs_that_fit(cores, oj_sandbox::host::available_memory(), memory_limit)
}

fn jobs_that_fit(cores: NonZeroUsize, free: Option<Bytes>, each: Bytes) -> NonZeroUsize {
    let fit = free.map_or(usize::MAX, |free| {
        (free.0 / each.0.max(1)).try_into().unwrap_or(usize::MAX)
    });
    cores.min(NonZeroUsize::new(fit).unwrap_or(NonZeroUsize::MIN))
}

/// Does `work` for each index below `count`, lowest first, and calls `settle` for every index in order.
///
/// Each worker has its own `state`. Work gives its result and whether it is the last one wanted, or
/// `None` if it heeded its cancel condition. Indices after the last settle as `None`, even if their
/// work was done, so the results never depend on timing.
pub(crate) fn in_order<S, T: Send>(
    jobs: NonZeroUsize,
    count: usize,
    interrupted: fn() -> bool,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize, &dyn Fn() -> bool) -> Option<(T, bool)> + Sync,
    settle: impl FnMut(usize, Option<T>) + Send,
) {
    let next = AtomicUsize::new(0);
    let end = AtomicUsize::new(count);
    let queue = Mutex::new(Queue {
        settled: 0,
        waiting: BTreeMap::new(),
        settle,
    });
    let worker = || {
        let mut state = state();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let cancelled = || interrupted() || index >= end.load(Ordering::Relaxed);
            if cancelled() {
                return;
            }
            let Some((result, is_last)) = work(&mut state, index, &cancelled) else {
                return;
            };
            if is_last {
                end.fetch_min(index + 1, Ordering::Relaxed);
            }
            let mut queue = queue.lock().expect("no worker panics");
            queue.waiting.insert(index, result);
            queue.advance(end.load(Ordering::Relaxed));
        }
    };
    on_workers(jobs.get().min(count), worker);

    let Queue {
        settled,
        mut waiting,
        mut settle,
    } = queue.into_inner().expect("no worker panics");
    let end = end.into_inner();
    for index in settled..count {
        settle(index, waiting.remove(&index).filter(|_| index < end));
    }
}

/// Runs `worker` on this thread and on as many others as make `count`, and waits for them all.
pub(crate) fn on_workers(count: usize, worker: impl Fn() + Sync) {
    let pool = (count > 1).then(|| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(count - 1)
            .build()
            .ok()
    });
    match pool.flatten() {
        Some(pool) => pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| worker());
            worker();
        }),
        None => worker(),
    }
}

struct Queue<T, F> {
    settled: usize,
    waiting: BTreeMap<usize, T>,
    settle: F,
}

impl<T, F: FnMut(usize, Option<T>)> Queue<T, F> {
    fn advance(&mut self, end: usize) {
        while self.settled < end
            && let Some(result) = self.waiting.remove(&self.settled)
        {
            (self.settle)(self.settled, Some(result));
            self.settled += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn jobs_fit_both_cores_and_memory() {
        let jobs = |free: Option<u64>| {
            jobs_that_fit(
                NonZeroUsize::new(8).unwrap(),
                free.map(Bytes::mib),
                Bytes::mib(512),
            )
            .get()
        };
        assert_eq!(
            [
                jobs(None),
                jobs(Some(100_000)),
                jobs(Some(1600)),
                jobs(Some(100))
            ],
            [8, 8, 3, 1]
        );
    }

    #[test]
    fn work_that_finished_after_the_last_wanted_is_dropped() {
        // Index 1 ends the run, but only once 2 is done and 3 has ended it too.
        let meeting = Barrier::new(2);
        let mut settled = Vec::new();
        let work = |(): &mut (), index, _: &dyn Fn() -> bool| {
            if index == 1 || index == 3 {
                meeting.wait();
            }
            Some((index, index == 1 || index == 3))
        };
        in_order(
            NonZeroUsize::new(2).unwrap(),
            6,
            || false,
            || (),
            work,
            |_, result| settled.push(result),
        );
        assert_eq!(settled, [Some(0), Some(1), None, None, None, None]);
    }
}
