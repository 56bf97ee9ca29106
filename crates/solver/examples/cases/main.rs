//! Writes the bundled cases: `cargo run -p marble-escape --example cases -- cases`.

mod drawn;
mod generated;
mod routes;
mod workload;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Parser;
use marble_escape::{Board, TILT_LIMIT};

/// Write the cases of the bundled problems
#[derive(Parser)]
struct Args {
    /// The folder that holds each problem's folder
    folder: PathBuf,
}

#[derive(Clone, Copy)]
enum Problem {
    /// The answer is the number of tilts.
    Count,
    /// The answer is the number of tilts, and a route.
    Route,
}

impl Problem {
    const ALL: [Self; 2] = [Self::Count, Self::Route];

    fn folder(self) -> &'static str {
        match self {
            Self::Count => "marble-escape-2",
            Self::Route => "marble-escape-3",
        }
    }

    fn cases(self) -> Vec<Case> {
        match self {
            Self::Count => {
                let drawn = drawn::cases().into_iter().map(|(case, _)| case);
                drawn.chain(generated::cases()).collect()
            }
            Self::Route => routes::cases(),
        }
    }

    /// The path and the contents of the input file and of the answer file.
    fn files(self, case: &Case) -> [(PathBuf, String); 2] {
        let answer = match (self, case.board.shortest_route(Some(TILT_LIMIT))) {
            (_, None) => "-1\n".into(),
            (Self::Count, Some(route)) => format!("{}\n", route.len()),
            (Self::Route, Some(route)) => {
                let letters: String = route.iter().map(|direction| direction.letter()).collect();
                format!("{}\n{letters}\n", route.len())
            }
        };
        [("in", case.board.to_string()), ("out", answer)]
            .map(|(extension, text)| (Path::new(&case.name).with_extension(extension), text))
    }
}

struct Case {
    /// The path from the problem's folder, without an extension.
    name: String,
    board: Board,
}

fn main() -> io::Result<()> {
    let root = Args::parse().folder;
    for problem in Problem::ALL {
        let (folder, cases) = (root.join(problem.folder()), problem.cases());
        for (path, text) in cases.iter().flat_map(|case| problem.files(case)) {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, text)?;
        }
        eprintln!("Wrote {} cases to {}.", cases.len(), folder.display());
    }
    Ok(())
}
