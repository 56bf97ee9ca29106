//! Finished builds and located tools, shared safely between runs of the grader.
//!
//! An entry appears by one atomic rename and never changes. Whoever uses it holds a shared lock on
//! its folder, and eviction takes only those that it can lock alone.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use grader_files::TempFolder;
use grader_files::atomic::replace_file;
use oj_sandbox::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::BuildError;
use crate::paths::{entries, is_hidden};

/// The version of the layout. Another version lives in another folder.
const LAYOUT: &str = "v1";
const MANIFEST: &str = "build.json";
const FILES: &str = "files";
const MEASUREMENTS: &str = "measurements";
const RESULTS: &str = "results";
/// Results that no run has replaced for this long are dropped.
const RESULTS_KEPT: Duration = Duration::from_secs(90 * 24 * 60 * 60);
/// What an entry's folders take on disk. A checked script leaves little else.
const ENTRY_OVERHEAD: u64 = 12 << 10;
/// Unfinished work this old belongs to a grader that was killed. Tool records go at the same age.
const STALE: Duration = Duration::from_secs(24 * 60 * 60);

/// The build cache.
pub struct Cache {
    /// The canonical path of the cache.
    root: PathBuf,
    capacity: Bytes,
    /// The bytes that may be added before the next eviction, which is too slow to run for each
    /// build.
    room: Mutex<u64>,
    /// Present if nothing is kept after this process.
    temporary: Option<Arc<TempFolder>>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EntryInfo {
    /// The executable's path among the entry's files.
    pub executable: PathBuf,
    /// What the compiler warned of.
    pub warning: Option<String>,
    /// The total size of the files, by which a damaged entry is noticed.
    size: u64,
}

impl From<PathBuf> for EntryInfo {
    fn from(executable: PathBuf) -> Self {
        Self {
            executable,
            ..Self::default()
        }
    }
}

/// A build that can't be evicted while this lives.
pub(crate) struct CacheEntry {
    pub files: PathBuf,
    pub manifest: EntryInfo,
    _lock: File,
    _temporary_cache: Option<Arc<TempFolder>>,
}

impl Cache {
    pub const DEFAULT_CAPACITY: Bytes = Bytes::mib(512);

    /// Where this user's cache belongs.
    pub fn usual_place() -> Option<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let variable = |name| variable(name).map(PathBuf::from);
        let base =
            || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        variable("GRADER_CACHE_DIR").or_else(|| Some(base()?.join("grader")))
    }

