//! The caller's handle on a supervisor.

use std::ffi::{CString, OsStr};
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::Pid;

use crate::error::{Error, Result, Step};
use crate::input::Stdin;
use crate::scratch::{self, Area, Scratch};
use crate::supervisor::ActivityProbe;
use crate::wire::{Channel, InputKind, Reply, Request, Setup, Start};
use crate::{Command, Input, Level, Limits, Policy, Running, supervisor};

/// A contained place in which programs run, one at a time.
///
/// Dropping it ends whatever is running and removes the scratch space.
#[derive(Debug)]
pub struct Sandbox {
    pub(crate) level: Level,
    /// Whether the last command to be started was a fork server.
    pub(crate) has_fork_server: bool,
    pub(crate) scratch: Scratch,
    work_dir: PathBuf,
    temp_dir: PathBuf,
    pub(crate) read_only_host: Option<OwnedFd>,
    pub(crate) supervisor: Supervisor,
}

impl Sandbox {
    /// Starts a supervisor now for the next [`Self::open`], which then needn't wait for it to load.
    pub fn warm_up() -> WarmUp {
        *spare() = Supervisor::spawn().ok();
        WarmUp(())
    }

    /// Starts a supervisor, has it set up the policy, and tries that on a real process. Nothing is
    /// silently left out.
    pub fn open(mut policy: Policy) -> Result<Self> {
        // The policy's links take up scratch space, which mustn't come out of the program's share.
        policy.scratch.0 += policy.links.len() as u64 * scratch::tree::ENTRY_COST;
        let on_host = match policy.level {
            Level::Namespaces => None,
            _ => Some(scratch::create_on_host().step("create a scratch folder")?),
        };
        let root = on_host.as_ref().map(|dir| dir.path().to_owned());
        let spare = spare().take();
        let supervisor = spare
            .map_or_else(Supervisor::spawn, Ok)
            .step("start the supervisor")?;
        policy.readable.extend_from_slice(&policy.pipes);
        let setup = Setup {
            level: policy.level,
            readable: policy.readable.into_iter().map(Into::into).collect(),
            listable: policy.listable.into_iter().map(Into::into).collect(),
            linked: policy
                .links
                .iter()
                .map(|(_, target)| target.into())
                .collect(),
            pipes: policy.pipes.into_iter().map(Into::into).collect(),
            scratch_dir: root.clone().map(Into::into),
            scratch: policy.scratch,
            tasks: policy.tasks,
            redirect_tmp: policy.redirect_tmp,
        };
        supervisor
            .channel
            .send(&setup, &[])
            .step("reach the supervisor")?;
        let (reply, fds) = supervisor
            .channel
            .receive::<Reply<()>>()
            .step("hear from the supervisor")?;
        reply.map_err(Error::from)?;
        // From here the supervisor removes the folder, which works even if we are killed.
        drop(on_host.map(tempfile::TempDir::keep));

        let mut fds = fds.into_iter();
        let scratch = match &root {
            Some(root) => Scratch::on_host(root, policy.scratch),
            None => Scratch::mounted(fds.next(), policy.scratch),
        };
        let mut scratch = scratch.step("open the scratch folder")?;
        scratch
            .add_permanent_links(policy.links)
            .step("link the program's files")?;
        Ok(Self {
            level: policy.level,
            has_fork_server: false,
            scratch,
            work_dir: Area::Work.path_inside(root.as_deref()),
            temp_dir: Area::Temp.path_inside(root.as_deref()),
            read_only_host: fds.next(),
            supervisor,
        })
    }

    /// The working folder, as programs see it.
    pub fn work_dir(&self) -> &Path {
        &self.work_dir
    }

    /// The folder for temporary files, as programs see it.
    pub fn temp_dir(&self) -> &Path {
        &self.temp_dir
    }

    /// Removes all that runs and [`Self::put`] have left in the scratch space. The call is nearly
    /// free if they left nothing.
    pub fn clear(&mut self) -> Result<()> {
        self.scratch.clear().step("empty the scratch folder")
    }

    /// Writes a new file, and its folders, at a relative path in the working folder. Call it before
    /// the first run or after [`Self::clear`].
    pub fn put(&mut self, name: &Path, content: &mut dyn io::Read) -> Result<()> {
        self.scratch
            .put(name, content)
            .step(format_args!("write {} to scratch", name.display()))
    }

    /// Makes a symbolic link in the working folder, under the same rules as [`Self::put`].
    pub fn link(&mut self, name: &Path, target: &Path) -> Result<()> {
        self.scratch
            .link(name, target)
            .step(format_args!("link {} in scratch", name.display()))
    }

    /// Makes an empty folder in the working folder, under the same rules as [`Self::put`].
    pub fn make_folder(&mut self, name: &Path) -> Result<()> {
        self.scratch
            .make_folder(name)
            .step(format_args!("make {} in scratch", name.display()))
    }

    /// Opens a file that a run left at a relative path in the working folder. Links, and anything
    /// else but a regular file, count as absent.
    pub fn take(&self, name: &Path) -> Result<Option<std::fs::File>> {
        self.scratch
            .take(name)
            .step(format_args!("read {} from scratch", name.display()))
    }

