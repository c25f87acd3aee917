"""Each race names the tests that showed it, with a command that runs the case alone."""

import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import written_logs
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
        name = "stock (par)"
        for options, case in (["--verbose"], name), (["-v", "--no-colors", "-s", "7"], name), ([], None):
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
            "test/stock.t": "Prose.\n  $ true &&\n  > echo a\n  a\n  $ ./races.exe\n",
            "test/calm.t": "  $ true\n",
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
        self.assertEqual(tests["stock"]["case"], 'lib/bank.ml: at \\"once\\"')
        self.assertEqual(tests["till"]["case"], "lib/bank.ml:3")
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


class Verify(Case):
    def verify(self, checkout, race, *args, expect):
        done = checkout.racebook("verify", race, *args, expect=expect)
        return done.stdout, done.stderr

    def test_it_runs_the_case_alone_and_shows_the_report(self):
        checkout = checkout_with_suite(self, "googletest")
        checkout.write({"broken": ""})
        checkout.racebook("run", "--", "./googletest", "--gtest_filter=*Locked:*Calm", expect=66)
        race = checkout.json("list", "Bank.Locked")["races"][0]["id"]
        output, _ = self.verify(checkout, race, expect=66)
        self.assertIn("Running 1 test from", output)
        self.assertRegex(output, r"(?s)--> races.c:\d+.* in stock_write.*Bank.Locked.*Still there")
        answer = checkout.json("verify", race, expect=66)
        self.assertEqual((answer["tests"][0]["case"], len(answer["report"]["accesses"])), ("Bank.Locked", 2))
        self.assertEqual(checkout.json("show", race)["report_count"], 1)

        (checkout.root / "broken").unlink()
        self.verify(checkout, race, expect=0)
        (checkout.root / "races.c").touch()
        self.assertIn("googletest is older than races.c", self.verify(checkout, race, expect=70)[0])

    def test_a_case_that_is_gone_proves_nothing(self):
        checkout = checkout_with_suite(self, "googletest")
        race = checkout.json("run", "--", "./googletest", "--gtest_filter=*AtOnce", expect=66)["races"][0]["id"]
        compile_c(checkout.root, "googletest", source(""))
        self.assertIn('The case "Bank.AtOnce" of googletest did not run', self.verify(checkout, race, expect=70)[0])

    def test_a_test_that_had_a_variable_gets_it_from_the_runs_command(self):
        checkout = self.checkout()
        compile_c(checkout.root, "bank", source('if (getenv("KEY")) stock();'))
        checkout.commit({"run.sh": "KEY=hunter2 ./bank\n", ".gitignore": "bank\n"})
        run = checkout.json("run", "--", "sh", "run.sh", expect=66)
        self.assertIn("running sh run.sh", self.verify(checkout, run["races"][0]["id"], expect=66)[1])
        for path in (checkout.root / ".racebook").rglob("*"):
            self.assertFalse(path.is_file() and b"hunter2" in path.read_bytes(), path)

    def test_it_runs_no_command_from_the_server(self):
        server = self.server()
        own, other = self.checkout("own", server), self.checkout("other", server)
        compile_c(own.root, "bank", source("stock();"))
        own.commit({".gitignore": "bank\n"})
        race = own.json("run", "--project", "p", "--", "./bank", expect=66)["races"][0]["id"]
        log = server.request("GET", "/api/v1/projects/p/runs/1/log").body.decode()
        run = own.upload(log.replace('"./bank"', '"touch ran"'), "--project", "p", expect=66)
        self.assertEqual([test["command"] for test in run["races"][0]["tests"]], ["touch ran"])

        self.assertIn("running ./bank", self.verify(own, race, "--project", "p", expect=66)[1])
        self.assertIn("no run in this checkout", self.verify(other, race, "--project", "p", expect=2)[1])
        self.assertEqual(list(self.scratch.glob("*/ran")), [])


