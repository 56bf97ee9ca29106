//! The `grader` command.

fn main() -> std::process::ExitCode {
    oj_grader::main()
}
