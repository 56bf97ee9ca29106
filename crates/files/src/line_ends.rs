//! Gives a text Unix line ends.

/// Turns CRLF and CR into LF, and ends the last line. Gives `None` if that changes nothing.
pub fn with_unix_lines(text: &[u8]) -> Option<Vec<u8>> {
    if !text.contains(&b'\r') && text.last().is_none_or(|&last| last == b'\n') {
        return None;
    }
    let mut changed = Vec::with_capacity(text.len() + 1);
    for (index, part) in text.split(|&byte| byte == b'\r').enumerate() {
        if index > 0 && !part.starts_with(b"\n") {
            changed.push(b'\n');
        }
        changed.extend(part);
    }
    if !changed.ends_with(b"\n") {
        changed.push(b'\n');
    }
    Some(changed)
}

#[cfg(test)]
mod tests {
    use super::with_unix_lines;

    #[test]
    fn every_line_ends_in_one_lf() {
        assert_eq!(with_unix_lines(b""), None);
        assert_eq!(with_unix_lines(b"a\n\n"), None);
        assert_eq!(
            with_unix_lines(b"a\r\nb\rc\r\r\nd").unwrap(),
            b"a\nb\nc\n\nd\n"
        );
        assert_eq!(with_unix_lines(b"a\r").unwrap(), b"a\n");
    }
}
