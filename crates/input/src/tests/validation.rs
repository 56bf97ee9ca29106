use super::{EXAMPLES, describe, input};

#[test]
fn each_example_takes_its_valid_input_and_refuses_the_others() {
    for (format, constraints, valid, invalid) in EXAMPLES {
        let description = describe(format, constraints);
        assert_eq!(description.validate(&input(valid)), Ok(()), "{format}");
        for invalid in *invalid {
            assert!(
                description.validate(&input(invalid)).is_err(),
                "{format}: {invalid}"
            );
        }
    }
}

#[test]
fn a_refusal_names_the_line_the_variable_and_the_constraint() {
    let description = describe(
        "N / A_1 ... A_N / S / u_1 v_1 / ... / u_{N-1} v_{N-1}",
        "1 <= N <= 5 ; 1 <= A_i <= N ; distinct(A) ; sum(A) <= 6 ; S in [ab] ; |S| = N ; tree(u, v)",
    );
    for (lines, message) in [
        (
            "2 / 1 3 / ab / 1 2",
            "line 2: A_2 is 3 and N is 2, which breaks `1 <= A_i <= N`",
        ),
        (
            "2 / 2 2 / ab / 1 2",
            "line 2: A_2 is 2, and A_1 is 2, which breaks `distinct(A)`",
        ),
        (
            "4 / 1 2 3 4 / abab / 1 2 / 2 3 / 3 4",
            "line 2: the sum over A is 10, which breaks `sum(A) <= 6`",
        ),
        (
            "2 / 1 2 / ac / 1 2",
            "line 3: S has the character `c`, which breaks `S in [ab]`",
        ),
        (
            "2 / 1 2 / aba / 1 2",
            "line 3: S has length 3 and N is 2, which breaks `|S| = N`",
        ),
        (
            "3 / 1 2 3 / aba / 1 2 / 2 1",
            "line 5: the edges (u, v) give no path from 1 to 3, which breaks `tree(u, v)`",
        ),
        ("2 / 1 x", "line 2: A_2 is `x`, which is not an integer"),
        ("2 / 1", "line 2: the line ends before A_2"),
        ("2 / 1 2 / ab", "line 4: the input ends before u_1"),
        (
            "1 / 1 1",
            "line 2: `1` follows the last value that the format has on this line",
        ),
        ("1 / 1 / a / 7", "line 4: `7` follows the end of the format"),
    ] {
        assert_eq!(
            description.validate(&input(lines)).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn blanks_and_the_line_of_an_empty_list_make_no_difference() {
    let description = describe("N / A_1 ... A_N / K", "0 <= N, A_i, K <= 9");
    for text in ["0\n\n5\n", "0\n5", "2 \r\n 1\t 2\r\n5\r\n\r\n"] {
        assert_eq!(description.validate(text.as_bytes()), Ok(()), "{text:?}");
    }
}

#[test]
fn a_count_far_beyond_the_input_is_refused_without_being_counted_out() {
    let description = describe(
        "N / S_1 / ... / S_N",
        "1 <= N <= 10^18 ; S_i in [a-z] ; |S_i| <= 5",
    );
    let invalid = description
        .validate(b"1000000000000000000\nab\n")
        .unwrap_err();
    assert_eq!(invalid.message, "the input ends within S");
}
