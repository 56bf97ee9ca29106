//! Syntax trees of source files, by tree-sitter.
//!
//! Choose a [`Grammar`], [`parse`](Grammar::parse) a text, and [`walk`] the tree. A text that the
//! grammar can't follow still has a tree, in which [`Node::has_error`] is true.
//!
//! This crate is internal to `oj-grader`, and its interface may change in any release.

#![allow(missing_docs)]

mod grammar;
mod mutate;
mod names;
mod normalised;
mod walk;

pub use grammar::{Grammar, ParseError};
pub use mutate::{Mutation, mutations};
pub use names::{Code, Mention, Name, NameError, Origin, Source};
pub use normalised::{NormalToken, Role};
pub use tree_sitter::{Node, Point, Tree, TreeCursor};
pub use walk::{Walk, children, walk};