    /// The relative paths of the regular files in the working folder, at any depth.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        self.scratch.files().step("list the scratch folder")
    }

    /// Starts a program in the working folder.
    pub fn start(
        &mut self,
        command: &Command,
        limits: Limits,
        input: Input,
    ) -> Result<Running<'_>> {
        let stdin = input
            .open(self.level, self.read_only_host.as_ref())
            .step("open the input")?;
        match stdin {
            Stdin::Copy(file) => self.launch(command, limits, file.as_fd(), InputKind::Copy),
            Stdin::Host(file) => self.launch(command, limits, file.as_fd(), InputKind::Host),
        }
    }

    /// Starts a program with a pipe as its standard input, and gives the pipe's read and write ends.
    /// The write end never blocks.
    #[doc(hidden)]
    pub fn start_on_pipe(
        &mut self,
        command: &Command,
        limits: Limits,
    ) -> Result<(Running<'_>, [OwnedFd; 2])> {
        let (reader, writer) = self.pipe().step("create a pipe")?;
        rustix::io::ioctl_fionbio(&writer, true).step("create a pipe")?;
        let running = self.launch(command, limits, reader.as_fd(), InputKind::Pipe)?;
        Ok((running, [reader, writer]))
    }

    /// Starts a program with `theirs` as all its standard streams. Its output is read from `ours`.
    pub(crate) fn start_on_terminal(
        &mut self,
        command: &Command,
        limits: Limits,
        ours: OwnedFd,
        theirs: BorrowedFd,
    ) -> Result<Running<'_>> {
        #[cfg(target_os = "linux")]
        if self.level == Level::Namespaces {
            // Under root the program has another uid, and must still be able to open /dev/stdin.
            // Anyone else is refused this, and has no need of it.
            let nobody = Some(crate::contain::namespaces::NOBODY);
            let _ = std::os::unix::fs::fchown(theirs, nobody, None);
        }
        let outputs = [Some(ours), None];
        self.send_start(command, limits, InputKind::Terminal, [theirs; 3], outputs)
    }

    pub(crate) fn activity_probe(&self) -> ActivityProbe {
        ActivityProbe::new(Pid::from_child(&self.supervisor.process))
    }

    fn launch(
        &mut self,
        command: &Command,
        limits: Limits,
        stdin: BorrowedFd,
        source: InputKind,
    ) -> Result<Running<'_>> {
        let (stdout, stdout_end) = self.pipe().step("create a pipe")?;
        let (stderr, stderr_end) = self.pipe().step("create a pipe")?;
        let fds = [stdin, stdout_end.as_fd(), stderr_end.as_fd()];
        self.send_start(command, limits, source, fds, [Some(stdout), Some(stderr)])
    }

    /// Has the supervisor start a program on `fds`. `outputs` are our ends of the last two.
    fn send_start(
        &mut self,
        command: &Command,
        limits: Limits,
        source: InputKind,
        fds: [BorrowedFd; 3],
        outputs: [Option<OwnedFd>; 2],
    ) -> Result<Running<'_>> {
        tracing::debug!(
            program = ?command.program,
            args = ?command.args,
            level = %self.level,
            cpu = ?limits.cpu,
            wall = ?limits.wall,
            memory = %limits.memory,
            output = %limits.output,
            "starting a command"
        );
        let start = self
            .request(command, limits, source)
            .step("pass on the command")?;
        self.has_fork_server = false;
        self.send(&Request::Start(start), fds)?;
        Ok(Running::new(self, command.program.clone(), outputs, limits))
    }

    pub(crate) fn send(&self, request: &Request, fds: [BorrowedFd; 3]) -> Result<()> {
        let sent = self.supervisor.channel.send(request, &fds);
        sent.step("reach the supervisor")
    }

    pub(crate) fn pipe(&self) -> io::Result<(OwnedFd, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        if self.level == Level::Namespaces {
            // The program may have another uid, and must still be able to open /dev/stdout.
            rustix::fs::fchmod(&writer, rustix::fs::Mode::from_raw_mode(0o666))?;
        }
        Ok((reader.into(), writer.into()))
    }

    pub(crate) fn request(
        &self,
        command: &Command,
        limits: Limits,
        input: InputKind,
    ) -> io::Result<Start> {
        let words = [command.program.as_os_str()].into_iter();
        let words = words.chain(command.args.iter().map(AsRef::as_ref));
        let defaults = ["HOME", "TMPDIR"].map(|name| (OsStr::new(name), self.temp_dir.as_os_str()));
        let defaults = defaults
            .into_iter()
            .filter(|d| command.env.iter().all(|v| v.0 != d.0));
        let env = command
            .env
            .iter()
            .map(|(name, value)| (name.as_ref(), value.as_ref()));
        let assignment = |(name, value): (&OsStr, &OsStr)| {
            CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())
        };
        Ok(Start {
            argv: words
                .map(|word| Ok(CString::new(word.as_bytes())?))
                .collect::<io::Result<_>>()?,
            env: env
                .chain(defaults)
                .map(|v| Ok(assignment(v)?))
                .collect::<io::Result<_>>()?,
            limits,
            input,
        })
    }
}

/// Ends the supervisor from [`Sandbox::warm_up`] when dropped, if no sandbox has taken it.
#[must_use]
pub struct WarmUp(());

impl Drop for WarmUp {
    fn drop(&mut self) {
        spare().take();
    }
}

fn spare() -> MutexGuard<'static, Option<Supervisor>> {
    static SPARE: Mutex<Option<Supervisor>> = Mutex::new(None);
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug)]
pub(crate) struct Supervisor {
    pub channel: Channel,
    process: Child,
}

impl Supervisor {
    fn spawn() -> io::Result<Self> {
        // This name still finds our own code after an upgrade has replaced the file.
        let executable = match cfg!(target_os = "linux") {
            true => PathBuf::from("/proc/self/exe"),
            false => std::env::current_exe()?,
        };
        let (ours, theirs) = UnixStream::pair()?;
        let process = process::Command::new(executable)
            .arg0(supervisor::PROCESS_NAME)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // In a group of its own, the supervisor survives Ctrl-C and can clean up.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            channel: Channel(ours),
            process,
        })
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        // At end of file the supervisor kills what runs and removes the scratch space.
        let _ = self.channel.0.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
