//! `grader grade -o DIR`, which repeats the folder's last call.

use std::fs;

use super::{class, column, run};
use crate::desk::{GRADER, Run};

#[test]
fn flags_are_kept_and_can_be_added_but_a_rejudge_is_done_once() {
    let desk = class("", &["ada.c"]);
    run(&desk, "grade -o out")
        .exits(2)
        .says("remembers no call");
    run(&desk, "grade class -o out -t 3 --ignore-case --rejudge").exits(0);
    desk.write("roster.csv", "id,name\nada,Ada Example\n");
    run(&desk, "grade -o out --roster missing.csv").exits(2);
    run(&desk, "grade -o out")
        .exits(0)
        .says("3 s CPU")
        .says("0 run, 1 kept");
    run(&desk, "grade -o out --roster roster.csv -t 4").exits(0);
    run(&desk, "grade -o out --rejudge=ada")
        .exits(0)
        .says("4 s CPU")
        .says("1 run");
    assert_eq!(column(&desk, "out/gradebook.csv", "name"), ["Ada Example"]);
    run(&desk, "grade -o out --rostr roster.csv")
        .exits(2)
        .says("--rostr");

    run(&desk, "grade class -o out").exits(0);
    run(&desk, "grade -o out").exits(0).says("2 s CPU");
}

#[test]
fn it_works_from_another_folder_and_after_the_course_has_moved() {
    let desk = class("", &["ada.c"]);
    run(&desk, "grade class -o out").exits(0);
    fs::create_dir(desk.path("moved")).unwrap();
    for name in ["cases", "class", "out"] {
        fs::rename(desk.path(name), desk.path("moved").join(name)).unwrap();
    }
    desk.write("moved/out/roster.csv", "id,name\nada,Ada Example\n");
    let mut grader = desk.command(GRADER);
    grader.current_dir(desk.path("moved/out"));
    Run::of(grader.args(["grade", "-o", ".", "--roster", "roster.csv"]))
        .exits(0)
        .says("0 run, 1 kept");
    run(&desk, "grade -o moved/out").exits(0);
    assert_eq!(
        column(&desk, "moved/out/gradebook.csv", "name"),
        ["Ada Example"]
    );
}
