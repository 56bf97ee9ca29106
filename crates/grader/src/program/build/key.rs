//! The hash under which a build is cached.

use std::path::Path;

/// How much of `--allow-read` we hash. Beyond it, we build afresh each time.
const MOST_HASHED: u64 = 32 << 20;

#[derive(Default)]
pub(super) struct Key(blake3::Hasher);

impl Key {
    pub(super) fn finish(self) -> blake3::Hash {
        self.0.finalize()
    }

    pub(super) fn add(&mut self, part: impl AsRef<[u8]>) {
        let part = part.as_ref();
        self.0
            .update(&(part.len() as u64).to_le_bytes())
            .update(part);
    }

    pub(super) fn add_tree(&mut self, root: &Path) {
        let mut budget = MOST_HASHED;
        for entry in walkdir::WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .flatten()
        {
            let size = entry.metadata().map_or(0, |file| file.len());
            let Some(left) = budget.checked_sub(size.max(4096)) else {
                return self.add(format!(
                    "{:?} {}",
                    std::time::SystemTime::now(),
                    std::process::id()
                ));
            };
            budget = left;
            self.add(entry.path().as_os_str().as_encoded_bytes());
            if entry.path().is_file() {
                self.add(std::fs::read(entry.path()).unwrap_or_default());
            }
        }
    }
}
