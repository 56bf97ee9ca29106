// Draws the student-by-case matrix. Only the cells near the view exist, so a large class costs no more.

import { go, link } from "./address.js";
import { MEANINGS, VERDICTS, hasNamesake, isWaiting, nameOf, report, showPoints, verdictOn } from "./data.js";
import { isEdited, unappliedEdits } from "./edits.js";
import { badge, byId, make, quiet, signOf } from "./elements.js";
import { HEADINGS, listing } from "./listing.js";

/** @import { Student } from "./data.js" */

export const ROW_HEIGHT = 26;
const CELL_WIDTH = 22;
const SPARE_ROWS = 4;
/** The characters that fit in a case's heading. */
const HEADING_LENGTH = 18;
/** Cases come and go this many at a time, since every row is then drawn again. */
const CASES_IN_STEP = 16;

export const matrix = byId("matrix");
export const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const rowArea = byId("rows");
/** @type {Map<number, HTMLElement>} By place in the listing. */
const drawnRows = new Map();
let drawnCases = { from: 0, to: 0 };
const headRow = make("div", { className: "row", role: "row", ariaRowIndex: "1" });

export function drawMatrix() {
  matrix.style.setProperty("--row", `${ROW_HEIGHT}px`);
  matrix.style.setProperty("--cell", `${CELL_WIDTH}px`);
  matrix.ariaColCount = `${HEADINGS.length + report.cases.length}`;
  matrix.style.setProperty("--cases", `${report.cases.length}`);
  drawHead();
  const isSeen = (/** @type {string} */ verdict) => report.students.some(({ letters }) => letters.includes(verdict[0]));
  for (const verdict of VERDICTS.filter(isSeen)) {
    byId("legend").append(
      make("span", {}, make("span", { className: `cell ${verdict}` }, signOf(verdict)), MEANINGS[verdict]),
    );
  }
  searchBox.oninput = () => go({ q: searchBox.value }, { replace: true });
  byId("selection").onclick = () => {
    go({ list: null });
    matrix.focus();
  };
  matrix.onscroll = drawRows;
  new ResizeObserver(drawRows).observe(matrix);
  document.addEventListener("relisted", showListing);
  let edited = "";
  document.addEventListener("edited", () => {
    // Most keys that are typed change no row, and drawing the rows is slow.
    const before = edited;
    edited = unappliedEdits()
      .map(({ student }) => student.id)
      .join();
    if (edited !== before) redrawRows();
  });
}

/**
 * A link that narrows the matrix to a list, and goes there.
 * @param {string} className @param {string} list As in `KIND:VALUE`. @param {import("./elements.js").Child[]} children
 */
export function listLink(className, list, ...children) {
  const element = link(className, { list, q: null, sort: null, order: null }, ...children);
  element.addEventListener("click", ({ defaultPrevented }) => {
    if (!defaultPrevented) return;
    byId("students").scrollIntoView({ block: "nearest" });
    matrix.focus({ preventScroll: true });
  });
  return element;
}

/** A cell, if it is drawn. @param {number} place In the listing, or -1 for the headings. @param {number} column */
export function cellAt(place, column) {
  const row = place < 0 ? headRow : drawnRows.get(place);
  return row?.querySelector(`[aria-colindex="${column + 1}"]`) ?? row?.querySelector(".reason");
}

function drawHead() {
  const bands = make("div", { className: "row bands", ariaHidden: "true" }, make("div", { className: "corner" }));
  headRow.append(...HEADINGS.map((heading) => make("div", { role: "columnheader" }, heading)));
  let band = make("div", {});
  let span = 0;
  const [shortNames, headings] = [shortGroupNames(), caseHeadings()];
  report.cases.forEach(({ name, group }, index) => {
    if (index === 0 || startsGroup(index)) {
      band = bands.appendChild(make("div", { title: group ?? "" }, make("span", {}, shortNames.get(group) ?? null)));
      span = 0;
    }
    band.style.setProperty("--span", `${++span}`);

    const className = startsGroup(index) ? "case first" : "case";
    headRow.append(
      make("div", { className, role: "columnheader", title: name, ariaLabel: name }, make("span", {}, headings[index])),
    );
  });
  [...headRow.children].forEach((heading, column) => (heading.ariaColIndex = `${column + 1}`));
  byId("head").append(report.cases.some(({ group }) => group) ? bands : "", headRow);
}

/** The cases' names without their groups. A long one keeps the part that tells it from the others. */
function caseHeadings() {
  const names = report.cases.map(({ name, group }) =>
    group && name.startsWith(`${group}/`) ? name.slice(group.length + 1) : name,
  );
  const sorted = [...new Set(names)].sort();
  const shared = (/** @type {string} */ name, other = "") => {
    let length = 0;
    while (length < name.length && name[length] === other[length]) length++;
    return length;
  };
  const shortened = sorted.map((name, place) => {
    const differsAt = Math.max(shared(name, sorted[place - 1]), shared(name, sorted[place + 1]));
    const start = Math.min(name.length - HEADING_LENGTH, differsAt - HEADING_LENGTH / 2);
    const rest = start > 0 ? `…${name.slice(start + 1)}` : name;
    return rest.length > HEADING_LENGTH ? `${rest.slice(0, HEADING_LENGTH - 1)}…` : rest;
  });
  const byName = new Map(sorted.map((name, place) => [name, shortened[place]]));
  return names.map((name) => byName.get(name) ?? name);
}

