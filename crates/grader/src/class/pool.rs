//! One pool of workers for every build and every case.
//!
//! A worker takes the next student, builds their program and runs its cases, so each program pays
//! for one sandbox. When no student is left, it helps with the cases of those still running.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

/// One student's cases that have yet to be started.
pub(super) struct Batch<T> {
    pub program: T,
    cases: Vec<usize>,
    next: AtomicUsize,
}

impl<T> Batch<T> {
    pub(super) fn new(program: T, cases: Vec<usize>) -> Self {
        Self {
            program,
            cases,
            next: AtomicUsize::new(0),
        }
    }

    pub(super) fn take(&self) -> Option<usize> {
        self.cases
            .get(self.next.fetch_add(1, Ordering::Relaxed))
            .copied()
    }

    fn remaining(&self) -> usize {
        self.cases
            .len()
            .saturating_sub(self.next.load(Ordering::Relaxed))
    }
}

struct Board<T> {
    next_student: usize,
    being_admitted: usize,
    open: Vec<Arc<Batch<T>>>,
}

/// Calls `admit` once for each student, and `work` from one or more workers for each batch that it
/// gives. `work` takes cases until there are none. `finish` gets the program when all have ended.
pub(super) fn run<T: Send + Sync>(
    jobs: NonZeroUsize,
    students: usize,
    stopped: &(dyn Fn() -> bool + Sync),
    admit: impl Fn(usize) -> Option<Batch<T>> + Sync,
    work: impl Fn(&Batch<T>) + Sync,
    finish: impl Fn(T) + Sync,
) {
    let board = Mutex::new(Board {
        next_student: 0,
        being_admitted: 0,
        open: Vec::new(),
    });
    let admitted = Condvar::new();
    let lock = || board.lock().expect("no worker panics");
    let next_batch = || {
        let mut board = lock();
        while !stopped() {
            if board.next_student < students {
                let student = board.next_student;
                board.next_student += 1;
                board.being_admitted += 1;
                drop(board);
                let batch = admit(student).map(Arc::new);
                board = lock();
                board.being_admitted -= 1;
                admitted.notify_all();
                if let Some(batch) = batch {
                    board.open.push(Arc::clone(&batch));
                    return Some(batch);
                }
            } else if let Some(batch) = board
                .open
                .iter()
                .filter(|b| b.remaining() > 0)
                .max_by_key(|b| b.remaining())
            {
                return Some(Arc::clone(batch));
            } else if board.being_admitted > 0 {
                board = admitted.wait(board).expect("no worker panics");
            } else {
                break;
            }
        }
        None
    };
    crate::judge::on_workers(jobs.get(), || {
        while let Some(batch) = next_batch() {
            work(&batch);
            lock().open.retain(|other| !Arc::ptr_eq(other, &batch));
            if let Some(batch) = Arc::into_inner(batch) {
                finish(batch.program);
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn every_case_is_done_once_before_its_student_is_finished() {
        let finished = Mutex::new(Vec::new());
        let admit = |student: usize| {
            (student != 3)
                .then(|| Batch::new((student, Mutex::new(Vec::new())), (0..student).collect()))
        };
        let work = |batch: &Batch<(usize, Mutex<Vec<usize>>)>| {
            while let Some(case) = batch.take() {
                batch.program.1.lock().unwrap().push(case);
            }
        };
        run(
            NonZeroUsize::new(4).unwrap(),
            50,
            &|| false,
            admit,
            work,
            |(student, done)| {
                let mut done = done.into_inner().unwrap();
                done.sort_unstable();
                assert_eq!(done, Vec::from_iter(0..student));
                finished.lock().unwrap().push(student);
            },
        );
        assert_eq!(finished.into_inner().unwrap().len(), 49);
    }

    #[test]
    fn idle_workers_help_with_the_last_student() {
        // No case ends until all three are running.
        let (meeting, met) = (Barrier::new(3), AtomicUsize::new(0));
        let work = |batch: &Batch<()>| {
            while batch.take().is_some() {
                meeting.wait();
                met.fetch_add(1, Ordering::Relaxed);
            }
        };
        run(
            NonZeroUsize::new(3).unwrap(),
            1,
            &|| false,
            |_| Some(Batch::new((), vec![0, 1, 2])),
            work,
            drop,
        );
        assert_eq!(met.into_inner(), 3);
    }
}
