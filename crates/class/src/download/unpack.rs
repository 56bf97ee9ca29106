//! Makes one student's clean copy in memory, trusting nothing that their files say of themselves.

use std::collections::{BTreeMap, HashSet};

use grader_files::archive::names::{leads_out, normalised};
use grader_files::archive::{ArchiveError, EntryKind};
use grader_files::is_compiled;
use grader_model::some_of;
use unicode_normalization::UnicodeNormalization;

use super::kinds::{FileClassifier, FileKind, PLACEHOLDER, file_name, is_in_junk, stem};
use super::refusal::{
    DEEPEST_ARCHIVE, DEEPEST_FOLDER, LONGEST_NAME, LONGEST_PATH, MOST_BYTES, MOST_ENTRIES,
    MOST_FILES, MOST_OPTIONAL_BYTES, MOST_OPTIONAL_FILES, NotGradable,
};
use super::source::{EntryRef, FileSource};
use super::{CleanCopy, HandIn, wrappers};

/// The content of each file, by its path.
pub(super) type FileContents = BTreeMap<String, Vec<u8>>;

/// How the paths that Python installs in a virtual environment begin.
const INSTALLED: &str = "bin/ Scripts/ lib Lib/ include/ share/ pyvenv.cfg";

struct Unpacker<'a> {
    classifier: &'a FileClassifier,
    bytes_left: u64,
    files_read: usize,
    entries_seen: usize,
    optional_bytes_left: u64,
    optional_files_read: usize,
    /// The documents and libraries that there was no room for.
    left_out: Vec<String>,
    compiled: Vec<String>,
    /// Why archives didn't open. These errors matter only if there is no source elsewhere.
    unopened: Vec<NotGradable>,
    notes: Vec<String>,
}

pub(super) fn clean_copy(
    source: &FileSource,
    classifier: &FileClassifier,
    hand_in: &HandIn,
) -> Result<CleanCopy, NotGradable> {
    let mut unpacker = Unpacker {
        classifier,
        bytes_left: MOST_BYTES.0,
        files_read: 0,
        entries_seen: 0,
        optional_bytes_left: MOST_OPTIONAL_BYTES.0,
        optional_files_read: 0,
        left_out: Vec::new(),
        compiled: Vec::new(),
        unopened: Vec::new(),
        notes: hand_in.notes.clone(),
    };
    let mut files = unpacker.read_files(source, &hand_in.entries, &[])?;
    wrappers::drop_unused_folders(&mut files, classifier);
    let is_work = |path: &String| classifier.takes_any_files || classifier.is_source(path);
    if !files.keys().any(is_work) {
        return Err(unpacker.no_source(files));
    }
    let (mut files, wrapper) = wrappers::remove(files, classifier);
    let optional = files.keys().filter(|path| classifier.is_optional(path));
    for path in Vec::from_iter(optional.cloned()) {
        let below = format!("{path}/");
        let is_folder = files
            .range(below.clone()..)
            .next()
            .is_some_and(|(other, _)| other.starts_with(&below));
        if is_folder || check_path(&path, &files).is_err() {
            files.remove(&path);
            unpacker.left_out.push(shortened(&path));
        }
    }
    if files.is_empty() {
        return Err(unpacker.no_source(files));
    }
    files.keys().try_for_each(|path| check_path(path, &files))?;
    let mut notes = unpacker.notes;
    for why in unpacker.unopened {
        notes.push(format!("left out: {why}"));
    }
    if !unpacker.left_out.is_empty() {
        let names = some_of(&unpacker.left_out);
        notes.push(format!("left out, as too large or unreadable: {names}"));
    }
    let fingerprint = fingerprint(&files, classifier);
    let files = BTreeMap::from_iter(files.into_iter().map(|(path, bytes)| (path.into(), bytes)));
    Ok(CleanCopy {
        files,
        notes,
        wrapper,
        fingerprint,
    })
}

fn fingerprint(files: &FileContents, classifier: &FileClassifier) -> blake3::Hash {
    let without_cr = |(_, content): (_, &Vec<u8>)| {
        let mut hasher = blake3::Hasher::new();
        for part in content.trim_ascii().split(|&byte| byte == b'\r') {
            hasher.update(part);
        }
        *hasher.finalize().as_bytes()
    };
    let has_source = files.keys().any(|path| classifier.is_source(path));
    let own = files
        .iter()
        .filter(|(path, _)| !has_source || !classifier.is_optional(path));
    let mut contents = Vec::from_iter(own.map(without_cr));
    contents.sort_unstable();
    blake3::hash(contents.as_flattened())
}

