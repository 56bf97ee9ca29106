//! Seeded property tests of the board parsers.

use marble_escape::{Board, Generator};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn boards() -> impl Strategy<Value = Board> {
    any::<u64>().prop_map(|seed| Generator::new().generate(seed).unwrap())
}

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    const ALL: &[Self] = &[Self::Utf8, Self::MarkedUtf8, Self::Utf16Le, Self::Utf16Be];

    fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::MarkedUtf8 => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

const BLANKS: &[&str] = &["", "", " ", "\t", "  ", "\u{a0}", "\u{3000}"];
const LINE_ENDS: &[&str] = &["\n", "\r\n", "\r"];
const OPENINGS: &[&[u8]] = &[b"", b"\xff\xfe", b"\xfe\xff", b"5 5\n"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(13460),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_board_is_exact_and_reads_back(board in boards()) {
        prop_assert_eq!(Board::parse_strict(board.to_string().as_bytes()), Ok(board));
    }

    #[test]
    fn layout_and_encoding_never_change_the_board(
        board in boards(),
        margins in vec((select(BLANKS), select(BLANKS), 1..3_usize), 11),
        line_end in select(LINE_ENDS),
        encoding in select(Encoding::ALL),
    ) {
        let exact = board.to_string();
        let text: String = exact
            .lines()
            .zip(margins)
            .map(|(line, (left, right, ends))| [left, line, right, &line_end.repeat(ends)].concat())
            .collect();
        let input = encoding.encode(&text);
        prop_assert_eq!(Board::parse(&input), Ok(board));
        prop_assert_eq!(Board::parse_strict(&input).is_ok(), input == exact.as_bytes());
    }

    #[test]
    fn a_foreign_symbol_is_reported_where_it_is(
        board in boards(),
        (row, column) in any::<(Index, Index)>(),
        symbol in "[0-9a-z*é구😀]",
        line_end in select(LINE_ENDS),
        encoding in select(Encoding::ALL),
    ) {
        let (row, column) = (row.index(board.rows()), column.index(board.columns()));
        let mut lines: Vec<String> = board.to_string().lines().map(String::from).collect();
        lines[row + 1].replace_range(column..=column, &symbol);
        let error = Board::parse(&encoding.encode(&lines.join(line_end))).unwrap_err();
        prop_assert_eq!((error.line(), error.column()), (row + 2, column + 1));
    }

    #[test]
    fn a_truncated_board_is_never_read(board in boards(), cut in any::<Index>()) {
        let text = board.to_string();
        let kept = cut.index(text.trim_end().len());
        prop_assert!(Board::parse(&text.as_bytes()[..kept]).is_err());
    }

    #[test]
    fn a_damaged_board_is_exact_or_gets_a_printable_error(
        board in boards(),
        damage in vec((any::<Index>(), prop_oneof![any::<u8>(), select(&b"#.ORB \r\n01"[..])]), 1..4),
    ) {
        let mut input = board.to_string().into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut input) = byte;
        }
        match Board::parse_strict(&input) {
            Ok(board) => {
                prop_assert_eq!(board.to_string().into_bytes(), input);
                // The solvers rely on the parser for a closed border.
                prop_assert_eq!(board.shortest_route(Some(6)), board.shortest_route_by_sequences(6));
            }
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control), "{}", error),
        }
    }

    #[test]
    fn noise_is_rejected(
        opening in select(OPENINGS),
        noise in vec(any::<u8>(), 0..200),
    ) {
        let input = [opening, &noise].concat();
        let error = Board::parse(&input).unwrap_err();
        prop_assert_eq!(Board::parse_strict(&input), Err(error));
    }
}
