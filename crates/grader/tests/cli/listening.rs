//! `grader listen`, on a port that the system chooses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::json;

use crate::desk::{Desk, GRADER};

#[test]
fn a_contest_becomes_folders_and_nothing_is_overwritten() {
    let desk = Desk::new();
    desk.write("b-taken/sol.py", "mine");
    let mut command = desk.command(GRADER);
    let mut grader = command
        .args(["listen", "--once", "--port", "0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line = BufReader::new(grader.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let address = line.split(' ').nth(2).unwrap().trim_end_matches('.');
    assert!(address.starts_with("127.0.0.1:"), "{line}");
    let post = |name: &str, origin: &str| {
        let tests = [json!({"input": "2 3\n", "output": "5\n"})];
        let body = json!({"name": name, "timeLimit": 1500, "memoryLimit": 256, "tests": tests, "batch": {"size": 2}}).to_string();
        let mut stream = TcpStream::connect(address).unwrap();
        let head = format!(
            "POST / HTTP/1.1\r\nHost: {address}\r\nOrigin: {origin}\r\nContent-Type: application/json"
        );
        write!(
            stream,
            "{head}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].to_owned()
    };
    let sent = [
        ("C. Page", "https://page.example"),
        ("../out", "chrome-extension://x"),
        ("A. Sum", "chrome-extension://x"),
        ("B. Taken", "moz-extension://x"),
    ];
    assert_eq!(
        sent.map(|(name, origin)| post(name, origin)),
        ["403", "400", "200", "409"]
    );
    assert_eq!(grader.wait().unwrap().code(), Some(2));

    assert_eq!(desk.path("").read_dir().unwrap().count(), 2);
    assert_eq!(desk.path("b-taken").read_dir().unwrap().count(), 1);
    desk.write("a-sum/sol.py", crate::many::SUM);
    let run = desk.test(&["a-sum/sol.py"]);
    assert_eq!(run.is("AC").submission()["limits"]["cpu_ms"], 1500.0);
}