impl Unpacker<'_> {
    /// `within` names the student's archives around `source`, and is empty for the download itself.
    fn read_files(
        &mut self,
        source: &FileSource,
        entries: &[EntryRef],
        within: &[&str],
    ) -> Result<FileContents, NotGradable> {
        let (mut files, mut archives) = (FileContents::new(), Vec::new());
        for (entry, path) in self.wanted(source, entries)? {
            if self.classifier.is_optional(&path) {
                self.read_optional(source, entry, path, &mut files);
                continue;
            }
            let content = source
                .read(entry, self.bytes_left)
                .map_err(|error| refusal(error, &path, within.last()))?;
            self.bytes_left -= content.len() as u64;
            match self.classifier.kind(&path) {
                FileKind::Archive => archives.push((path, content)),
                FileKind::Other if is_compiled(&content) => self.compiled.push(path),
                _ => add(&mut files, path, content)?,
            }
        }
        let loose = HashSet::<_>::from_iter(files.keys().map(|path| file_name(path).to_owned()));
        for (path, content) in archives {
            let inner = match self.open(content, &[within, &[&path]].concat()) {
                Err(
                    why @ (NotGradable::Damaged(_)
                    | NotGradable::Encrypted(_)
                    | NotGradable::Unsupported(_)),
                ) => {
                    self.unopened.push(why);
                    continue;
                }
                opened => opened?,
            };
            // A second copy of each source would be linked with the first.
            let sources = inner.keys().filter(|path| self.classifier.is_source(path));
            let mut sources = sources.peekable();
            if sources.peek().is_some() && sources.all(|path| loose.contains(file_name(path))) {
                self.notes.push(format!(
                    "left out: {path}, since files of the same names were handed in beside it"
                ));
                continue;
            }
            for (name, content) in inner {
                let added = add(&mut files, format!("{}/{name}", stem(&path)), content);
                if !self.classifier.is_optional(&name) {
                    added?;
                }
            }
        }
        Ok(files)
    }

    fn read_optional(
        &mut self,
        source: &FileSource,
        entry: &EntryRef,
        path: String,
        files: &mut FileContents,
    ) {
        if file_name(&path) == PLACEHOLDER {
            files.insert(path, Vec::new());
            return;
        }
        let left = self.optional_bytes_left;
        let claimed = match source.kind(entry) {
            EntryKind::File(size)
                if *size <= left && self.optional_files_read < MOST_OPTIONAL_FILES =>
            {
                *size
            }
            _ => return self.left_out.push(shortened(&path)),
        };
        // What an entry claims is charged even if it can't be read, which bounds the work.
        (self.optional_bytes_left, self.optional_files_read) =
            (left - claimed, self.optional_files_read + 1);
        match source.read(entry, claimed) {
            Ok(content) => _ = files.entry(path).or_insert(content),
            Err(_) => self.left_out.push(shortened(&path)),
        }
    }

    fn open(&mut self, archive: Vec<u8>, within: &[&str]) -> Result<FileContents, NotGradable> {
        if within.len() > DEEPEST_ARCHIVE {
            return Err(NotGradable::TooDeep);
        }
        let source =
            FileSource::in_memory(archive).map_err(|error| refusal(error, "", within.last()))?;
        if source.archive.has_duplicate_names {
            let name = within.last().unwrap_or(&"");
            self.notes.push(format!(
                "{name} has several files of one name, of which the last counts"
            ));
        }
        self.read_files(&source, &source.entries(), within)
    }

    /// The files to read, with their clean paths. All that the listing alone can refuse is refused here.
    fn wanted<'p>(
        &mut self,
        source: &FileSource,
        entries: &'p [EntryRef],
    ) -> Result<Vec<(&'p EntryRef, String)>, NotGradable> {
        self.entries_seen += entries.len();
        if self.entries_seen > MOST_ENTRIES {
            return Err(NotGradable::TooMany(MOST_ENTRIES));
        }
        // A Python environment may have any name, and is full of links and of others' sources.
        let paths = entries.iter().map(|entry| &entry.path);
        let environments: HashSet<_> = paths
            .filter_map(|path| path.strip_suffix("/pyvenv.cfg"))
            .collect();
        let (mut wanted, mut size) = (Vec::new(), 0_u64);
        let mut optional = Vec::new();
        for entry in entries {
            if leads_out(&entry.path) {
                return Err(NotGradable::Escapes(shortened(&entry.path)));
            }
            // Removing wrappers can't make such a path fit, and the work below is quadratic in it.
            if entry.path.len() > 8 * LONGEST_PATH {
                return Err(NotGradable::BadPath(shortened(&entry.path)));
            }
            let is_installed = entry.path.match_indices('/').any(|(end, _)| {
                let (folder, rest) = (&entry.path[..end], &entry.path[end + 1..]);
                INSTALLED.split(' ').any(|own| rest.starts_with(own))
                    && environments.contains(folder)
            });
            let path: String = normalised(&entry.path).nfc().collect();
            match (source.kind(entry), self.classifier.kind(&path)) {
                _ if is_installed => {}
                (EntryKind::Folder, _) => optional.extend(placeholder(entry, &path)),
                _ if file_name(&path) == ".gitkeep" => {
                    optional.extend(placeholder(entry, path.trim_end_matches(".gitkeep")));
                }
                _ if is_in_junk(&path) => {}
                (EntryKind::Link, _) => return Err(NotGradable::Link(shortened(&path))),
                (EntryKind::Unreadable(cause), _) => {
                    let name = source.archive.entries[entry.index].path.clone();
                    let cause = cause.clone();
                    return Err(NotGradable::Unreadable { name, cause });
                }
                (EntryKind::File(_), _) if self.classifier.is_optional(&path) => {
                    optional.push((entry, path))
                }
                (EntryKind::File(_), FileKind::Compiled) => self.compiled.push(shortened(&path)),
                (EntryKind::File(claimed), _) => {
                    size = size.saturating_add(*claimed);
                    wanted.push((entry, path));
                }
            }
        }
        self.files_read += wanted.len();
        if self.files_read > MOST_FILES {
            Err(NotGradable::TooMany(MOST_FILES))
        } else if size > self.bytes_left {
            Err(NotGradable::TooLarge(MOST_BYTES))
        } else {
            Ok([wanted, optional].concat())
        }
    }

    fn no_source(self, files: FileContents) -> NotGradable {
        if let Some(why) = self.unopened.into_iter().next() {
            return why;
        }
        let others = files.keys().map(|path| shortened(path)).collect();
        let found = [self.left_out, others, self.compiled].concat();
        let mut instead = match found.is_empty() {
            true => String::new(),
            false => format!(", only {}", some_of(&found)),
        };
        if !self.notes.is_empty() {
            instead += &format!(" ({})", self.notes.join("; "));
        }
        let can_be_kept = files.keys().all(|path| check_path(path, &files).is_ok());
        let kept = files.into_iter().filter(|_| can_be_kept);
        NotGradable::NoSource(
            instead,
            kept.map(|(path, bytes)| (path.into(), bytes)).collect(),
        )
    }
}

