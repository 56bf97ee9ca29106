//! The recipes, run against real daemons on loopback, with a worker that is killed midway.

mod slurm;
mod ssh;

use std::fs::File;
use std::net::TcpListener;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::desk::GRADER;
use crate::fixtures::script;

/// They hold a space and a quote, which must survive the journey.
const FLAGS: [&str; 5] = ["-t", "5 s", "--", "--roster", "teacher's roster.csv"];

/// Ended when it is dropped.
struct Daemon(Child);

impl Daemon {
    fn start(desk: &Desk, log: &str, command: &mut Command) -> Self {
        let log = File::create(desk.path(log)).unwrap();
        Self(
            command
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

/// With `./mortal`, a grader that is killed once, when a student of shard 1 is half done.
fn classroom_with_a_mortal_worker() -> Desk {
    let desk = classroom();
    let slow = IN_FIRST;
    desk.write(
        format!("class/{slow}.c"),
        doubler("if (n == 3) sleep(3)", "0"),
    );
    desk.write("teacher's roster.csv", "Login,Name\nann,Ann A\ngus,Gus G\n");
    let (killed, stage) = (desk.path("killed"), "1-of-3 'week 3.shards/1-of-3'");
    let killed = killed.display();
    let body = format!(
        r#"case "$*" in *"--shard 1/3"*) [ -e {killed} ] || doomed=yes ;; esac
[ "$doomed" ] || exec {GRADER} "$@"
{GRADER} "$@" &
for _ in $(seq 600); do
    for folder in {stage}; do cat "$folder/.grader/results/{slow}.jsonl"; done 2>/dev/null | grep -q verdict && break
    sleep 0.05
done
kill -9 $!
wait $!
echo $? >{killed}
kill -9 $$"#
    );
    script(&desk, "mortal", &body);
    desk
}

/// The recipe's `grade.sh`, after `first` with all the arguments that recipes share.
fn recipe(desk: &Desk, name: &str, first: &[&str]) -> Command {
    let recipes = concat!(env!("CARGO_MANIFEST_DIR"), "/../../recipes");
    let mut command = desk.command(format!("{recipes}/{name}/grade.sh"));
    command.args(first).args(["3", "class", "cases", "week 3"]);
    command.env("GRADER", desk.path("mortal"));
    command
}

#[track_caller]
fn assert_resumed_and_equal_to_a_single_run(desk: &Desk) {
    assert_eq!(read(desk, "killed"), "137\n");
    let retried = &json(desk, "week 3.shards/1-of-3/shard.json")["finished"];
    assert!(retried["cases_kept"].as_u64() > Some(0) && retried["cases_run"].as_u64() > Some(0));
    whole(
        desk,
        &Vec::from_iter(FLAGS.into_iter().filter(|flag| *flag != "--")),
    )
    .exits(0);
    assert_same_results(desk, "week 3", "whole");
}