/** A band may be narrow, so each group goes by its last folder, unless another does too. */
function shortGroupNames() {
  const groups = [...new Set(report.cases.map(({ group }) => group))];
  const ends = groups.map((group) => group?.split("/").at(-1));
  const isUnique = (/** @type {number} */ index) => ends.indexOf(ends[index]) === ends.lastIndexOf(ends[index]);
  return new Map(groups.map((group, index) => [group, isUnique(index) ? ends[index] : group]));
}

/** @param {number} index */
function startsGroup(index) {
  return index > 0 && report.cases[index].group !== report.cases[index - 1].group;
}

function showListing() {
  const { students, selection, query, column, descending } = listing;
  if (searchBox.value !== query) searchBox.value = query;
  // A search looks only within the list, so it is counted against that.
  const isSearched = query.trim() !== "";
  const all = (isSearched && selection ? selection : report).students.length;
  const within = isSearched && selection ? " in this list" : "";
  byId("count").textContent = isSearched || selection ? `${students.length} of ${all}${within}` : `${all}`;
  Object.assign(byId("selection"), { hidden: !selection, textContent: selection?.label });
  [...headRow.children].forEach((heading, index) => {
    heading.ariaSort = index !== column ? null : descending ? "descending" : "ascending";
  });
  matrix.ariaRowCount = `${students.length + 1}`;
  matrix.scrollTop = 0;
  rowArea.style.height = `${students.length * ROW_HEIGHT}px`;
  redrawRows();
}

function redrawRows() {
  rowArea.replaceChildren();
  drawnRows.clear();
  drawRows();
}

export function drawRows() {
  const first = Math.max(0, Math.floor(matrix.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const last = Math.ceil((matrix.scrollTop + matrix.clientHeight) / ROW_HEIGHT);
  const cases = casesInView();
  const moved = cases.from !== drawnCases.from || cases.to !== drawnCases.to;
  drawnCases = cases;
  for (const [place, row] of drawnRows) {
    if (!moved && place >= first && place <= last) continue;
    row.remove();
    drawnRows.delete(place);
  }
  // Backwards, so that each new row can go before its successor and the page reads in order.
  for (let place = Math.min(last, listing.students.length - 1); place >= first; place--) {
    if (drawnRows.has(place)) continue;
    const row = studentRow(listing.students[place], place);
    drawnRows.set(place, rowArea.insertBefore(row, drawnRows.get(place + 1) ?? null));
  }
}

function casesInView() {
  const step = CELL_WIDTH * CASES_IN_STEP;
  const left = matrix.scrollLeft - (matrix.scrollWidth - report.cases.length * CELL_WIDTH);
  const [from, to] = [Math.floor(left / step), Math.ceil((matrix.scrollLeft + matrix.clientWidth) / step)];
  return { from: Math.max(0, from * CASES_IN_STEP), to: Math.min(report.cases.length, to * CASES_IN_STEP) };
}

/** @param {Student} student @param {number} place */
function studentRow(student, place) {
  const adjusted = student.adjustment !== null;
  const row = make(
    "div",
    { className: "row", role: "row", ariaRowIndex: `${place + 2}` },
    make(
      "div",
      { role: "rowheader", title: student.id },
      make("bdi", {}, nameOf(student)),
      student.name !== null &&
        student.name !== student.id &&
        make("span", { className: hasNamesake(student) ? "quiet namesake" : "quiet" }, student.id),
      student.late && make("small", {}, "late"),
      isEdited(student) && make("small", { className: "unapplied", title: "Edits not yet applied" }, "edited"),
    ),
    make(
      "div",
      { role: "gridcell", title: adjusted ? `adjusted: ${student.adjustment}` : "" },
      adjusted && "✎ ",
      isWaiting(student)
        ? Object.assign(quiet(`(${showPoints(student.score, report.maxScore)})`), {
            title: "The judged score. The mark waits for your review.",
          })
        : showPoints(student.mark, report.maxMark),
    ),
    make("div", { role: "gridcell" }, badge(student.verdict)),
  );
  [...row.children].forEach((cell, column) => (cell.ariaColIndex = `${column + 1}`));
  row.style.top = `${place * ROW_HEIGHT}px`;
  if (!student.letters) {
    row.append(
      make(
        "div",
        { className: "reason quiet", role: "gridcell", ariaColIndex: `${HEADINGS.length + 1}` },
        make("span", {}, student.reason),
      ),
    );
    return row;
  }
  for (let index = drawnCases.from; index < drawnCases.to; index++) {
    const verdict = verdictOn(student, index);
    const cell = row.appendChild(document.createElement("div"));
    cell.className = `cell ${verdict}${startsGroup(index) ? " first" : ""}`;
    cell.role = "gridcell";
    cell.ariaColIndex = `${HEADINGS.length + index + 1}`;
    cell.title = `${report.cases[index].name}: ${MEANINGS[verdict]}`;
    cell.textContent = signOf(verdict);
    if (index === drawnCases.from) cell.style.marginLeft = `${index * CELL_WIDTH}px`;
  }
  return row;
}
