"""The true access in OCaml code, from assembly that a compiler with ThreadSanitizer wrote."""
# ctest labels: server

import json
import platform
import re
import unittest

import elf
from accesses import EXPECTED, FORMS, expected_sites, position, sites_of
from support import Case, call

TEXT = (FORMS / "forms.ml").read_text()
LIBRARY_FRAMES = {
    "caml_modify": "caml_modify runtime/memory.c:225",
    "camlStdlib__Hashtbl.replace": "camlStdlib__Hashtbl.replace_1408 stdlib/hashtbl.ml:588",
    "camlStdlib__Queue.add": "camlStdlib__Queue.add_286 stdlib/queue.ml:47",
}
CALLEES = {name: callee for name, callee, _, _ in EXPECTED}


@unittest.skipUnless(platform.machine() == "x86_64", "the assembly is for x86-64")
class Accesses(Case):
    def setUp(self):
        super().setUp()
        self.repo = self.checkout(server=self.server())
        self.repo.commit({"forms.ml": TEXT, ".gitignore": "*.so\n"})
        self.build("gcc")

    def build(self, assembler):
        self.binary = self.repo.root / "forms.so"
        call(self.repo.root, assembler, "-shared", "-Wl,--build-id", FORMS / "forms.s", "-o", self.binary)
        self.build_id = elf.build_id(self.binary)

    def stack(self, function):
        """As ThreadSanitizer prints it: with the line of its own call, or none if clang assembled it."""
        callee = CALLEES[function]
        symbol, offset = elf.call_site(self.binary, rf"camlForms\.{function}_\d+", rf"{callee}(?:_\d+)?@plt")
        place = re.search(r"(\w+\.ml):(\d+)", call(self.scratch, "addr2line", "-e", self.binary, hex(offset)))
        frames = [f"{LIBRARY_FRAMES[callee]} (libasmrun.so+0x10)"] if callee in LIBRARY_FRAMES else []
        frames.append(f"{symbol} {place[0] if place else '<null>'} (forms.so+{offset:#x}) (BuildId: {self.build_id})")
        return "".join(f"    #{number} {frame}\n" for number, frame in enumerate(frames))

    def report(self, first, second):
        kinds = ["read" if "read" in CALLEES[function] else "write" for function in (first, second)]
        return (
            "==================\nWARNING: ThreadSanitizer: data race (pid=7)\n"
            f"  {kinds[0].capitalize()} of size 8 at 0x10 by main thread:\n{self.stack(first)}\n"
            f"  Previous {kinds[1]} of size 8 at 0x10 by thread T1:\n{self.stack(second)}\n"
            "SUMMARY: ThreadSanitizer: data race\n==================\n"
        )

    def test_every_form_from_both_assemblers(self):
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.repo.env["RACEBOOK_PROJECT"] = assembler
                self.build(assembler)
                self.repo.racebook("symbols", self.binary)
                run = self.repo.upload("".join(self.report(name, name) for name in CALLEES), expect=66)
                self.assertEqual(sites_of(run), expected_sites(TEXT))

    def test_every_view_marks_the_expression(self):
        self.repo.racebook("symbols", self.binary)
        line, column = position(TEXT, "record", "s.count <- n")
        done = self.repo.racebook(
            "upload", "--sarif", self.scratch / "sarif", "-", stdin=self.report("record", "count").encode(), expect=66
        )
        shown = done.stdout + done.stderr
        self.assertIn("s.count: Forms.record writes, Forms.count reads", shown)
        self.assertRegex(shown, r"\| 1 \+ s\.count\n +\|     -{7} previous read")
        self.assertNotIn("guess", shown)
        (result,) = json.loads((self.scratch / "sarif").read_text())["runs"][0]["results"]
        region = result["locations"][0]["physicalLocation"]["region"]
        marked = [region[key] for key in ("startLine", "startColumn", "endColumn")]
        self.assertEqual(marked, [line, column, column + len("s.count <- n")])
        self.assertEqual(len(self.repo.json("list", "s.count")["races"]), 1)

    def test_a_log_is_one_race_with_and_without_its_binary(self):
        log = self.report("record", "count")
        done = self.repo.racebook("upload", "-", stdin=log.encode(), expect=66)
        self.assertIn("ThreadSanitizer's guess", done.stdout + done.stderr)
        (guessed,) = self.repo.json("list")["races"]
        self.assertEqual({(site["approximate"], site["column"]) for site in guessed["sites"]}, {(True, None)})
        self.repo.racebook("accept")

        self.repo.racebook("symbols", self.binary)
        run = self.repo.upload(log)
        self.assertEqual([race["id"] for race in run["races"]], [guessed["id"]])
        self.assertLess(sites_of(run), expected_sites(TEXT))

        run = self.repo.upload(log.replace("forms.so", "other.so").replace(self.build_id, "ab" * 20))
        self.assertEqual([race["id"] for race in run["races"]], [guessed["id"]])
        self.assertEqual(len(run["races"][0]["sites"]), 2)

    def test_an_inlined_read_vouches_for_no_other_function(self):
        self.repo.racebook("symbols", self.binary)
        self.repo.upload(self.report("submit", "backlog"), expect=66)
        self.repo.racebook("accept")
        self.repo.upload(self.report("backlog", "submit"))
        self.repo.upload(self.report("store", "count"), expect=66)
