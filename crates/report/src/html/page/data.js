// The class, as data.rs wrote it, and words for its values.

/**
 * @typedef {number} TextId A place in the report's texts.
 * @typedef {"AC" | "WA" | "PA" | "TLE" | "MLE" | "OLE" | "RE" | "CE" | "JE" | "SKIP" | "NS"} Verdict
 * @typedef {{ name: string, group: string | null, hidden: boolean, unscored: boolean, input: string | null,
 *   answer: string | null,
 *   repeat: [title: string, script: string] | null, time: number | null }} Case
 * @typedef {{ message?: TextId, hints?: TextId, part?: TextId, expected?: TextId, actual?: TextId,
 *   diff?: TextId, stderr?: TextId, trimmed?: boolean }} Finding
 * @typedef {{ name: string, text: TextId | null, remark: string | null, viewable: boolean }} Source
 * @typedef {{ part: string | null, verdict: Verdict, input: TextId, finding: number }} Counterexample
 */

/**
 * @typedef {object} Student
 * @property {string} id
 * @property {string | null} name
 * @property {string | null} rosterId
 * @property {boolean} late
 * @property {string} language
 * @property {Verdict} verdict
 * @property {number | null} score
 * @property {number | null} mark
 * @property {string | null} adjustment
 * @property {string | null} reason
 * @property {string[]} notes
 * @property {[part: string | null, log: TextId][]} compiler
 * @property {TextId | null} fingerprint
 * @property {[name: TextId, points: number, most: number, rule: TextId | null][]} groups
 * @property {[cpu: number, memory: number] | null} limits
 * @property {string} letters The first of each case's verdict. Empty if it never ran.
 * @property {number[]} cpu In microseconds.
 * @property {number[]} memory In KB.
 * @property {number[]} findings Places in the report's findings.
 * @property {Source[]} sources
 * @property {Counterexample[]} counterexamples
 * @property {TextId[]} sum The steps that lead to the mark.
 * @property {Record<string, string> | null} review The filled cells of review.csv, by heading.
 */

/**
 * @type {{ problem: string, layout: string, sandbox: string, notices: string[], cases: Case[],
 *   students: Student[], findings: Finding[], texts: string[], maxScore: number, maxMark: number,
 *   review: { revision: string | null, manual: [name: string, most: number][],
 *     due: [time: string, zone: string] | null } }}
 */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Record<Verdict, string>} In the order in which they sort. */
export const MEANINGS = {
  JE: "judge error",
  NS: "nothing to grade",
  CE: "compile error",
  WA: "wrong answer",
  RE: "runtime error",
  TLE: "time limit",
  MLE: "memory limit",
  OLE: "output limit",
  PA: "partly right",
  SKIP: "not run",
  AC: "passed",
};
export const VERDICTS = /** @type {Verdict[]} */ (Object.keys(MEANINGS));
const BY_LETTER = new Map(VERDICTS.map((verdict) => [verdict[0], verdict]));

const BY_ID = new Map(report.students.map((student) => [student.id, student]));
const CASE_INDICES = new Map(report.cases.map(({ name }, index) => [name, index]));
const NAMESAKES = new Set(
  grouped(report.students, nameOf)
    .filter((group) => group.length > 1)
    .flat(),
);

/** @param {string} id */
export function studentWithId(id) {
  return BY_ID.get(id);
}

/** The index of a case. @param {string | null} name */
export function caseNamed(name) {
  return name === null ? undefined : CASE_INDICES.get(name);
}

/** @param {Student} student @param {number} index */
export function verdictOn(student, index) {
  return BY_LETTER.get(student.letters[index]) ?? "SKIP";
}

/** False if the program, or this part of it, is missing or wasn't built. @param {Student} student @param {number} index */
export function wasRun(student, index) {
  return !["SKIP", "NS", "CE"].includes(verdictOn(student, index));
}

/** Whether the program is to blame. @param {Verdict} verdict */
export function isFailure(verdict) {
  return verdict !== "AC" && verdict !== "SKIP" && verdict !== "JE";
}

/** @param {Student} student @param {number} index */
export function findingOn(student, index) {
  return report.findings[student.findings[index] ?? 0];
}

/** @param {TextId | null | undefined} id */
export function textOf(id) {
  return id === null || id === undefined ? "" : report.texts[id];
}

/** @param {Student} student */
export function nameOf(student) {
  return student.name ?? student.id;
}

/** @param {Student} student */
export function hasNamesake(student) {
  return NAMESAKES.has(student);
}

/** A student's name, with the id if someone else has that name too. @param {Student} student */
export function labelOf(student) {
  return hasNamesake(student) ? `${nameOf(student)} (${student.id})` : nameOf(student);
}

/** Whether the mark waits for manual points or for a time of hand-in. @param {Student} student */
export function isWaiting(student) {
  return student.mark === null && student.score !== null;
}

/** Everyone with the same verdicts as a student who failed, that one included. @param {Student} student */
export function sameFailuresAs(student) {
  if (!isFailure(student.verdict)) return [];
  const { letters, verdict, reason } = student;
  return report.students.filter(
    (each) => each.letters === letters && each.verdict === verdict && each.reason === reason,
  );
}

/** Those with equal keys together, the largest group first. @param {Student[]} students @param {(student: Student) => unknown} keyOf */
export function grouped(students, keyOf) {
  /** @type {Map<unknown, Student[]>} */
  const groups = new Map();
  for (const student of students) {
    const key = keyOf(student);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(student);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/**
 * To the nearest hundredth, except that less than `most` never reads as `most`, as in points.rs.
 * @param {number | null} points @param {number} [most]
 */
export function showPoints(points, most) {
  if (points === null) return "–";
  const hundredths = (/** @type {number} */ value) => Math.round(value * 100 + 1e-6);
  const isShort = most !== undefined && Math.round(points * 1e6) < Math.round(most * 1e6);
  return String(Math.min(hundredths(points), isShort ? Math.max(hundredths(most) - 1, 0) : Infinity) / 100);
}

/** @param {number} micros */
export function showTime(micros) {
  return micros < 1e6 ? `${+(micros / 1e3).toPrecision(3)} ms` : `${+(micros / 1e6).toFixed(3)} s`;
}

/** @param {number} kilobytes */
export function showMemory(kilobytes) {
  return `${+(kilobytes / 1024).toFixed(1)} MB`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
