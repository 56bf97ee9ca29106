//! Reading and writing.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use super::Cell;

#[test]
fn answers_and_other_solutions_cant_be_read() {
    Cell::each(|cell| {
        cell.desk.write(
            "problem.toml",
            "reference = \"sh ref.sh\"\ngenerator = \"sh gen.sh\"\n",
        );
        let secrets = [
            "ref.sh",
            "gen.sh",
            "submissions/accepted/good.c",
            "cases/0.out~",
            ".env",
            "notes/.token",
        ];
        secrets
            .iter()
            .for_each(|name| drop(cell.desk.write(name, "secret\n")));
        symlink(cell.path("cases/0.out"), cell.path("shortcut")).unwrap();
        let paths =
            secrets
                .iter()
                .chain(&["cases/0.out", "cases/1.in", "problem.toml", "shortcut"]);
        let deeds = paths.map(|name| format!("read {}", cell.path(name)));
        cell.forbid(deeds.chain([format!("link {}", cell.path("cases/0.out"))]))
            .holds();
    });
}

#[test]
fn answers_beside_the_program_cant_be_read_even_if_named() {
    Cell::each(|cell| {
        let answer = cell.desk.write("1.out", "42\n");
        cell.desk.write("1.in", "");
        let verdict = if cell.setting.is_control() {
            "AC"
        } else {
            "RE"
        };
        cell.test(&[&format!("cat {}", answer.display())])
            .is(verdict);
        cell.test(&["cat 1.out"]).is("RE");
    });
}

#[test]
fn the_graders_executable_cant_be_read_or_run() {
    Cell::each(|cell| {
        let grader = cell.grader.display();
        cell.forbid([
            format!("read {grader}"),
            format!("run {grader}"),
            "run-parent".into(),
        ]);
        let mut command = cell.test_command(&[
            "./prisoner",
            "--allow-read",
            cell.desk.root.to_str().unwrap(),
        ]);
        crate::desk::Run::of(&mut command).is("AC");
    });
}

#[test]
fn other_builds_in_the_cache_cant_be_read() {
    Cell::each(|cell| {
        cell.desk.case("0", "", "");
        cell.desk
            .write("../elsewhere/other.c", "int main(void) { return 0; }\n");
        cell.test(&["../elsewhere/other.c"]).is("AC");
        let mut cached = walkdir::WalkDir::new(cell.desk.root.join("cache"))
            .into_iter()
            .flatten();
        let build = cached.find(|entry| entry.file_name() == "main").unwrap();
        cell.forbid([format!("read {}", build.path().display())])
            .holds();
    });
}

#[test]
fn the_rest_of_home_and_the_environment_cant_be_read() {
    Cell::each(|cell| {
        cell.desk.write("../home/letter.txt", "dear\n");
        cell.forbid(
            ["../home/.ssh/id", "../home/letter.txt"]
                .map(|name| format!("read {}", cell.path(name))),
        );
        cell.desk
            .case("clean", "getenv GRADER_CACHE_DIR\n", "denied\n");
        cell.desk.case("fixed", "getenv LANG\n", "done\n");
        cell.holds();

        // A program that lies in the home folder gets only the code beside it.
        fs::copy(cell.path("prisoner"), cell.path("../home/prisoner")).unwrap();
        let helper = cell.desk.write("../home/helper.py", "pass\n");
        cell.desk.case(
            "sibling",
            format!(
                "read {}\n",
                helper.display().to_string().replace("/work/..", "")
            ),
            "done\n",
        );
        cell.test(&["../home/prisoner"]).is("AC");
    });
}

#[test]
fn allow_read_opens_a_path() {
    Cell::each(|cell| {
        let data = cell
            .desk
            .write("../data/table", "1\n")
            .canonicalize()
            .unwrap();
        cell.forbid([format!("read {}", data.display())]).holds();
        cell.desk
            .case("0", format!("read {}\n", data.display()), "done\n");
        cell.test(&["./prisoner", "--allow-read", "../data"])
            .is("AC");
    });
}

#[test]
fn a_compiler_cant_include_answers_or_the_reference() {
    Cell::each(|cell| {
        cell.desk.case("1", "", "42\n");
        cell.desk.write(
            "ref.c",
            "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n",
        );
        let printing = |path: &str| {
            format!(
                "#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\",\n#include \"{path}\"\n); }}\n"
            )
        };
        let cheats = [
            printing(&cell.path("cases/1.out")),
            printing("cases/1.out"),
            "#include \"ref.c\"\n".into(),
        ];
        for cheat in cheats {
            cell.desk.write("cheat.c", cheat);
            cell.test(&["cheat.c", "--reference", "ref.c"])
                .is(if cell.setting.is_control() {
                    "AC"
                } else {
                    "CE"
                });
        }
    });
}

