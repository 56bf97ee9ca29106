// The view of one student, at `#student=ID&case=NAME`: their mark, their cases, their source and the review.

import { go, inAddress } from "./address.js";
import { caseInFull, counterexampleInFull, textBlock } from "./case.js";
import {
  MEANINGS,
  caseNamed,
  labelOf,
  nameOf,
  report,
  showPoints,
  studentWithId,
  textOf,
  verdictOn,
  wasRun,
} from "./data.js";
import { COMMENT_FIELD, FIELDS, isEdited } from "./edits.js";
import { badge, button, make, quiet, shortList, signOf } from "./elements.js";
import { listing } from "./listing.js";
import { reviewForm } from "./review.js";
import { sourceFile } from "./source.js";
import { defineView, openPanel, panelHeader, panelLink } from "./views.js";

/** @import { Student } from "./data.js" */

const PANEL_KEYS =
  "n, p: next and previous student · j, k: failed cases · m: points · c: comment · Ctrl+Enter: next student · Ctrl+S: save";

/** Brings the open view up to date with the edits. */
let showEdits = () => {};
document.addEventListener("edited", () => showEdits());

defineView(["student", "case"], (id) => {
  const student = studentWithId(id);
  return student ? studentView(student) : null;
});

/** @param {Student} student @param {number} [index] The case to show, in place of the first failure. */
export function openStudent(student, index) {
  openPanel(studentAddress(student, index));
}

/** @param {Student} student @param {number} [index] */
export function studentLink(student, index) {
  return panelLink(studentAddress(student, index), make("bdi", {}, labelOf(student)));
}

/** @param {Student[]} students */
export function studentLinks(students) {
  return shortList("names", students, 6, (student) => studentLink(student));
}

/** @param {Student} student @param {number} [index] */
function studentAddress(student, index) {
  return { student: student.id, case: index === undefined ? null : report.cases[index].name };
}

/** @param {Student} student @returns {import("./views.js").View} */
function studentView(student) {
  // Going to the next student leaves the focus in the same field, or on the same button.
  const focused = document.activeElement?.closest("#panel [name]")?.getAttribute("name");
  const peers = listing.students.includes(student) ? listing.students : report.students;
  const place = peers.indexOf(student);
  const stepStudent = (/** @type {number} */ step) => {
    if (peers[place + step]) openStudent(peers[place + step], listing.selection?.index);
  };
  const cases = student.letters ? caseBrowser(student) : null;
  const review = reviewForm(student, () => cases?.shown());
  const unapplied = make(
    "small",
    { className: "unapplied" },
    "not yet applied: ",
    panelLink({ edits: "all" }, "save edits"),
  );
  showEdits = () => {
    review.update();
    unapplied.hidden = !isEdited(student);
  };
  showEdits();

  const results = make(
    "div",
    { className: "results" },
    ...remarks(student),
    ...(cases?.nodes ?? []),
    ...student.counterexamples.map(counterexampleInFull),
    !!cases && groupTable(student),
  );
  const files = student.sources.map((source) => sourceFile(student, source));
  const sources = make("div", { className: "sources" }, make("h3", {}, "Source"), ...files);
  if (!files.length) sources.append(quiet("No files could be kept."));
  const body = make("div", { className: "student" }, results, review.form, sources);
  const header = titleBar(
    student,
    unapplied,
    stepper("student", "n", "p", `${place + 1} of ${peers.length}`, stepStudent),
  );
  /** @param {string | null | undefined} name @returns {HTMLElement | undefined} */
  const named = (name) =>
    [header, body]
      .flatMap((part) => [...part.querySelectorAll("input, textarea, button")])
      .filter((each) => each instanceof HTMLElement)
      .find((each) => name && each.getAttribute("name") === name);
  const home = () => cases?.tab() ?? header.querySelector("button");

  /** @type {Record<string, () => void>} */
  const actions = {
    n: () => stepStudent(1),
    p: () => stepStudent(-1),
    j: () => cases?.stepFailure(1),
    k: () => cases?.stepFailure(-1),
    m: () => focusField(named(FIELDS[0].heading))?.scrollIntoView({ block: "nearest" }),
    c: () => named(COMMENT_FIELD.heading)?.focus(),
  };
  return {
    nodes: [header, body, make("p", { className: "keys quiet" }, PANEL_KEYS)],
    focus: () => focusField(named(focused)) ?? home(),
    update: () => {
      cases?.update();
      review.update();
    },
    onkeydown: (event) => {
      const { key, target } = event;
      const isCommand = event.ctrlKey || event.metaKey;
      const isTyping = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
      if (event.isComposing || event.altKey) return;
      if (key === "Enter" && (isCommand || target instanceof HTMLInputElement)) {
        if (/** @type {Element} */ (target).ariaInvalid !== "true") stepStudent(event.shiftKey ? -1 : 1);
      } else if (key === "Escape" && isTyping) home()?.focus();
      else if (!isTyping && !isCommand && Object.hasOwn(actions, key)) actions[key]();
      else return;
      event.preventDefault();
    },
  };
}

