"""With the dune on PATH, every round really runs the tests, and dune can still build afterwards."""

import fcntl
import subprocess
import time

from support import CLIENT, call
from switch import MEET, OcamlCase

KINDS = ("plain", "expect", "crammed", "custom")
PROJECT = {
    "lib/dune": "(library (name tally) (libraries unix))",
    "lib/meet.ml": MEET,
    "lib/race.ml": """
let count = ref 0
let run name =
  Out_channel.with_open_gen [ Open_append; Open_creat ] 0o644 (Sys.getenv "HOME" ^ "/ran")
    (fun out -> output_string out (name ^ "\\n"));
  let bump () = incr count in
  Meet.race bump bump
""",
    "test/dune": """
        (tests (names plain expect) (modules plain expect) (libraries tally))
        (executables (names crammed custom) (modules crammed custom) (libraries tally))
        (cram (deps crammed.exe))
        (rule (with-stdout-to anything (run ./custom.exe)))
        (alias (name runtest) (deps anything))""",
    "test/expect.expected": "",
    "test/session.t": "  $ ./crammed.exe\n",
} | {f"test/{kind}.ml": f'let () = Tally.Race.run "{kind}"\n' for kind in KINDS}


class Rerun(OcamlCase):
    def assert_ran(self, times):
        self.assertEqual(sorted((self.scratch / "ran").read_text().split()), sorted(KINDS * times))
        (self.scratch / "ran").unlink()

    def test_every_round_runs_every_kind_and_rebuilds_nothing(self):
        tally = self.project(PROJECT)
        run = tally.json("run", "--repeat", "2", "--", "dune", "runtest", expect=66)
        self.assertEqual(run["warnings"], [])
        self.assert_ran(2)
        tally.racebook("accept")

        done = tally.racebook("run", "--", "sh", "-c", "cd test && dune runtest --display=short")
        self.assert_ran(1)
        self.assertNotRegex(done.stdout + done.stderr, r"ocamldep|ocamlc |ocamlopt ")

        tally.write({"test/plain.ml": PROJECT["test/plain.ml"] + "let () = print_string \"\"\n"})
        call(tally.root, "dune", "build", "./test/plain.exe", env=tally.env)

        tally.racebook("run", "--fresh", "--", "dune", "runtest")
        self.assert_ran(1)

    def test_a_folder_outside_the_project_with_no_default_context(self):
        tally = self.project(PROJECT | {"dune-workspace": "(lang dune 3.0)\n(context (default (name tsan)))\n"})
        settings = {"DUNE_BUILD_DIR": str(self.scratch / "out")}
        run = tally.json("run", "--repeat", "2", "--", "dune", "runtest", env=settings, expect=66)
        self.assertEqual((sorted(run["programs"]), run["warnings"]), (sorted(f"test/{k}.exe" for k in KINDS), []))
        self.assert_ran(2)

    def test_a_run_that_starts_while_another_dune_holds_the_lock(self):
        tally = self.project(PROJECT | {"calm/dune": "(test (name calm))", "calm/calm.ml": ""})
        tally.racebook("run", "--", "dune", "runtest", "test", expect=66)
        with open(tally.root / "_build/.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            script = 'touch "$HOME/started"; flock _build/.lock true; dune runtest'
            run = subprocess.Popen([CLIENT, "run", "--", "sh", "-c", script], cwd=tally.root, env=tally.env,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            while not (self.scratch / "started").exists() and run.poll() is None:
                time.sleep(0.02)
        output = run.communicate(timeout=300)[0]
        self.assertEqual(run.returncode, 70, output)
        self.assertIn("another dune holds its lock", " ".join(output.split()))

    def test_a_compile_error_is_called_one(self):
        broken = self.project({"dune": "(test (name t))", "t.ml": "let () = 1\n"})
        (problem,) = broken.json("run", "--", "dune", "runtest", expect=1)["problems"]
        self.assertIn("compile error", problem)
        self.assertNotIn("ThreadSanitizer", problem)

    def test_doctor_proves_a_second_run(self):
        checks = {check["name"]: check for check in self.project({}).json("doctor")["checks"]}
        self.assertIn("OCaml test", checks["capture"]["detail"])
        self.assertEqual(checks["rerun"]["status"], "ok", checks["rerun"])
