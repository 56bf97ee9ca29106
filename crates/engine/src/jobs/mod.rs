//! One module for each thing that the engine can be asked to do, and what several of them share.

pub(crate) mod add;
mod case_writer;
pub(crate) mod expect;
pub(crate) mod generate;
pub(crate) mod judge;
pub(crate) mod kit;
pub(crate) mod run;
pub(crate) mod stress;
pub(crate) mod tools;
pub(crate) mod unit_listing;
pub(crate) mod verify;
