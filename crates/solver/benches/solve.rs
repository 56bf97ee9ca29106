//! Microseconds a board for both methods, and their ratio, which depends less on the machine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use marble_escape::{Board, Difficulty, Generator, TILT_LIMIT};

const BOARDS: u64 = 2000;
const ROUNDS: usize = 15;

fn main() {
    let largest = Generator::new().rows(10..=10).columns(10..=10);
    let workloads = [
        ("any size, mixed depths", Generator::new()),
        ("10 by 10, mixed depths", largest.clone()),
        (
            "10 by 10, 11 tilts",
            largest.difficulty(Difficulty::Tilts(11..=11)),
        ),
    ];
    println!(
        "{:<24}{:>10}{:>15}{:>8}",
        "boards", "bfs µs", "sequences µs", "ratio"
    );
    for (name, generator) in workloads {
        let boards: Result<Vec<_>, _> = (0..BOARDS).map(|seed| generator.generate(seed)).collect();
        let boards = boards.expect("every workload can be generated");
        // The methods take turns and the best round counts, so other load affects both alike.
        let (mut search, mut sequences) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            search = search.min(time(&boards, |board| board.fewest_tilts(Some(TILT_LIMIT))));
            sequences = sequences.min(time(&boards, |board| {
                board.shortest_route_by_sequences(TILT_LIMIT)
            }));
        }
        let [search, sequences] =
            [search, sequences].map(|total| total.as_secs_f64() * 1e6 / BOARDS as f64);
        println!(
            "{name:<24}{search:>10.2}{sequences:>15.2}{:>8.1}",
            sequences / search
        );
    }
}

fn time<T>(boards: &[Board], solve: impl Fn(&Board) -> T) -> Duration {
    let start = Instant::now();
    for board in boards {
        black_box(solve(black_box(board)));
    }
    start.elapsed()
}
