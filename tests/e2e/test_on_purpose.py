"""`ignore --in-test` excuses a test that races on purpose, and vouches for none of its sites."""

import json
import tempfile

import written_logs
from support import Case

PUT = written_logs.race("put bank.c:1", "get bank.c:2")


def shown_by(program, *cases, log=PUT):
    """The log as `racebook run` writes it for that test."""
    return f"racebook: test {json.dumps({'program': program, 'cases': cases, 'told_by': 'ctest'})}\n{log}"


NEGATIVE, SAFE = shown_by("test/negative.exe"), shown_by("test/safe.exe")


class Gate(Case):
    def setUp(self):
        super().setUp()
        self.bank = self.checkout()
        self.bank.commit({"bank.c": "void put(void) { sum = 1; }\nint get(void) { return sum; }\n"})

    def excuse(self, name="negative.exe", *options):
        return self.bank.racebook("ignore", "--in-test", name, "--reason", "on purpose", *options)

    def test_what_failed_before_the_rule_is_neither_accepted_nor_on_the_baseline(self):
        race = self.bank.upload(NEGATIVE, expect=66)["races"][0]["id"]
        self.assertEqual(self.excuse().stderr, "")
        self.bank.racebook("accept")
        self.assertEqual(self.bank.json("show", race)["ignored"]["reason"], "on purpose")
        self.assertNotIn("race:", self.bank.racebook("suppressions").stdout)
        self.assertEqual(self.bank.upload(NEGATIVE)["races"][0]["reason"], "in_test")

        self.bank.git("checkout", "-b", "change")
        for _ in "first", "retry":
            self.bank.commit()
            (failed,) = self.bank.upload(NEGATIVE + SAFE, expect=66)["races"]
            tests = [(test["program"], test["status"], test["on_purpose"]) for test in failed["tests"]]
            self.assertEqual(tests, [("test/safe.exe", "new", False), ("test/negative.exe", "ignored", True)])
            self.assertEqual(failed["state"], "open")

    def test_a_failure_has_the_report_of_its_own_test(self):
        self.excuse()
        self.bank.upload(NEGATIVE)
        own = shown_by("test/safe.exe", log=written_logs.race(["put bank.c:1", "safe safe.c:4"], "get bank.c:2"))
        (failed,) = self.bank.upload(NEGATIVE + own, expect=66)["races"]
        self.assertEqual([frame["function"] for frame in failed["report"]["accesses"][0]["frames"]], ["put", "safe"])

    def test_reopen_ends_it(self):
        self.excuse()
        race = self.bank.upload(NEGATIVE)["races"][0]
        self.assertEqual(race["state"], "ignored")
        self.assertIn("--in-test", self.bank.racebook("reopen", race["id"], expect=2).stderr)
        self.bank.racebook("reopen", "--in-test", "negative.exe")
        self.assertEqual(self.bank.json("show", race["id"])["state"], "open")
        # The excused run on the baseline has not made it known.
        self.bank.git("checkout", "-b", "change")
        self.bank.upload(NEGATIVE, expect=66)
        self.assertIn("no in_test rule", self.bank.racebook("reopen", "--in-test", "negative.exe", expect=2).stderr)

    def test_it_is_no_regression_of_a_fix_in_another_test(self):
        self.excuse()
        race = self.bank.upload(NEGATIVE + SAFE, expect=66)["races"][0]["id"]
        self.bank.commit({"safe.c": "locked\n"})
        self.bank.racebook("resolve", race)
        self.assertEqual(self.bank.upload(NEGATIVE)["races"][0]["state"], "fixed")
        self.assertTrue(self.bank.upload(NEGATIVE + SAFE, expect=66)["races"][0]["regressed"])

    def test_of_two_cases_at_once_both_must_be_excused(self):
        self.assertIn('No test called "one"', self.excuse("one").stderr)
        self.bank.upload(shown_by("t", "one", "two"), expect=66)
        self.excuse("two")
        self.bank.upload(shown_by("t", "one", "two"))

    def test_the_baseline_file(self):
        file = self.bank.root / "racebook.baseline"
        self.bank.upload(NEGATIVE, expect=66)
        self.excuse()
        self.bank.racebook("accept", "--baseline", file.name)
        self.assertIn("\nin_test\tnegative.exe\t-\ton purpose\n", file.read_text())
        self.assertNotIn("\nsite", file.read_text())

        def anew():
            self.bank.env["RACEBOOK_DATA"] = tempfile.mkdtemp(dir=self.scratch)

        anew()
        self.bank.upload(NEGATIVE)
        self.bank.upload(SAFE, expect=66)
        self.excuse("safe", "--until", "2999-01-01")
        self.assertIn("\nin_test\tsafe\t2999-01-01\t", file.read_text())
        anew()
        self.bank.upload(NEGATIVE + SAFE)
        anew()
        self.bank.racebook("reopen", "--in-test", "negative.exe")
        self.bank.upload(NEGATIVE, expect=66)
        self.bank.upload(SAFE)
        self.assertIn("no in_test rule", self.bank.racebook("reopen", "--in-test", "other", expect=2).stderr)
        file.write_text(file.read_text().replace("2999", "2001"))
        self.bank.upload(SAFE, expect=66)
