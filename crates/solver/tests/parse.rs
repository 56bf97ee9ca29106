//! What the two parsers accept, and what they say about the rest.

use marble_escape::{Board, ParseError};

const EXACT: &str = "4 5\n#####\n#R.B#\n#.O.#\n#####\n";

/// Makes each edit to the exact board, and checks how the resulting error starts.
fn assert_faults(parse: fn(&[u8]) -> Result<Board, ParseError>, edits: &[(&str, &str, &str)]) {
    for (from, to, expected) in edits {
        let text = EXACT.replacen(from, to, 1);
        let message = parse(text.as_bytes()).expect_err(&text).to_string();
        assert!(message.starts_with(expected), "{text:?} gave: {message}");
        assert!(message.contains("; "), "no remedy in: {message}");
    }
}

#[test]
fn a_bad_size_is_located() {
    assert_faults(
        Board::parse,
        &[
            (EXACT, " \n", "line 1, column 1: the input is empty"),
            ("4 5\n", "", "line 1, column 1: expected the number of rows"),
            (
                "4 5",
                "4",
                "line 1, column 2: expected the number of columns",
            ),
            (
                "4 5",
                "4x5",
                "line 1, column 2: expected the number of rows",
            ),
            (
                "4 5",
                "4 -5",
                "line 1, column 3: expected the number of columns",
            ),
            (
                "4 5",
                "2 5",
                "line 1, column 1: the number of rows is out of range; use 3 to 10",
            ),
            (
                "4 5",
                "4 11",
                "line 1, column 3: the number of columns is out of range",
            ),
            (
                "4 5",
                "260 5",
                "line 1, column 1: the number of rows is out of range",
            ),
            (
                "4 5",
                "4 5 6",
                "line 1, column 5: there is more after the two numbers",
            ),
            ("4 5", "3 4", "line 1, column 1: the inside is too small"),
        ],
    );
}

#[test]
fn a_bad_row_is_located() {
    assert_faults(
        Board::parse,
        &[
            ("O", "0", "line 4, column 3: this is the digit 0"),
            ("#.O", "\t # . 0", "line 4, column 7: this is the digit 0"),
            (
                "R",
                "r",
                "line 3, column 2: 'r' is in lower case; write the red marble as `R`",
            ),
            (".O.", "…", "line 4, column 2: this is an ellipsis"),
            ("B", "\x1b", r"line 3, column 4: '\u{1b}' is not a cell"),
            ("R.B", "RB", "line 3, column 5: the row is too short"),
            ("R.B", "R...B", "line 3, column 6: the row is too long"),
            (
                "4 5",
                "5 4",
                "line 2, column 5: the row is too long, with a length of 5 where the size says 4; put rows before",
            ),
            (
                "O.#\n#####\n",
                "O.#\n",
                "line 5, column 1: the input ends after 3 of 4 rows",
            ),
            (
                "O.#\n#####\n",
                "O.#\n#####\n\n 2\n",
                "line 7, column 2: there is more after the last",
            ),
        ],
    );
}

#[test]
fn a_gap_in_any_side_of_the_border_is_located() {
    assert_faults(
        Board::parse,
        &[
            (
                "#####",
                "##.##",
                "line 2, column 3: there is a gap in the border",
            ),
            ("#R", "R.", "line 3, column 1: there is a gap in the border"),
            ("B#", "B.", "line 3, column 5: there is a gap in the border"),
            (
                ".#\n##",
                ".#\n#.",
                "line 5, column 2: there is a gap in the border",
            ),
        ],
    );
}

#[test]
fn each_piece_must_appear_once() {
    assert_faults(
        Board::parse,
        &[
            (
                "O.",
                "OR",
                "line 4, column 4: this is a second red marble, after the one at line 3, column 2",
            ),
            ("O.", "OB", "line 4, column 4: this is a second blue marble"),
            ("O.", "OO", "line 4, column 4: this is a second hole"),
            ("R", ".", "line 1, column 1: the board has no red marble"),
            ("B", ".", "line 1, column 1: the board has no blue marble"),
            ("O", ".", "line 1, column 1: the board has no hole"),
        ],
    );
}

#[test]
fn only_the_strict_parser_minds_the_layout() {
    let liberties = [
        (
            "4",
            "\u{feff}4",
            "line 1, column 1: the input starts with a byte-order mark",
        ),
        (
            "B#\n",
            "B#\r\n",
            "line 3, column 6: the line ends in a carriage return",
        ),
        (
            "B#\n",
            "B#\r",
            "line 3, column 6: the line ends in a carriage return",
        ),
        ("B#\n", "B# \n", "line 3, column 6: there is a stray ' '"),
        ("B#\n", "B#\n\n", "line 4, column 1: the line is blank"),
        ("4 5", "4  5", "line 1, column 3: there is a stray ' '"),
        (
            "4 5",
            "4\t5",
            r"line 1, column 2: the numbers are separated by '\t'",
        ),
        (
            "4 5",
            "4 05",
            "line 1, column 3: the number has a leading zero",
        ),
        (
            ".#\n#####\n",
            ".#\n#####",
            "line 5, column 6: the last row has no line end",
        ),
        (
            ".#\n#####\n",
            ".#\n#####\n\n",
            "line 6, column 1: the line is blank",
        ),
    ];
    assert_faults(Board::parse_strict, &liberties);
    for (from, to, _) in liberties {
        let board = Board::parse(EXACT.replacen(from, to, 1).as_bytes()).unwrap();
        assert_eq!(board.to_string(), EXACT);
    }
}

#[test]
fn undecodable_bytes_are_located() {
    for (input, place) in [
        (&b"4 5\r\n##\xe9"[..], (2, 3)),
        (b"\xff\xfe4\0\n\0#", (2, 1)),      // Half a code unit.
        (b"\xfe\xff\x004\xd8\0", (1, 2)),   // Half a surrogate pair.
        (b"4\0 \x005\0", (1, 1)),           // UTF-16 with no mark.
        (b"\xff\xfe\0\x004\0\0\0", (1, 1)), // UTF-32.
    ] {
        let error = Board::parse(input).unwrap_err();
        assert_eq!((error.line(), error.column()), place, "{input:?}");
        assert!(
            error.to_string().contains("save the board as UTF-8"),
            "{error}"
        );
    }
}
