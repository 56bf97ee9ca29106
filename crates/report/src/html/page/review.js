// The form in which a teacher gives one student points, an extension and a comment.

import { counted, findingOn, isFailure, labelOf, report, sameFailuresAs, verdictOn } from "./data.js";
import { COMMENT_FIELD, FIELDS, appliedValue, editState, setFields, typedText } from "./edits.js";
import { button, make, quiet } from "./elements.js";

/** @import { Student } from "./data.js" */
/** @import { Field } from "./edits.js" */

/**
 * The form, and a function that brings it up to date.
 * @param {Student} student @param {() => number | undefined} shownCase
 */
export function reviewForm(student, shownCase) {
  const fields = FIELDS.map((field) => reviewField(student, field));
  const sharing = make("div", { className: "sharing" });
  const outcome = make("span", { role: "status" });
  const form = make(
    "section",
    { className: "review", ariaLabel: "Review" },
    fields.length > 1 && make("div", { className: "values" }, ...fields.slice(0, -1).map(({ element }) => element)),
    make("div", { className: "comments" }, fields[fields.length - 1].element, sharing, outcome),
  );
  let offeredFor = "";
  const update = () => {
    for (const field of fields) field.update();
    const hasComment = typedText(student, COMMENT_FIELD).trim() !== "";
    // The buttons stay as they are while they can, so that they keep the focus.
    if (offeredFor === `${hasComment} ${shownCase()}`) return;
    offeredFor = `${hasComment} ${shownCase()}`;
    const offers = alikeGroups(student, shownCase()).map(([label, others]) => {
      const offer = button(
        "plain",
        () => shareComment(student, others, outcome),
        `Add to ${counted(others.length, "other")} ${label}`,
      );
      return Object.assign(offer, { disabled: !hasComment, title: others.slice(0, 30).map(labelOf).join("; ") });
    });
    sharing.replaceChildren(...offers);
  };
  update();
  return { form, update };
}

/** The choice between an edit and what review.csv has had since. @param {Student} student @param {Field} field */
export function conflictChoice(student, field) {
  const newer = appliedValue(student, field);
  return make(
    "span",
    {},
    `review.csv has since changed to ${newer ? `“${newer}”` : "nothing"}. `,
    button("link", () => setFields([[student, field, typedText(student, field)]]), "Keep mine"),
    " · ",
    button("link", () => setFields([[student, field, newer]]), "Take that"),
  );
}

/** @param {Student} student @param {Field} field */
function reviewField(student, field) {
  const isPoints = field.heading.startsWith("manual:");
  /** @type {HTMLElement & { value: string }} */
  const input = document.createElement(field === COMMENT_FIELD ? "textarea" : "input");
  Object.assign(input, isPoints ? { inputMode: "decimal", size: 4 } : { placeholder: field.hint, size: 18 });
  Object.assign(input, { name: field.heading, autocomplete: "off" });
  input.oninput = () => setFields([[student, field, input.value]]);
  const status = make("small", { id: `status-${FIELDS.indexOf(field)}` });
  input.setAttribute("aria-describedby", status.id);
  const label = make("label", {}, make("span", {}, field.label, isPoints && quiet(` ${field.hint}`)), input);
  const element = make("div", {}, label, status);
  const update = () => {
    const [text, state] = [typedText(student, field), editState(student, field)];
    if (input.value !== text) input.value = text;
    if (element.className === `field ${state}`) return;
    element.className = `field ${state}`;
    input.ariaInvalid = `${state === "invalid"}`;
    const words = { unchanged: "", pending: "not yet applied", invalid: field.rule };
    status.replaceChildren(state === "conflict" ? conflictChoice(student, field) : words[state]);
  };
  return { element, update };
}

/** Those who fail as a student does, overall and on one case. @param {Student} student @param {number} [index] */
function alikeGroups(student, index) {
  const label = student.letters ? "with the same failed cases" : `with ${student.verdict} for the same reason`;
  /** @type {[label: string, students: Student[]][]} */
  const groups = [[label, sameFailuresAs(student)]];
  if (index !== undefined && isFailure(verdictOn(student, index))) {
    const failureOf = (/** @type {Student} */ each) => {
      const [verdict, { message, actual }] = [verdictOn(each, index), findingOn(each, index)];
      // The message of a run that was stopped has measurements in it.
      return ["TLE", "MLE", "OLE"].includes(verdict) ? verdict : `${verdict} ${message} ${actual}`;
    };
    const alike = report.students.filter((each) => each.letters && failureOf(each) === failureOf(student));
    if (alike.length !== groups[0][1].length || alike.some((each) => each.letters !== student.letters)) {
      groups.push(["with the same failure on this case", alike]);
    }
  }
  for (const group of groups) group[1] = group[1].filter((each) => each !== student);
  return groups.filter(([, others]) => others.length);
}

/** Adds a student's comment after those of `others`. @param {Student} student @param {Student[]} others @param {HTMLElement} outcome */
function shareComment(student, others, outcome) {
  const comment = typedText(student, COMMENT_FIELD).trim();
  // A conflict is for the teacher to settle, with both comments in view.
  const open = others.filter((each) => editState(each, COMMENT_FIELD) !== "conflict");
  /** @type {[Student, Field, string][]} */
  const before = open.map((each) => [each, COMMENT_FIELD, typedText(each, COMMENT_FIELD)]);
  const lacking = before.filter(([, , text]) => !`\n${text.trim()}\n`.includes(`\n${comment}\n`));
  setFields(lacking.map(([each, field, text]) => [each, field, `${text.trim()}\n${comment}`.trim()]));
  const undo = () => {
    setFields(lacking);
    outcome.replaceChildren("Undone.");
  };
  const skipped = others.length - open.length;
  outcome.replaceChildren(
    `Added for ${counted(lacking.length, "student")}${skipped ? `, but not for ${skipped} in conflict` : ""}. `,
    lacking.length ? button("link", undo, "Undo") : "",
  );
}
