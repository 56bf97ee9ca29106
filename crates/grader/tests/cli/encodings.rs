//! Sources as editors save them.

use crate::desk::{Desk, have};
use crate::programs::java;

const WORDS: &str = "구슬 탈출 성공";

/// `source` prints WORDS.
fn prints_rightly_however_saved(extension: &str, source: &str) {
    let source = source.replace("WORDS", WORDS).replace('\n', "\r\n");
    let marked = format!("\u{feff}{source}");
    let forms = [
        ("cp949", encoding_rs::EUC_KR.encode(&source).0.into_owned()),
        (
            "utf-16",
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("marked", marked.into_bytes()),
    ];
    let desk = Desk::with_case("", WORDS);
    for (form, bytes) in forms {
        let name = format!("{form} 풀이.{extension}");
        let path = desk.write(&name, &bytes);
        desk.test(&[&name]).is("AC");
        assert_eq!(std::fs::read(path).unwrap(), bytes);
    }
    // The three sources and the cases.
    assert_eq!(desk.path("").read_dir().unwrap().count(), 4);
}

#[test]
fn c_and_rust() {
    prints_rightly_however_saved(
        "c",
        "#include <stdio.h>\nint main(void) { puts(\"WORDS\"); }\n",
    );
    prints_rightly_however_saved("rs", "fn main() { println!(\"WORDS\"); }\n");
}

#[test]
fn managed_languages() {
    let sources = [
        (
            "javac",
            "java",
            java("public class Main", "System.out.println(\"WORDS\");"),
        ),
        (
            "go",
            "go",
            "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"WORDS\") }\n"
                .into(),
        ),
        ("node", "js", "console.log('WORDS')\n".into()),
        (
            "python3",
            "py",
            "# -*- coding: utf-8 -*-\nprint('WORDS')\n".into(),
        ),
    ];
    for (tool, extension, source) in sources {
        if have(&[tool]) {
            prints_rightly_however_saved(extension, &source);
        }
    }
}

#[test]
fn a_converted_script_keeps_its_imports() {
    if have(&["python3", "node"]) {
        let desk = Desk::with_case("", WORDS);
        let save = |name, text: &str| desk.write(name, encoding_rs::EUC_KR.encode(text).0);
        save(
            "sol.py",
            "import sys; import 도구\nprint(도구.words, '성공')",
        );
        save("도구.py", "words = '구슬 탈출'");
        desk.test(&["sol.py"]).is("AC");
        save("sol.js", "console.log(require('words'), '탈출 성공')");
        desk.write("node_modules/words/index.js", "module.exports = '구슬'");
        desk.test(&["sol.js"]).is("AC");
    }
}

#[test]
fn a_stray_byte_in_a_comment_leaves_utf8_literals_alone() {
    let desk = Desk::with_case("", WORDS);
    let source = format!("#include <stdio.h>\nint main(void) {{ puts(\"{WORDS}\"); }}");
    desk.write("sol.c", [b"// caf\xe9\n", source.as_bytes()].concat());
    desk.test(&["sol.c"]).is("AC");
}