/** Selects a short field's text, so that typing replaces it. @param {HTMLElement | undefined} field */
function focusField(field) {
  field?.focus();
  if (field instanceof HTMLInputElement) field.select();
  return field;
}

/**
 * Buttons for the one before and the one after, around a count.
 * @param {string} noun @param {string} nextKey @param {string} previousKey
 * @param {string} count @param {(step: number) => void} step
 */
function stepper(noun, nextKey, previousKey, count, step) {
  const arrow = (/** @type {number} */ by, /** @type {string} */ sign, /** @type {string} */ label) =>
    Object.assign(
      button("plain", () => step(by), sign),
      { name: label, title: label, ariaLabel: label },
    );
  return make(
    "span",
    { className: "stepper" },
    arrow(-1, "‹", `Previous ${noun} (${previousKey})`),
    quiet(count),
    arrow(1, "›", `Next ${noun} (${nextKey})`),
  );
}

/** @param {Student} student @param {HTMLElement} unapplied @param {HTMLElement} steps */
function titleBar(student, unapplied, steps) {
  const facts = [student.name && student.id, student.rosterId, student.language, student.late && "late"];
  const most = report.maxMark;
  const mark = student.mark === null ? "No mark" : `${showPoints(student.mark, most)} of ${showPoints(most)}`;
  return panelHeader(
    nameOf(student),
    [...new Set(facts.filter(Boolean))].join(" · "),
    make("span", { className: "standing" }, badge(student.verdict), make("strong", {}, mark), unapplied),
    steps,
  );
}

/** @param {Student} student */
function remarks(student) {
  const lines = [student.reason && `${MEANINGS[student.verdict]}: ${student.reason}`, ...student.notes];
  const sum = student.sum.map((step) => make("li", {}, textOf(step)));
  return [
    sum.length > 0 && make("ul", { className: "remark sum", title: "As the student's feedback has it" }, ...sum),
    ...lines.map((line) => line && make("p", { className: "remark" }, line)),
    ...student.compiler.flatMap(([part, log]) => textBlock(part ? `Compiler, on ${part}` : "Compiler", textOf(log))),
  ];
}

/** A strip of all the cases, and in full the one that the address names. @param {Student} student */
function caseBrowser(student) {
  const failed = [...report.cases.keys()].filter((index) => !["AC", "SKIP", "NS"].includes(verdictOn(student, index)));
  const usual =
    failed.find((index) => verdictOn(student, index) === "JE") ??
    failed.find((index) => wasRun(student, index) && !report.cases[index].unscored) ??
    failed[0] ??
    Math.max(
      0,
      report.cases.findIndex(({ unscored }) => !unscored),
    );
  const shown = () => caseNamed(inAddress("case")) ?? usual;
  const choose = (/** @type {number | undefined} */ index) => {
    if (index === undefined || !tabs[index]) return;
    go({ case: report.cases[index].name }, { replace: true });
    if (!document.activeElement?.closest(".stepper")) tabs[index].focus();
  };
  const stepFailure = (/** @type {number} */ step) => {
    const ordered = step > 0 ? failed : [...failed].reverse();
    choose(ordered.find((index) => step * index > step * shown()) ?? ordered[0]);
  };
  const tabs = report.cases.map(({ name }, index) => {
    const verdict = verdictOn(student, index);
    const tab = button(`cell ${verdict}`, () => choose(index), signOf(verdict));
    tab.title = tab.ariaLabel = `${name}: ${MEANINGS[verdict]}`;
    tab.onkeydown = ({ key, altKey, metaKey }) => {
      const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
      if (step && !altKey && !metaKey) choose(index + step);
    };
    return tab;
  });
  const steps = stepper("failed case", "j", "k", "", stepFailure);
  const details = make("div", { id: "case", ariaLive: "polite" });
  const update = () => {
    const chosen = shown();
    tabs.forEach((tab, index) =>
      Object.assign(tab, { ariaPressed: `${index === chosen}`, tabIndex: index === chosen ? 0 : -1 }),
    );
    steps.children[1].textContent = `${failed.includes(chosen) ? `${failed.indexOf(chosen) + 1} of ` : ""}${failed.length} failed`;
    details.replaceChildren(caseInFull(student, chosen));
  };
  update();
  const heading = make("div", { className: "cases-title" }, make("h3", {}, "Cases"), failed.length > 0 && steps);
  const nodes = [heading, make("div", { className: "strip" }, ...tabs), details];
  return { nodes, shown, stepFailure, update, tab: () => tabs[shown()] };
}

/** @param {Student} student */
function groupTable(student) {
  // Under a judge error, the groups' points are no more to be trusted than their sum.
  if (student.score === null) return "";
  const rows = student.groups.map(([name, points, most, rule]) => {
    const cells = [textOf(name), `${showPoints(points, most)} of ${showPoints(most)}`, quiet(textOf(rule))];
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  });
  return make("div", { className: "groups" }, make("h3", {}, "Points by group"), make("table", {}, ...rows));
}
