//! The solver on the bundled problems, with each case as a test.

use std::process::ExitCode;

const MARBLE: &str = env!("CARGO_BIN_EXE_marble");

fn main() -> ExitCode {
    oj_grader::Suite::new()
        .problem("../../cases/marble-escape-2", [MARBLE, "solve"])
        .problem(
            "../../cases/marble-escape-3",
            [MARBLE, "solve", "--variant", "15644"],
        )
        .run()
}
