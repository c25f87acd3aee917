"""racebook run on live programs: every report is captured, and a run that proves nothing says so."""

import json
import os
import platform
import shutil
import subprocess
import unittest

from programs import CLEAN, COMPILERS, PRELUDE, STEPS, checkout_with, compile_c
from support import CLIENT, Case


def run(checkout, script, *options, **settings):
    """Returns the run, and what was written to stderr."""
    done = checkout.racebook("run", "--json", *options, "--", "sh", "-c", script, **settings)
    return json.loads(done.stdout), done.stderr


class EveryReport(Case):
    def test_reports_are_captured_however_the_test_starts_and_ends(self):
        checkout = checkout_with(self, compilers=COMPILERS)
        scripts = {
            "$T stock 2>/dev/null & $T till & wait": 2,
            "$T stock fork till": 2,
            "$T stock fork": 1,
            "$T stock exec till": 2,
            "$T stock daemon till": 2,
            "$T chdir close stock _exit": 1,
            "(sleep 0.2; $T detach nap stock) &": 1,
            "TSAN_OPTIONS='exitcode=9 halt_on_error=1 log_path=stderr' $T stock till": 2,
            "UBSAN_OPTIONS=log_path=elsewhere LD_PRELOAD=libm.so.6 $T stock": 1,
            "env -i sh -c \"$T stock\"": 1,
        }
        for compiler in COMPILERS:
            for script, count in scripts.items():
                with self.subTest(compiler=compiler, script=script):
                    document, stderr = run(checkout, f"T=./test_{compiler}; {script}", expect=66)
                    self.assertEqual((len(document["reports"]), document["problems"]), (count, []))
                    self.assertEqual(document["programs"], [f"test_{compiler}"])
                    self.assertNotIn("WARNING: ThreadSanitizer", stderr)

    def test_a_known_race_passes_and_a_crash_fails_also_with_replaced_options(self):
        checkout = checkout_with(self, compilers=COMPILERS)
        for compiler in COMPILERS:
            with self.subTest(compiler):
                test = f"TSAN_OPTIONS=history_size=4 exec ./test_{compiler} stock"
                run(checkout, test, expect=66)
                checkout.racebook("accept")
                self.assertEqual(run(checkout, test)[0]["reports"][0]["status"], "known")
                document, _ = run(checkout, f"{test} segv", expect=139)
                self.assertEqual((document["verdict"], len(document["reports"])), ("inconclusive", 1))

    def test_the_users_suppressions_hold(self):
        checkout = checkout_with(self)
        options = f"suppressions={checkout.root}/rules"
        checkout.write({"rules": "race:stock_write\n"})
        for prefix, env in (("", {"TSAN_OPTIONS": options}), (f"TSAN_OPTIONS={options} ", {})):
            document, _ = run(checkout, f"{prefix}./test_gcc stock till", env=env, expect=66)
            self.assertEqual([race["sites"][0]["function"] for race in document["races"]], ["till_write"])

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_a_test_that_drops_privileges(self):
        checkout = checkout_with(self)
        self.assertEqual(len(run(checkout, "./test_gcc setuid stock", expect=66)[0]["reports"]), 1)

    def test_awkward_paths(self):
        checkout = self.checkout("a: 'b' $c (d)", self.server())
        compile_c(checkout.root, "my test", STEPS)
        checkout.commit()
        document, _ = run(checkout, "'./my test' stock", env={"TMPDIR": str(checkout.root)}, expect=66)
        self.assertEqual(document["programs"], ["my test"])
        self.assertEqual(document["races"][0]["sites"][0]["file"], "my test.c")
        self.assertEqual(checkout.git("status", "--porcelain"), "")

    def test_names_that_cannot_be_labels(self):
        checkout = checkout_with(self)
        checkout.git("checkout", "-qb", os.fsdecode(b"caf\xe9"))
        checkout.root = checkout.root.rename(self.scratch / os.fsdecode(b"two\nlines\xff"))
        compile_c(checkout.root, "test_gcc", STEPS)
        document, _ = run(checkout, "./test_gcc stock", expect=66)
        self.assertEqual((document["project"], document["branch"]), ("two%0Alines%FF", "caf%E9"))
        self.assertEqual(document["races"][0]["sites"][0]["line"], STEPS.splitlines().index("RACE(stock)") + 1)
        self.assertFalse((self.scratch / "two").exists())

    def test_a_result_file_that_fails_late_comes_first(self):
        run(checkout_with(self), "./test_gcc stock", "--sarif", "/dev/full", expect=2)

    def test_binaries_reach_the_server_when_removed_or_opened_late(self):
        checkout = checkout_with(self)
        compile_c(checkout.root, "plugin", PRELUDE + "RACE(late)\n", flags=("-shared", "-fPIC"))
        host = '#include <dlfcn.h>\nint main(void) { ((void (*)(void))dlsym(dlopen("./plugin", 2), "late"))(); }\n'
        compile_c(checkout.root, "host", host, flags=("-ldl",))
        checkout.commit()
        script = "./host; ./test_gcc stock; rm test_gcc"
        document, _ = run(checkout, script, env={"TSAN_OPTIONS": "symbolize=0"}, expect=66)
        functions = sorted(race["sites"][0]["function"] for race in document["races"])
        self.assertEqual(functions, ["late_write", "stock_write"])

    def test_a_program_that_hides_its_runtime(self):
        checkout = self.checkout(server=self.server())
        compile_c(checkout.root, "static", STEPS, flags=("-static-libtsan",))
        self.assertEqual(run(checkout, "./static")[0]["programs"], ["static"])
        scripts = {"env -i ./static stock; true": 1, "./static stock exec till": 2, "./static stock fork till": 2}
        for script, count in scripts.items():
            with self.subTest(script):
                self.assertEqual(len(run(checkout, script, expect=66)[0]["reports"]), count)
        document, _ = run(checkout, "./static; ./static segv; true", expect=70)
        self.assertIn("static crashed", " ".join(document["problems"]))

    def test_an_inner_racebook_takes_over(self):
        checkout = checkout_with(self)
        script = f"'{CLIENT}' run -- ./test_gcc stock; test $? = 66 && ./test_gcc till"
        document, _ = run(checkout, script, expect=66)
        self.assertEqual([race["sites"][0]["function"] for race in document["races"]], ["till_write"])


