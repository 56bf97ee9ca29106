//! `marble validate`.

use super::failure::Failure;
use super::input::Input;
use crate::Board;

#[derive(Clone, Debug, clap::Args)]
pub(super) struct Validate {
    #[command(flatten)]
    input: Input,
}

impl Validate {
    pub(super) fn run(self) -> Result<(), Failure> {
        let verdict = self.input.read_board(Board::parse_strict)?;
        verdict
            .map(drop)
            .map_err(|fault| Failure::Invalid(self.input, fault))
    }
}
