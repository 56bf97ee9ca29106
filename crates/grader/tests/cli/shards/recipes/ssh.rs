//! GNU parallel over ssh.

use std::net::TcpStream;
use std::path::Path;

use super::*;
use crate::desk::{have, skip};
use crate::fixtures::wait_until;

/// It must be started by its whole path, and is not on every user's PATH.
const SSHD: &str = "/usr/sbin/sshd";

/// A server for our own key alone, and `ssh_config`, in which `one` and `two` lead to it and `down` nowhere.
fn start_server(desk: &Desk) -> Daemon {
    for key in ["host_key", "user_key"] {
        Run::of(
            desk.command("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", key]),
        )
        .exits(0);
    }
    let [port] = free_ports();
    let (work, root) = (desk.root.join("work"), desk.root.display());
    let work = work.display();
    let server = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {work}/host_key\nAuthorizedKeysFile {work}/user_key.pub\n\
         PidFile none\nStrictModes no\nAuthenticationMethods publickey\nPermitUserRC no\n\
         SetEnv HOME={work} GRADER_CACHE_DIR={root}/cache TMPDIR={root}/tmp\n"
    );
    let client = format!(
        "Host down\nProxyCommand false\n\
         Host one two\nHostName 127.0.0.1\nPort {port}\nIdentityFile {work}/user_key\nIdentitiesOnly yes\n\
         IdentityAgent none\nBatchMode yes\nHostKeyAlias test\nUserKnownHostsFile {work}/known_hosts\n"
    );
    desk.write(
        "known_hosts",
        format!("test {}", read(desk, "host_key.pub")),
    );
    desk.write("ssh_config", client);
    let config = desk.write("sshd_config", server);
    let daemon = Daemon::start(
        desk,
        "sshd.log",
        desk.command(SSHD).args(["-D", "-e", "-f"]).arg(config),
    );
    wait_until("sshd listens", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    daemon
}

#[test]
fn a_killed_worker_is_retried_and_an_old_shard_never_passes_for_a_new_one() {
    if !have(&["parallel", "perl", "rsync", "ssh", "ssh-keygen"]) {
        return;
    }
    if !Path::new(SSHD).exists() {
        return skip("sshd is not installed");
    }
    if rustix::process::geteuid().is_root() && !Path::new("/run/sshd").exists() {
        return skip("as root, sshd needs the folder /run/sshd");
    }
    let desk = classroom_with_a_mortal_worker();
    let _server = start_server(&desk);
    desk.write("hosts", "one\ntwo\n");
    let grade = |flags: &[&str]| {
        let mut command = recipe(&desk, "ssh", &["hosts"]);
        command.env(
            "PARALLEL_SSH",
            format!("ssh -F {}", desk.path("ssh_config").display()),
        );
        command
            .env("REMOTE_DIR", desk.path("remote"))
            .env("HOME", desk.path(""));
        Run::of(command.args(flags))
    };
    grade(&FLAGS).exits(0);
    assert_resumed_and_equal_to_a_single_run(&desk);

    fs::remove_file(desk.path("class/fay.c")).unwrap();
    desk.write("hosts", "down\none\n");
    grade(&FLAGS)
        .exits(0)
        .says("0 run, 12 kept")
        .says("1 mark changed");
    let refused = grade(&["-t", "never"]);
    refused.exits(2).says("2-of-3 wasn't finished");
}
