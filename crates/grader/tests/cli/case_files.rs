//! Case files as people save them.

use crate::desk::Desk;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn every_form_reads_as_plain_text_with_one_notice() {
    let desk = Desk::new();
    let forms = [
        "é\r\n2\r\n".into(),
        "\u{FEFF}é\n2\n".into(),
        utf16("é\r\n2\r\n"),
    ];
    for (index, saved) in forms.iter().enumerate() {
        desk.case(&format!("input-{index}"), saved, "é\n2\n");
        desk.case(&format!("reply-{index}"), "é\n2\n", saved);
    }
    let run = desk.test(&["cat", "--compare", "exact"]);
    assert_eq!(run.is("AC").stderr.matches("note:").count(), 1);
    assert_eq!(run.json()["notices"].as_array().unwrap().len(), 1);

    let raw = desk.test(&["cat", "--compare", "exact", "--raw"]);
    assert!(!raw.is("WA").says("0 of 6 passed").stderr.contains("note:"));
}

#[test]
fn large_inputs_are_converted_too_and_can_be_reread() {
    let plain = "12345678\n".repeat(150_000);
    let desk = Desk::with_case(&plain, &plain);
    desk.case("2", plain.replace('\n', "\r\n"), &plain);
    desk.case("3", utf16(&plain), &plain);
    desk.case("4", &plain, utf16(&plain));
    crate::fixtures::c_program(
        &desk,
        "",
        "getchar(); if (fseek(stdin, 0, SEEK_SET)) return 1; for (int c; (c = getchar()) != EOF;) putchar(c);",
    );
    for level in crate::fixtures::levels() {
        desk.test(&["./prog", "--compare", "exact", "--sandbox", level])
            .is("AC");
    }
}

#[test]
fn a_binary_input_is_left_alone() {
    let desk = Desk::new();
    desk.case("1", b"\0\xFF\r\n\x01\r\n", "7\n");
    let run = desk.test(&["sh -c 'echo $(wc -c)'"]);
    assert!(!run.is("AC").stderr.contains("note:"));
}

#[test]
fn text_pasted_into_the_settings_gets_a_remedy() {
    let desk = Desk::with_case("", "");
    for (settings, remedy) in [
        ("```toml\n```\n", "Markdown fence"),
        ("name\u{a0}= \"Sum\"\n", "special space (U+00A0)"),
    ] {
        desk.write("problem.toml", settings);
        desk.test(&["cat"])
            .exits(2)
            .says("problem.toml, line 1")
            .says(remedy);
    }
}
