use std::time::Duration;

use grader_model::{Mode, ProgramSource};
use oj_sandbox::Bytes;

use super::Fixture;

#[test]
fn every_key_is_read() {
    let toml = r#"
        schema = 1
        name = "Sum"
        reference = "ref.py"
        generator = "gen.py {seed}"
        validator = "val.py"
        limits = { time = 0.5, memory = 64, output = "1 KiB" }
        compare = { mode = "tokens", float_tolerance = 1, ignore_case = true }
        files = { input = "input.txt", output = "output.txt" }
        [languages.python]
        extensions = ["py"]
        build = "make"
        run = "pypy3"
        time = "8s"
        memory = "1GB"
        env = { A = "b" }
    "#;
    let problem = Fixture::of("1.in").toml(toml).load("");
    let programs = [
        problem.reference.as_ref(),
        problem.generator.as_ref(),
        Some(&problem.validators[0].program),
    ];
    assert_eq!(
        programs.map(|program| program.unwrap().source.clone()),
        ["ref.py", "gen.py {seed}", "val.py"].map(|text| ProgramSource::Written(text.into()))
    );
    assert_eq!(problem.limits.time, Some(Duration::from_millis(500)));
    assert_eq!(problem.limits.memory, Some(Bytes::mib(64)));
    assert_eq!(problem.limits.output, Some(Bytes(1024)));
    assert_eq!(problem.common_rules().comparison.mode, Mode::Tokens);
    assert_eq!(
        problem
            .common_rules()
            .comparison
            .float_tolerance
            .unwrap()
            .get(),
        1.0
    );
    assert_eq!(problem.files.output.unwrap(), "output.txt");
    let python = problem.languages["python"].clone();
    assert_eq!(python.time, Some(Duration::from_secs(8)));
    assert_eq!(python.memory, Some(Bytes::mib(1024)));
    assert_eq!(python.extensions.unwrap(), ["py"]);
    assert_eq!(
        [python.build.unwrap(), python.run.unwrap()],
        ["make", "pypy3"]
    );
    assert_eq!(python.env.unwrap()["A"], "b");
}

#[test]
fn the_file_may_be_saved_as_windows_editors_do() {
    let text = "\u{FEFF}name = \"구슬\"\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16] {
        assert_eq!(
            Fixture::of("1.in")
                .with("problem.toml", bytes)
                .load("")
                .name,
            "구슬"
        );
    }
    let legacy = Fixture::of("1.in").with("problem.toml", b"\nname = 'caf\xE9'");
    legacy.refuses("", "line 2: this is neither UTF-8");
}

#[test]
fn mistakes_are_explained() {
    for (toml, words) in [
        (
            "\nrefrence = 'a'",
            "problem.toml, line 2: unknown key `refrence`; did you mean `reference`?",
        ),
        ("[limit]", "did you mean `limits`?"),
        (
            "[limits]\ntime_limit = 1",
            "line 2: unknown key `time_limit`; did you mean `time`?",
        ),
        ("time_limit = 1", "did you mean `time` under [limits]?"),
        ("[limits]\nreference = 'a'", "above the first [table]"),
        (
            "[groups.a]\n\npoint = 1",
            "line 3: unknown key `point`; did you mean `points`?",
        ),
        ("[languages.c]\nzzz = 1", "use one of extensions, build"),
        (
            "[compare]\nmode = 'token'",
            "unknown value `token`; did you mean `tokens`?",
        ),
        ("compare = 'tokens'", "expected a [compare] table"),
        ("name = “Sum”", "line 1: this line has curly quotes"),
        (
            "[limits]\ntime = 2s # each",
            "line 2: the value needs quotes; write time = \"2s\"",
        ),
        ("[limits]\nmemory = 256 MB", "write memory = \"256 MB\""),
        ("[limits]\ntime = 0", "line 2: the time `0` is out of range"),
        (
            "[compare]\nmode = 'exact'\nfloat_tolerance = 1e-6",
            "a float tolerance can't apply",
        ),
        ("schema = 2\nnovel = 1", "upgrade grader"),
        ("schema = 0", "no such schema"),
        ("[checker]\nprogram = 'c'", "declares no protocol"),
        ("[interactor]", "[interactor] names no program"),
        (
            "checker = { program = 'c', protocol = 'testlb' }",
            "did you mean `testlib`?",
        ),
        (
            "checker = 'check.cpp'",
            "a table with `program` and `protocol`",
        ),
        (
            "interactor = { program = 'i', protocol = 'oj' }",
            "use testlib, kattis",
        ),
        (
            "checker = { program = 'c', protocol = 'oj', scale = 'percent' }",
            "`scale` is for",
        ),
        (
            "checker = { program = 'c', protocol = 'oj', passes = 2 }",
            "`passes` is for",
        ),
        (
            "checker = { program = 'c', protocol = 'kattis', passes = 0 }",
            "give 1 to 1000",
        ),
        (
            "checker = { program = 'c', protocol = 'oj' }\ncompare.mode = 'tokens'",
            "in place of [compare]",
        ),
        (
            "checker = { program = 'c', protocol = 'oj' }\ninteractor = { program = 'i', protocol = 'kattis' }",
            "nothing to read",
        ),
        (
            "files.input = 'a'\ninteractor = { program = 'i', protocol = 'kattis' }",
            "remove [files]",
        ),
        ("files.input = '../x'", "not a plain file name"),
        ("files = { input = 'x', output = 'x' }", "give each its own"),
        ("reference = ' '", "`reference` is empty"),
        (&"#".repeat(2 << 20), "over 1 MB"),
    ] {
        Fixture::of("1.in").toml(toml).refuses("", words);
    }
}
