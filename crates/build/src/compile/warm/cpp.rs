//! A precompiled header, for C++ sources that begin by including that very header.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use oj_sandbox::{Command, Sandbox};

use super::Attempt;
use super::prepared::{Maker, Recipe, keep_product};
use crate::cache::CacheEntry;
use crate::compile::failure::StepError;
use crate::compile::{EXECUTABLE, Plan, products};
use crate::invocation::CommandSpec;
use crate::pattern::regex;
use crate::sources::SourceSet;
use crate::toolchain::stamp;

/// The headers that are both common as a first line and slow to parse. Including one again, as the
/// source then does, changes nothing.
const HEADERS: [&str; 2] = ["bits/stdc++.h", "iostream"];
/// Precompiling costs about as much as three cold builds lose.
const DUE_AT: u32 = 5;
/// The file that includes the header. g++ looks for its precompiled form beside it.
const WRAPPER: &str = "first.h";
/// The file in which g++ lists all that the header includes.
const DEPENDENCIES: &str = "dependencies";

pub(super) fn build(plan: &Plan, invocation: &CommandSpec) -> Attempt {
    let sources = plan.sources;
    let mut headers = (sources.compiled()).map(|name| leading_header(&sources.files[name].content));
    let Some(header) = headers.next().flatten() else {
        return Attempt::NotMade;
    };
    // On CPATH, a file of the submission's could take the place of a standard header.
    if headers.any(|other| other != Some(header))
        || invocation.env.contains_key(&OsString::from("CPATH"))
        || !is_gcc(&invocation.executable)
    {
        return Attempt::NotMade;
    }
    let source = format!("#include <{header}>\n");
    let recipe = Recipe {
        name: format!("the precompiled <{header}>"),
        due_at: DUE_AT,
        is_worth_waiting_for: false,
        sources: &|| SourceSet::probe(plan.language, "Main", &source),
        find_or_make: &|maker| precompile(maker, &source),
    };
    let Some(entry) = plan.prepared(&recipe) else {
        return Attempt::NotMade;
    };
    let include = |_: &mut Sandbox, command: &mut Command| {
        let wrapper = entry.files.join(WRAPPER).into();
        let options = ["-Werror=invalid-pch".into(), "-include".into(), wrapper];
        command.args.splice(..0, options);
        Ok(())
    };
    // g++ words its messages a little differently with a precompiled header.
    plan.attempt_with(invocation, &entry, &include, |result| match result {
        Ok(built) if built.warning.is_some() => Attempt::Doubtful("it gave a warning".into()),
        result => Attempt::of(result),
    })
}

/// Clang's precompiled headers are tied to the place where they were made.
fn is_gcc(compiler: &Path) -> bool {
    let real = compiler.canonicalize().unwrap_or_default();
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    name.contains("g++") && !name.contains("clang")
}

/// Which of [`HEADERS`] a source includes with nothing but comments and space before it.
fn leading_header(source: &[u8]) -> Option<&'static str> {
    // A backslash may join two lines, and so move the end of a comment.
    let leading = regex!(
        r"\A\x{feff}?(?:[ \t\r\n]|//[^\r\n\\]*[\r\n]|/\*(?:[^*\\]|\*+[^*/\\])*\*+/)*#[ \t]*include[ \t]*<([^>\r\n]+)>"
    );
    let text = String::from_utf8_lossy(source);
    let found = leading.captures(&text)?;
    HEADERS.into_iter().find(|header| **header == found[1])
}

/// g++ doesn't notice when a precompiled header's files change, so its key covers each of them.
fn precompile(maker: &Maker, source: &str) -> Result<Option<CacheEntry>, StepError> {
    let as_header = |options: &'static [&str]| {
        move |_: &mut Sandbox, command: &mut Command| {
            // With a library on the command line, g++ would go on to link.
            (command.args).retain(|word| !word.as_encoded_bytes().starts_with(b"-l"));
            let options = options.iter().chain(&["-x", "c++-header"]);
            command.args.splice(..0, options.map(OsString::from));
            Ok(())
        }
    };
    let listed = maker.step("dependencies", &as_header(&["-M"]), |sandbox, folder| {
        keep_product(sandbox, EXECUTABLE, &folder.join(DEPENDENCIES))
    })?;
    let Some(Ok(rule)) = listed.map(|it| fs::read_to_string(it.files.join(DEPENDENCIES))) else {
        return Ok(None);
    };
    let stamps = Vec::from_iter(files_in_rule(&rule).map(|file| stamp(file.as_ref())));
    maker.step(&stamps.join("\n"), &as_header(&[]), |sandbox, folder| {
        products::write(&folder.join(WRAPPER), &mut source.as_bytes())?;
        keep_product(sandbox, EXECUTABLE, &folder.join(format!("{WRAPPER}.gch")))
    })
}

/// The absolute paths in a rule for Make.
fn files_in_rule(rule: &str) -> impl Iterator<Item = String> {
    let words = regex!(r"(?:\\[ #]|[^\s\\])+").find_iter(rule);
    let words = words.map(|word| word.as_str().replace('\\', "").replace("$$", "$"));
    words.filter(|word| word.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_leads_after_comments_and_space() {
        for before in [
            "",
            "\u{feff}",
            "\r\n\t ",
            "// Åsa, week 3\r\n",
            "/* a\n * b **/ /**/\n// c\n",
        ] {
            let source = format!("{before}# include<bits/stdc++.h>\nint main() {{}}");
            assert_eq!(
                leading_header(source.as_bytes()),
                Some("bits/stdc++.h"),
                "{before:?}"
            );
        }
        let source = b"#include <iostream>\n#include <bits/stdc++.h>\n";
        assert_eq!(leading_header(source), Some("iostream"));
    }

    #[test]
    fn anything_that_could_change_or_hide_the_header_rules_it_out() {
        for before in [
            "#define _GLIBCXX_DEBUG\n",
            "#pragma GCC optimize(\"O3\")\n",
            "#include <vector>\n",
            "#if 0\n",
            "int x;\n",
            "// ",
            "/* ",
            "/*/\n",
            "// joined \\\n",
            "// joined \\ \n",
            "// old Mac\r#define int long\n",
            "/* *\\\n/ int x; /* */\n",
            "/* a */ int x; /* b */\n",
        ] {
            let source = format!("{before}#include <bits/stdc++.h>\n");
            assert_eq!(leading_header(source.as_bytes()), None, "{before:?}");
        }
        assert_eq!(leading_header(b"#include \"iostream\"\n"), None);
        assert_eq!(leading_header(b"#include <iostream.h>\n"), None);
    }

    #[test]
    fn a_rule_names_its_files_across_lines() {
        let rule = "Main.o: Main.cpp /usr/a.h \\\n /my\\ tools/b.h\n";
        assert_eq!(
            Vec::from_iter(files_in_rule(rule)),
            ["/usr/a.h", "/my tools/b.h"]
        );
    }
}