/// The file that stands for `folder`, in case nothing else is kept of it.
fn placeholder<'e>(entry: &'e EntryRef, folder: &str) -> Option<(&'e EntryRef, String)> {
    let folder = format!("{}/", folder.trim_end_matches('/'));
    (folder != "/" && !is_in_junk(&folder)).then(|| (entry, folder + PLACEHOLDER))
}

/// Damage to the student's own archive is their fault, but damage to the download is not.
fn refusal(error: ArchiveError, path: &str, archive: Option<&&str>) -> NotGradable {
    match (error, archive.map(|name| shortened(name))) {
        (ArchiveError::TooLarge(limit), _) => NotGradable::TooLarge(limit),
        (ArchiveError::TooMany(limit), _) => NotGradable::TooMany(limit),
        (error, None) => NotGradable::Unreadable {
            name: shortened(path),
            cause: error.to_string(),
        },
        (ArchiveError::Io(_) | ArchiveError::LongHeader, Some(archive)) => {
            NotGradable::Damaged(archive)
        }
        (ArchiveError::Encrypted, Some(archive)) => NotGradable::Encrypted(archive),
        (ArchiveError::Unsupported, Some(archive)) => NotGradable::Unsupported(archive),
    }
}

fn add(files: &mut FileContents, path: String, content: Vec<u8>) -> Result<(), NotGradable> {
    if files.get(&path).is_some_and(|earlier| *earlier != content) {
        return Err(NotGradable::Clash(shortened(&path)));
    }
    files.insert(path, content);
    Ok(())
}

/// Checks that one of the files can be written to a folder with the others.
fn check_path(path: &str, files: &FileContents) -> Result<(), NotGradable> {
    let is_bad = |name: &str| {
        name.len() > LONGEST_NAME || name.contains('\0') || matches!(name, "" | "." | "..")
    };
    if path.len() > LONGEST_PATH
        || path.matches('/').count() > DEEPEST_FOLDER
        || path.split('/').any(is_bad)
    {
        return Err(NotGradable::BadPath(shortened(path)));
    }
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    match folders.find(|folder| files.contains_key(*folder)) {
        Some(folder) => Err(NotGradable::Clash(shortened(folder))),
        None => Ok(()),
    }
}

/// Shortens a path so that it fits in a one-line reason.
fn shortened(path: &str) -> String {
    const LONGEST: usize = 120;
    let printable = |c: char| if c.is_control() { '?' } else { c };
    let ellipsis = path.chars().nth(LONGEST).map(|_| '…');
    String::from_iter(path.chars().take(LONGEST).map(printable).chain(ellipsis))
}
