"""racebook run makes dune run each kind of test again. Plain OCaml calls C that races."""

import fcntl
import shutil

from programs import PRELUDE, RACY, compile_c
from support import Case, call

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


LOCKED = "another dune holds its lock"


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

    def test_records_that_call_for_a_rebuild(self):
        command = ("--", "dune", "build", "@test/session")
        self.shop.racebook("run", *command, expect=66)
        records = self.shop.root / "_build/.db"
        # The dune on PATH may not be the one that wrote the records, and then cannot clean them.
        self.shop.write({"_bin/dune": '#!/bin/sh\necho "too many arguments"; exit $STATUS\n'})
        (self.shop.root / "_bin/dune").chmod(0o755)
        script = ("--", "sh", "-c", f"{shutil.which('dune')} build @test/session")
        path = f"{self.shop.root}/_bin:{self.env['PATH']}"
        for name, status, reason in (
            ("FUTUREv1", "0", "FUTUREv1"),
            ("INCREMENTAL-DBv8", "1", "too many arguments"),
            ("INCREMENTAL-DBv8", "0", "`dune clean` left"),
        ):
            records.write_text(f"DUNE-{name}:")
            run = self.shop.json("run", *script, env={"PATH": path, "STATUS": status}, expect=66)
            self.assertEqual(run["programs"], ["test/crammed.exe"])
            self.assertRegex(" ".join(run["warnings"]), f"had to rebuild all of .*{reason}")

    def test_a_folder_that_another_dune_has_locked(self):
        command = ("--", "dune", "build", "@test/session")
        self.shop.racebook("run", *command, expect=66)
        self.shop.racebook("accept")
        with open(self.shop.root / "_build/.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            script = ("--", "sh", "-c", "_build/default/test/crammed.exe")
            self.assertIn(LOCKED, " ".join(self.shop.json("run", *script, expect=70)["problems"]))
            # Neither of these has asked dune for anything in that folder.
            self.shop.racebook("run", "--", "_build/default/test/crammed.exe")
            self.shop.racebook("run", *command, "--build-dir", "elsewhere")

    def test_old_results_in_a_folder_that_was_not_found(self):
        deep = "a/b/c/"
        self.shop.git("rm", "-rq", ".")
        self.shop.commit({deep + name: text for name, text in PROJECT.items()} | {
            "check": f'cd {deep} && dune build @test/session "$@"\n',
        })
        call(self.shop.root, "sh", "check", env=self.env | {"TSAN_OPTIONS": "report_bugs=0"})
        command = ("--", "sh", "check", "test/anything")
        self.assertIn("holds old results", " ".join(self.shop.json("run", *command, expect=70)["problems"]))
        self.assertEqual(len(self.shop.json("run", *command, expect=66)["programs"]), 2)

    def test_a_compile_error_is_called_one(self):
        self.shop.write({"lib/shop.ml": "let race = 1 + true\n"})
        problems = self.shop.json("run", "--", "dune", "build", "@test/session", expect=1)["problems"]
        self.assertRegex(" ".join(problems), "(?s)^The command failed with status 1 before .* compile error")


class BuildFolders(Case):
    """Folders as the dunes that Debian lacks leave them."""

    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())
        self.racy = compile_c(self.shop.root, "racy", RACY)
        self.shop.commit({".gitignore": "*\n!racy.c\n"})

    def place(self, path):
        (self.shop.root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.racy, self.shop.root / path)
        return path

    def test_a_newer_dune_is_asked_to_clean_only_results(self):
        results = [".actions/tsan/test/runtest-00ff", "tsan/test/.cram.a.t/cram.out", "tsan/test/b.exe.output"]
        others = {".actions/tsan/lib/00ff": "what ocamldep said", "tsan/test/b.expected": ""}
        files = dict.fromkeys(results, "") | others | {".db": "DUNE-INCREMENTAL-DBv8:"}
        self.shop.write({f"out/{name}": text for name, text in files.items()} | {
            "bin/opam": '#!/bin/sh\nshift 4; PATH=$PWD/switch:$PATH exec "$@"\n',
            "switch/dune": """#!/bin/sh
                [ $1 = clean ] || exec out/tsan/test/t.exe
                echo "$@" >asked; shift 5; rm "$@"
            """,
        })
        for script in "bin/opam", "switch/dune":
            (self.shop.root / script).chmod(0o755)
        self.place("out/tsan/test/t.exe")
        command = ("bin/opam", "exec", "--switch", "tsan", "--", "dune", "runtest", "--build-dir", "out")
        run = self.shop.json("run", "--", *command, expect=66)
        self.assertEqual((run["programs"], run["warnings"]), (["test/t.exe"], []))
        options, paths = (self.shop.root / "asked").read_text().split(" -- ")
        self.assertIn("--build-dir=out", options)
        self.assertEqual(sorted(paths.split()), [f"out/{name}" for name in results])
        self.assertEqual([name for name in files if not (self.shop.root / "out" / name).exists()], results)

    def test_what_dune_pkg_built_is_a_tool(self):
        for folder in ".pkg/gen.1.0-ab", ".dev-tool/gen":
            tool = self.place(f"_build/_private/default/{folder}/target/bin/gen")
            run = self.shop.json("run", "--", tool, expect=70)
            self.assertEqual(run["reports"], [])
            self.assertIn("build tool", " ".join(run["warnings"]))
