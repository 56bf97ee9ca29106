//! Spells text so that a spreadsheet shows it as it is.

use grader_model::escape_control;

/// Text on one line that a spreadsheet neither runs nor turns into a number or a date.
pub fn as_text(text: &str) -> String {
    const LONGEST_EXACT_NUMBER: usize = 11;
    let is_in_number = |c: char| c.is_ascii_digit() || ".-/:eE".contains(c);
    let is_numeric =
        text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(is_in_number);
    let survives = text.len() <= LONGEST_EXACT_NUMBER
        && text.parse::<u64>().is_ok_and(|n| n.to_string() == text);
    if is_numeric && !survives {
        // The one spelling that every spreadsheet shows as it is. It holds nothing that could run.
        return format!("=\"{text}\"");
    }
    without_formulas(text)
}

/// Text on one line that a spreadsheet doesn't run.
pub fn without_formulas(text: &str) -> String {
    let starts_formula = |text: &str| {
        text.trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    // Spaces of every kind are ordinary in names, but a change of direction could disguise a cell.
    let escape = |letter: char| match letter {
        _ if letter.is_control() => " ".into(),
        _ if letter.is_whitespace() => letter.to_string(),
        _ => escape_control(&letter.to_string()),
    };
    let text = String::from_iter(text.chars().map(escape));
    // Where the list separator is a semicolon, a cell starts after each of those too.
    let parts = text.split(';').map(|part| match starts_formula(part) {
        true => format!("'{part}"),
        false => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_spreadsheet() {
        for (text, cell) in [
            ("20260001", "20260001"),
            ("202600010001", "=\"202600010001\""),
            ("3-14", "=\"3-14\""),
            ("1+1", "1+1"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ("\t-1+1", "' -1+1"),
            ("a;=1\n=2", "a;'=1 =2"),
            ("Ada\u{202e}elpmaxE\u{200b}", "Ada<U+202E>elpmaxE<ZWSP>"),
            ("山田\u{3000}例", "山田\u{3000}例"),
        ] {
            assert_eq!(as_text(text), cell);
        }
    }
}
