//! Finds installed tools, and sees through shims such as pyenv's and rustup's.
//!
//! Asking a shim can take 100 ms, so the answer is kept in the cache, under a key made of all that
//! could change it.

mod query;
mod version;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use query::{QueryError, query};
use serde::{Deserialize, Serialize};

use crate::language::Tool;
use crate::view::{Secrets, View};
use crate::{BuildError, Cache, Explanation};

/// Files that choose a version, in the current folder or above it.
const LOCAL_SELECTORS: [&str; 9] = [
    ".python-version",
    ".java-version",
    ".node-version",
    ".nvmrc",
    ".go-version",
    ".tool-versions",
    ".mise.toml",
    "mise.toml",
    "package.json",
];
/// Files that choose a version for the user. Each has the variable that names its folder, that
/// folder's usual place in the home folder, and its own name.
const GLOBAL_SELECTORS: [(&str, &str, &str); 7] = [
    ("PYENV_ROOT", ".pyenv", "version"),
    ("RUSTUP_HOME", ".rustup", "settings.toml"),
    ("JENV_ROOT", ".jenv", "version"),
    ("NODENV_ROOT", ".nodenv", "version"),
    ("GOENV_ROOT", ".goenv", "version"),
    ("XDG_CONFIG_HOME", ".config", "mise/config.toml"),
    ("HOME", "", ".local/lib"),
];
/// A variable whose name ends in one of these may choose a version.
const SELECTOR_VARIABLES: [&str; 6] = ["PATH", "HOME", "ROOT", "VERSION", "TOOLCHAIN", "BASE"];

/// One installed tool.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Toolchain {
    /// This isn't canonical, since a virtual environment works by the path that it is started
    /// under.
    pub executable: PathBuf,
    /// A value that changes when the executable is replaced.
    pub stamp: String,
    pub env: Vec<(String, String)>,
    /// The tool's prefixes and folders of libraries.
    places: Vec<PathBuf>,
}

impl Toolchain {
    /// Finds the first of `names` that works. A name with a slash is a path.
    pub(crate) fn find(
        names: &[OsString],
        tool: Option<&Tool>,
        cache: &Cache,
    ) -> Result<Self, BuildError> {
        let mut broken = None;
        for name in names {
            if name.as_encoded_bytes().contains(&b'/') {
                // A path may come from a stranger's package, so it is never run outside a sandbox.
                if is_executable(name.as_ref()) {
                    return Ok(Self::at(name.into(), Vec::new()));
                }
                continue;
            }
            for found in on_path(name) {
                match Self::resolve(found, tool, cache) {
                    Ok(toolchain) => {
                        tracing::debug!(?name, executable = ?toolchain.executable, "found a tool");
                        return Ok(toolchain);
                    }
                    Err(why) => broken = broken.or(Some(why)),
                }
            }
        }
        let remedy = match tool.and_then(|tool| tool.package.as_ref()) {
            Some(package) => format!("install it (on Debian or Ubuntu: apt install {package})"),
            None => "install it".into(),
        };
        let language = names.first().map(|name| name.display().to_string());
        let language = language.unwrap_or_default();
        let Some(error) = broken else {
            let why = Explanation::new(format!("`{language}` is not on PATH"), remedy);
            return Err(BuildError::NotInstalled { language, why });
        };
        let why = Explanation::new(
            format!("`{language}` doesn't work: {error}"),
            format!("repair or re{remedy}"),
        );
        Err(match error.is_from_empty_shim() {
            true => BuildError::NotInstalled { language, why },
            false => BuildError::Toolchain(why),
        })
    }

    fn at(executable: PathBuf, mut places: Vec<PathBuf>) -> Self {
        let prefix = |file: &Path| {
            let bin = file.parent().filter(|folder| folder.ends_with("bin"))?;
            bin.parent().map(Path::to_owned)
        };
        let real = executable.canonicalize().ok();
        let own = prefix(&executable);
        let base = own.as_deref().and_then(base_of_virtual_environment);
        // Conda's launchers count on its having been activated.
        let conda = own.as_ref().filter(|own| own.join("conda-meta").is_dir());
        let conda = conda.and_then(|own| Some(("CONDA_PREFIX".into(), own.to_str()?.into())));
        let prefixes = [own, real.as_deref().and_then(prefix), base];
        places.extend(prefixes.into_iter().flatten());
        places.sort();
        places.dedup();
        Self {
            stamp: stamp(&executable),
            executable,
            env: conda.into_iter().collect(),
            places,
        }
    }

