//! Mounts the bundled puzzle's own command line, so that an installed grader serves its problems alone.

pub(super) use marble_escape::cli::Command as Args;
