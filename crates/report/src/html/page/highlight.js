// Splits source code into comments, strings, numbers and keywords, by its file's extension.

/** @typedef {[kind: string, text: string]} Token Plain text has no kind. */
/** @typedef {{ comment: RegExp, string: RegExp, keywords: string }} Syntax */

/** Colouring more than this would hold the page up. */
const LONGEST_HIGHLIGHTED = 100_000;

const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const HASH_COMMENT = /(?<![$\w])#.*/;
const ANY_QUOTES = /"""[^]*?"""|'{3}[^]*?'{3}|`(?:\\[^]|[^\\`])*`|"(?:\\[^]|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'/;
/** Where an apostrophe may also start a lifetime or end a name, it quotes only one character. */
const DOUBLE_QUOTES = /"""[^]*?"""|`[^`]*`|"(?:\\[^]|[^\\"\n])*"|'(?:\\[^\n][\w{}]{0,9}|[^\\'\n])'/;
const SHARED_KEYWORDS = "break continue else false for if return true while";
const C_KEYWORDS = "case char const default do double enum float int long short static switch void";
const CLASS_KEYWORDS = "catch class new private protected public this throw try";

/** @param {RegExp} comment @param {RegExp} string @param {string} keywords @returns {Syntax} */
function syntax(comment, string, keywords) {
  return { comment, string, keywords: `${SHARED_KEYWORDS} ${keywords}` };
}

/** @type {[extensions: string, syntax: Syntax][]} */
const SYNTAXES = [
  [
    "c h cc cpp cxx c++ hh hpp hxx",
    syntax(
      SLASH_COMMENT,
      DOUBLE_QUOTES,
      `${C_KEYWORDS} ${CLASS_KEYWORDS} #define #else #endif #if #ifdef #ifndef #include #pragma
      auto bool constexpr delete extern goto inline namespace nullptr operator signed sizeof struct template typedef
      typename union unsigned using virtual`,
    ),
  ],
  [
    "java cs kt kts scala",
    syntax(
      SLASH_COMMENT,
      DOUBLE_QUOTES,
      `${C_KEYWORDS} ${CLASS_KEYWORDS} abstract bool boolean byte extends final finally foreach fun
      implements import in instanceof interface namespace null object override package record string super throws using val var when`,
    ),
  ],
  [
    "js mjs cjs ts",
    syntax(
      SLASH_COMMENT,
      ANY_QUOTES,
      `${CLASS_KEYWORDS} async await case const default do export extends finally from function import in
      instanceof let null of switch typeof undefined var yield`,
    ),
  ],
  [
    "go",
    syntax(
      SLASH_COMMENT,
      DOUBLE_QUOTES,
      `case chan const default defer func go import interface map nil package range select struct switch type var`,
    ),
  ],
  [
    "rs",
    syntax(
      SLASH_COMMENT,
      DOUBLE_QUOTES,
      `as const dyn enum fn impl in let loop match mod move mut pub ref self Self static struct trait type unsafe use where`,
    ),
  ],
  [
    "py",
    syntax(
      HASH_COMMENT,
      ANY_QUOTES,
      `False None True and as assert async await class def del elif except finally from global import in is
      lambda nonlocal not or pass raise try with yield`,
    ),
  ],
  [
    "rb sh pl",
    syntax(
      HASH_COMMENT,
      ANY_QUOTES,
      `begin case class def do done elif elsif end esac fi function in module my nil sub then unless until when`,
    ),
  ],
  [
    "hs",
    syntax(
      /--.*|\{-[^]*?-\}/,
      DOUBLE_QUOTES,
      `case class data deriving do import in instance let module newtype of then type where`,
    ),
  ],
];

/** The tokens of each line. @param {string} name The file's name. @param {string} code @returns {Token[][]} */
export function highlightLines(name, code) {
  /** @type {Token[][]} */
  const lines = [[]];
  for (const [kind, text] of tokensOf(name, code)) {
    text.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push([kind, part]);
    });
  }
  return lines;
}

/** @param {string} name @param {string} code @returns {Generator<Token>} */
function* tokensOf(name, code) {
  const extension = name.split(".").at(-1)?.toLowerCase() ?? "";
  const found = SYNTAXES.find(([extensions]) => extensions.split(" ").includes(extension))?.[1];
  let end = 0;
  if (found && code.length <= LONGEST_HIGHLIGHTED) {
    const keywords = new Set(found.keywords.split(/\s+/));
    const pattern = new RegExp(`(${found.comment.source})|(${found.string.source})|(\\d[\\w.]*)|#?\\w+`, "g");
    for (const match of code.matchAll(pattern)) {
      const [text, comment, string, number] = match;
      const kind = comment ? "comment" : string ? "string" : number ? "number" : keywords.has(text) && "keyword";
      if (!kind) continue;
      yield ["", code.slice(end, match.index)];
      yield [kind, text];
      end = match.index + text.length;
    }
  }
  yield ["", code.slice(end)];
}
