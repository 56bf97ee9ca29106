// The matrix has only the rows in view, so paper gets a table of its own.

import { isWaiting, labelOf, report, showPoints, verdictOn } from "./data.js";
import { badge, byId, make, signOf } from "./elements.js";
import { listing } from "./listing.js";

/** @import { Student } from "./data.js" */

export function followPrinting() {
  addEventListener("beforeprint", drawPrinted);
  matchMedia("print").onchange = ({ matches }) => (matches ? drawPrinted() : byId("printed").replaceChildren());
}

function drawPrinted() {
  const headings = ["Student", "Mark", "Verdict", "Passed", "Cases"].map((heading) => make("th", {}, heading));
  const head = make("thead", {}, make("tr", {}, ...headings));
  byId("printed").replaceChildren(head, make("tbody", {}, ...listing.students.map(printedRow)));
}

/** @param {Student} student */
function printedRow(student) {
  const verdicts = [...student.letters].map((_, index) => verdictOn(student, index));
  const cells = [
    make("bdi", {}, labelOf(student), student.late && " (late)"),
    isWaiting(student) ? `(${showPoints(student.score, report.maxScore)})` : showPoints(student.mark, report.maxMark),
    badge(student.verdict),
    student.letters && `${verdicts.filter((verdict) => verdict === "AC").length}`,
    student.letters ? make("code", {}, verdicts.map(signOf).join("").replaceAll("✓", "·")) : student.reason,
  ];
  return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
}
