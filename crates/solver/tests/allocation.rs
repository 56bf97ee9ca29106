//! The search stays off the heap. This is a test binary of its own as it replaces the allocator.

use std::hint::black_box;

use allocation_counter::measure;
use marble_escape::{Generator, TILT_LIMIT};

#[test]
fn counting_tilts_never_allocates_and_a_route_allocates_only_itself() {
    for seed in 0..500 {
        let board = Generator::new().generate(seed).unwrap();
        for limit in [Some(TILT_LIMIT), None] {
            let (mut tilts, mut route) = (None, None);
            let counting = measure(|| tilts = black_box(board.fewest_tilts(limit)));
            let routing = measure(|| route = black_box(board.shortest_route(limit)));
            assert_eq!(counting.count_total, 0, "{board:?}");
            assert_eq!(routing.count_total, u64::from(tilts.is_some()), "{board:?}");
        }
    }
}
