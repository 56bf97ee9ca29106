//! Where `--json`, `--junit` and `--gradescope` go.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{anyhow, bail};
use grader_engine::{Options, Settings};
use grader_files::{resolved, write_remedy};
use grader_model::Report;
use grader_report::baseline::Changes;
use grader_report::{Writer, gradescope, json, junit};

/// Every flag that names a report's file.
pub(super) const REPORT_FLAGS: [&str; 3] = ["--json", "--junit", "--gradescope"];
const WRITERS: [Writer; 3] = [json::write, junit::write, gradescope::write];

type Contents<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// The reports that the flags ask for.
pub(super) struct Reports(Vec<(&'static str, PathBuf, Writer)>);

/// A report's file, opened before the slow work so that a bad path costs nothing.
pub(super) struct Destination {
    flag: &'static str,
    path: PathBuf,
    writer: Writer,
    /// The open file, or `None` for standard output.
    file: Option<File>,
    /// Whether we made the file. It is then removed if the command ends before it has started its work.
    is_unused: AtomicBool,
}

impl Reports {
    /// `paths` are the values of the first so many of [`REPORT_FLAGS`].
    pub(super) fn new(paths: &[&Option<PathBuf>]) -> Self {
        let all = REPORT_FLAGS.into_iter().zip(paths).zip(WRITERS);
        Self(
            all.filter_map(|((flag, &path), writer)| Some((flag, path.clone()?, writer)))
                .collect(),
        )
    }

    pub(super) fn takes_stdout(&self) -> bool {
        self.0.iter().any(|(_, path, _)| is_stdout(path))
    }

    /// Each flag with the canonical path of its file, whether or not that is there yet.
    pub(super) fn flags_and_files(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        self.0
            .iter()
            .filter(|(_, path, _)| !is_stdout(path))
            .map(|(flag, path, _)| (*flag, resolved(path)))
    }

    /// Tells the engine of the files, which are no part of the problem or of a program.
    pub(super) fn add_to(&self, options: Options) -> Options {
        let report_files = self.flags_and_files().map(|(_, file)| file).collect();
        Options {
            report_files,
            ..options
        }
    }

    /// Drops the JSON report if it goes to this canonical path, since that file is written anyway.
    pub(super) fn without_json_at(mut self, written: &Path) -> Self {
        self.0
            .retain(|(flag, path, _)| *flag != REPORT_FLAGS[0] || resolved(path) != written);
        self
    }

    /// Refuses to write two reports to one place, or one over a file for which `is_input` holds.
    pub(super) fn check(&self, is_input: impl Fn(&Path) -> bool) -> anyhow::Result<()> {
        let mut taken = HashMap::new();
        for (flag, path, _) in &self.0 {
            if let Some((earlier, named)) =
                taken.insert((!is_stdout(path)).then(|| resolved(path)), (flag, path))
            {
                bail!(
                    "{earlier} and {flag} both name {}; give each its own file",
                    named.display()
                );
            }
        }
        let mut files = self.flags_and_files().map(|(_, file)| file);
        match files.find(|path| path.is_file() && is_input(path)) {
            Some(path) => bail!(
                "{} belongs to a program, the problem or another input; write the report elsewhere",
                path.display()
            ),
            None => Ok(()),
        }
    }

    /// Runs [`Self::check`] with these inputs: the problem's files and `programs`.
    pub(super) fn check_against(
        &self,
        settings: &Settings,
        programs: &[PathBuf],
    ) -> anyhow::Result<()> {
        self.check(|path| programs.iter().any(|own| own == path) || settings.is_input(path))
    }

    /// Opens every file, but leaves an earlier report as it is until [`Destination::clear`].
    fn open(&self) -> anyhow::Result<Vec<Destination>> {
        let open = |(flag, path, writer): &(&'static str, PathBuf, Writer)| {
            let is_new = !is_stdout(path) && path.symlink_metadata().is_err();
            let create = || {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                File::options()
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(path)
            };
            let file = (!is_stdout(path))
                .then(create)
                .transpose()
                .map_err(|cause| unwritable(path, &cause))?;
            Ok(Destination {
                flag,
                path: path.clone(),
                writer: *writer,
                file,
                is_unused: AtomicBool::new(is_new),
            })
        };
        self.0.iter().map(open).collect()
    }
}

impl Destination {
    /// Empties the file, so that an earlier report can't pass for this run's if we are killed.
    fn clear(&self) {
        self.is_unused.store(false, Ordering::Relaxed);
        if let Some(mut file) = self.file.as_ref() {
            // A pipe or a device has nothing to empty.
            let _ = file.set_len(0).and_then(|()| file.rewind());
        }
    }

    pub(super) fn write_with(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.clear();
        let mut out = BufWriter::new(match &self.file {
            Some(file) => Box::new(file) as Box<dyn Write>,
            None => Box::new(io::stdout()),
        });
        match write(&mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(unwritable(&self.path, &cause))
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.is_unused.load(Ordering::Relaxed) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// A command's open reports. They are opened once the engine has said which files are inputs, and
/// cleared from the engine's events.
#[derive(Default)]
pub(super) struct Destinations(OnceLock<Vec<Destination>>);

impl Destinations {
    pub(super) fn open(&self, reports: &Reports) -> anyhow::Result<()> {
        let opened = reports.open()?;
        self.0.get_or_init(|| opened);
        Ok(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Destination> {
        self.0.get().into_iter().flatten()
    }

    pub(super) fn clear(&self) {
        self.iter().for_each(Destination::clear);
    }

    /// Writes each report. One that can't be written doesn't cost the others.
    pub(super) fn write(&self, report: &Report) -> anyhow::Result<()> {
        self.write_each(|each, out| (each.writer)(report, out))
    }

    /// Writes reports that are more than one `Report`.
    pub(super) fn write_as(&self, json: Contents, junit: Contents) -> anyhow::Result<()> {
        self.write_each(|each, out| {
            if each.flag == REPORT_FLAGS[0] {
                json(out)
            } else {
                junit(out)
            }
        })
    }

    /// Writes one problem's reports, and adds to the JSON how it differs from a baseline.
    pub(super) fn write_compared(
        &self,
        report: &Report,
        changes: Option<&Changes>,
    ) -> anyhow::Result<()> {
        self.write_each(|each, out| match each.flag == REPORT_FLAGS[0] {
            true => json::write_compared(report, changes, out),
            false => (each.writer)(report, out),
        })
    }

    fn write_each(
        &self,
        write: impl Fn(&Destination, &mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let written = Vec::from_iter(
            self.iter()
                .map(|each| each.write_with(|out| write(each, out))),
        );
        written.into_iter().collect()
    }
}

fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]
        .iter()
        .any(|name| path == *name)
}

/// Whether a file holds one of our reports, or was opened for one by a run that was cut short.
pub(super) fn is_earlier_report(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    start.retain(|byte| !byte.is_ascii_whitespace());
    match read {
        Ok(0) => path
            .extension()
            .is_some_and(|kind| kind == "json" || kind == "xml"),
        _ => {
            start.starts_with(br#"{"kind":"report""#)
                || start.starts_with(br#"{"kind":"suite""#)
                || start.windows(11).any(|part| part == b"<testsuites")
        }
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> anyhow::Error {
    let remedy = write_remedy(cause, "name a file in a folder that you can write to");
    anyhow!(
        "can't write the report {}: {cause}; {remedy}",
        path.display()
    )
}