class Show(Case):
    def test_it_has_the_report_that_failed_and_can_pick_another(self):
        checkout = self.checkout()
        old, new = written_logs.race("put a.c:1", "get a.c:9"), written_logs.race("put a.c:1", "sum b.c:5")
        race = checkout.upload(old * 3, expect=66)["races"][0]["id"]
        checkout.racebook("accept")
        checkout.upload(written_logs.race("put a.c:1", "max b.c:7") * 2, expect=66)
        checkout.upload(old + new, expect=66)

        def functions(*options):
            accesses = checkout.json("show", race, *options)["report"]["accesses"]
            return [access["frames"][0]["function"] for access in accesses]

        self.assertEqual([functions(), functions("--run", "1")], [["put", "sum"], ["put", "get"]])
        text = checkout.racebook("show", race).stdout
        self.assertRegex(text, r"a.c:1 with b.c:5, 1 report \(shown above\)")
        self.assertEqual(functions("--pair", re.search(r"(\d+)  a.c:1 with b.c:7", text)[1]), ["put", "max"])
        self.assertIn("has no pair 99", checkout.racebook("show", race, "--pair", "99", expect=2).stderr)


class UploadedLogs(Case):
    def cases_in_output_of(self, name, *command):
        checkout = checkout_with_suite(self, name)
        env = checkout.env | {"TSAN_OPTIONS": "atexit_sleep_ms=0"}
        checkout.write({"CTestTestfile.cmake": "add_test(first ./qcheck)\nadd_test(second ./qcheck -s 5)\n"})
        done = subprocess.run(command, cwd=checkout.root, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        run = checkout.upload(done.stdout, expect=66)
        return {data: [test["case"] for test in tests] for data, tests in tests_by_data(run).items()}

    def test_each_frameworks_output_names_the_case(self):
        for name, command, expected in [
            ("googletest", ["./googletest"], {"stock": ["Bank.AtOnce"], "till": ["Sizes/Tills.Fill/1"]}),
            ("alcotest", ["./alcotest", "-v"],
             {"stock": ["deposits: at once"], "till": ["deposits (2/é): it's <late>"]}),
            ("ounit", ["./ounit", "-verbose", "true", "-runner", "sequential"],
             {"stock": ["bank:1:stock"], "till": ["bank:2:till"]}),
            ("qcheck", ["./qcheck", "-v"], {"stock": ["stock (par)"]}),
            ("qcheck", ["ctest", "-V", "-j2"], {"stock": ["first", "second"]}),
            ("qcheck", ["ctest", "--output-on-failure"], {"stock": ["first", "second"]}),
        ]:
            with self.subTest(command):
                found = self.cases_in_output_of(name, *command)
                self.assertEqual({data: sorted(cases) for data, cases in found.items()}, expected)


class LaterCases(Case):
    def test_an_excused_case_does_not_hide_the_same_race_in_a_later_one(self):
        for name, options, excused, later in [
            ("negative", [], "loses money", "locked: keeps it"),
            ("googletest", ["--gtest_filter=Bank.*"], "Bank.AtOnce", "Bank.Locked"),
        ]:
            with self.subTest(name):
                checkout = checkout_with_suite(self, name)
                checkout.racebook("ignore", "--in-test", excused, "--reason", "on purpose")
                (checkout.root / "broken").unlink(missing_ok=True)
                done = checkout.racebook("run", "--", f"./{name}", *options)
                self.assertIn(f"running 1 case of {name} again", done.stderr)
                self.assertNotIn("warning", done.stdout)
                checkout.write({"broken": ""})
                run = checkout.json("run", "--", f"./{name}", *options, expect=66)
                self.assertEqual((run["rounds"], run["races"][0]["tests"][0]["case"]), (1, later))

        # verify does not take the excused case for the race.
        (checkout.root / "broken").unlink()
        race = run["races"][0]["id"]
        self.assertIn("does not count", checkout.racebook("verify", race, "--", "./googletest", *options).stdout)

    def test_where_it_cannot_run_them_it_warns(self):
        checkout = checkout_with_suite(self, "qcheck")
        checkout.racebook("ignore", "--in-test", "stock (*)", "--reason", "on purpose")
        self.assertIn("may hide the same race", checkout.json("run", "--", "./qcheck", "-v")["warnings"][0])
