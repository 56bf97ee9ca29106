// The top of the page: what needs the teacher's attention, the marks, and the hardest cases.

import {
  caseNamed,
  counted,
  findingOn,
  grouped,
  isFailure,
  isWaiting,
  report,
  showPoints,
  textOf,
  verdictOn,
  wasRun,
} from "./data.js";
import { badge, byId, make, quiet, shortList } from "./elements.js";
import { defineList } from "./listing.js";
import { listLink } from "./matrix.js";
import { studentLinks } from "./student.js";

/** @import { Student, Verdict } from "./data.js" */

const BINS = 10;
const waiting = report.students.filter(isWaiting);
/** While marks wait for the teacher, the judged scores say more of the class. */
const charted = waiting.length
  ? { noun: "scores", most: report.maxScore, of: (/** @type {Student} */ student) => student.score }
  : { noun: "marks", most: report.maxMark, of: (/** @type {Student} */ student) => student.mark };
/** @type {Partial<Record<Verdict, string>>} */
const ALERTS = { JE: "hit a judge error", NS: "had nothing to grade" };

defineList("verdict", (verdict) => ({
  label: ALERTS[/** @type {Verdict} */ (verdict)] ?? verdict,
  students: report.students.filter((student) => student.verdict === verdict),
}));
defineList("waiting", () => ({ label: "waiting for your review", students: waiting }));
defineList("bin", (bin) => inBin(Number(bin)));
defineList("failed", (name) => {
  const index = caseNamed(name);
  return index === undefined ? null : { label: `failed ${name}`, students: failing(index), index };
});

/** @param {number} index */
function failing(index) {
  return report.students.filter((student) => wasRun(student, index) && isFailure(verdictOn(student, index)));
}

/** @param {number} bin */
function binEdge(bin) {
  return showPoints((charted.most * bin) / BINS);
}

/** Full marks have a bin of their own, the last. @param {number} bin */
function inBin(bin) {
  const { noun, most, of } = charted;
  const binOf = (/** @type {number | null} */ points) =>
    points === null ? null : points >= most ? BINS : Math.min(BINS - 1, Math.floor((points / most) * BINS + 1e-9));
  const label = bin === BINS ? `full ${noun}` : `${noun} from ${binEdge(bin)} to under ${binEdge(bin + 1)}`;
  return { label, students: report.students.filter((student) => binOf(of(student)) === bin) };
}

export function drawOverview() {
  document.title = `${report.problem}: class report`;
  byId("problem").textContent = report.problem;
  const facts = [
    counted(report.students.length, "student"),
    counted(report.cases.length, "case"),
    report.layout,
    `sandbox ${report.sandbox}`,
  ];
  byId("facts").textContent = facts.join(" · ");
  drawAlert("JE", "The fault is not theirs, and they have no score. Mend the cause and grade again.");
  drawAlert("NS", "");
  if (waiting.length) {
    const title = listLink("link", "waiting", `${counted(waiting.length, "mark")} waiting for your review`);
    const heading = make("h2", {}, title, quiet("Manual points or a time of hand-in are missing."));
    byId("alerts").append(make("section", { className: "alert about-review" }, heading, studentLinks(waiting)));
  }
  if (report.notices.length) {
    const notices = shortList("notices", report.notices, 5, (notice) => new Text(notice));
    byId("alerts").append(
      make("section", { className: "alert" }, make("h2", {}, counted(report.notices.length, "notice")), notices),
    );
  }
  drawMarks();
  drawMostFailed();
}

/** @param {Verdict} verdict @param {string} advice */
function drawAlert(verdict, advice) {
  const students = report.students.filter((student) => student.verdict === verdict);
  if (!students.length) return;
  const causeOf = (/** @type {Student} */ student) =>
    student.reason ?? textOf(findingOn(student, student.letters.indexOf("J")).message);
  // Causes that differ only in a measured time are one.
  const kindOf = (/** @type {Student} */ student) => causeOf(student).replace(/[\d.]+ m?s\b/g, "");
  const causes = shortList("causes", grouped(students, kindOf), 3, (some) =>
    make("div", {}, `${causeOf(some[0])}: `, studentLinks(some)),
  );
  const title = listLink("link", `verdict:${verdict}`, `${counted(students.length, "student")} ${ALERTS[verdict]}`);
  const heading = make("h2", {}, badge(verdict), title, quiet(advice));
  byId("alerts").append(make("section", { className: `alert about-${verdict}` }, heading, causes));
}

function drawMarks() {
  if (waiting.length) byId("marks-title").textContent = "Judged scores";
  const marks = report.students.flatMap((student) => charted.of(student) ?? []).sort((a, b) => a - b);
  if (!marks.length) {
    byId("histogram").replaceWith(quiet("Nobody has a mark."));
    return;
  }
  const { most, noun } = charted;
  const middle = (marks.length - 1) / 2;
  const outOf = (/** @type {number} */ points) => [showPoints(points, most), quiet(` of ${showPoints(most)}`)];
  const figures = {
    Median: outOf((marks[Math.floor(middle)] + marks[Math.ceil(middle)]) / 2),
    Mean: outOf(marks.reduce((sum, mark) => sum + mark) / marks.length),
    [`Full ${noun}`]: [`${marks.filter((mark) => mark >= most).length}`],
    [`No ${noun.slice(0, -1)}`]: [`${report.students.length - marks.length}`],
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("figures").append(make("div", {}, make("dt", { className: "quiet" }, name), make("dd", {}, ...value)));
  }

  const bins = Array.from({ length: BINS + 1 }, (_, bin) => inBin(bin));
  const tallest = Math.max(...bins.map(({ students }) => students.length));
  bins.forEach(({ label, students }, bin) => {
    const bar = make("span", { className: "bar" });
    bar.style.setProperty("--share", `${students.length / tallest}`);
    const column = listLink(
      "bin",
      `bin:${bin}`,
      `${students.length || ""}`,
      bar,
      quiet(bin === BINS ? binEdge(bin) : `${binEdge(bin)}+`),
    );
    column.title = column.ariaLabel = `${counted(students.length, "student")} with ${label}`;
    column.inert = !students.length;
    byId("histogram").append(column);
  });
}

function drawMostFailed() {
  const cases = report.cases
    .map(({ name }, index) => ({
      name,
      failed: failing(index),
      ran: report.students.filter((student) => wasRun(student, index)),
    }))
    .filter(({ failed }) => failed.length)
    .sort((a, b) => b.failed.length - a.failed.length);
  const list = shortList("ranking", cases, 7, ({ name, failed, ran }) => {
    const bar = make("span", { className: "bar" });
    bar.style.setProperty("--share", `${failed.length / ran.length}`);
    const everyone = failed.length === ran.length && ran.length > 2;
    const label = make("span", { title: name }, name, everyone && make("em", {}, " Is its answer right?"));
    return listLink(
      "entry",
      `failed:${name}`,
      label,
      make("span", { className: "track" }, bar),
      quiet(`${failed.length} of ${ran.length}`),
    );
  });
  byId("most-failed").append(cases.length ? list : quiet("No case was failed."));
}
