// Draws students' files.

import { textOf } from "./data.js";
import { make } from "./elements.js";
import { highlightLines } from "./highlight.js";

/** @import { Source, Student } from "./data.js" */

/** A longer file stays folded until it is asked for. */
const MOST_LINES_OPEN = 1500;

/**
 * Highlighted code with line numbers. Line N is the Nth child of the `code` element within.
 * @param {string} name The file's name, which gives its language.
 * @param {string} code
 * @param {(line: number) => string} [classOf] A further class for a line, counted from 1, such as "marked".
 */
export function sourceCode(name, code, classOf = () => "") {
  const lines = highlightLines(name, code.trimEnd()).map((tokens, index) => {
    const parts = tokens.map(([className, text]) => (className ? make("span", { className }, text) : text));
    return make("span", { className: `line ${classOf(index + 1)}` }, ...parts, "\n");
  });
  const element = make("code", {});
  for (const line of lines) element.append(line);
  element.style.setProperty("--digits", `${String(lines.length).length}`);
  return make("pre", { className: "code", tabIndex: 0 }, element);
}

/** One of a student's files, under its name. @param {Student} student @param {Source} source */
export function sourceFile(student, { name, text, remark, viewable }) {
  const code = textOf(text);
  const href = ["sources", student.id, ...name.split("/")].map(encodeURIComponent).join("/");
  const file = make(
    "details",
    { open: code.split("\n", MOST_LINES_OPEN).length < MOST_LINES_OPEN },
    make("summary", {}, name),
    viewable && make("a", { className: "link", href, target: "_blank" }, "Open it from sources/"),
    remark && make("p", { className: "remark" }, remark),
  );
  const draw = () => {
    if (file.open && code.trim() && !file.querySelector("pre")) file.firstElementChild?.after(sourceCode(name, code));
  };
  file.ontoggle = draw;
  draw();
  return file;
}
