//! The one scheduler: it spreads work over threads, and hands results back in order.
//!
//! Results never depend on which thread was quickest. Work past a cut-off is dropped even if it ended first.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};

use oj_sandbox::Bytes;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Says whether the work in hand is no longer wanted.
pub(crate) type Cancelled<'a> = &'a dyn Fn() -> bool;

pub(crate) struct Scheduler {
    jobs: NonZeroUsize,
    interrupted: fn() -> bool,
    /// The threads besides the caller's. If they can't be started, the caller does all the work.
    pool: OnceLock<Option<ThreadPool>>,
}

/// The number of runs at once: one for each core, or as many as fit in free memory at their limit.
pub fn default_jobs(memory_limit: Bytes) -> NonZeroUsize {
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    jobs_that_fit(cores, oj_sandbox::host::available_memory(), memory_limit)
}

fn jobs_that_fit(cores: NonZeroUsize, free: Option<Bytes>, each: Bytes) -> NonZeroUsize {
    let fit = free.map_or(u64::MAX, |free| free.0 / each.0.max(1));
    let fit = fit.try_into().unwrap_or(usize::MAX);
    cores.min(NonZeroUsize::new(fit).unwrap_or(NonZeroUsize::MIN))
}

impl Scheduler {
    pub(crate) fn new(jobs: NonZeroUsize, interrupted: fn() -> bool) -> Self {
        let pool = OnceLock::new();
        Self {
            jobs,
            interrupted,
            pool,
        }
    }

    pub(crate) fn jobs(&self) -> usize {
        self.jobs.get()
    }

