// The matrix's current cell, which the mouse and the keys both move.

import { inAddress, onAddress } from "./address.js";
import { report } from "./data.js";
import { byId } from "./elements.js";
import { HEADINGS, listing, sortBy } from "./listing.js";
import { ROW_HEIGHT, cellAt, drawRows, matrix, searchBox } from "./matrix.js";
import { openStudent } from "./student.js";

/** `place` is in the listing, or -1 for the headings. */
const cursor = { place: 0, column: 0 };

export function followInput() {
  matrix.setAttribute("aria-activedescendant", "cursor");
  matrix.onclick = ({ target }) => {
    const cell = /** @type {Element} */ (target).closest("[role=row] > *");
    const row = cell?.parentElement;
    if (!cell || !row) return;
    moveCursor(Number(row.ariaRowIndex) - 2, cell.matches(".reason") ? 0 : Number(cell.ariaColIndex) - 1);
    activate();
  };
  matrix.onkeydown = (event) => {
    // With Alt or Command, the arrows are the browser's Back and Forward.
    if (event.altKey || event.metaKey) return;
    const target = destination(event);
    if (target) moveCursor(...target);
    else if (event.key === "Enter" || event.key === " ") activate();
    else return;
    event.preventDefault();
  };
  matrix.addEventListener("scroll", markCursor);
  document.addEventListener("relisted", () => {
    // Sorting leaves the cursor on its heading. After any other change it starts from the top.
    moveCursor(Math.min(cursor.place, 0), listing.column);
  });
  document.addEventListener("edited", markCursor);
  onAddress(() => {
    // Closing the panel then leaves the cursor on the last student who was in it.
    const place = listing.students.findIndex(({ id }) => id === inAddress("student"));
    if (place >= 0) moveCursor(place, cursor.column);
  });
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target === searchBox || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    searchBox.select();
  };
  searchBox.onkeydown = (event) => {
    if ((event.key !== "Enter" && event.key !== "ArrowDown") || event.isComposing) return;
    event.preventDefault();
    matrix.focus();
    moveCursor(0, 0);
  };
}

/** @param {KeyboardEvent} event @returns {[place: number, column: number] | undefined} */
function destination({ key, ctrlKey }) {
  const { place, column } = cursor;
  const page = Math.floor((matrix.clientHeight - byId("head").clientHeight) / ROW_HEIGHT);
  /** @type {Record<string, [number, number]>} */
  const moves = {
    ArrowUp: [place - 1, column],
    ArrowDown: [place + 1, column],
    ArrowLeft: [place, column - 1],
    ArrowRight: [place, column + 1],
    PageUp: [Math.max(0, place - page), column],
    PageDown: [place + page, column],
    Home: ctrlKey ? [0, column] : [place, 0],
    End: ctrlKey ? [Infinity, column] : [place, Infinity],
  };
  return moves[key];
}

/** @param {number} place @param {number} column */
function moveCursor(place, column) {
  cursor.place = Math.max(-1, Math.min(place, listing.students.length - 1));
  cursor.column = Math.max(0, Math.min(column, HEADINGS.length + report.cases.length - 1));
  if (cursor.place >= 0) {
    const top = cursor.place * ROW_HEIGHT;
    const room = matrix.clientHeight - byId("head").clientHeight - ROW_HEIGHT;
    matrix.scrollTop = Math.min(top, Math.max(matrix.scrollTop, top - room));
  }
  if (cursor.column >= HEADINGS.length) revealColumn();
  drawRows();
  markCursor();
}

/** Centres the cursor's case if it is out of view, or under the columns that stay put. */
function revealColumn() {
  const headings = [...matrix.querySelectorAll("[role=columnheader]")].map((heading) =>
    heading.getBoundingClientRect(),
  );
  const { left, right } = headings[cursor.column];
  const start = Math.max(...headings.slice(0, HEADINGS.length).map((heading) => heading.right));
  const end = matrix.getBoundingClientRect().left + matrix.clientWidth;
  if (left < start - 1 || right > end + 1) matrix.scrollLeft += left - (start + end) / 2;
}

function markCursor() {
  document.getElementById("cursor")?.removeAttribute("id");
  const cell = cellAt(cursor.place, cursor.column);
  if (cell) cell.id = "cursor";
}

function activate() {
  const { place, column } = cursor;
  if (place < 0) sortBy(column);
  else
    openStudent(
      listing.students[place],
      column < HEADINGS.length ? listing.selection?.index : column - HEADINGS.length,
    );
}
