"""racebook run makes dune run each kind of test again. Plain OCaml calls C that races."""

from programs import PRELUDE
from support import Case

KINDS = ("plain", "expect", "crammed", "compared", "custom")
PROJECT = {
    ".gitignore": "_build\nelsewhere\n",
    "dune-project": "(lang dune 2.8)\n(cram enable)\n",
    "lib/dune": """
        (library (name shop) (c_library_flags -fsanitize=thread)
          (foreign_stubs (language c) (names stubs) (flags :standard -g -fsanitize=thread)))""",
    "lib/stubs.c": PRELUDE + "RACE(stock)\nlong shop_race(long unit) { stock(); return unit; }\n",
    "lib/shop.ml": 'external race : unit -> unit = "shop_race"\n',
    "backend/dune": '(library (name backend) (inline_tests.backend (generate_runner (echo "let () = Shop.race ()"))))',
    "inline/dune": "(library (name inline) (libraries shop) (inline_tests (backend backend)))",
    "test/dune": """
        (tests (names plain expect) (modules plain expect) (libraries shop))
        (executables (names crammed compared custom) (modules crammed compared custom) (libraries shop))
        (cram (deps crammed.exe))
        (rule (with-stdout-to compared.out (run ./compared.exe)))
        (rule (alias runtest) (action (diff compared.expected compared.out)))
        (rule (with-stdout-to anything (run ./custom.exe)))
        (alias (name runtest) (deps anything))
        (rule (alias stamped) (targets stamp) (action (progn (run ./plain.exe) (write-file stamp ""))))""",
    "test/expect.expected": "",
    "test/compared.expected": "",
    "test/session.t": "  $ ./crammed.exe\n",
} | {f"test/{kind}.ml": "let () = Shop.race ()\n" for kind in KINDS}


class Dune(Case):
    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())
        self.shop.commit(PROJECT)

    def assert_all_ran(self, *arguments, rounds=1):
        run = self.shop.json("run", *arguments, expect=66)
        self.assertEqual(len(run["reports"]), rounds * (len(KINDS) + 1), run["programs"])
        self.assertEqual([name for name in sorted(run["programs"]) if not name.startswith("inline/")],
                         sorted(f"test/{kind}.exe" for kind in KINDS))

    def test_every_kind_of_test_runs_again_without_a_rebuild(self):
        self.assert_all_ran("--", "dune", "runtest")
        built = self.shop.root / "_build/default/test/plain.exe"
        built_at = built.stat().st_mtime_ns
        self.assert_all_ran("--repeat", "2", "--", "dune", "runtest", rounds=2)
        self.assert_all_ran("--", "sh", "-c", "cd test && dune build @../runtest")
        self.assertEqual(built.stat().st_mtime_ns, built_at)
        self.assertEqual(self.shop.git("status", "--porcelain"), "")

    def test_another_build_folder_and_a_sandbox(self):
        command = ("--", "dune", "build", "--sandbox=copy", "@test/session")
        first = self.shop.json("run", *command, "--build-dir", "elsewhere", expect=66)
        second = self.shop.json("run", *command, env={"DUNE_BUILD_DIR": "elsewhere"}, expect=66)
        self.assertEqual([first["programs"], second["programs"]], [["test/crammed.exe"]] * 2)

    def test_a_rule_that_only_a_rebuild_runs_again(self):
        command = ("--", "dune", "build", "test/stamp")
        self.shop.racebook("run", *command, expect=66)
        self.assertIn("--fresh", " ".join(self.shop.json("run", *command, expect=70)["problems"]))
        self.shop.racebook("run", "--fresh", *command, expect=66)
