"""When a race is quiet, fixed and regressed."""

from bank import BankCase
from support import Checkout
from written_logs import FATAL

RACY, FIXED = "balance := !balance + amount", "Atomic.fetch_and_add safe amount |> ignore"
MISSES_AFTER_ONE_HIT = 7  # (1 - 2/3)^7 is the first power under 0.001.


class Lifecycle(BankCase):
    def setUp(self):
        super().setUp()
        self.deposit = self.race("Account.deposit")
        (self.id,) = self.adopt(self.deposit)

    def miss(self, count, *log, **options):
        for _ in range(count):
            self.upload(*log, **options)
        race = self.show(self.id)
        return "quiet" if race["quiet"] else race["state"]

    def fix(self):
        commit = self.edit("lib/account.ml", RACY, FIXED)
        self.assertEqual(self.miss(MISSES_AFTER_ONE_HIT), "fixed")
        return commit

    def test_a_race_is_fixed_after_a_change_and_enough_complete_runs_of_its_suite(self):
        commit = self.edit("lib/account.ml", RACY, FIXED)
        self.assertEqual(self.miss(8, args=["--suite", "other"]), "open")
        self.assertEqual(self.miss(8, FATAL, expect=70), "open")
        self.assertEqual(self.miss(MISSES_AFTER_ONE_HIT - 2), "quiet")
        self.edit("lib/audit.ml")
        self.assertEqual(self.miss(1), "quiet")
        self.assertEqual(self.miss(1), "fixed")
        race = self.show(self.id)
        self.assertEqual((race["fixed_commit"], race["history"][-1]["action"]), (commit, "fixed"))

    def test_absence_without_a_change_in_its_stacks_or_off_the_baseline_fixes_nothing(self):
        self.edit("lib/audit.ml")
        self.assertEqual(self.miss(12), "open")
        self.branch("topic")
        self.edit("lib/account.ml", RACY, FIXED)
        self.assertEqual(self.miss(12), "open")

    def test_a_sighting_ends_the_quiet_and_a_rerun_of_an_old_commit_does_not(self):
        self.edit("lib/account.ml")
        self.assertEqual(self.miss(1), "quiet")
        self.branch("main", "main~1")
        self.assertEqual(self.miss(1, self.deposit), "quiet")
        self.assertEqual(self.miss(8), "quiet")
        self.branch("main", "main@{1}")
        self.assertEqual(self.miss(1, self.race("Account.deposit")), "open")

    def test_every_suite_that_showed_a_race_must_miss_it(self):
        self.upload(self.deposit, args=["--suite", "nightly"])
        self.edit("lib/account.ml", RACY, FIXED)
        self.assertEqual(self.miss(MISSES_AFTER_ONE_HIT), "quiet")
        self.assertEqual(self.miss(MISSES_AFTER_ONE_HIT, args=["--suite", "nightly"]), "fixed")
        rates = {rate["suite"]: (rate["hits"], rate["runs"]) for rate in self.show(self.id)["rates"]}
        self.assertEqual(rates["nightly"], (1, 1 + MISSES_AFTER_ONE_HIT))

    def test_a_revert_regresses_and_a_stale_branch_does_not(self):
        self.fix()
        self.branch("stale", "main~1")
        self.edit("lib/audit.ml")
        self.assertEqual(self.statuses(self.deposit), ["known"])
        self.branch("revert")
        self.edit("lib/account.ml", FIXED, RACY)
        for _ in range(2):
            self.assertEqual((self.statuses(self.deposit), self.show(self.id)["state"]), (["regressed"], "fixed"))
        self.branch("main", "revert")
        for _ in range(2):
            self.assertEqual((self.statuses(self.deposit), self.show(self.id)["state"]), (["regressed"], "open"))
        self.branch("innocent")
        self.assertEqual(self.statuses(self.deposit), ["known"])
        self.repo.git("checkout", "main")
        self.repo.racebook("accept", self.id)
        self.assertEqual(self.statuses(self.deposit), ["known"])

    def test_an_anchor_does_not_follow_a_fix_away_from_the_racy_code(self):
        racy = "cell.count <- cell.count + value"
        self.edit("lib/guard.ml", "cell.contents <- value", racy)
        (race,) = self.adopt(self.race("Guard.set"))
        self.edit("lib/guard.ml", racy, "Atomic.set cell.count (Atomic.get cell.count + value)")
        self.upload()
        self.repo.racebook("resolve", race)
        for start, status in (("main~1", "known"), ("main", "regressed")):
            self.branch("topic", start)
            self.repo.commit({"lib/guard.ml": f"(* edited *)\nlet set cell value =\n  {racy}\n"})
            report = self.upload(self.race("Guard.set"))["reports"][0]
            self.assertEqual((report["race"], report["status"]), (race, status))

    def test_a_shallow_clone_knows_whether_it_contains_the_fix(self):
        self.fix()
        for name, start, status in (("stale", "main~1", "known"), ("revert", "main", "regressed")):
            self.branch(name, start)
            self.edit("lib/account.ml", FIXED if name == "revert" else RACY, RACY + " ")
            clone = self.scratch / f"{name}-clone"
            self.repo.git("clone", "--depth", "1", "--branch", name, self.repo.root.as_uri(), clone)
            options = ["--project", "bank", "--base", "main"]
            run = Checkout(clone, self.repo.env).upload(self.deposit, *options, expect=None)
            self.assertEqual(run["reports"][0]["status"], status)

    def test_a_fix_that_was_force_pushed_away_is_no_regression(self):
        self.fix()
        self.branch("main", "main~1")
        self.edit("lib/audit.ml")
        self.assertEqual((self.statuses(self.deposit), self.show(self.id)["state"]), (["known"], "open"))

    def test_neither_a_release_branch_nor_a_run_without_a_commit_undoes_a_fix(self):
        self.fix()
        self.branch("release", "main~1")
        self.edit("lib/audit.ml")
        self.assertEqual(self.statuses(self.deposit, args=["--base", "release"]), ["known"])
        self.assertEqual(self.hosted.request("POST", "/api/v1/projects/bank/runs", self.deposit.encode()).status, 200)
        self.branch("revert")
        self.edit("lib/account.ml", FIXED, RACY)
        self.assertEqual((self.statuses(self.deposit), self.show(self.id)["state"]), (["regressed"], "fixed"))

    def test_without_history_a_commit_that_ran_before_the_fix_does_not_contain_it(self):
        def post(commit, log):
            query = f"branch=main&commit={commit * 40}&allow_empty=1"
            return self.hosted.request("POST", f"/api/v1/projects/bare/runs?{query}", log.encode()).json["reports"]

        races = [post("a", self.deposit)[0]["race"]]
        post("b", "clean\n")
        for action in ("accept", "resolve"):
            self.hosted.request("POST", "/api/v1/projects/bare/triage", {"action": action, "races": races})
        self.assertEqual([post(commit, self.deposit)[0]["status"] for commit in "acc"], ["known", *["regressed"] * 2])

    def test_anchors_follow_small_edits_while_the_race_does_not_show(self):
        for old, new in (("!balance + amount", "!balance + amount * rate"), ("amount * rate", "cents * rate / 100")):
            self.edit("lib/account.ml", old, new)
            self.edit("lib/account.ml")
            self.upload()
        self.assertEqual(self.show(self.id)["sites"][0]["line"], 6)
        self.assertEqual(self.statuses(self.race("Account.deposit")), ["known"])
