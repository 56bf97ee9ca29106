//! Compares a program's output with the answer, as a stream.
