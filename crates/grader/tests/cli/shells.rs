//! Completions in real shells, and the manual in `man`.

use std::fs;

use crate::desk::{Desk, Run, have};

/// Prints what Tab offers at the end of `$1`.
const BASH: &str = r#"
source ./script
read -ra COMP_WORDS <<<"$1"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_grader grader "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "${COMPREPLY[@]}"
"#;

/// zsh completes only on a terminal, so this types into one, and has `print` show the line.
const ZSH: &str = r#"
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'bindkey -e; autoload -U compinit; compinit -u -D; source ./script'
zpty -w shell "$1"$'\t\C-aprint >line -- \nexit'
while zpty -r shell ignored; do :; done
cat line
"#;

const FISH: &str = "source ./script; complete --do-complete $argv[1]";

fn completes(shell: &str, call: &[&str]) {
    if !have(&[shell]) {
        return;
    }
    let desk = Desk::new();
    desk.write(
        "script",
        &desk.grader(&["completions", shell]).exits(0).stdout,
    );
    desk.write("solution.c", "");
    desk.write("week3/1.in", "");
    for (typed, offered) in [
        ("grader stre", "stress"),
        ("grader test --time-l", "--time-limit"),
        ("grader test --compare tok", "tokens"),
        ("grader test --reference solu", "solution.c"),
        ("grader test -p wee", "week3"),
        ("grader init demo --example marble-e", "marble-escape-"),
        ("grader marble solve --method seq", "sequences"),
    ] {
        let mut command = desk.command(shell);
        command.env("HOME", &desk.root).env("TERM", "xterm");
        let run = Run::of(command.args(call).arg(typed));
        assert!(run.stdout.contains(offered), "{typed}: {}", run.text());
    }
}

#[test]
fn bash_completes() {
    completes("bash", &["-c", BASH, "bash"]);
}

#[test]
fn zsh_completes() {
    completes("zsh", &["-f", "-c", ZSH, "zsh"]);
}

#[test]
fn fish_completes() {
    completes("fish", &["--no-config", "-c", FISH]);
}

#[test]
fn man_shows_every_commands_flags_and_examples() {
    if !cfg!(target_os = "linux") || !have(&["man", "groff"]) {
        return;
    }
    let desk = Desk::new();
    desk.grader(&["manual", "-o", "man/man1"]).exits(0);
    let pages = fs::read_dir(desk.path("man/man1")).unwrap();
    let pages: Vec<_> = pages.map(|page| page.unwrap().path()).collect();
    assert!(pages.contains(&desk.path("man/man1/grader-marble-solve.1")));
    for page in pages {
        let name = page.file_stem().unwrap().to_str().unwrap();
        let words: Vec<_> = name.split('-').skip(1).collect();
        let printed = desk.grader(&[&["manual"], &words[..]].concat());
        assert_eq!(printed.stdout, fs::read_to_string(&page).unwrap());

        let mut man = desk.command("man");
        man.env("MANPATH", desk.path("man")).env("MANWIDTH", "160");
        let shown = Run::of(man.env("LC_ALL", "C").args(["--warnings", name]));
        assert_eq!(shown.exits(0).stderr, "", "{name}");
        let help = desk.grader(&[&words[..], &["-h"]].concat()).stdout;
        let flags = help
            .split([' ', '\n', ','])
            .filter(|word| word.starts_with("--"));
        let flags = flags.filter_map(|flag| flag.split(['[', '=']).next());
        let examples = help.lines().filter(|line| line.starts_with("  grader "));
        for text in flags.chain(examples) {
            shown.says(text);
        }
    }
    desk.grader(&["manual", "tset"])
        .exits(2)
        .says("no command `tset`; choose from test, ");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for args in [&["manual"][..], &["completions", "bash"]] {
        let full = fs::File::create("/dev/full").unwrap();
        Run::of(
            Desk::new()
                .command(crate::desk::GRADER)
                .args(args)
                .stdout(full),
        )
        .exits(2)
        .says("can't write to standard output");
    }
}
