//! Workers that keep their sandboxes from one race to the next.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Never empty.
pub(super) struct Crew<W>(pub Vec<W>);

impl<W: Send> Crew<W> {
    /// The earliest item for which `work` gives something, and its position, whichever worker is
    /// quickest. Work on later items is told to stop through its last argument.
    pub(super) fn first<I: Iterator + Send, T: Send>(
        &mut self,
        items: I,
        work: impl Fn(&mut W, I::Item, &dyn Fn() -> bool) -> Option<T> + Sync,
    ) -> Option<(usize, T)> {
        let items = Mutex::new(items.fuse().enumerate());
        let earliest = AtomicUsize::new(usize::MAX);
        let is_beaten = |position| earliest.load(Ordering::Relaxed) < position;
        let race = |worker: &mut W| loop {
            let (position, item) = items.lock().expect("no worker panics").next()?;
            if is_beaten(position) {
                return None;
            }
            if let Some(result) = work(worker, item, &|| is_beaten(position)) {
                earliest.fetch_min(position, Ordering::Relaxed);
                return Some((position, result));
            }
        };
        let (own, others) = self.0.split_first_mut()?;
        thread::scope(|scope| {
            // If a thread is refused, the rest do its share.
            let spawn = |worker| {
                thread::Builder::new()
                    .spawn_scoped(scope, || race(worker))
                    .ok()
            };
            let threads: Vec<_> = others.iter_mut().filter_map(spawn).collect();
            let own = race(own);
            let others = threads
                .into_iter()
                .filter_map(|thread| thread.join().expect("no worker panics"));
            others.chain(own).min_by_key(|&(position, _)| position)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn an_earlier_result_wins_though_it_ends_later() {
        let meeting = Barrier::new(2);
        let found = Crew(vec![(), ()]).first(0.., |(), item, _| {
            if item == 1 || item == 4 {
                meeting.wait();
            }
            (item == 1 || item == 4).then_some(item * 10)
        });
        assert_eq!(found, Some((1, 10)));
    }
}
