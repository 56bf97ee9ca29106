//! `grader listen`: take problems from the Competitive Companion browser extension.

pub(crate) mod problem;
pub(crate) mod request;

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use grader_model::{counted, escape_control};
use grader_report::terminal::{BOLD, DIM, GOOD};
use problem::SentProblem;
use request::Refusal;

use super::init::folder;
use super::screen::{self, Screen};
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader listen
  grader listen contests/abc300 --once";

/// A sender that is silent for this long is dropped, so that it can't hold up the next.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where each problem gets a folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The port on this machine; the extension sends to the default without being told
    #[arg(long, value_name = "N", default_value_t = 10043)]
    port: u16,
    /// Stop after one problem, or one whole contest
    #[arg(long)]
    once: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let (screen, port) = (Screen::new(false), args.port);
    if args.folder.exists() && !args.folder.is_dir() {
        anyhow::bail!(
            "{} is not a folder; name one to put the problems in",
            args.folder.display()
        );
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
anyhow!("can't listen on port {port}: {cause}; stop the program that has it, or pass another --port and add that in the extension's options")
})?;
    screen.line(&format!("Listening on {}. {DIM}Click the extension's green plus on a problem or a contest; Ctrl-C stops.{DIM:#}", listener.local_addr()?));
    let (mut received, mut status) = (0, Status::Success);
    for mut stream in listener.incoming().flatten() {
        let _ = stream
            .set_read_timeout(Some(PATIENCE))
            .and(stream.set_write_timeout(Some(PATIENCE)));
        let sent = request::read_body(&mut stream).and_then(|body| SentProblem::parse(&body));
        let batch_size = sent.as_ref().ok().map(SentProblem::batch_size);
        let outcome = sent.and_then(|problem| write(&problem, &args.folder, &screen));
        if let Err(refusal) = &outcome {
            screen::warning(&refusal.why);
            status = if batch_size.is_some() {
                Status::Usage
            } else {
                status
            };
        }
        respond(stream, outcome.err());
        received += usize::from(batch_size.is_some());
        if args.once && batch_size.is_some_and(|size| received >= size) {
            break;
        }
    }
    Ok(status)
}

fn write(problem: &SentProblem, parent: &Path, screen: &Screen) -> Result<(), Refusal> {
    let path = parent.join(problem.folder_name());
    let shown = escape_control(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy());
    if path.symlink_metadata().is_ok() {
        return Err(Refusal::new(
            "409 Conflict",
            format!(
                "{shown} is there already, and was left as it is; remove it, or listen in another folder"
            ),
        ));
    }
    let files = problem.files();
    let fill = |staging: &Path| {
        files.iter().try_for_each(|(name, content)| {
            let file = staging.join(name);
            fs::create_dir_all(file.parent().unwrap_or(staging))
                .and_then(|()| fs::write(file, content))
        })
    };
    folder::fill(&path, fill)
        .map_err(|error| Refusal::new("500 Internal Server Error", error.to_string()))?;
    screen.line(&format!(
        "{GOOD}written{GOOD:#} {BOLD}{shown}{BOLD:#}  {}",
        counted(files.len() / 2, "case")
    ));
    problem
        .notices()
        .iter()
        .for_each(|notice| screen::notice(&format!("{shown}: {notice}")));
    Ok(())
}

/// The sender may have gone, which changes nothing.
fn respond(mut stream: TcpStream, refusal: Option<Refusal>) {
    let status = refusal.map_or("200 OK", |refusal| refusal.status);
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
    );
    // Closing with a body unread would reset the connection, and could cost the sender this answer.
    let _ = stream
        .shutdown(Shutdown::Write)
        .and(stream.set_read_timeout(Some(PATIENCE / 25)));
    let _ = io::copy(
        &mut stream.take(request::LARGEST_BODY as u64),
        &mut io::sink(),
    );
}