    /// Runs `worker` on every thread, and waits for them all.
    fn on_each_thread(&self, worker: impl Fn() + Sync) {
        // In a shared pool, the other threads join in as they run out of problems of their own.
        if rayon::current_thread_index().is_some() {
            return rayon::scope(|scope| {
                (1..self.jobs()).for_each(|_| scope.spawn(|_| worker()));
                worker();
            });
        }
        let start = || match self.jobs() - 1 {
            0 => None,
            others => ThreadPoolBuilder::new().num_threads(others).build().ok(),
        };
        match self.pool.get_or_init(start) {
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| worker());
                worker();
            }),
            None => worker(),
        }
    }

    /// Does `work` for `count` jobs, such as problems, and settles each in order. The schedulers of
    /// those jobs share these threads, so no more than `jobs` runs are ever under way.
    pub(crate) fn in_shared_pool<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> T + Sync,
        settle: impl FnMut(usize, Option<T>) + Send,
    ) {
        let (tasks, settle) = (Tasks::all(count), Mutex::new(settle));
        let settle = |index, result| lock(&settle)(index, result);
        let worker = || tasks.work_through(&self.interrupted, |index, _| Some(work(index)), settle);
        match ThreadPoolBuilder::new().num_threads(self.jobs()).build() {
            Ok(pool) => drop(pool.broadcast(|_| worker())),
            Err(_) => worker(),
        }
        tasks.finish(settle);
    }

    /// Does `work` for each of the tasks, and calls `settle` for every index in order.
    /// Each thread has its own `state`, such as a warm sandbox.
    pub(crate) fn in_order<S, T: Send>(
        &self,
        tasks: Tasks<T>,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, Cancelled) -> Option<T> + Sync,
        settle: impl FnMut(usize, Option<T>) + Send,
    ) {
        let settle = Mutex::new(settle);
        let settle = |index, result| lock(&settle)(index, result);
        self.on_each_thread(|| {
            let mut state = state();
            let work = |index, cancelled: Cancelled| work(&mut state, index, cancelled);
            tasks.work_through(&self.interrupted, work, settle);
        });
        tasks.finish(settle);
    }

    /// Each task's result, at its own index. A task that was cancelled or not wanted has `None`.
    pub(crate) fn collect<S, T: Send>(
        &self,
        tasks: Tasks<T>,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, Cancelled) -> Option<T> + Sync,
    ) -> Vec<Option<T>> {
        let mut results = Vec::with_capacity(tasks.count);
        self.in_order(tasks, state, work, |_, result| results.push(result));
        results
    }

    /// Works through `count` batches, such as programs, each of which has tasks, such as cases.
    ///
    /// A thread opens the next batch and works on it alone, so each program pays for one sandbox. When
    /// none is left to open, it helps with the batch that has most to do. `close` follows the last task.
    pub(crate) fn in_batches<B: Send + Sync>(
        &self,
        count: usize,
        stopped: &(dyn Fn() -> bool + Sync),
        open: impl Fn(usize) -> Option<B> + Sync,
        remaining: fn(&B) -> usize,
        work: impl Fn(&B) + Sync,
        close: impl Fn(B) + Sync,
    ) {
        let batches = Mutex::new(Batches {
            next: 0,
            opening: 0,
            open: Vec::new(),
        });
        let opened = Condvar::new();
        let next_batch = || {
            let mut state = lock(&batches);
            while !stopped() {
                if state.next < count {
                    let index = state.next;
                    state.next += 1;
                    state.opening += 1;
                    drop(state);
                    let batch = open(index).map(Arc::new);
                    state = lock(&batches);
                    state.opening -= 1;
                    opened.notify_all();
                    if let Some(batch) = batch {
                        state.open.push(Arc::clone(&batch));
                        return Some(batch);
                    }
                } else if let Some(busiest) = state.open.iter().max_by_key(|batch| remaining(batch))
                    && remaining(busiest) > 0
                {
                    return Some(Arc::clone(busiest));
                } else if state.opening > 0 {
                    state = opened.wait(state).expect("no worker panics");
                } else {
                    break;
                }
            }
            None
        };
        self.on_each_thread(|| {
            while let Some(batch) = next_batch() {
                work(&batch);
                let is_other = |other: &Arc<B>| !Arc::ptr_eq(other, &batch);
                lock(&batches).open.retain(is_other);
                if let Some(batch) = Arc::into_inner(batch) {
                    close(batch);
                }
            }
        });
    }

    /// The earliest item for which `work` gives something, and its position. Each thread takes one of
    /// the `workers`, which keep their state from one call to the next.
    pub(crate) fn find_first<W: Send, I: Iterator + Send, T: Send>(
        &self,
        workers: &mut [W],
        items: I,
        work: impl Fn(&mut W, I::Item, Cancelled) -> Option<T> + Sync,
    ) -> Option<(usize, T)> {
        let workers = Mutex::new(workers.iter_mut());
        let items = Mutex::new(items.fuse().enumerate());
        let (earliest, found) = (AtomicUsize::new(usize::MAX), Mutex::new(BTreeMap::new()));
        let is_beaten = |position| earliest.load(Ordering::Relaxed) < position;
        let next_item = || lock(&items).next().filter(|&(at, _)| !is_beaten(at));
        self.on_each_thread(|| {
            let Some(worker) = lock(&workers).next() else {
                return;
            };
            while let Some((position, item)) = next_item() {
                if let Some(result) = work(worker, item, &|| is_beaten(position)) {
                    earliest.fetch_min(position, Ordering::Relaxed);
                    lock(&found).insert(position, result);
                    return;
                }
            }
        });
        lock(&found).pop_first()
    }
}

struct Batches<B> {
    next: usize,
    /// The number of batches that threads are opening now.
    opening: usize,
    open: Vec<Arc<B>>,
}

/// Numbered tasks that any thread may take, lowest first.
pub(crate) struct Tasks<T> {
    count: usize,
    /// Whether a result means that no later task is wanted.
    is_last: fn(&T) -> bool,
    next: AtomicUsize,
    /// Tasks from this one on are not wanted.
    end: AtomicUsize,
    /// The number of tasks that have been settled, and the results that wait for an earlier one.
    results: Mutex<(usize, BTreeMap<usize, T>)>,
}

impl<T> Tasks<T> {
    pub(crate) fn all(count: usize) -> Self {
        Self::until(count, |_| false)
    }

    pub(crate) fn until(count: usize, is_last: fn(&T) -> bool) -> Self {
        Self {
            count,
            is_last,
            next: AtomicUsize::new(0),
            end: AtomicUsize::new(count),
            results: Mutex::new((0, BTreeMap::new())),
        }
    }

    fn end(&self) -> usize {
        self.end.load(Ordering::Relaxed)
    }

