//! What ICPC and Polygon packages call languages, and which of ours each name means.

use std::path::Path;

use crate::{BuildError, Language, Languages};

/// Each language's ICPC code, title and extensions. A few come from other judges.
const CODES: &[(&str, &str, &str)] = &[
    ("ada", "Ada", "adb ads"),
    ("algol68", "Algol 68", "a68"),
    ("apl", "APL", "apl"),
    ("awk", "AWK", "awk"),
    ("bash", "Bash", "sh bash"),
    ("c", "C", "c"),
    ("cgmp", "C with GMP", ""),
    ("checktestdata", "Checktestdata", "ctd"),
    ("cobol", "COBOL", "cob"),
    ("cpp", "C++", "cc cpp cxx c++ C"),
    ("cppgmp", "C++ with GMP", ""),
    ("crystal", "Crystal", "cr"),
    ("csharp", "C#", "cs"),
    ("d", "D", "d"),
    ("dart", "Dart", "dart"),
    ("elixir", "Elixir", "ex"),
    ("erlang", "Erlang", "erl"),
    ("forth", "Forth", "fth 4th forth frt"),
    ("fortran", "Fortran", "f90 f95"),
    ("fsharp", "F#", "fs"),
    ("gerbil", "Gerbil", "ss"),
    ("go", "Go", "go"),
    ("haskell", "Haskell", "hs"),
    ("java", "Java", "java"),
    ("javaalgs4", "Java with Algs4", ""),
    ("javascript", "JavaScript", "js mjs cjs"),
    ("julia", "Julia", "jl"),
    ("kotlin", "Kotlin", "kt"),
    ("lisp", "Common Lisp", "lisp cl"),
    ("lua", "Lua", "lua"),
    ("modula2", "Modula-2", "mod def"),
    ("nim", "Nim", "nim"),
    ("objectivec", "Objective-C", "m"),
    ("ocaml", "OCaml", "ml"),
    ("octave", "Octave", ""),
    ("odin", "Odin", "odin"),
    ("pascal", "Pascal", "pas pp dpr"),
    ("perl", "Perl", "pm"),
    ("php", "PHP", "php"),
    ("prolog", "Prolog or Perl", "pl plg"),
    ("python2", "Python 2", "py2"),
    ("python3", "Python 3", "py py3"),
    ("python3numpy", "Python 3 with NumPy", ""),
    ("racket", "Racket", "rkt"),
    ("ruby", "Ruby", "rb"),
    ("rust", "Rust", "rs"),
    ("scala", "Scala", "scala"),
    ("simula", "Simula", "sim"),
    ("smalltalk", "Smalltalk", "st"),
    ("snobol", "Snobol", "sno"),
    ("swift", "Swift", "swift"),
    ("typescript", "TypeScript", "ts"),
    ("viva", "VIVA", "viva"),
    ("visualbasic", "Visual Basic", "vb"),
    ("zig", "Zig", "zig"),
];

/// Pairs of the code for a language with a library and the code for the language alone.
const VARIANTS: [(&str, &str); 4] = [
    ("cgmp", "c"),
    ("cppgmp", "cpp"),
    ("javaalgs4", "java"),
    ("python3numpy", "python3"),
];

/// Whether `file` is a source in any language that a package may use.
pub(crate) fn has_source_extension(file: &Path) -> bool {
    let extension = file.extension().and_then(|extension| extension.to_str());
    extension.and_then(code_of_extension).is_some()
}

pub(super) fn code_of_extension(extension: &str) -> Option<&'static str> {
    let find = |wanted: &str| {
        let has = |extensions: &str| extensions.split_whitespace().any(|own| own == wanted);
        CODES.iter().find(|(_, _, extensions)| has(extensions))
    };
    // Only `.C` means something by its case.
    let found = find(extension).or_else(|| find(&extension.to_ascii_lowercase()));
    found.map(|(code, ..)| *code)
}

