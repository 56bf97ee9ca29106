//! Where `--json`, `--junit` and `--gradescope` go.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use crate::judge::Report;
use crate::report::{gradescope, json, junit};

type Format = fn(&Report, &mut dyn Write) -> io::Result<()>;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct ReportOptions {
    /// Write a JSON report; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a JUnit XML report, likewise
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write Gradescope's results.json, likewise
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
}

/// A report's file, opened before the slow work so that a bad path costs nothing.
pub(super) struct Destination {
    path: PathBuf,
    format: Format,
    file: Option<File>,
}

impl ReportOptions {
    fn asked(&self) -> impl Iterator<Item = (&'static str, &Path, Format)> {
        let all = [
            ("--json", &self.json, json::write as Format),
            ("--junit", &self.junit, junit::write),
            ("--gradescope", &self.gradescope, gradescope::write),
        ];
        all.into_iter()
            .filter_map(|(flag, path, format)| Some((flag, path.as_deref()?, format)))
    }

    pub(super) fn takes_stdout(&self) -> bool {
        self.asked().any(|(_, path, _)| is_stdout(path))
    }

    /// The canonical paths of the reports that earlier runs have left.
    pub(super) fn existing(&self) -> Vec<PathBuf> {
        let files = self
            .asked()
            .filter(|(_, path, _)| !is_stdout(path) && path.is_file());
        files
            .filter_map(|(_, path, _)| path.canonicalize().ok())
            .collect()
    }

    /// Refuses to write two reports to one place, or one over anything in `precious`.
    pub(super) fn check(&self, precious: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
        let place = |path: &Path| (!is_stdout(path)).then(|| resolved(path));
        let mut taken = HashMap::new();
        for (flag, path, _) in self.asked() {
            if let Some((earlier, named)) = taken.insert(place(path), (flag, path)) {
                bail!(
                    "{earlier} and {flag} both name {}; give each its own file",
                    named.display()
                );
            }
        }
        match self.existing().into_iter().find(|path| precious(path)) {
            Some(path) => bail!(
                "{} is part of the program or the problem; write the report elsewhere",
                path.display()
            ),
            None => Ok(()),
        }
    }

    pub(super) fn open(&self) -> anyhow::Result<Vec<Destination>> {
        let open = |(_, path, format): (_, &Path, Format)| {
            let create = || {
                path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                File::create(path)
            };
            let file = (!is_stdout(path))
                .then(create)
                .transpose()
                .map_err(|cause| unwritable(path, &cause))?;
            Ok(Destination {
                path: path.into(),
                format,
                file,
            })
        };
        self.asked().map(open).collect()
    }
}

impl Destination {
    pub(super) fn write(self, report: &Report) -> anyhow::Result<()> {
        let mut out = BufWriter::new(match self.file {
            Some(file) => Box::new(file) as Box<dyn Write>,
            None => Box::new(io::stdout()),
        });
        match (self.format)(report, &mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(unwritable(&self.path, &cause))
            }
            _ => Ok(()),
        }
    }
}

fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]
        .iter()
        .any(|name| path == *name)
}

/// The canonical path that a file has, or will have once it is made.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |above: &Path| {
        let (mut real, rest) = (above.canonicalize().ok()?, path.strip_prefix(above).ok()?);
        real.extend(rest);
        Some(real)
    };
    let real = path.ancestors().find_map(through);
    real.unwrap_or(path)
}

fn unwritable(path: &Path, cause: &io::Error) -> anyhow::Error {
    let remedy = match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space there",
        _ => "name a file in a folder that you can write to",
    };
    anyhow!(
        "can't write the report {}: {cause}; {remedy}",
        path.display()
    )
}
