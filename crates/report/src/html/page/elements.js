// Builds the page's elements. A string always becomes a text node, never markup.

import { MEANINGS } from "./data.js";

/** @typedef {Node | string | null | false} Child What is null, false or empty is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} className @param {() => void} onclick @param {Child[]} children */
export function button(className, onclick, ...children) {
  return make("button", { type: "button", className, onclick }, ...children);
}

/** @param {string} text */
export function quiet(text) {
  return make("span", { className: "quiet" }, text);
}

/** @param {import("./data.js").Verdict} verdict */
export function badge(verdict) {
  return make("span", { className: `badge ${verdict}`, title: MEANINGS[verdict] }, verdict);
}

/** The one character that stands for a verdict in a cell. @param {import("./data.js").Verdict} verdict */
export function signOf(verdict) {
  return verdict === "AC" ? "✓" : verdict === "SKIP" ? "–" : verdict[0];
}

/**
 * A list of the first few items, with a button for the rest.
 * @template Item
 * @param {string} className
 * @param {Item[]} items
 * @param {number} first
 * @param {(item: Item) => Node} draw
 */
export function shortList(className, items, first, draw) {
  const entries = (/** @type {Item[]} */ some) => some.map((item) => make("li", {}, draw(item)));
  const list = make("ul", { className }, ...entries(items.slice(0, first)));
  const showRest = () => {
    const rest = entries(items.slice(first));
    list.lastElementChild?.replaceWith(...rest);
    /** @type {HTMLElement | null} */ (rest[0].querySelector("a, button"))?.focus();
  };
  if (items.length > first) {
    list.append(make("li", {}, button("link more", showRest, `${items.length - first} more`)));
  }
  return list;
}
