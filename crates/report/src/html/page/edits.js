// The teacher's edits to review.csv. The browser keeps them until a grading has applied them.

import { report, studentWithId } from "./data.js";

/** @import { Student } from "./data.js" */

/**
 * @typedef {object} Edit
 * @property {string} was What the report had when the edit was made.
 * @property {string} text What was typed.
 * @property {string[]} saved The values of this cell that have gone into a saved file.
 */

/**
 * @typedef {object} Field
 * @property {string} heading Its column in review.csv.
 * @property {string} label
 * @property {string} hint
 * @property {(text: string) => string | null} standard The grader's spelling of a text, or null if it is no value.
 * @property {string} rule What a value must be.
 */

/** @typedef {"unchanged" | "pending" | "invalid" | "conflict"} EditState */

const LONGEST_COMMENT = 20000;
/** Pages on disk share their storage, so each output folder has its own key. The number is the format's version. */
const STORAGE_KEY = `grader review 1 ${location.pathname} ${report.problem}`;

/** @type {Field} */
export const COMMENT_FIELD = {
  heading: "comment",
  label: "Comment",
  hint: "The student will read this.",
  standard: (text) => (new Blob([text]).size > LONGEST_COMMENT ? null : text),
  rule: `Keep it under ${LONGEST_COMMENT.toLocaleString("en")} bytes.`,
};

/** @type {Field[]} */
export const FIELDS = [
  ...report.review.manual.map(([name, most]) => pointsField(name, most)),
  ...(report.review.due ? [timeField("due", "Extension to"), timeField("submitted", "Handed in")] : []),
  COMMENT_FIELD,
];

/** Whether edits would outlive a reload. */
export let areEditsStored = true;
/** @type {Map<string, Edit>} By `editKey`. */
let edits = new Map();

/** @param {string} name @param {number} most @returns {Field} */
function pointsField(name, most) {
  const standard = (/** @type {string} */ text) => {
    const points = /^\d*[.,]?\d*$/.test(text) ? Number(text.replace(",", ".")) : NaN;
    return points <= most ? `${+points.toFixed(6)}` : null;
  };
  return { heading: `manual:${name}`, label: name, hint: `of ${most}`, standard, rule: `Give 0 to ${most} points.` };
}

/** @param {string} heading @param {string} label @returns {Field} */
function timeField(heading, label) {
  const standard = (/** @type {string} */ text) => {
    const parts = /^(20\d\d-\d\d-\d\d)[ T]+(\d\d?):(\d\d)(:[0-5]\d)?( [+-]\d\d:\d\d)?$/.exec(text);
    if (!parts) return null;
    const [, day, hour, minute, second = ":00", offset = ""] = parts;
    const clock = `${hour.padStart(2, "0")}:${minute}`;
    // A date that doesn't exist is moved into the next month, and so reads back differently.
    const isReal = new Date(`${day}T${clock}Z`).toJSON()?.startsWith(`${day}T${clock}`);
    return isReal ? `${day} ${clock}${second === ":00" ? "" : second}${offset}` : null;
  };
  const [due, zone] = report.review.due ?? [];
  return { heading, label, hint: "YYYY-MM-DD hh:mm", standard, rule: `Write it as in ${due}, in ${zone}.` };
}

/** @param {Student} student @param {Field} field */
function editKey(student, field) {
  return `${student.id}\t${field.heading}`;
}

/** The value that the marks on this page were made from. @param {Student} student @param {Field} field */
export function appliedValue(student, field) {
  return student.review?.[field.heading] ?? "";
}

/** What a field shows. @param {Student} student @param {Field} field */
export function typedText(student, field) {
  return edits.get(editKey(student, field))?.text ?? appliedValue(student, field);
}

/** What a field means, or null if it holds no value. @param {Student} student @param {Field} field */
export function editedValue(student, field) {
  const text = edits.get(editKey(student, field))?.text.trim();
  if (text === undefined) return appliedValue(student, field);
  return text === "" || text === "-" ? "" : field.standard(text);
}

/** A conflict is an edit to a cell that review.csv has changed since. @param {Student} student @param {Field} field @returns {EditState} */
export function editState(student, field) {
  const edit = edits.get(editKey(student, field));
  const [value, applied] = [editedValue(student, field), appliedValue(student, field)];
  if (!edit || value === applied) return "unchanged";
  if (value === null) return "invalid";
  return edit.was === applied || edit.saved.includes(applied) ? "pending" : "conflict";
}

/** @param {Student} student */
export function isEdited(student) {
  return FIELDS.some((field) => editState(student, field) !== "unchanged");
}

/** Every edit that the marks on this page don't have yet. */
export function unappliedEdits() {
  return storedEdits()
    .map(({ student, field, edit }) => {
      const isSaved = edit.saved.at(-1) === editedValue(student, field);
      return { student, field, isSaved, state: editState(student, field) };
    })
    .filter(({ state }) => state !== "unchanged");
}

/** Sets fields. That also settles a conflict, since the teacher has been shown both values. @param {[Student, Field, string][]} changes */
export function setFields(changes) {
  for (const [student, field, text] of changes) {
    const [key, was] = [editKey(student, field), appliedValue(student, field)];
    const saved = edits.get(key)?.saved ?? [];
    // An edit that was saved may have been applied by now, so taking it back is an edit too.
    if (text === was && !saved.length) edits.delete(key);
    else edits.set(key, { was, text, saved });
  }
  storeEdits();
}

/** Notes that every edit has gone into a file. */
export function markSaved() {
  for (const { student, field, edit } of storedEdits()) edit.saved.push(editedValue(student, field) ?? "");
  storeEdits();
}

/** Loads the edits, forgets those that have been applied, and keeps up with other tabs. */
export function followEdits() {
  loadEdits();
  for (const { student, field } of storedEdits()) {
    if (editState(student, field) === "unchanged") edits.delete(editKey(student, field));
  }
  storeEdits();
  addEventListener("storage", ({ key }) => {
    if (key !== STORAGE_KEY) return;
    loadEdits();
    document.dispatchEvent(new Event("edited"));
  });
  addEventListener("beforeunload", (event) => {
    if (!areEditsStored && unappliedEdits().some(({ isSaved }) => !isSaved)) event.preventDefault();
  });
}

/** Edits for a student or a field that this report lacks stay in storage, in case it comes back. */
function storedEdits() {
  return [...edits].flatMap(([key, edit]) => {
    const [id, heading] = key.split("\t");
    const [student, field] = [studentWithId(id), FIELDS.find((field) => field.heading === heading)];
    return student && field ? { student, field, edit } : [];
  });
}

function loadEdits() {
  try {
    edits = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]"));
  } catch {
    areEditsStored = false;
  }
}

function storeEdits() {
  try {
    if (edits.size) localStorage.setItem(STORAGE_KEY, JSON.stringify([...edits]));
    else localStorage.removeItem(STORAGE_KEY);
    areEditsStored = true;
  } catch {
    areEditsStored = false;
  }
  document.dispatchEvent(new Event("edited"));
}
