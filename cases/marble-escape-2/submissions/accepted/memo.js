// Depth-first search that revisits a position only when it gets there in fewer tilts.
"use strict";

const [, columns, ...rows] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
const cells = rows.join("");
const width = Number(columns);
const hole = cells.indexOf("O");
const soonest = new Map();
let best = Infinity;

function roll(at, step) {
  return at === hole || cells[at + step] === "#" ? at : roll(at + step, step);
}

function visit(red, blue, tilts) {
  if (blue === hole || tilts > 10) return;
  if (red === hole) {
    best = Math.min(best, tilts);
    return;
  }
  const position = `${red} ${blue}`;
  if (soonest.has(position) && soonest.get(position) <= tilts) return;
  soonest.set(position, tilts);
  for (const step of [-1, 1, -width, width]) {
    const r = roll(red, step);
    const b = roll(blue, step);
    if (r !== b || r === hole) visit(r, b, tilts + 1);
    else if (red * step < blue * step) visit(r - step, b, tilts + 1);
    else visit(r, b - step, tilts + 1);
  }
}

visit(cells.indexOf("R"), cells.indexOf("B"), 0);
console.log(best === Infinity ? -1 : best);