/// The language with this code: by its name, or as the one that problem.toml adds for its
/// extensions.
pub(super) fn coded(code: &str, languages: &Languages) -> Result<Language, BuildError> {
    let known = CODES.iter().find(|(own, ..)| *own == code);
    let (title, extensions) = known.map_or((code, ""), |(_, title, rest)| (*title, *rest));
    let claims = |language: &&Language| {
        let mut extensions = extensions.split_whitespace();
        language.run.is_custom()
            && extensions.any(|own| language.owns(&Path::new("a").with_extension(own)))
    };
    let found = (languages.named(code).ok())
        .or_else(|| languages.iter().find(claims))
        .or_else(|| languages.for_packages(code));
    (found.cloned()).ok_or_else(|| BuildError::unknown_language(title))
}

/// What a package may call one of our languages.
pub(super) fn codes_of(language: &Language) -> impl Iterator<Item = &str> {
    let by_extension = match language.extensions.first() {
        // Python 2 shares its extension with Python 3, and nothing else.
        Some(extension) if language.name != "python2" => code_of_extension(extension),
        _ => None,
    };
    [language.name.as_str()].into_iter().chain(by_extension)
}

/// The one of a package's `codes` under which a program is handed in: its own, or else a variant's.
pub(super) fn listed_as<'a>(language: &Language, codes: &'a [String]) -> Option<&'a str> {
    let listed = || codes.iter().map(String::as_str);
    let is_own = |code: &&str| codes_of(language).any(|own| own == *code);
    let is_variant = |code: &&str| codes_of(language).any(|own| VARIANTS.contains(&(code, own)));
    listed().find(is_own).or_else(|| listed().find(is_variant))
}

/// The language that a package states: an ICPC code, or a Polygon type such as `cpp.g++17`.
pub(super) fn stated(name: &str, languages: &Languages) -> Result<Language, BuildError> {
    if let Ok(language) = languages.named(name) {
        return Ok(language.clone());
    }
    let name = name.to_ascii_lowercase();
    let mut language = coded(code_of_name(&name), languages)?;
    if let Some((_, year)) = name.rsplit_once("g++")
        && let Some(standard) = cpp_standard(year)
    {
        let built_in = language.built_in.iter_mut().flat_map(|it| &mut it.build);
        for build in language.build.iter_mut().chain(built_in) {
            if !build.is_custom() {
                build.text = build.text.replace("gnu++20", standard);
            }
        }
    }
    Ok(language)
}

fn code_of_name(name: &str) -> &str {
    if CODES.iter().any(|(code, ..)| *code == name) {
        return name;
    }
    let (family, variant) = name.split_once('.').unwrap_or((name, ""));
    match family.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "python" if variant.starts_with('2') || variant.starts_with("pypy2") => "python2",
        "python" if variant.starts_with("pypy") => "pypy",
        "python" => "python3",
        "pas" | "delphi" => "pascal",
        "js" | "nodejs" => "javascript",
        family => family,
    }
}

/// The flag for a stated C++ standard, since code for one may not compile under another. GCC before
/// 11 knows no `gnu++23`.
fn cpp_standard(year: &str) -> Option<&'static str> {
    match year {
        "11" => Some("gnu++11"),
        "14" => Some("gnu++14"),
        "17" => Some("gnu++17"),
        "23" => Some("gnu++2b"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stated_names_mean_our_languages_or_are_not_installed() {
        let languages = Languages::built_in();
        let meaning = |name| match stated(name, &languages) {
            Ok(language) => language.name,
            Err(BuildError::NotInstalled { language, .. }) => format!("no {language}"),
            Err(other) => panic!("{other}"),
        };
        for (name, expected) in [
            ("cpp", "cpp"),
            ("cpp.g++17", "cpp"),
            ("cpp.msys2-mingw64-9-g++17", "cpp"),
            ("cpp.ms2017", "cpp"),
            ("c.gcc", "c"),
            ("java11", "java"),
            ("python3", "python"),
            ("python.3", "python"),
            ("python.pypy3-64", "pypy"),
            ("python2", "python2"),
            ("python.2", "python2"),
            ("python.pypy2", "python2"),
            ("kotlin16", "kotlin"),
            ("csharp.mono", "csharp"),
            ("pas.fpc", "no Pascal"),
            ("cppgmp", "no C++ with GMP"),
            ("modula2", "no Modula-2"),
            ("befunge", "no befunge"),
        ] {
            assert_eq!(meaning(name), expected, "{name}");
        }
        let build = stated("cpp.g++14", &languages).unwrap().build.unwrap().text;
        assert!(build.contains("-std=gnu++14"), "{build}");
    }
}
