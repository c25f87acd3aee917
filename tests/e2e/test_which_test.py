"""Each race names the tests that showed it, with a command that runs the case alone."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

from frameworks import RACES, checkout_with_suite
from programs import compile_c, source
from support import CLIENT, Case


def tests_by_data(run):
    """The tests of each race, by the variable that it is on."""
    return {"stock" if "stock" in race["title"] else "till": race["tests"] for race in run["races"]}


class Frameworks(Case):
    def one_test_each(self, checkout, *command):
        run = checkout.json("run", "--", *command, expect=66)
        tests = tests_by_data(run)
        self.assertEqual([len(each) for each in tests.values()], [1] * len(tests), tests)
        return {data: each[0] for data, each in tests.items()}

    def again(self, checkout, test, data):
        """Runs the test's command without racebook, checks that only that race shows, and gives the output."""
        env = checkout.env | {"TSAN_OPTIONS": "atexit_sleep_ms=0"}
        done = subprocess.run(test["command"], shell=True, cwd=checkout.root, env=env, capture_output=True, text=True)
        text = done.stdout + done.stderr
        self.assertEqual([name for name in ("stock", "till") if f"{name}_write" in text], [data], text)
        return done.stdout

    def test_alcotest(self):
        checkout = checkout_with_suite(self, "alcotest")
        named = {"stock": "deposits: at once", "till": "deposits (2/é): it's <late>"}
        numbered = {"stock": "deposits: 1", "till": "deposits (2-é): 0"}
        for options, cases in ([], named), (["test", "-v", "dep"], named), (["--compact"], numbered):
            with self.subTest(options):
                tests = self.one_test_each(checkout, "./alcotest", *options)
                self.assertEqual({data: test["case"] for data, test in tests.items()}, cases)
                for data, test in tests.items():
                    self.assertEqual((test["program"], test["told_by"]), ("alcotest", "alcotest"))
                    output = self.again(checkout, test, data)
                    self.assertIn("S." if options == ["--compact"] else "1 test run", output)

    def test_qcheck_gives_its_seed_and_when_verbose_its_case(self):
        checkout = checkout_with_suite(self, "qcheck")
        for options, case in (["--verbose"], "stock (par)"), (["-v", "--no-colors", "-s", "7"], "stock (par)"), ([], None):
            with self.subTest(options):
                done = checkout.racebook("run", "--json", "--", "./qcheck", *options, expect=66)
                (test,) = json.loads(done.stdout)["races"][0]["tests"]
                self.assertEqual(test["case"], case)
                self.assertIn(f"random seed: {test['seed']}\n", done.stderr)
                self.assertIn(f"random seed: {test['seed']}\n", self.again(checkout, test, "stock"))

    def test_ounit_in_one_process_and_in_forks(self):
        checkout = checkout_with_suite(self, "ounit")
        for runner in "sequential", "processes":
            with self.subTest(runner):
                tests = self.one_test_each(checkout, "./ounit", "-runner", runner)
                self.assertEqual({data: test["case"] for data, test in tests.items()},
                                 {"stock": "bank:1:stock", "till": "bank:2:till"})
                self.again(checkout, tests["till"], "till")

    def test_of_two_cases_at_once_neither_is_picked(self):
        checkout = checkout_with_suite(self, "ounit_threads")
        test = self.one_test_each(checkout, "./ounit_threads", "-runner", "threads", "-shards", "2")["stock"]
        self.assertEqual((test["case"], sorted(test["candidates"])), (None, ["bank:0:waits", "bank:1:stock"]))
        race = checkout.json("list", "bank:1:stock")["races"][0]
        self.assertIn("which may have run at once", checkout.racebook("show", race["id"]).stdout)

    def test_googletest(self):
        checkout = checkout_with_suite(self, "googletest")
        tests = self.one_test_each(checkout, "./googletest", "--gtest_shuffle", "--gtest_filter=*", "--gtest_color=yes")
        self.assertEqual([tests["stock"]["case"], tests["till"]["case"]], ["Bank.AtOnce", "Sizes/Tills.Fill/1"])
        for data, test in tests.items():
            output = self.again(checkout, test, data)
            self.assertIn("Running 1 test from", output)
            self.assertIn(f"seed of {test['seed']} ", output)

    def test_googletest_on_a_terminal_prints_what_it_would_without_racebook(self):
        checkout = checkout_with_suite(self, "googletest")
        outputs = []
        for wrapper in [], [CLIENT, "run", "--"]:
            reader, terminal = pty.openpty()
            self.addCleanup(os.close, reader)
            command = [*wrapper, "./googletest", "--gtest_print_time=0", "--gtest_filter=Bank.*"]
            env = checkout.env | {"TERM": "xterm", "NO_COLOR": "1"}
            subprocess.run(command, cwd=checkout.root, env=env, stdout=terminal, stderr=subprocess.DEVNULL)
            os.write(terminal, b"<end>")
            os.close(terminal)
            outputs.append(b"")
            while not outputs[-1].endswith(b"<end>"):
                outputs[-1] += os.read(reader, 4096)
        self.assertTrue(outputs[1].startswith(outputs[0].removesuffix(b"<end>")), outputs)
        self.assertIn(b'case "Bank.AtOnce"', outputs[1])

    def test_ctest_names_a_plain_test_and_passes_a_case_on(self):
        checkout = checkout_with_suite(self, "googletest")
        compile_c(checkout.root, "plain", source('if (getenv("TILL")) till();', races=("till",)))
        tests = """
            add_test("till (one)" sh -c "../plain; exit $?")
            set_tests_properties("till (one)" PROPERTIES ENVIRONMENT TILL=1)
            add_test(calm ../plain)
            add_test(bank ../googletest --gtest_filter=Bank.AtOnce)"""
        checkout.write({"build/CTestTestfile.cmake": tests})
        checkout.git("add", "-f", "plain.c")
        tests = self.one_test_each(checkout, "ctest", "--test-dir", "build", "-j2")
        self.assertEqual([tests["till"]["case"], tests["stock"]["case"]], ["till (one)", "Bank.AtOnce"])
        for data, test in tests.items():
            self.assertIn("1 tests failed out of 1", self.again(checkout, test, data))

    def test_cram(self):
        checkout = self.checkout()
        files = {
            ".gitignore": "_build\n",
            "dune-project": "(lang dune 2.8)\n(cram enable)\n",
            "test/races.c": source("if (argc > 1) till(); else stock();", races=("stock", "till")),
            "test/dune": "(rule (target races.exe) (deps races.c)"
            " (action (run gcc -g -fsanitize=thread races.c -o races.exe)))\n(cram (deps races.exe))\n",
            "test/stock.t": "  $ ./races.exe\n",
            "test/till.t/run.t": "  $ ../races.exe till\n",
        }
        checkout.commit(files)
        tests = self.one_test_each(checkout, "dune", "runtest")
        self.assertEqual([tests["stock"]["case"], tests["till"]["case"]], ["test/stock.t", "test/till.t"])
        checkout.env["TMPDIR"] = str(self.scratch)
        self.again(checkout, tests["till"], "till")

    def test_an_inline_test_is_the_one_whose_line_is_in_the_stack(self):
        # As ppx_inline_test expands it, the call of each test has the position of its `let`.
        checkout = self.checkout()
        runner = RACES + """
            int main(int argc, char **argv) {
                const char *only = argc > 4 ? argv[4] : NULL;
            #line 2 "lib/bank.ml"
                if (!only || !strcmp(only, "bank.ml:2")) stock();
                if (!only || !strcmp(only, "bank.ml:3")) till();
            }"""
        checkout.write({"lib/bank.ml": 'let x = 1\nlet%expect_test "at \\"once\\"" = stock ()\nlet%test _ = till ()\n'})
        compile_c(checkout.root, "runner", runner)
        checkout.commit({".gitignore": "runner\n"})
        tests = self.one_test_each(checkout, "./runner", "inline-test-runner", "bank")
        self.assertEqual([tests["stock"]["case"], tests["till"]["case"]], ['lib/bank.ml: at \\"once\\"', "lib/bank.ml:3"])
        self.again(checkout, tests["till"], "till")

    def test_any_other_test_is_named_by_its_frame(self):
        checkout = self.checkout()
        tests = """
            static void test_stock(void) { stock(); }
            static void run_tests(void) { test_stock(); }
            int main(void) { run_tests(); till(); }"""
        compile_c(checkout.root, "bank", RACES + tests, "clang")
        checkout.commit({".gitignore": "bank\n"})
        tests = self.one_test_each(checkout, "sh", "-c", "mkdir sub; cd sub; ../bank 'a b'")
        self.assertEqual([(test["case"], test["told_by"]) for test in (tests["stock"], tests["till"])],
                         [("test_stock", "frame"), (None, None)])
        self.assertEqual(tests["stock"]["command"], "(cd sub && ../bank 'a b')")


