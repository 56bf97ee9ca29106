//! Writes the bundled cases: `cargo run -p marble-escape --example cases -- FOLDER`.

mod drawn;
mod generated;
mod workload;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Parser;
use marble_escape::{Board, TILT_LIMIT};

/// Write the cases of Marble Escape 2
#[derive(Parser)]
struct Args {
    /// The problem's folder, such as cases/marble-escape-2
    folder: PathBuf,
}

struct Case {
    /// The path from the problem's folder, without an extension.
    name: String,
    board: Board,
}

impl Case {
    /// The path and the contents of the input file and of the answer file.
    fn files(&self) -> [(PathBuf, String); 2] {
        let tilts = self.board.fewest_tilts(Some(TILT_LIMIT));
        let answer = tilts.map_or("-1\n".into(), |tilts| format!("{tilts}\n"));
        [("in", self.board.to_string()), ("out", answer)]
            .map(|(extension, text)| (Path::new(&self.name).with_extension(extension), text))
    }
}

fn cases() -> Vec<Case> {
    let drawn = drawn::cases().into_iter().map(|(case, _)| case);
    drawn.chain(generated::cases()).collect()
}

fn main() -> io::Result<()> {
    let Args { folder } = Args::parse();
    let cases = cases();
    for (path, text) in cases.iter().flat_map(Case::files) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        fs::write(path, text)?;
    }
    eprintln!("Wrote {} cases to {}.", cases.len(), folder.display());
    Ok(())
}
