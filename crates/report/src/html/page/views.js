// The panel that lies over the overview. A key in the address says which view it holds.

import { go, inAddress, link, onAddress } from "./address.js";
import { button, byId, make, quiet } from "./elements.js";

/** @import { AddressChange } from "./address.js" */
/** @import { Child } from "./elements.js" */

/**
 * @typedef {object} View
 * @property {Node[]} nodes The panel's content, starting with a `panelHeader`.
 * @property {() => HTMLElement | null} [focus] Gives what has the focus at first.
 * @property {() => void} [update] Called on any change of the address that leaves the view open.
 * @property {(event: KeyboardEvent) => void} [onkeydown]
 */

const panel = /** @type {HTMLDialogElement} */ (byId("panel"));
/** @type {{ keys: string[], draw: (value: string) => View | null }[]} */
const viewKinds = [];
/** @type {{ place: string, view: View } | null} */
let openView = null;

/**
 * Has the panel show a view whenever the address has `keys[0]`. A module calls this as it loads.
 * @param {string[]} keys The view's own keys, which leave the address when it closes.
 * @param {(value: string) => View | null} draw Takes the first key's value, and gives null if that names nothing.
 */
export function defineView(keys, draw) {
  viewKinds.push({ keys, draw });
}

/** Goes to a view in place of any other. @param {AddressChange} change */
export function openPanel(change) {
  go({ ...withoutViews(), ...change });
}

/** A link that does as `openPanel` does. @param {AddressChange} change @param {Child[]} children */
export function panelLink(change, ...children) {
  return link("link", { ...withoutViews(), ...change }, ...children);
}

/** @param {string} title @param {string} subtitle @param {Child[]} controls */
export function panelHeader(title, subtitle, ...controls) {
  return make(
    "header",
    {},
    make("div", { className: "title" }, make("h2", { id: "panel-title" }, title), quiet(subtitle)),
    ...controls,
    button("plain close", () => openPanel({}), "Close"),
  );
}

export function followViews() {
  // A press on the backdrop counts as one on the dialog, which its children otherwise cover.
  panel.onmousedown = (event) => void (event.target === panel && openPanel({}));
  panel.oncancel = () => openPanel({});
  // The focus may be nowhere, as when the button that had it is gone.
  document.addEventListener("keydown", (event) => openView?.view.onkeydown?.(event));
  onAddress(showView);
}

/** @returns {AddressChange} */
function withoutViews() {
  return Object.fromEntries(viewKinds.flatMap(({ keys }) => keys.map((key) => [key, null])));
}

function showView() {
  const kind = viewKinds.find(({ keys }) => inAddress(keys[0]) !== null);
  const value = (kind && inAddress(kind.keys[0])) ?? "";
  const place = `${kind?.keys[0]}=${value}`;
  if (openView?.place === place) return openView.view.update?.();
  const view = kind?.draw(value);
  openView = view ? { place, view } : null;
  panel.replaceChildren(...(view?.nodes ?? []));
  if (!view) return panel.close();
  if (!panel.open) panel.showModal();
  (view.focus?.() ?? panel.querySelector("button"))?.focus({ preventScroll: true });
}
