// One run in full: its input, and the expected and the actual output side by side.

import { findingOn, isFailure, report, showMemory, showTime, textOf, verdictOn, wasRun } from "./data.js";
import { badge, make, quiet } from "./elements.js";

/** @import { Counterexample, Finding, Student } from "./data.js" */

/** What stands around the parts of a line that differ. The format of a pane is described in panes.rs. */
const PANE_MARK = "\u0001";

/** @param {Student} student @param {number} index */
export function caseInFull(student, index) {
  const { name, hidden, unscored, input, answer, repeat, time } = report.cases[index];
  const [verdict, finding] = [verdictOn(student, index), findingOn(student, index)];
  const facts = [hidden && "hidden from students", unscored && "no points"];
  if (student.limits && student.memory[index]) {
    const [cpu, memory] = student.limits;
    facts.push(
      `${showTime(student.cpu[index])} of ${showTime(time ?? cpu)}`,
      `${showMemory(student.memory[index])} of ${showMemory(memory)}`,
    );
  }
  const instead = verdict === "AC" ? "accepted, and so not kept" : isFailure(verdict) ? "not kept" : "not judged";
  return make(
    "div",
    {},
    make(
      "p",
      { className: "case-title" },
      badge(verdict),
      make("strong", {}, name),
      quiet(facts.filter(Boolean).join(" · ")),
    ),
    ...findingInFull(finding, input, wasRun(student, index) ? answer : null, instead),
    ...(repeat ? textBlock(repeat[0].replace(/^t/, "T"), repeat[1]) : []),
  );
}

/** @param {Counterexample} counterexample */
export function counterexampleInFull({ part, verdict, input, finding }) {
  return make(
    "section",
    { className: "counterexample" },
    make("h3", { className: "case-title" }, part ? `Counterexample for ${part}` : "Counterexample", badge(verdict)),
    ...findingInFull(report.findings[finding], textOf(input), null, "not kept"),
  );
}

/** A text under its title, or nothing if it is empty. @param {string} title @param {string} text */
export function textBlock(title, text) {
  return text ? [make("h4", {}, title), make("pre", { tabIndex: 0 }, text)] : [];
}

/**
 * @param {Finding} finding @param {string | null} input @param {string | null} answer The case's own pane.
 * @param {string} instead What is said in place of an output that isn't there.
 */
function findingInFull(finding, input, answer, instead) {
  const hints = textOf(finding.hints).split("\n").filter(Boolean);
  const [expected, actual] = [textOf(finding.expected) || answer, textOf(finding.actual)];
  const hasPanes = !!actual || (!!expected && finding.diff === undefined);
  const trimmed =
    "To keep this file small, the rest is left out. Run grader test on their folder in sources/ to see it.";
  return [
    make("p", {}, textOf(finding.message)),
    ...hints.map((hint) => make("p", { className: "remark" }, `hint: ${hint}`)),
    hasPanes && sideBySide(textOf(finding.part) || "output", expected ?? "no answer is stored", actual || instead),
    ...textBlock("Details", textOf(finding.diff)),
    ...textBlock("Standard error", textOf(finding.stderr)),
    ...textBlock("Input", input === "" ? "(empty)" : (input ?? "")),
    !!finding.trimmed && make("p", { className: "remark" }, trimmed),
  ];
}

/** @param {string} part The name of what is compared. @param {string} expected @param {string} actual */
function sideBySide(part, expected, actual) {
  const [left, right] = [expected.split("\n"), actual.split("\n")];
  const rows = Array.from({ length: Math.max(left.length, right.length) }, (_, row) =>
    make("tr", {}, paneLine("expected", left[row] ?? ""), paneLine("got", right[row] ?? "")),
  );
  const head = make("tr", {}, make("th", {}, `Expected ${part}`), make("th", {}, `Actual ${part}`));
  const table = make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows));
  return make("div", { className: "panes", tabIndex: 0 }, table);
}

/** @param {string} side The class of a line that differs. @param {string} line */
function paneLine(side, line) {
  const [, number, differs, text] = /^(\d+)(!?)\t(.*)$/s.exec(line) ?? [];
  if (!number) return make("td", { className: "note" }, line && `(${line})`);
  const parts = text.split(PANE_MARK).map((part, index) => (index % 2 ? make("mark", {}, part) : part));
  const cell = make("td", { className: differs && side }, ...parts);
  cell.dataset.line = number;
  return cell;
}
