//! Reads one HTTP request, and takes only what a browser extension or a local program can send.

use std::io::Read;
use std::time::{Duration, Instant};

pub(super) const LARGEST_BODY: usize = 16 << 20;
const LARGEST_HEAD: usize = 16 << 10;
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const EXTENSION_SCHEMES: [&str; 3] = [
    "chrome-extension://",
    "moz-extension://",
    "safari-web-extension://",
];

#[derive(Debug)]
pub(crate) struct Refusal {
    /// An HTTP status, with its code.
    pub status: &'static str,
    pub why: String,
}

impl Refusal {
    pub(super) fn new(status: &'static str, why: impl Into<String>) -> Self {
        Self {
            status,
            why: why.into(),
        }
    }

    pub(super) fn bad(why: impl std::fmt::Display) -> Self {
        Self::new("400 Bad Request", format!("refused a request, since {why}"))
    }
}

pub(crate) fn read_body(stream: &mut impl Read) -> Result<Vec<u8>, Refusal> {
    let (mut bytes, deadline) = (Vec::new(), Instant::now() + LONGEST_WAIT);
    let mut read_more = |bytes: &mut Vec<u8>| {
        let mut chunk = [0; 1 << 14];
        match stream.read(&mut chunk) {
            Ok(count @ 1..) if Instant::now() < deadline => {
                bytes.extend(&chunk[..count]);
                Ok(())
            }
            _ => Err(Refusal::bad("it was cut short")),
        }
    };
    let (start, length) = loop {
        read_more(&mut bytes)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request
            .parse(&bytes)
            .map_err(|error| Refusal::bad(format!("it is no HTTP ({error})")))?
        {
            httparse::Status::Complete(start) => break (start, check(&request)?),
            httparse::Status::Partial if bytes.len() > LARGEST_HEAD => {
                return Err(Refusal::bad("its headers are too long"));
            }
            httparse::Status::Partial => {}
        }
    };
    while bytes.len() < start + length {
        read_more(&mut bytes)?;
    }
    Ok(bytes[start..][..length].into())
}

/// Gives the length of the body, if the request may be taken.
fn check(request: &httparse::Request) -> Result<usize, Refusal> {
    let header = |name: &str| {
        let found = request
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).to_lowercase())
    };
    // A browser names the page in every POST, and a page that has pointed its own name at us is named as the host.
    let is_page = header("origin").is_some_and(|origin| {
        !EXTENSION_SCHEMES
            .iter()
            .any(|scheme| origin.starts_with(scheme))
    });
    let is_local = header("host")
        .is_some_and(|host| matches!(host.split(':').next(), Some("localhost" | "127.0.0.1")));
    if is_page || !is_local {
        return Err(Refusal::new(
            "403 Forbidden",
            "refused a request from a web page; only the browser extension may send problems",
        ));
    }
    if request.method != Some("POST") {
        return Err(Refusal::new(
            "405 Method Not Allowed",
            "refused a request that is no POST",
        ));
    }
    // Without our consent, a page can post only forms and plain text.
    if !header("content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return Err(Refusal::new(
            "415 Unsupported Media Type",
            "refused a request whose Content-Type isn't application/json",
        ));
    }
    match header("content-length").and_then(|length| length.trim().parse::<u128>().ok()) {
        Some(length) if length <= LARGEST_BODY as u128 => Ok(length as usize),
        Some(_) => Err(Refusal::new(
            "413 Content Too Large",
            format!("refused a request of over {} MB", LARGEST_BODY >> 20),
        )),
        None => Err(Refusal::new(
            "411 Length Required",
            "refused a request with no Content-Length",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_small_post_from_an_extension_or_a_local_program_is_taken() {
        let good = "POST / HTTP/1.1\r\nHost: localhost:10043\r\nOrigin: moz-extension://x\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}";
        let answer = |from: &str, to: &str| {
            read_body(&mut good.replace(from, to).as_bytes())
                .map_err(|refusal| &refusal.status[..3])
        };
        assert_eq!(
            answer("Origin: moz-extension://x\r\n", ""),
            Ok(b"{}".to_vec())
        );
        assert_eq!(answer("moz", "chrome"), Ok(b"{}".to_vec()));
        for (from, to, code) in [
            ("moz-extension://x", "https://page.example", "403"),
            ("moz-extension://x", "null", "403"),
            ("localhost:", "localhost.example:", "403"),
            ("POST", "GET", "405"),
            ("application/json", "text/plain", "415"),
            ("Length: 2", "Length: 99999999999", "413"),
            ("Length: 2", "Length: 3", "400"),
            (
                "Host:",
                &format!("X: {}\r\nHost:", "x".repeat(1 << 16)),
                "400",
            ),
        ] {
            assert_eq!(answer(from, to), Err(code), "{to:.40}");
        }
    }
}
