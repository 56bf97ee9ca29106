//! The `marble` command, run as a user runs it.

use std::fs;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};

use marble_escape::Board;

const TWO_TILTS: &str = "4 6\n######\n#B#.R#\n##O..#\n######\n";
const UNSOLVABLE: &str = "3 5\n#####\n#ORB#\n#####\n";

#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

fn command(args: &str, input: impl AsRef<[u8]>) -> Command {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).unwrap();
    stdin.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_marble"));
    command.args(args.split_whitespace()).stdin(stdin);
    command
}

fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        code: output.status.code().expect("no signal ends the command"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The output of a call that must succeed quietly.
fn output(args: &str, input: impl AsRef<[u8]>) -> String {
    let run = run(&mut command(args, input));
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{args}");
    run.stdout
}

fn assert_fails(args: &str, input: impl AsRef<[u8]>, code: i32, message: &str) {
    let run = run(&mut command(args, input));
    assert_eq!((run.code, run.stdout.as_str()), (code, ""), "{args}");
    assert!(run.stderr.contains(message), "{args}: {}", run.stderr);
}

#[test]
fn each_variant_has_its_own_answer() {
    let eleven = output("generate --seed 1 --tilts 11", "");
    for (options, answers) in [
        ("", ["2\n", "-1\n", "-1\n"]),
        ("--variant 13459", ["1\n", "0\n", "0\n"]),
        ("--variant 13460", ["2\n", "-1\n", "-1\n"]),
        ("--variant 15644", ["2\nDL\n", "-1\n", "-1\n"]),
        ("--variant 15653", ["2\n", "11\n", "-1\n"]),
        ("--method sequences", ["2\n", "-1\n", "-1\n"]),
        (
            "--method sequences --variant 15644",
            ["2\nDL\n", "-1\n", "-1\n"],
        ),
    ] {
        let solve = |board| output(&format!("solve {options}"), board);
        assert_eq!(
            [TWO_TILTS, &eleven, UNSOLVABLE].map(solve),
            answers,
            "{options}"
        );
    }
}

#[test]
fn sequences_cannot_run_without_a_limit() {
    assert_fails(
        "solve --method sequences --variant 15653",
        TWO_TILTS,
        2,
        "--method bfs",
    );
}

#[test]
fn explain_draws_the_board_after_each_tilt() {
    let expected = "2\n\
        \nStart\n######\n#B#.R#\n##O..#\n######\n\
        \nTilt 1: down\n######\n#B#..#\n##O.R#\n######\n\
        \nTilt 2: left, and red drops\n######\n#B#..#\n##O..#\n######\n";
    assert_eq!(output("solve --explain", TWO_TILTS), expected);
}

#[test]
fn explain_tells_too_deep_from_impossible() {
    let too_deep = output(
        "solve --explain",
        output("generate --seed 1 --tilts 12", ""),
    );
    assert!(
        too_deep.starts_with("-1\n") && too_deep.contains("\nTilt 12: "),
        "{too_deep}"
    );
    assert!(
        too_deep.ends_with("takes 12 tilts, and the limit is 10.\n"),
        "{too_deep}"
    );
    assert!(output("solve --explain", UNSOLVABLE).contains("however long"));
}

#[test]
fn solve_takes_a_windows_file_that_validate_rejects() {
    let saved = TWO_TILTS.replace('\n', "\r\n");
    assert_eq!(output("solve", &saved), "2\n");
    assert_fails(
        "validate",
        &saved,
        1,
        "line 1, column 4: the line ends in a carriage return",
    );
    assert_eq!(output("validate", TWO_TILTS), "");
}

#[test]
fn a_bad_board_is_an_error_to_solve_and_a_verdict_to_validate() {
    for (input, message) in [
        (
            TWO_TILTS.replace('O', "0"),
            "standard input: line 4, column 3: this is the digit 0",
        ),
        ("#".repeat(1 << 20), "the input is over 256 KiB"),
    ] {
        assert_fails("solve", &input, 2, message);
        assert_fails("validate", &input, 1, message);
    }
}

#[test]
fn a_file_takes_the_place_of_standard_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("board.txt"), TWO_TILTS).unwrap();
    let in_folder = |args| run(command(args, UNSOLVABLE).current_dir(&folder));
    assert_eq!(in_folder("solve board.txt").stdout, "2\n");
    assert_eq!(in_folder("solve -").stdout, "-1\n");
    let missing = in_folder("validate missing.txt");
    assert_eq!(missing.code, 2);
    assert!(
        missing.stderr.contains("can't read missing.txt"),
        "{missing:?}"
    );
}

#[test]
fn generate_takes_numbers_and_ranges() {
    let generate = |options| {
        let text = output(&format!("generate --seed 7 {options}"), "");
        let board = Board::parse_strict(text.as_bytes()).unwrap();
        (board.rows(), board.columns(), board.fewest_tilts(None))
    };
    assert!(matches!(
        generate("--rows 6 --columns 9+ --tilts 4-5"),
        (6, 9..=10, Some(4..=5))
    ));
    assert!(matches!(generate("--tilts 15+"), (_, _, Some(15..))));
    assert!(matches!(
        generate("--rows 3-4 --tilts unsolvable"),
        (3..=4, _, None)
    ));
}

#[test]
fn generate_says_why_it_made_nothing() {
    for (options, message) in [
        ("--rows 11", "ask for 3 to 10 rows and columns"),
        ("--rows 8-5", "a rising range"),
        ("--tilts -1", "write `unsolvable` or 11+"),
        (
            "--rows 4 --columns 4 --tilts 11",
            "found no board with a shortest route of 11 tilts",
        ),
    ] {
        assert_fails(&format!("generate --seed 1 {options}"), "", 2, message);
    }
}

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for args in ["solve --explain", "generate --seed 1"] {
        let run = run(command(args, TWO_TILTS).stdout(closed_pipe()));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{args}");
    }
    assert_eq!(run(command("solve", "").stderr(closed_pipe())).code, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let run = run(command("solve", TWO_TILTS).stdout(full));
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("can't write the output"), "{run:?}");
}
