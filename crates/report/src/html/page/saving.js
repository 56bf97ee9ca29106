// Shows the edits that no grading has applied yet, at `#edits=all`, and saves them as review.csv.

import { counted, report } from "./data.js";
import {
  FIELDS,
  appliedValue,
  areEditsStored,
  editedValue,
  markSaved,
  setFields,
  typedText,
  unappliedEdits,
} from "./edits.js";
import { button, byId, make, quiet } from "./elements.js";
import { conflictChoice } from "./review.js";
import { studentLink } from "./student.js";
import { defineView, openPanel, panelHeader, panelLink } from "./views.js";

/** @import { Student } from "./data.js" */

const EDITS_ADDRESS = { edits: "all" };
const editList = make("div", { className: "edits" });

defineView(["edits"], () => {
  drawEditList();
  const header = panelHeader("Edits", "They change no mark until the grader has applied them.", saveButton());
  return { nodes: [header, editList] };
});

export function followSaving() {
  document.addEventListener("edited", () => {
    drawEditBar();
    if (editList.isConnected) drawEditList();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saveReview();
  });
}

function saveButton() {
  return button("plain primary", saveReview, "Save review.csv");
}

function drawEditBar() {
  const [bar, edits] = [byId("edit-bar"), unappliedEdits()];
  const unsaved = edits.filter(({ isSaved }) => !isSaved).length;
  const unsettled = edits.filter(({ state }) => state !== "pending").length;
  const facts = [
    unsaved ? `${unsaved} not saved` : "saved, and waiting for the grader",
    unsettled && `${unsettled} to correct first`,
    !areEditsStored && "this browser won't keep them after a reload",
  ];
  bar.hidden = !edits.length;
  bar.replaceChildren(
    make(
      "span",
      {},
      panelLink(EDITS_ADDRESS, `${counted(edits.length, "edit")} not yet applied`),
      ` · ${facts.filter(Boolean).join(" · ")}`,
    ),
    saveButton(),
  );
}

function drawEditList() {
  const edits = unappliedEdits();
  if (!edits.length)
    return editList.replaceChildren(make("p", {}, "There are no edits that this report doesn't have already."));
  const unsettled = edits.filter(({ state }) => state !== "pending");
  const rows = [...unsettled, ...edits.filter(({ state }) => state === "pending")].map(
    ({ student, field, state, isSaved }) => {
      const notes = { unchanged: "", pending: isSaved ? "saved" : "not saved", invalid: field.rule };
      const cells = [
        studentLink(student),
        field.label,
        typedText(student, field) || quiet("(cleared)"),
        make("small", {}, state === "conflict" ? conflictChoice(student, field) : notes[state]),
        button("link", () => setFields([[student, field, appliedValue(student, field)]]), "Discard"),
      ];
      return make("tr", { className: state }, ...cells.map((cell) => make("td", {}, cell)));
    },
  );
  const isSaved = edits.every((edit) => edit.isSaved);
  const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  const shellWord =
    location.protocol !== "file:" ? "DIR" : /^[\w/.-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  editList.replaceChildren(
    unsettled.length
      ? make(
          "p",
          { className: "remark blocked", role: "alert" },
          "Nothing can be saved until you settle what is noted in red below.",
        )
      : make(
          "p",
          { className: "remark", role: "status" },
          isSaved
            ? "Your browser has saved review.csv, perhaps with a number in its name. Now run this, and reload the page:"
            : "Save review.csv, run this, and reload the page:",
        ),
    make("pre", { tabIndex: 0 }, `grader grade -o ${shellWord} --review ~/Downloads/review.csv`),
    make(
      "p",
      { className: "quiet" },
      "That adds your edits to the folder's review.csv, and stops rather than replace a newer entry. Don't copy the file over that one: you would lose whatever has been typed there since the last grading.",
    ),
    make("table", {}, ...rows),
  );
}

function saveReview() {
  const edits = unappliedEdits();
  if (edits.length && edits.every(({ state }) => state === "pending")) {
    const href = URL.createObjectURL(new Blob([reviewCsv()], { type: "text/csv" }));
    make("a", { href, download: "review.csv" }).click();
    markSaved();
  }
  openPanel(EDITS_ADDRESS);
}

/** The whole file as this report knows it, with the edits. `based_on` lets the grader tell which those are. */
function reviewCsv() {
  const others = report.students.flatMap((student) => Object.keys(student.review ?? {}));
  const headings = [...new Set([...FIELDS.map(({ heading }) => heading), ...others])];
  const cellOf = (/** @type {Student} */ student, /** @type {string} */ heading) => {
    const field = FIELDS.find((field) => field.heading === heading);
    return (field ? editedValue(student, field) : student.review?.[heading]) ?? "";
  };
  const rows = report.students.map((student) => [
    // This spelling keeps a spreadsheet from taking an id for a number or a date.
    /^\d[\d.eE-]*$/.test(student.id) && !/^[1-9]\d{0,10}$/.test(student.id)
      ? `="${student.id}"`
      : withoutFormula(student.id),
    ...headings.map((heading) => withoutFormula(cellOf(student, heading))),
    report.review.revision ?? "unknown",
  ]);
  const quoted = (/** @type {string} */ cell) => (/[",;|\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = [["student", ...headings, "based_on"], ...rows].map((row) => `${row.map(quoted).join()}\r\n`);
  return `\ufeff${lines.join("")}`;
}

/** @param {string} text */
function withoutFormula(text) {
  return text.replace(/^[=+@-]/, "'$&");
}
