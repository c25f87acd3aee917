import assert from "node:assert/strict";
import { it } from "node:test";
import { highlight } from "../../../web/js/lib/highlight.js";

/** Each case: the language, the source, and the tokens that get a colour. */
const CASES = [
  ["ocaml", "let x' = Foo.bar 1", ["keyword let", "name Foo", "number 1"]],
  ["ocaml", "letter in' := done_", ["keyword :="]],
  ["ocaml", '(* a (* b *) "*)" c *) if', ['comment (* a (* b *) "*)" c *)', "keyword if"]],
  ["ocaml", "(* open\nlet *) fun", ["comment (* open", "comment let *)", "keyword fun"]],
  ["ocaml", "f '\"' ( * ) ('a, 'b) t", ["string '\"'"]],
  ["ocaml", '{x|a "|} b|x} "(*\\""', ['string {x|a "|} b|x}', 'string "(*\\""']],
  ["ocaml", "(* never closed", ["comment (* never closed"]],
  ["c", "static size_t n = 1'000; // if", ["keyword static", "name size_t", "number 1'000", "comment // if"]],
  [
    "c",
    '#include "a.h" /* x\ny */ R"(")"',
    ["keyword #include", 'string "a.h"', "comment /* x", "comment y */", 'string R"(")"'],
  ],
  ["c", "(*p)++;\n\n😀 '\\''", ["string '\\''"]],
  [null, "let it be", []],
];

export function highlightTests() {
  for (const [language, source, coloured] of CASES) {
    it(`${language}: ${JSON.stringify(source)}`, () => {
      const lines = highlight(source.split("\n"), language);
      assert.equal(lines.map((tokens) => tokens.map((token) => token.text).join("")).join("\n"), source);
      assert.deepEqual(
        lines
          .flat()
          .filter((token) => token.kind)
          .map(({ kind, text }) => `${kind} ${text}`),
        coloured,
      );
    });
  }
}
