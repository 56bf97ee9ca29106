//! The examples in each command's help.

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};

use super::Cli;

/// Each command, with the words that call it.
fn commands(command: &Command, above: &[String]) -> Vec<(Vec<String>, Command)> {
    let words = [above, &[command.get_name().into()]].concat();
    let below = command
        .get_subcommands()
        .flat_map(|each| commands(each, &words));
    below.chain([(words.clone(), command.clone())]).collect()
}

/// The commands of a shell line, without their redirections.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| panic!("bad quotes in `{line}`"));
    let arguments = |call: &[String]| {
        let is_argument = |word: &&String| !["<", ">"].contains(&word.as_str());
        call.iter().take_while(is_argument).cloned().collect()
    };
    words.split(|word| word == "|").map(arguments).collect()
}

#[test]
fn every_command_has_examples_and_each_one_parses() {
    let mut grader = Cli::command().disable_help_subcommand(true);
    grader.build();
    for (words, command) in commands(&grader, &[]) {
        let help = command.get_after_help().map(ToString::to_string);
        let help = help.unwrap_or_default();
        let examples = help
            .split("\n\n")
            .find_map(|block| block.strip_prefix("Examples:\n"))
            .unwrap_or_else(|| panic!("{words:?} has no examples"));
        let calls: Vec<_> = examples.lines().flat_map(calls).collect();
        assert!(
            calls.iter().any(|call| call.starts_with(&words)),
            "no example calls {words:?}"
        );
        for call in calls.iter().filter(|call| call[0] != "man") {
            assert_eq!(call[0], "grader", "in the help of {words:?}");
            // An output folder alone stands for the call that it remembers.
            let remembered = (call[1..] == ["grade", "-o", "graded"]).then(|| "class".to_owned());
            if let Err(error) = Cli::try_parse_from(call.iter().chain(&remembered)) {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{call:?}: {error}");
            }
        }
    }
}
