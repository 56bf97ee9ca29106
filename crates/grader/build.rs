//! Packs the problems that `grader init` writes: `starter`, and every folder under `cases`.

use std::error::Error;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=starter");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR isn't set")?);
    let cases = fs::read_dir("cases")
        .map_err(|cause| format!("`cases` must be a link to the bundled problems: {cause}"))?;
    let mut names = Vec::new();
    for entry in cases {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        names.extend((entry.path().is_dir() && !is_litter(&name)).then_some(name));
    }
    names.sort();

    pack(Path::new("starter"), &out.join("starter.tar.gz"))?;
    let mut table = String::new();
    for name in names {
        let archive = format!("example-{name}.tar.gz");
        pack(&Path::new("cases").join(&name), &out.join(&archive))?;
        table += &format!("({name:?}, include_bytes!({archive:?})),\n");
    }
    Ok(fs::write(out.join("examples.rs"), format!("&[{table}]"))?)
}

/// The archive has no times or owners, so that builds are reproducible.
fn pack(folder: &Path, archive: &Path) -> Result<(), Box<dyn Error>> {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(archive)?, Compression::best()));
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let entries = walk
        .into_iter()
        .filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy()));
    for entry in entries {
        let entry = entry?;
        if entry.file_type().is_file() {
            let metadata = entry.metadata()?;
            let is_executable = metadata.permissions().mode() & 0o100 != 0;
            let mut header = tar::Header::new_gnu();
            header.set_size(metadata.len());
            header.set_mode(if is_executable { 0o777 } else { 0o666 });
            let name = entry.path().strip_prefix(folder)?;
            tar.append_data(&mut header, name, File::open(entry.path())?)?;
        }
    }
    tar.into_inner()?.finish()?;
    Ok(())
}

/// What editors and toolchains leave in a checkout.
fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '#'])
        || name.ends_with('~')
        || ["__pycache__", "target", "a.out"].contains(&name)
}
