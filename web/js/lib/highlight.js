// A small syntax highlighter for OCaml and for C and C++. It colours tokens and parses nothing.

/**
 * @typedef {{text: string, kind: string | null}} Token
 * @typedef {[kind: string | null, pattern: RegExp][]} Rules The first that matches wins.
 */

/** @param {string} list */
const words = (list) => new RegExp(String.raw`(?:${list.trim().split(/\s+/).join("|")})(?![\w'])`, "y");

const STRING = /"(?:[^"\\]|\\[^])*"?/y;

/** @type {Rules} */
const OCAML = [
  ["string", STRING],
  ["string", /\{([a-z_]*)\|[^]*?(?:\|\1\}|$)/y],
  ["string", /'(?:[^'\\\n]|\\(?:\d{3}|x\w{2}|o\d{3}|.))'/y],
  [
    "keyword",
    words(`and as assert begin class constraint do done downto effect else end exception external for fun
    function functor if in include inherit initializer land lazy let lor lsl lsr lxor asr match method mod module
    mutable new nonrec object of open private rec sig struct then to try type val virtual when while with`),
  ],
  ["number", words("true false")],
  ["number", /\d[\w.]*/y],
  ["name", /`?[A-Z][\w']*/y],
  [null, /[a-z_][\w']*|\s+/y],
  ["keyword", /:=|<-/y],
];

/** @type {Rules} */
const C = [
  ["comment", /\/\/.*|\/\*[^]*?(?:\*\/|$)/y],
  ["string", /R"([^\s()\\]{0,16})\([^]*?(?:\)\1"|$)/y],
  ["string", STRING],
  ["string", /'(?:[^'\\\n]|\\.){1,10}'/y],
  ["keyword", /#[ \t]*[a-z]+/y],
  [
    "keyword",
    words(`_Atomic alignas auto break case catch class co_await co_return const constexpr continue decltype
    default delete do else enum explicit extern for friend goto if inline mutable namespace new noexcept operator
    override private protected public register restrict return sizeof static struct switch template this thread_local
    throw try typedef typename union using virtual volatile while`),
  ],
  ["name", words(String.raw`bool char double float int long short signed unsigned void \w+_t`)],
  ["number", words("true false NULL nullptr")],
  ["number", /\d(?:[\w.]|'(?=\w))*/y],
  [null, /\w+|\s+/y],
];

/**
 * OCaml's comments nest, and a string inside one may hold the closing mark.
 * @param {string} text
 * @param {number} start
 */
function ocamlComment(text, start) {
  const marks = /\(\*|\*\)|'"'|"(?:[^"\\\n]|\\.)*"/g;
  marks.lastIndex = start;
  for (let depth = 0, mark; (mark = marks.exec(text));) {
    if (mark[0] === "(*") depth++;
    if (mark[0] === "*)" && --depth === 0) return text.slice(start, marks.lastIndex);
  }
  return text.slice(start);
}

/**
 * @param {string} text
 * @param {number} at
 * @param {Rules} rules
 * @returns {Token}
 */
function tokenAt(text, at, rules) {
  if (rules === OCAML && text.startsWith("(*", at)) return { text: ocamlComment(text, at), kind: "comment" };
  for (const [kind, pattern] of rules) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) return { text: match[0], kind };
  }
  return { text: text.charAt(at), kind: null };
}

/**
 * The tokens of each line. Joined again, they are that line.
 * @param {string[]} lines
 * @param {string | null} language
 * @returns {Token[][]}
 */
export function highlight(lines, language) {
  const rules = language === "ocaml" ? OCAML : language === "c" ? C : null;
  if (!rules) return lines.map((text) => [{ text, kind: null }]);
  const text = lines.join("\n");
  /** @type {Token[]} */
  let line = [];
  const result = [line];
  for (let at = 0; at < text.length;) {
    const token = tokenAt(text, at, rules);
    at += token.text.length;
    for (const [index, piece] of token.text.split("\n").entries()) {
      if (index) result.push((line = []));
      const last = line.at(-1);
      if (last?.kind === token.kind) last.text += piece;
      else if (piece) line.push({ text: piece, kind: token.kind });
    }
  }
  return result;
}
