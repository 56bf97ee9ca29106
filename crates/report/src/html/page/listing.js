// Which students the matrix lists, and in what order. The address has `list`, `q`, `sort` and `order` for that.

import { go, inAddress, onAddress } from "./address.js";
import { MEANINGS, VERDICTS, caseNamed, isWaiting, nameOf, report, verdictOn } from "./data.js";
import { isEdited } from "./edits.js";

/** @import { Student } from "./data.js" */
/** @typedef {{ label: string, students: Student[], index?: number }} StudentList `index` is the case that it is about. */

/** The columns before the cases. */
export const HEADINGS = ["Student", "Mark", "Verdict"];

export const listing = {
  query: "",
  /** @type {StudentList | null} Those picked elsewhere on the page. */
  selection: null,
  column: 0,
  descending: false,
  /** @type {Student[]} */
  students: [],
};

/** Letters that Unicode doesn't split into a plain one and an accent. */
const PLAIN_LETTERS = new Map(
  Object.entries({
    ø: "o",
    ł: "l",
    đ: "d",
    ð: "d",
    ħ: "h",
    ı: "i",
    þ: "th",
    ß: "ss",
    æ: "ae",
    œ: "oe",
    "'": "",
    "’": "",
  }),
);
const collator = new Intl.Collator(undefined, { numeric: true });
/** @type {Map<string, (value: string) => StudentList | null>} */
const listKinds = new Map();

/** Gives a meaning to `list=KIND:VALUE` in the address. @param {string} kind @param {(value: string) => StudentList | null} find */
export function defineList(kind, find) {
  listKinds.set(kind, find);
}

export function followListing() {
  let shown = "";
  onAddress(() => {
    const wanted = JSON.stringify(["list", "q", "sort", "order"].map(inAddress));
    if (wanted !== shown) relist();
    shown = wanted;
  });
}

/** @param {number} column */
export function sortBy(column) {
  const sort = HEADINGS[column] ?? `case:${report.cases[column - HEADINGS.length].name}`;
  const order = column === listing.column && !listing.descending ? "descending" : null;
  go({ sort, order }, { replace: true });
}

/** The words of a text, without case or accents. @param {string} text */
function foldedWords(text) {
  const letters = [...text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "")];
  const plain = letters.map((letter) => PLAIN_LETTERS.get(letter) ?? letter).join("");
  return plain.split(/[\s,;]+/).filter(Boolean);
}

/** @param {Student} student @param {string[]} words @param {number} [index] The only case whose verdict counts. */
function isFound(student, words, index) {
  if (!words.length) return true;
  const who = foldedWords([student.id, student.name, student.rosterId].join(" "));
  const verdicts = VERDICTS.filter((verdict) =>
    index === undefined
      ? verdict === student.verdict || (verdict !== "AC" && student.letters.includes(verdict[0]))
      : verdict === verdictOn(student, index),
  );
  const states = [student.late && "late", isWaiting(student) && "waiting", isEdited(student) && "edited"];
  const tags = [...verdicts, ...verdicts.map((verdict) => MEANINGS[verdict]), student.language, ...states];
  const wholeWords = [...who, ...foldedWords(tags.filter(Boolean).join(" "))];
  // Many a name has a verdict's letters in it, so those match only as a whole word.
  const isInName = (/** @type {string} */ word) => !(word.toUpperCase() in MEANINGS) && who.join(" ").includes(word);
  return words.every((word) => wholeWords.includes(word) || isInName(word));
}

/** @param {Student} student @param {number} column */
function rank(student, column) {
  if (column === HEADINGS.indexOf("Mark")) return student.mark ?? student.score ?? -1;
  if (column === HEADINGS.indexOf("Verdict")) return VERDICTS.indexOf(student.verdict);
  return VERDICTS.indexOf(verdictOn(student, column - HEADINGS.length));
}

/** The column that the address sorts by, or else that of the list's case. @param {StudentList | null} selection */
function sortColumn(selection) {
  const sort = inAddress("sort");
  const index = sort === null ? selection?.index : caseNamed(sort.replace(/^case:/, ""));
  return HEADINGS.includes(sort ?? "") || index === undefined
    ? Math.max(0, HEADINGS.indexOf(sort ?? ""))
    : HEADINGS.length + index;
}

function relist() {
  const [kind, ...value] = (inAddress("list") ?? "").split(":");
  const selection = listKinds.get(kind)?.(value.join(":")) ?? null;
  const [query, column, descending] = [inAddress("q") ?? "", sortColumn(selection), inAddress("order") !== null];
  const [words, sign] = [foldedWords(query), descending ? -1 : 1];
  const students = (selection?.students ?? report.students)
    .filter((student) => isFound(student, words, selection?.index))
    .sort((a, b) => {
      const byName = collator.compare(nameOf(a), nameOf(b));
      return column === 0 ? sign * byName : sign * (rank(a, column) - rank(b, column)) || byName;
    });
  Object.assign(listing, { query, selection, column, descending, students });
  document.dispatchEvent(new Event("relisted"));
}
