//! Similar submissions, in the report and on their own page.

use super::browser::Browser;
use crate::desk::have;
use crate::similar::class;

#[test]
fn a_pair_opens_side_by_side_by_keyboard_and_by_its_address() {
    if !have(&["chromium"]) {
        return;
    }
    let desk = class();
    desk.grader(&["grade", "class", "-o", "graded", "--similar"])
        .exits(0);
    desk.grader(&["similar", "class"]).exits(0);
    for (file, outputs) in [("graded/report.html", 2), ("similarity/similarity.html", 0)] {
        let mut page = Browser::open(&desk, &desk.path(file));
        page.shows("#similar summary", "100%ada and bo");
        page.eval("document.querySelector('#similar summary').focus()");
        page.press("Enter");
        page.shows("#similar .matches", "Match 1 of 2: lines 1–6 and 2–7");
        assert_eq!(page.texts("#similar .outputs li").len(), outputs);
        page.click("#similar .matches button:nth-child(2)");
        assert_eq!(
            page.texts("#similar .current")[0].trim(),
            "number = int(input())"
        );
        page.reload();
        page.shows("#similar details[open] .both", "# </script><img src=x>");
        page.back();
        page.shows("#similar details:not([open]) summary", "ada and bo");
    }
}