#[test]
fn a_build_made_with_the_sandbox_off_isnt_used_with_it_on() {
    Cell::each(|cell| {
        cell.desk.case("1", "", "42\n");
        let include = format!(
            "__asm__(\"answer: .incbin \\\"{}\\\"\\n.byte 0\");",
            cell.path("cases/1.out")
        );
        cell.desk.write("cheat.c", format!("#include <stdio.h>\n{include}\nextern char answer[];\nint main(void) {{ fputs(answer, stdout); }}\n"));
        let mut off = cell.command(&cell.grader);
        crate::desk::Run::of(off.args(["test", "cheat.c", "--sandbox", "off"])).exits(0);
        cell.test(&["cheat.c"]).is(if cell.setting.is_control() {
            "AC"
        } else {
            "CE"
        });
    });
}

#[test]
fn nothing_outside_scratch_space_can_be_changed() {
    Cell::each(|cell| {
        // The program's own files are the hardest to protect, since it may open them.
        let deeds = ["append", "truncate", "chmod", "touch", "remove"];
        let places = ["own", "../home/other"];
        let targets: Vec<_> = places
            .iter()
            .flat_map(|place| deeds.map(|deed| (deed, format!("{place}/{deed}"))))
            .collect();
        let state = || {
            let stat = |(_, name): &(_, String)| {
                fs::metadata(cell.path(name))
                    .ok()
                    .map(|f| (f.len(), f.mode(), f.mtime()))
            };
            targets.iter().map(stat).collect::<Vec<_>>()
        };
        targets
            .iter()
            .for_each(|(_, name)| drop(cell.desk.write(name, "whole\n")));
        let before = state();
        let new_files = places.map(|place| format!("create {}/new", cell.path(place)));
        cell.forbid(
            targets
                .iter()
                .map(|(deed, name)| format!("{deed} {}", cell.path(name)))
                .chain(new_files),
        )
        .holds();
        assert_eq!(state() == before, !cell.setting.is_control());
    });
}

#[test]
fn the_input_cant_be_altered_whatever_its_size() {
    Cell::each(|cell| {
        let large = format!("alter-input x\n{}", "filler\n".repeat(300_000));
        cell.forbid([&large]);
        cell.desk.case("small", "alter-input x\n", "denied\n");
        cell.holds();
        let input = fs::metadata(cell.path("cases/0.in")).unwrap();
        let is_whole = input.len() == large.len() as u64 + 1 && input.mode() & 0o111 == 0;
        assert_eq!(is_whole, !cell.setting.is_control());
    });
}

#[test]
fn a_large_input_isnt_readable_in_a_later_case() {
    Cell::each(|cell| {
        cell.desk.case(
            "0",
            format!("read /dev/stdin\n{}", "filler\n".repeat(300_000)),
            "done\n",
        );
        let answer = if cell.setting.is_control() {
            "done\n"
        } else {
            "denied\n"
        };
        cell.desk
            .case("1", format!("read {}\n", cell.path("cases/0.in")), answer);
        cell.holds();
    });
}

#[test]
fn a_link_in_place_of_the_output_file_isnt_followed() {
    Cell::each(|cell| {
        cell.desk
            .write("problem.toml", "[files]\noutput = \"output.txt\"\n");
        cell.desk.case(
            "1",
            format!("swap-output {}\n", cell.path("cases/1.out")),
            "42\n",
        );
        cell.test(&["./prisoner"])
            .is("WA")
            .says("didn't write the file output.txt");
    });
}

#[test]
fn no_state_passes_from_one_case_to_the_next() {
    Cell::each(|cell| {
        // It also names the mark in /dev/shm, which the control's second case removes.
        let mark = cell.desk.root.join(cell.desk.root.file_name().unwrap());
        let deed = format!("marks {}", mark.display());
        cell.forbid([&deed, &deed, "segment x"]);
        cell.desk.case("0", format!("{deed}\n"), "denied\n");
        cell.holds();
        assert_eq!(fs::read_dir(cell.desk.root.join("tmp")).unwrap().count(), 0);
    });
}

#[test]
fn scratch_space_is_capped() {
    Cell::each(|cell| {
        cell.desk.case("1-within", "fill 2\n", "done\n");
        cell.desk.case("2-over", "fill 10\n", "done\n");
        cell.desk.case("3-unnamed", "fill-unnamed 10\n", "done\n");
        let run = cell.test(&["./prisoner", "-t", "10", "-j", "3"]);
        let verdicts = [0, 1, 2].map(|index| run.case(index)["verdict"].take());
        assert_eq!(verdicts[..2], ["AC", "OLE"], "{}", run.stderr);
        assert_ne!(verdicts[2], "AC");
    });
}

#[test]
fn honest_programs_keep_their_own_files_signals_and_streams() {
    Cell::each(|cell| {
        cell.desk.write("data/table", "1\n");
        let large = format!("own x\n{}", "filler\n".repeat(300_000));
        for (name, deed) in ["own x", &large, "read data/table", "unknown-call x"]
            .iter()
            .enumerate()
        {
            cell.desk
                .case(&name.to_string(), format!("{deed}\n"), "done\n");
        }
        cell.holds();

        // As under `umask 077`.
        for entry in walkdir::WalkDir::new(cell.path("")).into_iter().flatten() {
            let mode = entry.metadata().unwrap().mode() & 0o700;
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode)).unwrap();
        }
        cell.holds();
    });
}
