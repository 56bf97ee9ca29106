//! Mounts the bundled puzzle's own command line, so that an installed grader serves its problems alone.

pub(super) use marble_escape::cli::Command as Args;

/// Makes the examples say `grader marble`, since `marble` itself may not be installed.
pub(super) fn mounted(command: clap::Command) -> clap::Command {
    let examples = command.get_after_help().map(ToString::to_string);
    let examples = examples.unwrap_or_default();
    command
        .after_help(examples.replace(" marble ", " grader marble "))
        .mut_subcommands(mounted)
}