class Outputs(Case):
    def test_the_tests_stand_in_every_format_and_in_the_search(self):
        checkout = checkout_with_suite(self, "alcotest")
        files = ["--junit", "junit.xml", "--sarif", "run.sarif", "--markdown", "run.md"]
        output = checkout.racebook("run", *files, "--", "./alcotest", expect=66).stdout
        (race,) = checkout.json("list", "<late>")["races"]
        (test,) = race["tests"]
        case = "deposits (2/é): it's <late>"
        self.assertEqual(test["case"], case)

        results = json.loads((checkout.root / "run.sarif").read_text())["runs"][0]["results"]
        self.assertIn(test | {"status": "new"}, [result["properties"]["tests"][0] for result in results])
        self.assertTrue(any(case in result["message"]["text"] for result in results))
        suite = ElementTree.parse(checkout.root / "junit.xml").find("testsuite")
        failures = {(each.get("classname"), each.get("name")): each[0].text for each in suite if len(each)}
        self.assertEqual(set(failures), {("alcotest", "deposits: at once"), ("alcotest", case)})
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("3", "2"))
        shown = checkout.racebook("show", race["id"]).stdout
        for text in output, shown, (checkout.root / "run.md").read_text(), failures["alcotest", case]:
            self.assertIn(f'alcotest, case "{case}"', text)
            self.assertIn(test["command"], text)

        # The tests follow their pair into a merged race, and stay when a run is grouped again.
        other = checkout.json("list", "at once")["races"][0]
        checkout.racebook("merge", race["id"], other["id"])
        checkout.racebook("skip", "nothing_at_all")
        for word in "<late>", "once":
            self.assertEqual([len(race["tests"]) for race in checkout.json("list", word)["races"]], [2])


