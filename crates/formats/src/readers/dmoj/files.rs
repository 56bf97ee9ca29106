//! Finds the files that init.yml names, in the problem's folder or else in its archive.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use grader_files::archive::{Archive, Links};
use grader_files::{TempFolder, stays_inside, with_unix_lines};
use grader_model::{Copies, Problem};
use oj_sandbox::Bytes;

use super::config::Config;
use crate::archive::ZIP_LIMITS;
use crate::error::{ProblemError, Result};
use crate::scan::paths::within;
use crate::scan::text::read_start;
use crate::scan::yaml::Node;

/// A text file is converted in memory.
const LARGEST_TEXT: Bytes = Bytes::mib(1024);
/// The folder, among the copies, of the files that are not the archive's own.
const MADE: &str = ".made";

pub(super) struct DataFiles<'a> {
    pub root: &'a Path,
    /// The archive's path from `root`, and the names of its files.
    pub archive: Option<(PathBuf, Vec<String>)>,
    copies: Option<TempFolder>,
    /// The canonical files in the problem's folder that have been used.
    used: Vec<PathBuf>,
    /// Each text file that has been used, and the file that holds it with Unix line ends.
    texts: HashMap<PathBuf, PathBuf>,
    made: usize,
}

impl<'a> DataFiles<'a> {
    /// Unpacks the archive, if there is one.
    pub(super) fn open(root: &'a Path, config: &Config) -> Result<Self> {
        let mut files = Self {
            root,
            archive: None,
            copies: None,
            used: Vec::new(),
            texts: HashMap::new(),
            made: 0,
        };
        let Some(node) = config.get("archive") else {
            return Ok(files);
        };
        let zip = files.in_folder(node)?;
        let refused = |cause| ProblemError::Zip(zip.clone(), cause);
        let archive =
            Archive::open_zip(&zip, ZIP_LIMITS.entries).map_err(|it| refused(it.into()))?;
        let unpacked = archive
            .extract(ZIP_LIMITS.inflated, Links::Refuse)
            .map_err(refused)?;
        let names = archive.entries.into_iter().map(|entry| entry.path);
        let names = names.filter(|name| unpacked.folder.join(name).is_file());
        files.archive = Some((node.text()?.into(), names.collect()));
        files.copies = Some(unpacked);
        files.used.push(zip);
        Ok(files)
    }

    /// The absolute path of a file that must be in the problem's folder.
    pub(super) fn in_folder(&self, node: &Node) -> Result<PathBuf> {
        let path = self.root.join(relative(node.text()?, node)?);
        match path.is_file() {
            true => within(self.root, &path),
            false => Err(node.is_not("a file in the problem's folder")),
        }
    }

    /// The absolute path of the file `name`, which `node` is the reason to look for.
    pub(super) fn find(&mut self, name: &str, node: &Node) -> Result<PathBuf> {
        let path = relative(name, node)?;
        if self.root.join(path).is_file() {
            let real = within(self.root, &self.root.join(path))?;
            self.used.push(real.clone());
            return Ok(real);
        }
        let unpacked = self.archive.as_ref().and(self.copies.as_ref());
        let found = unpacked
            .map(|it| it.folder.join(path))
            .filter(|it| it.is_file());
        let nor = if unpacked.is_some() {
            " or its archive"
        } else {
            ""
        };
        found.ok_or_else(|| {
            node.error(format!(
                "there is no {name:.200?} in the problem's folder{nor}; add it, or correct the name"
            ))
        })
    }

    /// The same for an input or an answer, which DMOJ gives Unix line ends unless it is binary.
    pub(super) fn case_file(
        &mut self,
        name: &str,
        node: &Node,
        is_binary: bool,
    ) -> Result<PathBuf> {
        let path = self.find(name, node)?;
        if is_binary {
            return Ok(path);
        }
        if let Some(known) = self.texts.get(&path) {
            return Ok(known.clone());
        }
        let shown = self.root.join(name);
        let text =
            read_start(&path, LARGEST_TEXT.0 + 1).map_err(ProblemError::unreadable(&shown))?;
        if text.len() as u64 > LARGEST_TEXT.0 {
            return Err(ProblemError::layout(
                shown,
                format!("is over {LARGEST_TEXT}; set `binary_data` to use it as it is"),
            ));
        }
        let mut usable = path.clone();
        if let Some(converted) = with_unix_lines(&text) {
            usable = self.new_file()?;
            fs::write(&usable, converted).map_err(|cause| self.no_room(cause))?;
        }
        self.texts.insert(path, usable.clone());
        Ok(usable)
    }

    /// The file in the problem's folder that `name` is, or is packed in.
    pub(super) fn holder(&self, name: &str) -> PathBuf {
        match &self.archive {
            Some((archive, _)) if !self.root.join(name).is_file() => archive.clone(),
            _ => name.into(),
        }
    }

    /// An unused path among the copies.
    pub(super) fn new_file(&mut self) -> Result<PathBuf> {
        let copies = self.copies.take().map_or_else(TempFolder::new, Ok);
        let copies = copies.map_err(|cause| self.no_room(cause))?;
        let folder = self.copies.insert(copies).folder.join(MADE);
        if self.made == 0 {
            fs::create_dir(&folder).map_err(|cause| self.no_room(cause))?;
        }
        self.made += 1;
        Ok(folder.join(self.made.to_string()))
    }

    fn no_room(&self, cause: std::io::Error) -> ProblemError {
        let cause =
            format!("needs temporary copies of its cases: {cause}; check that TMPDIR has room");
        ProblemError::layout(self.root.into(), cause)
    }

    /// Gives the problem the copies to keep, and hides them and their originals from programs.
    pub(super) fn hand_over(mut self, problem: &mut Problem) {
        self.used.sort();
        self.used.dedup();
        problem.settings_files.extend_from_slice(&self.used);
        problem.private.extend(self.used);
        problem
            .private
            .extend(self.copies.iter().map(|it| it.folder.clone()));
        let source = self
            .archive
            .map_or(self.root.into(), |(archive, _)| self.root.join(archive));
        problem.copies = self.copies.map(|temporary| Copies { temporary, source });
    }
}

fn relative<'n>(name: &'n str, node: &Node) -> Result<&'n Path> {
    let path = Path::new(name.trim_start_matches("./"));
    let outside = || {
        node.error(format!(
            "{name:.200?} leads out of the problem's folder; put the file inside"
        ))
    };
    stays_inside(path).then_some(path).ok_or_else(outside)
}
