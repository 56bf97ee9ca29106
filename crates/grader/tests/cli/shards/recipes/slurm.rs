//! A Slurm job array, on a cluster of one node that uses no cgroups.

use std::time::{Duration, Instant};

use super::*;
use crate::desk::have;
use crate::fixtures::wait_until;

fn slurm(desk: &Desk, program: &str) -> Command {
    let mut command = desk.command(program);
    command.env("SLURM_CONF", desk.path("slurm.conf"));
    command
}

/// In the order in which they are to end.
fn start_cluster(desk: &Desk) -> [Daemon; 3] {
    let work = desk.root.join("work");
    let work = work.display();
    Run::of(
        desk.command("mungekey")
            .args(["--create", "--keyfile", "munge.key"]),
    )
    .exits(0);
    let files = ["socket", "key-file", "pid-file", "seed-file"];
    let files = files.into_iter().zip(["socket", "key", "pid", "seed"]);
    let mut munged = desk.command("munged");
    munged.args(["--foreground", "--force"]);
    munged.args(files.map(|(flag, name)| format!("--{flag}={work}/munge.{name}")));
    let munged = Daemon::start(desk, "munged.log", &mut munged);
    wait_until("munged listens", || desk.path("munge.socket").exists());

    let [control, node] = free_ports();
    let config = format!(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={control}\nSlurmdPort={node}\n\
         CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nSlurmUser=root\n\
         AuthInfo=socket={work}/munge.socket,cred_expire=10\n\
         StateSaveLocation={work}/state\nSlurmdSpoolDir={work}/spool\n\
         SlurmctldPidFile={work}/slurmctld.pid\nSlurmdPidFile={work}/slurmd.pid\n\
         ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nJobAcctGatherType=jobacct_gather/none\n\
         MpiDefault=none\nSelectType=select/cons_tres\nSlurmdParameters=config_overrides\n\
         SchedulerParameters=sched_interval=2\n\
         NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096\n\
         PartitionName=all Nodes=node Default=YES\n"
    );
    desk.write("slurm.conf", config);
    // slurmd loads a cgroup plugin even if nothing uses it. This one does nothing until it is used.
    desk.write(
        "cgroup.conf",
        format!("CgroupPlugin=cgroup/v1\nCgroupMountpoint={work}/no-cgroups\n"),
    );
    let control = Daemon::start(desk, "slurmctld.log", slurm(desk, "slurmctld").arg("-D"));
    let node = Daemon::start(
        desk,
        "slurmd.log",
        slurm(desk, "slurmd").args(["-D", "-N", "node"]),
    );
    wait_until("the node is idle", || {
        Run::of(slurm(desk, "sinfo").args(["-h", "-o", "%T"])).stdout == "idle\n"
    });
    [node, control, munged]
}

/// Runs the recipe, and gives the state in which its merge ends.
fn grade(desk: &Desk, flags: &[&str]) -> String {
    let mut command = recipe(desk, "slurm", &[]);
    command
        .env("SLURM_CONF", desk.path("slurm.conf"))
        .env("CPUS", "1");
    let submitted = Run::of(command.args(flags));
    let merge = submitted.exits(0).stdout.trim();
    let start = Instant::now();
    while !Run::of(slurm(desk, "squeue").arg("-h"))
        .exits(0)
        .stdout
        .is_empty()
    {
        assert!(
            start.elapsed() < Duration::from_secs(300),
            "{}",
            read(desk, "slurmctld.log")
        );
        std::thread::sleep(Duration::from_millis(500));
    }
    Run::of(slurm(desk, "squeue").args(["-h", "-t", "all", "-o", "%T", "-j", merge]))
        .stdout
        .trim()
        .into()
}

#[test]
#[ignore = "needs root, and the packages slurm-wlm and munge"]
fn a_killed_task_is_requeued_and_the_merge_waits_for_it() {
    assert!(have(&[
        "munged",
        "mungekey",
        "slurmctld",
        "slurmd",
        "sbatch"
    ]));
    let desk = classroom_with_a_mortal_worker();
    let _cluster = start_cluster(&desk);
    assert_eq!(
        grade(&desk, &FLAGS),
        "COMPLETED",
        "{:#?}",
        contents(&desk, "week 3.shards")
    );
    assert_resumed_and_equal_to_a_single_run(&desk);
    // The shards of that run are still there, and must not pass for this one's.
    assert_eq!(grade(&desk, &["-t", "never"]), "CANCELLED");
}
