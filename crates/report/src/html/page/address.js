// What the page shows is in its address, so that links, reloading and Back all work.

import { make } from "./elements.js";

/** @import { Child } from "./elements.js" */
/** @typedef {Record<string, string | null>} AddressChange A key with null, or with no text, is removed. */

/** @type {(() => void)[]} */
const addressListeners = [];
let currentAddress = new URLSearchParams(location.hash.slice(1));

/** A value from the address, such as the id in `#student=ada`. @param {string} key */
export function inAddress(key) {
  return currentAddress.get(key);
}

/** Calls `listener` once the page is drawn, and after each change of the address. @param {() => void} listener */
export function onAddress(listener) {
  addressListeners.push(listener);
}

export function followAddress() {
  const read = () => showAddress(new URLSearchParams(location.hash.slice(1)));
  addEventListener("hashchange", read);
  read();
}

/**
 * Changes the address, and with it the page.
 * @param {AddressChange} change @param {{ replace?: boolean }} [options] With `replace`, Back skips this step.
 */
export function go(change, { replace = false } = {}) {
  const next = changedAddress(currentAddress, change);
  if (`${next}` === `${currentAddress}`) return;
  history[replace ? "replaceState" : "pushState"](null, "", `#${next}`);
  showAddress(next);
}

/** A link within the page, which can also be copied or opened in a new tab. @param {string} className @param {AddressChange} change @param {Child[]} children */
export function link(className, change, ...children) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(change);
  };
  const href = `#${changedAddress(new URLSearchParams(), change)}`;
  return make("a", { className, href, onclick }, ...children);
}

/** @param {URLSearchParams} address @param {AddressChange} change */
function changedAddress(address, change) {
  const next = new URLSearchParams(address);
  for (const [key, value] of Object.entries(change)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return next;
}

/** @param {URLSearchParams} address */
function showAddress(address) {
  currentAddress = address;
  for (const listener of addressListeners) listener();
}