    pub(crate) fn remaining(&self) -> usize {
        self.end().saturating_sub(self.next.load(Ordering::Relaxed))
    }

    /// Takes tasks until none is left, and settles each result once all earlier ones are settled.
    /// `work` gives `None` if it was cancelled, and this thread then takes no more.
    pub(crate) fn work_through(
        &self,
        stopped: Cancelled,
        mut work: impl FnMut(usize, Cancelled) -> Option<T>,
        settle: impl Fn(usize, Option<T>),
    ) {
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let cancelled = || stopped() || index >= self.end();
            if cancelled() {
                return;
            }
            let Some(result) = work(index, &cancelled) else {
                return;
            };
            if (self.is_last)(&result) {
                self.end.fetch_min(index + 1, Ordering::Relaxed);
            }
            let (settled, waiting) = &mut *lock(&self.results);
            waiting.insert(index, result);
            while *settled < self.end()
                && let Some(result) = waiting.remove(settled)
            {
                settle(*settled, Some(result));
                *settled += 1;
            }
        }
    }

    /// Settles what is left. A task that was never done, or lies past the cut-off, gets `None`.
    pub(crate) fn finish(&self, settle: impl Fn(usize, Option<T>)) {
        let (settled, waiting) = &mut *lock(&self.results);
        waiting.split_off(&self.end());
        for index in *settled..self.count {
            settle(index, waiting.remove(&index));
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no worker panics")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use std::sync::Barrier;

    use super::*;

    fn two_threads() -> Scheduler {
        Scheduler::new(NonZeroUsize::new(2).unwrap(), || false)
    }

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
        // Task 1 ends the run, but only once 2 is done and 3 has ended it too.
        let meeting = Barrier::new(2);
        let tasks = Tasks::until(6, |index| index % 2 == 1);
        let work = |(): &mut (), index: usize, _: Cancelled| {
            if index % 2 == 1 {
                meeting.wait();
            }
            Some(index)
        };
        let settled = two_threads().collect(tasks, || (), work);
        assert_eq!(settled, [Some(0), Some(1), None, None, None, None]);
    }

    #[test]
    fn an_earlier_find_wins_though_it_ends_later() {
        let meeting = Barrier::new(2);
        let found = two_threads().find_first(&mut [(), ()], 0.., |(), item, _| {
            (item == 1 || item == 4).then(|| {
                meeting.wait();
                item * 10
            })
        });
        assert_eq!(found, Some((1, 10)));
    }

    #[test]
    fn an_idle_thread_helps_with_the_last_batch_which_closes_once() {
        // Both tasks of the only batch must run at once to pass the barrier.
        let (meeting, log) = (Barrier::new(2), Mutex::new(Vec::new()));
        let task = |index, _: Cancelled| {
            meeting.wait();
            Some(index)
        };
        two_threads().in_batches(
            3,
            &|| false,
            |batch| (batch == 1).then(|| Tasks::all(2)),
            Tasks::remaining,
            |tasks| {
                tasks.work_through(&|| false, task, |_, result| {
                    lock(&log).push(format!("{result:?}"))
                })
            },
            |_| lock(&log).push("closed".into()),
        );
        assert_eq!(*lock(&log), ["Some(0)", "Some(1)", "closed"]);
    }

    #[test]
    fn jobs_in_a_shared_pool_use_every_thread_and_no_more() {
        let jobs = NonZeroUsize::new(3).unwrap();
        let (threads, barrier) = (Mutex::new(HashSet::new()), Barrier::new(3));
        // The first job can end only once the threads of the others have come to help it.
        let job = |index: usize| {
            let task = |(): &mut (), _, _: Cancelled| {
                lock(&threads).insert(std::thread::current().id());
                Some(index == 0 && barrier.wait().is_leader())
            };
            Scheduler::new(jobs, || false)
                .collect(Tasks::all(3), || (), task)
                .len()
        };
        let mut settled = Vec::new();
        Scheduler::new(jobs, || false)
            .in_shared_pool(5, job, |index, done| settled.push((index, done)));
        assert_eq!(
            settled,
            Vec::from_iter((0..5).map(|index| (index, Some(3))))
        );
        assert_eq!(lock(&threads).len(), 3);
    }
}
