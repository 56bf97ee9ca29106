//! An online judge for your own machine.

mod compare;
mod problem;
mod report;
