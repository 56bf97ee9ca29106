//! The messages between a caller and its supervisor, and the socket that carries them.

use std::ffi::{CString, OsString};
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Bytes, Error, Level, Limits, Outcome};

/// The first message: a [`Policy`](crate::Policy), in a form whose paths need not be UTF-8.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub level: Level,
    pub readable: Vec<OsString>,
    pub listable: Vec<OsString>,
    pub pipes: Vec<OsString>,
    /// The targets of the policy's links: the program's own files.
    pub linked: Vec<OsString>,
    /// The scratch folder, at the levels that keep it in the host's file tree.
    pub scratch_dir: Option<OsString>,
    pub scratch: Bytes,
    pub tasks: u32,
    pub redirect_tmp: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Starts a program. The message comes with its standard input, output and error.
    Start(Start),
    Kill,
    /// Starts a fork server, which lasts until the next start or until a run has to be killed.
    Serve(Start),
    /// Starts a run as a fork of the server. The message comes with its streams.
    Fork(Fork),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fork {
    /// The arguments to add to the server's own.
    pub args: Vec<CString>,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub argv: Vec<CString>,
    pub env: Vec<CString>,
    pub limits: Limits,
    pub input: InputKind,
}

/// What standard input is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum InputKind {
    /// A sealed copy of the input.
    Copy,
    /// A file of the host, which the program may open again as `/dev/stdin`.
    Host,
    Pipe,
    /// A pseudo-terminal that is also standard output and error, and may be opened again as any of them.
    Terminal,
}

/// The supervisor answers [`Setup`] with a `Reply<()>`, which under namespaces comes with
/// descriptors of the scratch folder and of a read-only host. It answers each start with an outcome.
pub(crate) type Reply<T = Outcome> = Result<T, WireError>;

/// An [`Error`] on its way between processes.
#[derive(Serialize, Deserialize)]
pub(crate) enum WireError {
    Step {
        step: String,
        errno: Option<i32>,
        text: String,
    },
    Exec {
        program: OsString,
        errno: i32,
    },
}

impl From<Error> for WireError {
    fn from(error: Error) -> Self {
        match error {
            Error::Step { step, cause } => Self::Step {
                step,
                errno: cause.raw_os_error(),
                text: cause.to_string(),
            },
            Error::Exec { program, cause } => Self::Exec {
                program: program.into(),
                errno: cause.raw_os_error().unwrap_or(libc::EINVAL),
            },
        }
    }
}

impl From<WireError> for Error {
    fn from(failure: WireError) -> Self {
        match failure {
            WireError::Step { step, errno, text } => Self::Step {
                step,
                cause: errno.map_or_else(|| io::Error::other(text), io::Error::from_raw_os_error),
            },
            WireError::Exec { program, errno } => Self::Exec {
                program: program.into(),
                cause: io::Error::from_raw_os_error(errno),
            },
        }
    }
}

const MAX_FDS: usize = 3;
const LENGTH_PREFIX: usize = size_of::<u32>();

#[cfg(target_os = "linux")]
const RECEIVE: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const RECEIVE: RecvFlags = RecvFlags::empty();

/// Length-prefixed messages, each with up to three descriptors.
#[derive(Debug)]
pub(crate) struct Channel(pub UnixStream);

impl Channel {
    pub(crate) fn send(&self, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
        let mut frame = Vec::with_capacity(512);
        frame.extend([0; LENGTH_PREFIX]);
        let mut frame = postcard::to_extend(message, frame).map_err(io::Error::other)?;
        let length = u32::try_from(frame.len() - LENGTH_PREFIX).map_err(io::Error::other)?;
        frame[..LENGTH_PREFIX].copy_from_slice(&length.to_ne_bytes());

        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !fds.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(fds));
        }
        let sent = rustix::io::retry_on_intr(|| {
            sendmsg(
                &self.0,
                &[IoSlice::new(&frame)],
                &mut control,
                SendFlags::empty(),
            )
        })?;
        (&self.0).write_all(&frame[sent..])
    }

    /// Whether [`Self::receive`] has something to return, be it only the peer's exit.
    pub(crate) fn has_message(&self) -> io::Result<bool> {
        let mut fds = [PollFd::new(self, PollFlags::IN)];
        Ok(poll(&mut fds, Some(&Timespec::default()))? > 0)
    }

    /// Waits for the next message. The peer's exit shows as `UnexpectedEof`.
    pub(crate) fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut prefix = [0; LENGTH_PREFIX];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let received = rustix::io::retry_on_intr(|| {
            recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut prefix)],
                &mut control,
                RECEIVE,
            )
        })?;
        let mut fds = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                fds.extend(rights);
            }
        }
        if RECEIVE.is_empty() {
            for fd in &fds {
                rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC)?;
            }
        }
        if received.bytes == 0 {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "its process has ended",
            ));
        }
        (&self.0).read_exact(&mut prefix[received.bytes..])?;
        let mut body = vec![0; u32::from_ne_bytes(prefix) as usize];
        (&self.0).read_exact(&mut body)?;
        Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
