"""run --repeat and verify, on a live program whose races show in the rounds that a script picks."""

from programs import CLEAN, checkout_with, compile_c
from support import Case


def by_round(**steps):
    """A command that gives the program the steps named for its round: r1="stock" and so on."""
    cases = " ".join(f"{name[1:]}) exec ./test_gcc {words};;" for name, words in steps.items())
    return ("--", "sh", "-c", f"echo >>rounds; case $(wc -l <rounds) in {cases} *) exec ./test_gcc;; esac")


class Repeat(Case):
    def test_rounds_make_one_run(self):
        checkout = checkout_with(self)
        run = checkout.json("run", "--repeat", "4", *by_round(r1="stock", r3="stock till"), expect=66)
        self.assertEqual((run["rounds"], len(run["reports"])), (4, 3))
        hits = {race["sites"][0]["function"]: race["rounds_hit"] for race in run["races"]}
        self.assertEqual(hits, {"stock_write": 2, "till_write": 1})

    def test_auto_stops_after_five_rounds_without_a_new_site(self):
        checkout = checkout_with(self, server=False)
        done = checkout.racebook("run", "--repeat", "auto", *by_round(r1="stock", r4="till", r6="stock"), expect=66)
        self.assertEqual(len((checkout.root / "rounds").read_text()), 9)
        self.assertIn("round 9 of at most 30", done.stderr)

    def test_auto_does_not_count_failed_rounds_as_quiet(self):
        run = checkout_with(self).json("run", "--repeat", "auto", *by_round(r1="stock", r2="fail", r3="fail"), expect=3)
        self.assertEqual(run["rounds"], 8)

    def test_a_failed_round_gives_the_status_and_the_others_go_on(self):
        checkout = checkout_with(self)
        run = checkout.json("run", "--repeat", "3", *by_round(r1="stock fail", r3="till"), expect=3)
        self.assertEqual((run["verdict"], run["rounds"], len(run["reports"])), ("inconclusive", 3, 2))

    def test_a_round_without_tests_is_the_last(self):
        checkout = checkout_with(self)
        run = checkout.json("run", "--repeat", "9", "--", "sh", "-c", "! mkdir once || ./test_gcc", expect=70)
        self.assertEqual(run["rounds"], 2)

    def test_a_wrong_count_runs_nothing(self):
        checkout = self.checkout()
        for count in ("0", "-1", "many", "", "99999999999"):
            self.assertIn("--repeat", checkout.racebook("run", "--repeat", count, "--", "mkdir", "x", expect=2).stderr)
        self.assertFalse((checkout.root / "x").exists())


class Verify(Case):
    def setUp(self):
        super().setUp()
        self.shop = checkout_with(self)
        # One hit in four rounds is a rate of 1/3, and (2/3)^8 is the first power below 5%.
        self.race = self.shop.json("run", "--repeat", "4", *by_round(r2="stock"), expect=66)["races"][0]["id"]
        (self.shop.root / "rounds").unlink()

    def verify(self, *arguments, expect):
        return self.shop.json("verify", self.race, *arguments, expect=expect)

    def test_present(self):
        found = self.verify(*by_round(r1="till", r3="stock segv"), expect=66)
        self.assertEqual((found["result"], found["rounds"]), ("present", 3))

    def test_absent(self):
        found = self.verify(*by_round(r2="till"), expect=0)
        self.assertEqual((found["result"], found["rounds"]), ("absent", 8))
        self.assertAlmostEqual(found["confidence"], 1 - (2 / 3) ** 8)
        self.assertEqual(len(self.shop.json("list")["races"]), 1)

    def test_inconclusive(self):
        compile_c(self.shop.root, "other", CLEAN)
        causes = {
            ("--", "./other"): "no program that has shown the race: test_gcc",
            ("--", "./test_gcc", "fail"): "status 3",
            ("--", "sh", "-c", "./test_gcc; echo 'FATAL: ThreadSanitizer: x' >${LD_PRELOAD%/*}/stray.0"): "gave up",
            ("--", "true"): "No instrumented test ran",
            ("--repeat", "2", "--", "./test_gcc"): "It takes 8 rounds",
        }
        for arguments, cause in causes.items():
            with self.subTest(arguments):
                found = self.verify(*arguments, expect=70)
                self.assertEqual(found["result"], "inconclusive")
                self.assertIn(cause, " ".join(found["problems"]))
        self.shop.racebook("verify", "nothing", "--", "true", expect=2)
