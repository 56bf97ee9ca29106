//! The generator gives what was asked for, and keeps giving the same.

use std::collections::HashSet;

use marble_escape::{Board, Difficulty, GenerateError, Generator};

fn needing(tilts: usize) -> Generator {
    Generator::new().difficulty(Difficulty::Tilts(tilts..=tilts))
}

/// FNV-1a over the boards of the first seeds.
fn fingerprint(generator: &Generator, seeds: u64) -> u64 {
    (0..seeds)
        .flat_map(|seed| generator.generate(seed).unwrap().to_string().into_bytes())
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
}

/// People record a seed in place of its board. If this fails, mend the generator, not the test.
#[test]
fn seeds_keep_their_boards() {
    assert_eq!(
        Generator::new().generate(1).unwrap().to_string(),
        "9 3\n###\n#R#\n#O#\n###\n#B#\n###\n#.#\n###\n###\n"
    );
    let unsolvable = Generator::new()
        .rows(5..=8)
        .difficulty(Difficulty::Unsolvable);
    let fingerprints = [
        fingerprint(&Generator::new(), 1000),
        fingerprint(&needing(11), 100),
        fingerprint(&needing(30), 10),
        fingerprint(&unsolvable, 100),
    ];
    assert_eq!(
        fingerprints,
        [
            0xdfe3_1249_615e_5609,
            0x1162_409c_d098_5183,
            0x7e78_3dbf_a3b9_37b3,
            0x106b_d277_7a2a_f137
        ]
    );
}

#[test]
fn seeds_alone_cover_every_size_and_every_depth_that_matters() {
    let boards: Vec<Board> = (1..=2000)
        .map(|seed| Generator::new().generate(seed).unwrap())
        .collect();
    let sizes: HashSet<_> = boards
        .iter()
        .map(|board| (board.rows(), board.columns()))
        .collect();
    assert_eq!(sizes.len(), 8 * 8 - 3); // All but 3 by 3, 3 by 4 and 4 by 3.
    for tilts in (1..=12).map(Some).chain([None]) {
        let count = boards
            .iter()
            .filter(|board| board.fewest_tilts(None) == tilts)
            .count();
        assert!(count >= 20, "only {count} boards need {tilts:?}");
    }
}

#[test]
fn each_depth_is_met_exactly() {
    for tilts in 1..=25 {
        for seed in 0..5 {
            let board = needing(tilts).generate(seed).unwrap();
            assert_eq!(board.fewest_tilts(None), Some(tilts), "{board:?}");
            assert_eq!(board.to_string().parse(), Ok(board));
        }
    }
}

#[test]
fn size_and_difficulty_hold_together() {
    let sized = Generator::new().rows(6..=7).columns(9..=9);
    for seed in 0..50 {
        let [deep, unsolvable] = [Difficulty::Tilts(12..=14), Difficulty::Unsolvable]
            .map(|difficulty| sized.clone().difficulty(difficulty).generate(seed).unwrap());
        assert!(matches!(deep.fewest_tilts(None), Some(12..=14)), "{deep:?}");
        assert_eq!(unsolvable.fewest_tilts(None), None);
        for board in [deep, unsolvable] {
            assert!(
                matches!((board.rows(), board.columns()), (6..=7, 9)),
                "{board:?}"
            );
        }
    }
}

#[test]
fn a_request_that_cannot_be_met_is_an_error() {
    use GenerateError::{NoRoom, NoTilts, NotFound, SizeOutOfRange};
    for (generator, error) in [
        (Generator::new().rows(2..=5), SizeOutOfRange),
        (Generator::new().columns(5..=261), SizeOutOfRange),
        (Generator::new().rows(3..=3).columns(3..=4), NoRoom),
        (needing(0), NoTilts),
        (needing(2).rows(3..=3), NotFound(Difficulty::Tilts(2..=2))),
    ] {
        assert_eq!(generator.generate(1), Err(error));
    }
}
