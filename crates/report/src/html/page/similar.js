// The submissions that are most alike, as similarity.rs wrote them. It also runs on a page of its own, with no class.

import { go, inAddress, onAddress } from "./address.js";
import { button, byId, make, quiet, shortList } from "./elements.js";
import { sourceCode } from "./source.js";

/**
 * @typedef {[file: number, first: number, last: number]} Region
 * @typedef {{ id: string, name: string | null, files: [name: string, text: string][] }} Compared
 * @typedef {object} Pair
 * @property {[number, number]} programs
 * @property {number} similarity
 * @property {[Region, Region][]} regions
 * @property {[name: string, message: string, students: number][]} outputs
 * @typedef {object} Similarity
 * @property {number} compared
 * @property {Record<number, Compared>} programs
 * @property {Pair[]} pairs
 * @property {number[][]} clusters
 * @property {number} close
 * @property {string[]} notices
 */

const FIRST_PAIRS = 10;
const REGION_COLOURS = 4;

/** @type {Similarity | null} */
const similarity = JSON.parse(document.getElementById("similarity")?.textContent ?? "null");

export function drawSimilar() {
  if (!similarity) return;
  const { compared, programs, pairs, clusters, close, notices } = similarity;
  byId("similar").hidden = false;
  byId("similar-notices").append(...notices.map((notice) => make("p", { className: "remark" }, `${notice}.`)));
  if (clusters.length > 0) {
    const members = (/** @type {number[]} */ cluster) =>
      make("p", {}, make("b", {}, `${cluster.length}`), cluster.map((each) => programLabel(programs[each])).join(", "));
    const title = make("h3", {}, "Clusters ", quiet(`linked by ${percent(close)} or more`));
    byId("clusters").append(title, shortList("", clusters, FIRST_PAIRS, members));
  }
  if (pairs.length === 0) {
    byId("pairs").append(make("p", {}, `No two of the ${compared} submissions have much code in common.`));
    return;
  }
  const rows = new Map(pairs.map((pair) => [pair, pairRow(pair, programs)]));
  const list = shortList("", pairs, FIRST_PAIRS, (pair) => rows.get(pair) ?? new Text());
  byId("pairs").append(make("h3", {}, "Pairs ", quiet(`among ${compared} submissions`)), list);
  onAddress(() => {
    for (const row of rows.values()) {
      const isNamed = row.dataset.pair === inAddress("pair");
      if (isNamed && !row.isConnected) /** @type {HTMLElement} */ (list.querySelector(":scope > li > .more")).click();
      if (isNamed === row.open) continue;
      row.open = isNamed;
      // The row draws itself once it hears that it is open.
      if (isNamed) row.addEventListener("toggle", () => row.scrollIntoView({ block: "start" }), { once: true });
    }
  });
}

/** @param {number} share */
function percent(share) {
  return `${Math.floor(share * 100 + 1e-6)}%`;
}

/** @param {Compared} program */
function programLabel({ id, name }) {
  return name && name !== id ? `${name} (${id})` : id;
}

/** @param {Pair} pair @param {Record<number, Compared>} programs */
function pairRow(pair, programs) {
  const sides = pair.programs.map((each) => programs[each]);
  const key = sides.map(({ id }) => id).join(" ");
  const count = pair.outputs.length;
  const bar = make("span", { className: "share" });
  bar.style.setProperty("--share", percent(pair.similarity));
  const summary = make(
    "summary",
    {},
    make("b", {}, percent(pair.similarity)),
    bar,
    make("span", {}, sides.map(programLabel).join(" and ")),
    count > 0 && quiet(`the same rare wrong output on ${count} case${count === 1 ? "" : "s"}`),
  );
  const row = make("details", {}, summary);
  row.dataset.pair = key;
  summary.onclick = (event) => {
    event.preventDefault();
    go({ pair: row.open ? null : key });
  };
  row.ontoggle = () => {
    if (row.open && row.childElementCount === 1) row.append(...pairView(pair, sides));
  };
  return row;
}

/** @param {Pair} pair @param {Compared[]} sides */
function pairView({ regions, outputs }, sides) {
  const evidence = (/** @type {Pair["outputs"][0]} */ [name, message, students]) =>
    make(
      "p",
      {},
      make("code", {}, name),
      ` ${message} `,
      quiet(students > 2 ? `${students} students` : "only these two"),
    );
  const panes = sides.map((program, side) =>
    filesPane(
      program,
      regions.map((both) => both[side]),
    ),
  );
  const status = make("span", { className: "quiet", role: "status" }, "No long stretch of code matches.");
  let current = 0;
  const step = (/** @type {number} */ by) => {
    current = (current + by + regions.length) % regions.length;
    const lines = regions[current].map(([, first, last]) => `${first}–${last}`);
    status.textContent = `Match ${current + 1} of ${regions.length}: lines ${lines.join(" and ")}`;
    panes.forEach((pane, side) => showRegion(pane, regions[current][side]));
  };
  const toolbar = make(
    "div",
    { className: "matches" },
    regions.length > 1 && button("plain", () => step(-1), "Previous"),
    regions.length > 1 && button("plain", () => step(1), "Next"),
    status,
  );
  // A pane can't be scrolled until it is on the page.
  if (regions.length > 0) queueMicrotask(() => step(0));
  const columns = sides.map((program, side) => make("div", {}, make("h4", {}, programLabel(program)), panes[side]));
  return [shortList("outputs", outputs, 3, evidence), toolbar, make("div", { className: "both" }, ...columns)];
}

/** One side's files, with each region in the colour that it has on the other side. @param {Compared} program @param {Region[]} regions */
function filesPane({ id, files }, regions) {
  const drawFile = (/** @type {[string, string]} */ [name, text], /** @type {number} */ index) => {
    const classOf = (/** @type {number} */ line) => {
      const found = regions.findIndex(([file, first, last]) => file === index && first <= line && line <= last);
      return found < 0 ? "" : `match-${found % REGION_COLOURS}`;
    };
    return make("div", {}, make("p", { className: "quiet" }, name), sourceCode(name, text, classOf));
  };
  return make("div", { className: "files", tabIndex: 0, role: "group", ariaLabel: id }, ...files.map(drawFile));
}

/** @param {HTMLElement} pane @param {Region} region */
function showRegion(pane, [file, first, last]) {
  for (const line of pane.querySelectorAll(".current")) line.classList.remove("current");
  const lines = [...pane.children[file].querySelectorAll(".line")].slice(first - 1, last);
  for (const line of lines) line.classList.add("current");
  const margin = 48;
  if (lines[0]) pane.scrollTop += lines[0].getBoundingClientRect().top - pane.getBoundingClientRect().top - margin;
}