class UploadedLogs(Case):
    def cases_in_output_of(self, name, *command):
        checkout = checkout_with_suite(self, name)
        env = checkout.env | {"TSAN_OPTIONS": "atexit_sleep_ms=0"}
        checkout.write({"CTestTestfile.cmake": "add_test(first ./qcheck)\nadd_test(second ./qcheck -s 5)\n"})
        log = subprocess.run(command, cwd=checkout.root, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        run = checkout.upload(log, expect=66)
        return {data: [test["case"] for test in tests] for data, tests in tests_by_data(run).items()}

    def test_each_frameworks_output_names_the_case(self):
        for name, command, expected in [
            ("googletest", ["./googletest"], {"stock": ["Bank.AtOnce"], "till": ["Sizes/Tills.Fill/1"]}),
            ("alcotest", ["./alcotest", "-v"], {"stock": ["deposits: at once"], "till": ["deposits (2/é): it's <late>"]}),
            ("ounit", ["./ounit", "-verbose", "true", "-runner", "sequential"],
             {"stock": ["bank:1:stock"], "till": ["bank:2:till"]}),
            ("qcheck", ["./qcheck", "-v"], {"stock": ["stock (par)"]}),
            ("qcheck", ["ctest", "-V", "-j2"], {"stock": ["first", "second"]}),
            ("qcheck", ["ctest", "--output-on-failure"], {"stock": ["first", "second"]}),
        ]:
            with self.subTest(command):
                found = self.cases_in_output_of(name, *command)
                self.assertEqual({data: sorted(cases) for data, cases in found.items()}, expected)