    /// Opens the cache at `place`. Without a writable place, builds last for this process.
    pub fn open(place: Option<&Path>, capacity: Bytes) -> Result<Self, BuildError> {
        let prepare = |place: &Path| {
            let root = place.join(LAYOUT);
            for part in ["builds", "tools"].map(|part| root.join(part)) {
                if rustix::fs::access(&part, rustix::fs::Access::WRITE_OK).is_err() {
                    create_private(&part)?;
                    rustix::fs::access(&part, rustix::fs::Access::WRITE_OK)?;
                }
            }
            root.canonicalize()
        };
        let failed = |cause| BuildError::Cache {
            path: std::env::temp_dir(),
            cause,
        };
        let (root, temporary) = match place.map(prepare) {
            Some(Ok(root)) => (root, None),
            _ => {
                let folder = Arc::new(TempFolder::new().map_err(failed)?);
                (prepare(&folder.folder).map_err(failed)?, Some(folder))
            }
        };
        Ok(Self {
            root,
            capacity,
            room: Mutex::new(0),
            temporary,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn capacity(&self) -> Bytes {
        self.capacity
    }

    /// A folder that programs can't see unless they are shown it, as with all of the cache.
    pub(crate) fn temp_folder(&self) -> io::Result<TempFolder> {
        TempFolder::new_in(&self.builds())
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    /// A record of a located tool.
    pub(crate) fn tool_record<T: DeserializeOwned>(&self, key: &blake3::Hash) -> Option<T> {
        read_json(&self.root.join("tools").join(&*key.to_hex()))
    }

    /// Keeps a record of a located tool. A failure only costs time later.
    pub(crate) fn keep_tool_record(&self, key: &blake3::Hash, value: &impl Serialize) {
        let folder = self.root.join("tools");
        for (used, path) in by_age(&folder) {
            if is_stale(used) {
                let _ = fs::remove_file(path);
            }
        }
        write_record(&folder, key, value);
    }

    pub fn measurement<T: DeserializeOwned>(&self, key: &blake3::Hash) -> Option<T> {
        read_json(&self.root.join(MEASUREMENTS).join(&*key.to_hex()))
    }

    /// Keeps a measurement for good, since another one could give other verdicts.
    pub fn keep_measurement(&self, key: &blake3::Hash, value: &impl Serialize) {
        let folder = self.root.join(MEASUREMENTS);
        let _ = create_private(&folder);
        write_record(&folder, key, value);
    }

    /// What an earlier run has kept of its results.
    pub fn results<T: DeserializeOwned>(&self, key: &blake3::Hash) -> Option<T> {
        read_json(&self.root.join(RESULTS).join(&*key.to_hex()))
    }

    /// Keeps a run's results. A failure only costs time later.
    pub fn keep_results(&self, key: &blake3::Hash, value: &impl Serialize) {
        let folder = self.root.join(RESULTS);
        let _ = create_private(&folder);
        write_record(&folder, key, value);
    }

    pub fn drop_old_results(&self) {
        for (written, path) in by_age(&self.root.join(RESULTS)) {
            if written.elapsed().is_ok_and(|age| age > RESULTS_KEPT) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn builds(&self) -> PathBuf {
        self.root.join("builds")
    }

    pub(crate) fn find(&self, key: &blake3::Hash) -> Option<CacheEntry> {
        let entry = self.open_entry(key);
        tracing::debug!(%key, hit = entry.is_some(), "looked in the build cache");
        entry
    }

    fn open_entry(&self, key: &blake3::Hash) -> Option<CacheEntry> {
        let path = self.builds().join(&*key.to_hex());
        let lock = File::open(&path).ok()?;
        // Some network file systems have no locks. Eviction then never gets one either.
        let _ = lock.lock_shared();
        if fs::metadata(&path).ok()?.ino() != lock.metadata().ok()?.ino() {
            return None;
        }
        let files = path.join(FILES);
        let manifest = read_json::<EntryInfo>(&path.join(MANIFEST));
        let Some(manifest) = manifest.filter(|it| it.size == size_of_tree(&files)) else {
            self.discard(&path);
            return None;
        };
        let _ = lock.set_modified(SystemTime::now());
        Some(CacheEntry {
            files,
            manifest,
            _lock: lock,
            _temporary_cache: self.temporary.clone(),
        })
    }

    /// Adds a build whose files `fill` writes into the folder that it is given.
    pub(crate) fn insert(
        &self,
        key: &blake3::Hash,
        info: EntryInfo,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<CacheEntry, BuildError> {
        let failed = |cause| BuildError::Cache {
            path: self.root.clone(),
            cause,
        };
        // The folder's lock lasts across the rename, so no one evicts the entry before it is found.
        let unfinished = self.temp_folder().map_err(failed)?;
        let files = unfinished.folder.join(FILES);
        let write = || {
            fs::create_dir(&files)?;
            fill(&files)?;
            let size = size_of_tree(&files);
            let manifest = serde_json::to_vec(&EntryInfo { size, ..info })?;
            fs::write(unfinished.folder.join(MANIFEST), manifest)
        };
        write().map_err(failed)?;
        let mut cause = io::ErrorKind::NotFound.into();
        // The rename fails if another grader has made the same build, which serves as well.
        for _ in 0..3 {
            let renamed = fs::rename(&unfinished.folder, self.builds().join(&*key.to_hex()));
            cause = renamed.err().unwrap_or(cause);
            if let Some(entry) = self.open_entry(key) {
                let mut room = self.room.lock().expect("no worker panics");
                let left = room.checked_sub(ENTRY_OVERHEAD + entry.manifest.size);
                *room = left.unwrap_or_else(|| self.evict());
                return Ok(entry);
            }
        }
        Err(failed(cause))
    }

    /// Removes the least recently used builds that no one is using, down to somewhat under the
    /// capacity. Gives the room that is left.
    fn evict(&self) -> u64 {
        let (mut total, mut kept) = (0, 0);
        for (used, path) in by_age(&self.builds()).into_iter().rev() {
            let is_unfinished = path.file_name().is_some_and(is_hidden);
            if is_unfinished {
                if is_stale(used) {
                    let _ = fs::remove_dir_all(path);
                }
                continue;
            }
            let size = ENTRY_OVERHEAD + size_of_tree(&path);
            total += size;
            if total > self.capacity.0 / 16 * 15
                && let Ok(lock) = File::open(&path)
                && lock.try_lock().is_ok()
            {
                tracing::debug!(path = %path.display(), "evicting a build");
                self.discard(&path);
            } else {
                kept += size;
            }
        }
        // Other graders may be adding too.
        (self.capacity.0.saturating_sub(kept)).min(self.capacity.0 / 16)
    }

    /// Moves an entry away first, so that no one finds half of it.
    fn discard(&self, path: &Path) {
        if let Ok(bin) = self.temp_folder() {
            let _ = fs::rename(path, bin.folder.join("entry"));
        }
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn write_record(folder: &Path, key: &blake3::Hash, value: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(value) {
        let _ = replace_file(&folder.join(&*key.to_hex()), &json);
    }
}

fn is_stale(used: SystemTime) -> bool {
    used.elapsed().is_ok_and(|age| age > STALE)
}

/// The entries of a folder, the oldest first.
fn by_age(folder: &Path) -> Vec<(SystemTime, PathBuf)> {
    let mut dated: Vec<_> = entries(folder)
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    dated.sort();
    dated
}

fn size_of_tree(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    (files.flat_map(|file| file.metadata()).map(|it| it.len())).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(cache: &Cache, name: &str) -> CacheEntry {
        let fill = |files: &Path| fs::write(files.join("main"), [0; 1000]);
        cache
            .insert(&blake3::hash(name.as_bytes()), EntryInfo::default(), fill)
            .unwrap()
    }

    fn has(cache: &Cache, name: &str) -> bool {
        cache
            .builds()
            .join(&*blake3::hash(name.as_bytes()).to_hex())
            .exists()
    }

    #[test]
    fn evicts_the_least_recently_used_but_never_one_in_use() {
        let place = tempfile::tempdir().unwrap();
        let cache =
            Cache::open(Some(place.path()), Bytes((ENTRY_OVERHEAD + 1000) * 5 / 2)).unwrap();
        let held = add(&cache, "held");
        for name in ["old", "newer", "newest"] {
            add(&cache, name);
        }
        let kept = ["held", "old", "newer", "newest"].map(|name| has(&cache, name));
        assert_eq!(kept, [true, false, true, true]);
        assert!(held.files.join("main").exists());
    }

    #[test]
    fn a_damaged_entry_is_a_miss_and_can_be_replaced() {
        let place = tempfile::tempdir().unwrap();
        let cache = Cache::open(Some(place.path()), Cache::DEFAULT_CAPACITY).unwrap();
        let files = add(&cache, "a").files;
        fs::write(files.join("main"), "cut short").unwrap();
        assert!(cache.find(&blake3::hash(b"a")).is_none());
        assert_eq!(
            fs::read(add(&cache, "a").files.join("main")).unwrap().len(),
            1000
        );
    }

    #[test]
    fn a_write_that_fails_midway_leaves_nothing() {
        let place = tempfile::tempdir().unwrap();
        let cache = Cache::open(Some(place.path()), Cache::DEFAULT_CAPACITY).unwrap();
        let full = |files: &Path| {
            fs::write(files.join("main"), "half")?;
            Err(io::ErrorKind::StorageFull.into())
        };
        assert!(
            cache
                .insert(&blake3::hash(b"a"), EntryInfo::default(), full)
                .is_err()
        );
        assert_eq!(by_age(&cache.builds()), []);
    }
}
