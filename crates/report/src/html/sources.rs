//! Reads a student's files for the page, within an allowance.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use grader_files::{is_one_of, to_utf8};
use grader_model::{counted, glyph};
use serde::Serialize;

use super::texts::{TextId, Texts, escape_multiline};

const MOST_FILES: usize = 40;

#[derive(Serialize)]
pub(super) struct SourceData {
    name: String,
    text: Option<TextId>,
    /// Why the file isn't shown in full.
    remark: Option<String>,
    /// Whether a browser can show the file by itself.
    viewable: bool,
}

/// Reads `files` in `folder`, which share `allowance` bytes. The smallest are served first, so that a
/// large data file can't crowd out the program.
pub(super) fn read(
    folder: &Path,
    files: &[PathBuf],
    mut allowance: u64,
    texts: &mut Texts,
) -> Vec<SourceData> {
    let size = |file: &PathBuf| fs::metadata(folder.join(file)).map_or(0, |about| about.len());
    let mut by_size = Vec::from_iter(files.iter().take(MOST_FILES).map(|file| (size(file), file)));
    by_size.sort();
    let mut sources = Vec::new();
    for (size, file) in by_size {
        let extension = file.extension().unwrap_or_default().as_encoded_bytes();
        let viewable = is_one_of(extension, "pdf png jpg jpeg gif webp");
        let (text, remark) = match start_of(&folder.join(file), size, allowance) {
            _ if viewable => (None, None),
            Err(cause) => (None, Some(format!("It can't be read: {cause}."))),
            Ok(bytes) => match to_utf8(&bytes) {
                text if text.contains('\0') => (None, Some("It isn't text.".into())),
                text => {
                    let shown = bytes.len() as u64;
                    allowance -= shown;
                    let cut = (shown < size).then(|| {
                        format!("Only {shown} of its {size} bytes are here. The whole file is in sources/.")
                    });
                    (Some(texts.add(escape_multiline(&text).into_owned())), cut)
                }
            },
        };
        let name = glyph::escape_bytes(file.as_os_str().as_encoded_bytes());
        sources.push(SourceData {
            name,
            text,
            remark,
            viewable,
        });
    }
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    if let more @ 1.. = files.len() - sources.len() {
        sources.push(SourceData {
            name: counted(more, "more file"),
            viewable: false,
            text: None,
            remark: Some("They are in sources/.".into()),
        });
    }
    sources
}

/// A cut falls at a line's end if it can: half a character would mislead the guess of encoding.
fn start_of(path: &Path, size: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size.min(most) as usize);
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    if size > most
        && let Some(end) = memchr::memrchr(b'\n', &bytes)
    {
        bytes.truncate(end);
    }
    Ok(bytes)
}