class ProvesNothing(Case):
    def assert_inconclusive(self, checkout, script, cause, status=70, **settings):
        with self.subTest(script):
            document, _ = run(checkout, script, expect=status, **settings)
            self.assertEqual(document["verdict"], "inconclusive")
            self.assertIn(cause, " ".join(document["problems"]))

    def test_a_death_that_the_command_ignores(self):
        checkout = checkout_with(self, compilers=COMPILERS)
        causes = {
            "$T segv": "crashed: Segmentation fault",
            "$T kill": "died before it finished",
            "$T overdraw": "ThreadSanitizer died",
            "$T stock close till": "may be lost",
            "TSAN_OPTIONS=suppressions=/missing $T": "failed to read suppressions file",
            "TSAN_OPTIONS=nonsense $T": "NAME=VALUE",
        }
        for compiler in COMPILERS:
            for script, cause in causes.items():
                self.assert_inconclusive(checkout, f"T=./test_{compiler}; $T; {script}; true", cause)

    def test_an_intended_death(self):
        checkout = checkout_with(self)
        for script in ("RACEBOOK_MAY_DIE=1 ./test_gcc abort; true", "./test_gcc fork abort"):
            self.assertEqual(run(checkout, script)[0]["verdict"], "pass")
        self.assertIn("ended by signal 15", " ".join(run(checkout, "./test_gcc term; ./test_gcc")[0]["warnings"]))
        self.assert_inconclusive(checkout, "./test_gcc term; true", "ran to its end")

    @unittest.skipUnless(platform.machine() == "x86_64", "the layout that TSan refuses is x86-64's")
    def test_a_memory_layout_that_tsan_refuses(self):
        checkout = checkout_with(self)
        if subprocess.run(["setarch", "-L", checkout.root / "test_gcc"], capture_output=True).returncode != 66:
            self.skipTest("this TSan copes with the layout")
        self.assert_inconclusive(checkout, "setarch -L ./test_gcc; true", "vm.mmap_rnd_bits=28")

    def test_no_test_ran(self):
        checkout = checkout_with(self)
        compile_c(checkout.root, "asan", CLEAN, sanitize="address")
        self.assert_inconclusive(checkout, "./asan && ASAN_OPTIONS= ./asan", "No instrumented test ran")
        self.assert_inconclusive(checkout, './test_gcc stock; rm -r "$TMPDIR"/.racebook-*', "removed",
                                 env={"TMPDIR": str(self.scratch)})

    def test_build_tools_are_not_tests(self):
        checkout = checkout_with(self)
        (checkout.root / ".ppx/1").mkdir(parents=True)
        for name in ("ocamlopt.opt", "dune", ".ppx/1/ppx.exe", "ocaml_foo_test.exe"):
            shutil.copy(checkout.root / "test_gcc", checkout.root / name)
        tools = "./ocamlopt.opt stock; ./dune stock; .ppx/1/ppx.exe stock"
        self.assert_inconclusive(checkout, tools, "only build tools")
        self.assert_inconclusive(checkout, "TSAN_OPTIONS=verbosity=1 ./dune", "only build tools")
        document, _ = run(checkout, f"{tools}; ./ocaml_foo_test.exe")
        self.assertEqual((document["programs"], document["reports"]), (["ocaml_foo_test.exe"], []))
        # TSan does not even watch a compiler.
        self.assertEqual([text.split(". ")[0] for text in document["warnings"]], ["ThreadSanitizer reported on dune"])

    def test_ocaml_that_is_only_linked_with_tsan(self):
        checkout = self.checkout(server=self.server())
        runtimes = {"bytecode": ["caml_interprete"], "plain": ["caml_domain_spawn"],
                    "instrumented": ["caml_domain_spawn", "caml_tsan_exit_on_raise"]}
        for name, symbols in runtimes.items():
            exports = "".join(f"void {symbol}(void) {{}}\n" for symbol in symbols)
            compile_c(checkout.root, name, CLEAN + exports, flags=("-rdynamic",))
        self.assert_inconclusive(checkout, "./bytecode; ./plain", "not instrumented (bytecode, plain)")
        self.assertEqual(run(checkout, "./instrumented")[0]["verdict"], "pass")

    def test_a_test_that_outlives_the_command(self):
        checkout = checkout_with(self)
        source, sink = os.pipe()
        command = [CLIENT, "run", "--json", "--", "./test_gcc", "detach", "read"]
        with open(source) as stdin, open(sink, "w"):
            done = subprocess.run(command, cwd=checkout.root, env=checkout.env | {"TMPDIR": str(self.scratch)},
                                  stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 70)
        self.assertIn("still running", " ".join(json.loads(done.stdout)["problems"]))

    def test_a_skipped_test_that_failed_the_gate(self):
        checkout = checkout_with(self)
        compile_c(checkout.root, "other", CLEAN)
        script = "./other; test -e passed || { ./test_gcc stock && touch passed; }"
        run(checkout, script, expect=66)
        for _ in range(2):
            self.assert_inconclusive(checkout, script, "test_gcc failed the gate last time")
        compile_c(checkout.root, "test_gcc", CLEAN)
        self.assertEqual(run(checkout, script)[0]["verdict"], "pass")

    def test_a_skipped_test_that_did_not_fail_last_time(self):
        checkout = checkout_with(self)
        shutil.copy(checkout.root / "test_gcc", checkout.root / "other")
        for status, script in ((66, "./other stock"), (66, "./other; ./test_gcc stock"), (0, "./test_gcc")):
            checkout.write({"script": script})
            run(checkout, ". ./script", expect=status)