    fn resolve(found: PathBuf, tool: Option<&Tool>, cache: &Cache) -> Result<Self, QueryError> {
        let Some((tool, locate)) = tool.and_then(|tool| Some((tool, tool.locate.as_ref()?))) else {
            return Ok(Self::at(found, Vec::new()));
        };
        let key = record_key(&found, locate);
        if let Some(known) = cache.tool_record::<Self>(&key)
            && known.stamp == stamp(&known.executable)
        {
            tracing::debug!(?found, "the cache knows where this tool is");
            return Ok(known);
        }
        let pattern = tool.pattern.as_deref();
        let answer = query(&found, locate, tool.locate_from_root, pattern)?;
        let mut lines = answer.iter();
        let first = PathBuf::from(lines.next().ok_or(QueryError::NoAnswer)?);
        let name = found.file_name().unwrap_or_default();
        let in_prefix = first.join("bin").join(name);
        let executable = [first, in_prefix].into_iter().find(|it| is_executable(it));
        let (places, settings): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('/'));
        let places = places.iter().map(Into::into).collect();
        let mut toolchain = Self::at(executable.unwrap_or(found), places);
        for (name, value) in settings.iter().filter_map(|line| line.split_once('=')) {
            toolchain.env.push((name.into(), value.into()));
        }
        cache.keep_tool_record(&key, &toolchain);
        Ok(toolchain)
    }

    pub(crate) fn show_in(&self, view: &mut View, tool: Option<&Tool>, secrets: &Secrets) {
        view.show(&self.executable, secrets);
        let real = tool
            .filter(|tool| tool.lies_in_prefix)
            .and_then(|_| self.executable.canonicalize().ok());
        for place in self
            .places
            .iter()
            .map(PathBuf::as_path)
            .chain(real.as_deref().and_then(Path::parent))
        {
            match place.ends_with("site-packages") {
                true => view.show(place, secrets),
                false => view.show_prefix(place, tool.map_or(&[], |tool| &tool.folders), secrets),
            }
        }
    }
}

/// Every executable of this name on PATH, less relative entries, which would find a student's
/// files.
pub(crate) fn on_path(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = Vec::from_iter(std::env::split_paths(&path).filter(|it| it.is_absolute()));
    let candidates = folders.into_iter().map(move |folder| folder.join(name));
    candidates.filter(|path| is_executable(path))
}

fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

fn base_of_virtual_environment(prefix: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(prefix.join("pyvenv.cfg")).ok()?;
    let home = settings.lines().find_map(|it| it.strip_prefix("home = "))?;
    Some(Path::new(home).parent()?.to_owned())
}

/// A value that changes when the file is replaced.
pub(crate) fn stamp(path: &Path) -> String {
    fs::metadata(path).map_or_else(
        |_| String::new(),
        |f| format!("{} {} {}.{}", f.ino(), f.size(), f.ctime(), f.ctime_nsec()),
    )
}

/// A value that changes whenever a tool's name may have come to mean another installation.
pub fn toolchain_key() -> String {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let stamps = String::from_iter(folders.map(|folder| stamp(&folder)));
    record_key(&std::env::current_exe().unwrap_or_default(), &stamps).to_string()
}

fn record_key(found: &Path, locate: &str) -> blake3::Hash {
    let here = std::env::current_dir().unwrap_or_default();
    let local = (here.ancestors()).flat_map(|folder| LOCAL_SELECTORS.map(|name| folder.join(name)));
    let home = std::env::home_dir().unwrap_or_default();
    let global = GLOBAL_SELECTORS.map(|(variable, folder, file)| {
        let chosen = std::env::var_os(variable).map(PathBuf::from);
        chosen.unwrap_or_else(|| home.join(folder)).join(file)
    });
    let files = [found.to_owned()].into_iter().chain(local).chain(global);
    let mut files = Vec::from_iter(files.map(|file| (stamp(&file), file)));
    files.retain(|(stamp, _)| !stamp.is_empty());
    let selects = |name: &str| SELECTOR_VARIABLES.iter().any(|end| name.ends_with(end));
    let mut variables = Vec::from_iter(std::env::vars_os());
    variables.retain(|(name, _)| name.to_str().is_some_and(selects));
    variables.sort();
    blake3::hash(format!("{locate:?} {files:?} {variables:?}").as_bytes())
}
