//! From text to a board, whatever the layout of its blanks.

use super::encoding::BYTE_ORDER_MARK;
use super::error::{Fault, ParseError, Place, lines};
use crate::board::{Board, Cell, Marbles, SIDES, Size, Tile};

pub(super) fn read(text: &str) -> Result<Board, ParseError> {
    let mut lines = lines(text)
        .zip(1..)
        .filter_map(|(text, number)| Line::new(text, number));
    let header = lines.next().ok_or(Fault::Empty.at(Place::START))?;
    let size = read_size(&header)?;

    let mut grid = Grid {
        size,
        open: 0,
        pieces: Vec::new(),
    };
    let mut last_line = header.end.line;
    for row in 0..size.rows {
        let Some(line) = lines.next() else {
            let fault = Fault::MissingRows {
                found: row,
                expected: size.rows,
            };
            return Err(fault.at(Place {
                line: last_line + 1,
                column: 1,
            }));
        };
        grid.read_row(row, &line)?;
        last_line = line.end.line;
    }
    if let Some(line) = lines.next() {
        return Err(Fault::TextAfterRows(size.rows).at(line.place(0)));
    }
    grid.finish().map_err(|fault| fault.at(header.place(0)))
}

/// Besides white space, these come unseen from web pages, joined files and DOS editors.
fn is_blank(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '\u{200b}' | BYTE_ORDER_MARK | '\u{1a}')
}

/// The visible symbols of a line, each with its place in the input.
struct Line {
    symbols: Vec<(char, Place)>,
    /// The place just after the last symbol.
    end: Place,
}

impl Line {
    /// `None` for a blank line.
    fn new(text: &str, line: usize) -> Option<Self> {
        let places = (1..).map(|column| Place { line, column });
        let symbols: Vec<_> = text
            .chars()
            .zip(places)
            .filter(|&(symbol, _)| !is_blank(symbol))
            .collect();
        let column = symbols.last()?.1.column + 1;
        Some(Self {
            symbols,
            end: Place { line, column },
        })
    }

    fn place(&self, index: usize) -> Place {
        self.symbols
            .get(index)
            .map_or(self.end, |&(_, place)| place)
    }
}

fn read_size(header: &Line) -> Result<Size, ParseError> {
    let mut words = header
        .symbols
        .chunk_by(|left, right| left.1.column + 1 == right.1.column);
    let mut side = |name| {
        read_side(
            words.next().ok_or(Fault::NoSide(name).at(header.end))?,
            name,
        )
    };
    let size = Size {
        rows: side("rows")?,
        columns: side("columns")?,
    };
    if let Some(extra) = words.next() {
        return Err(Fault::TextAfterSize.at(extra[0].1));
    }
    if size.has_room() {
        Ok(size)
    } else {
        Err(Fault::NoRoom.at(header.place(0)))
    }
}

fn read_side(word: &[(char, Place)], name: &'static str) -> Result<u8, ParseError> {
    let mut side = 0_u8;
    for &(symbol, place) in word {
        let digit = symbol.to_digit(10).ok_or(Fault::NoSide(name).at(place))?;
        side = side.saturating_mul(10).saturating_add(digit as u8);
    }
    if SIDES.contains(&side) {
        Ok(side)
    } else {
        Err(Fault::SideOutOfRange(name).at(word[0].1))
    }
}

/// The part of a board that has been read so far.
struct Grid {
    size: Size,
    open: u128,
    pieces: Vec<(Tile, Cell, Place)>,
}

impl Grid {
    fn read_row(&mut self, row: u8, line: &Line) -> Result<(), ParseError> {
        let Size { rows, columns } = self.size;
        // Symbols come before length, and length before the border, since an earlier fault of
        // these tends to cause the later ones.
        let tiles = line.symbols.iter().map(|&(symbol, place)| {
            Tile::from_symbol(symbol).ok_or(Fault::UnknownSymbol(symbol).at(place))
        });
        let tiles = tiles.collect::<Result<Vec<_>, _>>()?;

        if tiles.len() != columns.into() {
            let swapped = row == 0 && tiles.len() == rows.into();
            let fault = Fault::RowLength {
                found: tiles.len(),
                expected: columns,
                swapped,
            };
            return Err(fault.at(line.place(columns.into())));
        }

        for (column, tile) in (0..).zip(tiles).filter(|&(_, tile)| tile != Tile::Wall) {
            let (cell, place) = (Cell::at(row, column), line.place(column.into()));
            if row == 0 || row == rows - 1 || column == 0 || column == columns - 1 {
                return Err(Fault::GapInBorder(tile).at(place));
            }
            if let Some((_, first)) = self.find(tile) {
                return Err(Fault::SecondPiece { piece: tile, first }.at(place));
            }
            if tile != Tile::Floor {
                self.pieces.push((tile, cell, place));
            }
            self.open |= cell.bit();
        }
        Ok(())
    }

    fn find(&self, piece: Tile) -> Option<(Cell, Place)> {
        let &(_, cell, place) = self.pieces.iter().find(|&&(tile, ..)| tile == piece)?;
        Some((cell, place))
    }

    fn finish(self) -> Result<Board, Fault> {
        let cell = |piece| {
            self.find(piece)
                .map(|(cell, _)| cell)
                .ok_or(Fault::MissingPiece(piece))
        };
        Ok(Board {
            size: self.size,
            open: self.open,
            hole: cell(Tile::Hole)?,
            marbles: Marbles {
                red: cell(Tile::Red)?,
                blue: cell(Tile::Blue)?,
            },
        })
    }
}
