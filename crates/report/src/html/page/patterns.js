// What a teacher can't see by scrolling: shared failures, near misses and shared files.

import {
  counted,
  findingOn,
  grouped,
  isFailure,
  labelOf,
  report,
  sameFailuresAs,
  showMemory,
  showTime,
  studentWithId,
  verdictOn,
} from "./data.js";
import { badge, byId, make, shortList } from "./elements.js";
import { defineList } from "./listing.js";
import { listLink } from "./matrix.js";
import { studentLink, studentLinks } from "./student.js";

/** @import { Student } from "./data.js" */

/** As shares of a limit: where a pass counts as narrow, and where the judge stops a run. */
const NARROW = 0.8;
const STOPPED = 1.25;

defineList("fails-as", (id) => {
  const student = studentWithId(id);
  return student ? { label: `fail as ${labelOf(student)} does`, students: sameFailuresAs(student) } : null;
});

defineList("same-as", (id) => {
  const students = report.students.filter(({ fingerprint }) => fingerprint === studentWithId(id)?.fingerprint);
  return { label: "identical submissions", students };
});

export function drawPatterns() {
  const failing = report.students.filter(
    (student) =>
      [...student.letters].some((_, index) => isFailure(verdictOn(student, index))) && isFailure(student.verdict),
  );
  const handedIn = report.students.filter((student) => student.fingerprint !== null);
  const shared = (/** @type {Student[][]} */ groups) => groups.filter((group) => group.length > 1);
  fill("same-failures", shared(grouped(failing, (student) => student.letters)), sameFailures);
  fill("same-files", shared(grouped(handedIn, (student) => student.fingerprint)), sameFiles);
  fill(
    "close",
    report.students.flatMap(closestRun).sort((a, b) => b.share - a.share),
    closeRun,
  );
}

/** @template Item @param {string} id @param {Item[]} items @param {(item: Item) => Node} draw */
function fill(id, items, draw) {
  byId(id).append(items.length ? shortList("findings", items, 5, draw) : "None.");
}

/** @param {Student[]} students */
function sameFailures(students) {
  const failed = [...report.cases.keys()].filter((index) => isFailure(verdictOn(students[0], index)));
  const diffsOf = (/** @type {Student} */ student) =>
    failed.map((index) => findingOn(student, index).actual ?? findingOn(student, index).diff);
  const sameDiffs =
    !diffsOf(students[0]).includes(undefined) && grouped(students, (student) => diffsOf(student).join()).length === 1;
  const names = failed
    .slice(0, 2)
    .map((index) => report.cases[index].name)
    .join(", ");
  const which = failed.length > 2 ? `${names} and ${failed.length - 2} more` : names;
  const title = `${students.length} students fail ${counted(failed.length, "case")}`;
  const verdicts = new Set(failed.map((index) => verdictOn(students[0], index)));
  return make(
    "div",
    {},
    make("h3", {}, listLink("link", `fails-as:${students[0].id}`, title), ...[...verdicts].map(badge)),
    make("p", { className: "quiet" }, which, sameDiffs && ", with the same output"),
    studentLinks(students),
  );
}

/** @param {Student[]} students */
function sameFiles(students) {
  const title = listLink("link", `same-as:${students[0].id}`, `${students.length} students`);
  return make("div", {}, make("h3", {}, title, badge(students[0].verdict)), studentLinks(students));
}

/** @typedef {{ student: Student, index: number, share: number, usage: string, others: number }} CloseRun */

/** The worst of a student's narrow passes and narrow timeouts, if any. @param {Student} student @returns {CloseRun[]} */
function closestRun(student) {
  if (!student.limits) return [];
  const [cpu, memory] = student.limits;
  const runs = student.cpu.flatMap((used, index) => {
    const limit = report.cases[index].time ?? cpu;
    const [time, space] = [used / limit, student.memory[index] / memory];
    const share = Math.max(time, space);
    const verdict = verdictOn(student, index);
    if (verdict === "AC" ? share < NARROW : verdict !== "TLE" || time < 1 || time >= STOPPED) return [];
    const usage =
      time >= space
        ? `${showTime(used)} of ${showTime(limit)}`
        : `${showMemory(student.memory[index])} of ${showMemory(memory)}`;
    return { student, index, share, usage };
  });
  return runs
    .sort((a, b) => b.share - a.share)
    .slice(0, 1)
    .map((run) => ({ ...run, others: runs.length - 1 }));
}

/** @param {CloseRun} run */
function closeRun({ student, index, usage, others }) {
  return make(
    "div",
    {},
    make("h3", {}, studentLink(student, index), badge(verdictOn(student, index))),
    make(
      "p",
      { className: "quiet" },
      `${usage} on ${report.cases[index].name}`,
      others > 0 && `, and ${counted(others, "more close run")}`,
    ),
  );
}
