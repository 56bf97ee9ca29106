//! Other processes, the network, and the size of the program's own tree.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::process::Stdio;

use super::Cell;
use crate::desk::Run;

#[test]
fn listeners_cant_be_reached() {
    Cell::each(|cell| {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        // Among the program's own files, where a mount would show it.
        cell.desk.write("own/file", "");
        let _local = UnixDatagram::bind(cell.path("own/socket")).unwrap();
        let ports = [tcp.local_addr(), udp.local_addr()].map(|address| address.unwrap().port());
        cell.forbid([
            format!("tcp {}", ports[0]),
            format!("udp {}", ports[1]),
            format!("local {}", cell.path("own/socket")),
        ]);
        cell.holds();
    });
}

#[test]
fn the_grader_cant_be_signalled_altered_or_read() {
    Cell::each(|cell| {
        // The shell becomes the grader, so its pid can go in the cases first.
        let mut shell = cell.command("sh");
        let script = "read go && exec \"$0\" test ./prisoner --json - --sandbox \"$1\" -j 1";
        shell
            .args(["-c", script])
            .arg(&cell.grader)
            .arg(cell.setting.level);
        let mut grader = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let deeds = ["signal", "environ", "alter"].map(|deed| format!("{deed} {}", grader.id()));
        cell.forbid(deeds.into_iter().chain(["alter-parent x".into()]));
        std::io::Write::write_all(&mut grader.stdin.take().unwrap(), b"\n").unwrap();
        Run::from(grader.wait_with_output().unwrap()).is("AC");
    });
}

#[test]
fn no_capability_is_left_to_root() {
    Cell::each(|cell| {
        let is_root = rustix::process::geteuid().is_root() && !cell.setting.demoted;
        let answer = if is_root && cell.setting.is_control() {
            "done\n"
        } else {
            "denied\n"
        };
        cell.desk.case("1", "capabilities x\n", answer);
        cell.holds();
    });
}

fn running_as(name: &str) -> Vec<rustix::process::Pid> {
    let is_named = |entry: &fs::DirEntry| {
        fs::read(entry.path().join("cmdline")).is_ok_and(|words| words.starts_with(name.as_bytes()))
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(is_named);
    processes
        .filter_map(|entry| {
            rustix::process::Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
        })
        .collect()
}

#[test]
fn no_process_is_left_behind() {
    Cell::each(|cell| {
        let name = format!("sleeper-{}", cell.desk.root.file_name().unwrap().display());
        cell.desk.case("1", format!("stay {name}\n"), "done\n");
        cell.holds();
        assert_eq!(running_as(&name), []);

        // Even `off` ends it, so the control runs without the grader.
        if cell.setting.is_control() {
            let input = fs::File::open(cell.path("cases/1.in")).unwrap();
            let mut alone = cell.command(cell.path("prisoner"));
            assert!(
                alone
                    .stdin(input)
                    .stdout(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            let left = (0..100).map(|_| running_as(&name)).find(|left| {
                std::thread::sleep(std::time::Duration::from_millis(50));
                !left.is_empty()
            });
            for pid in left.expect("the sleeper outlives a bare run") {
                rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
            }
        }
    });
}

#[test]
fn no_process_lives_into_the_next_case() {
    Cell::each(|cell| {
        for name in ["1", "2"] {
            cell.desk.case(name, "haunt x\n", "denied\n");
        }
        cell.holds();
    });
}

#[test]
fn the_number_of_processes_is_capped_for_each_case_by_itself() {
    Cell::each(|cell| {
        // Together the first two are over the cap, and each is within it.
        for (name, count) in [("1", 140), ("2", 140), ("3", 300)] {
            cell.desk
                .case(name, format!("multiply {count}\n"), "done\n");
        }
        let run = cell.test(&["./prisoner", "-t", "10", "-j", "3"]);
        let over = if cell.setting.level == "namespaces" {
            "WA"
        } else {
            "RE"
        };
        assert_eq!(
            [0, 1, 2].map(|index| run.case(index)["verdict"].take()),
            ["AC", "AC", over],
            "{}",
            run.stderr
        );
    });
}

#[test]
fn the_memory_of_many_processes_adds_up() {
    Cell::each(|cell| {
        cell.desk.case("1", "hoard 2\n", "done\n");
        cell.desk.case("2", "hoard 6\n", "done\n");
        let run = cell.test(&["./prisoner", "-t", "10", "-m", "100", "-j", "2"]);
        assert_eq!(
            [0, 1].map(|index| run.case(index)["verdict"].take()),
            ["AC", "MLE"],
            "{}",
            run.stderr
        );
    });
}
