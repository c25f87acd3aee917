"""What people decide, and that it survives regrouping."""

import subprocess

from bank import FILES, BankCase
from support import SERVER

INSIDE_RE = "camlRe__Compile.%s_41 lib/compile.ml:90"
PAST = "2001-01-31"


class Triage(BankCase):
    def races_of(self, *reports):
        return [report["race"] for report in self.upload(*reports)["reports"]]

    def history(self, race):
        return [entry["action"] for entry in self.show(race)["history"]]

    def ignore(self, *races, until="2999-01-31"):
        self.repo.racebook("ignore", *races, "--reason", "later", "--until", until)

    def regress_one_of_two(self, which):
        """Returns two reports and their races, the older first."""
        reports = [self.race("Account.deposit"), self.race("Audit.push")]
        races = self.adopt(*reports)
        self.repo.racebook("resolve", races[which])
        self.assertEqual(self.statuses(reports[which]), ["regressed"])
        return reports, races

    def test_ignoring_covers_the_sites_of_that_moment_until_its_date(self):
        deposit = self.race("Account.deposit")
        (race,) = self.races_of(deposit)
        self.repo.racebook("ignore", race, "--reason", "a statistic", "--until", "2999-01-31")
        shown = self.show(race)
        self.assertEqual((shown["state"], shown["ignored"]["reason"]), ("ignored", "a statistic"))
        self.edit("test/main.ml")
        self.assertEqual(
            self.statuses(self.race("Account.deposit"), self.race("Account.read", "Account.deposit")),
            ["ignored", "new"],
        )
        self.repo.racebook("ignore", race, "--reason", "for a while", "--until", PAST)
        self.assertEqual((self.statuses(deposit), self.show(race)["state"]), (["new"], "open"))
        self.assertEqual(self.history(race), ["ignore", "ignore", "expired"])

    def test_an_ignore_that_ends_gives_a_fix_or_a_regression_back(self):
        reports = [self.race("Account.deposit"), self.race("Audit.push")]
        back, gone = self.adopt(*reports)
        self.repo.racebook("resolve", back, gone)
        self.assertEqual(self.statuses(reports[0]), ["regressed"])
        self.ignore(back, gone)
        self.assertEqual(self.statuses(reports[0]), ["ignored"])
        self.assertEqual((self.show(back)["regressed"], self.show(gone)["fixed_commit"]), (False, None))
        self.ignore(back, gone, until=PAST)
        self.assertEqual([self.show(race)["state"] for race in (back, gone)], ["open", "fixed"])
        self.assertEqual(self.statuses(*reports), ["regressed", "regressed"])

    def test_a_race_that_came_back_while_ignored_fails_only_the_baseline(self):
        deposit = self.race("Account.deposit")
        (race,) = self.adopt(deposit)
        self.repo.racebook("resolve", race)
        self.ignore(race)
        self.assertEqual(self.statuses(deposit), ["ignored"])
        self.ignore(race, until=PAST)
        self.branch("topic")
        self.assertEqual(self.statuses(deposit), ["known"])
        self.branch("main")
        self.assertEqual(self.statuses(deposit), ["regressed"])

    def test_resolve_reopen_and_note_leave_a_history(self):
        deposit = self.race("Account.deposit")
        (race,) = self.adopt(deposit)
        self.repo.racebook("resolve", race)
        self.assertEqual(self.show(race)["state"], "fixed")
        self.branch("topic")
        self.assertEqual(self.statuses(deposit), ["regressed"])
        self.repo.racebook("reopen", race)
        self.repo.racebook("note", race, "needs a mutex")
        self.assertEqual(self.statuses(deposit), ["known"])
        self.assertEqual(self.history(race), ["accept", "resolve", "reopen", "note"])
        self.assertEqual(self.show(race)["history"][-1]["note"], "needs a mutex")

    def test_bad_requests_name_their_cause_and_change_nothing(self):
        (race,) = self.races_of(self.race("Account.deposit"))
        site = self.show(race)["sites"][0]["id"]
        for body, status, cause in (
            ({"action": "delete"}, 400, "action"),
            ({"action": "accept", "races": [race, "nothing"]}, 404, "nothing"),
            ({"action": "accept", "races": [""]}, 400, "list of ids"),
            ({"action": "accept", "run": "77"}, 404, "no run 77"),
            ({"action": "ignore", "races": [race]}, 400, "reason"),
            ({"action": "ignore", "races": [race], "note": "x", "until": "2030-02-30"}, 400, "YYYY-MM-DD"),
            ({"action": "resolve"}, 400, "must name a race"),
            ({"action": "merge", "races": [race, race]}, 400, "two different"),
            ({"action": "split", "site": site}, 409, "nothing would be left"),
        ):
            reply = self.hosted.request("POST", "/api/v1/projects/bank/triage", body)
            self.assertEqual(reply.status, status, body)
            self.assertIn(cause, reply.json["error"]["message"])
        self.assertEqual((self.history(race), self.show(race)["accepted"]), ([], False))

    def test_a_removal_of_the_wrong_type_adds_no_rule(self):
        body = {"type": "skip", "name": "Bank.Guard", "remove": "true"}
        reply = self.hosted.request("POST", "/api/v1/projects/bank/rules", body)
        self.assertEqual(reply.status, 400)
        self.assertIn('"remove"', reply.json["error"]["message"])

    def test_merged_races_are_one_under_the_older_id(self):
        (older,) = self.adopt(self.race("Audit.push"))
        (younger,) = self.adopt(self.race("Account.deposit"))
        self.repo.racebook("merge", younger, older)
        race = self.show(younger)
        self.assertEqual((race["id"], race["report_count"], len(race["sites"])), (older, 2, 2))
        self.edit("test/main.ml")
        self.assertEqual(self.statuses(self.race("Audit.push", "Account.deposit")), ["known"])
        self.assertEqual(len(self.repo.json("list")["races"]), 1)

    def test_merging_accepts_nothing(self):
        (known,) = self.adopt(self.race("Audit.push"))
        (unknown,) = self.races_of(self.race("Account.deposit"))
        self.repo.racebook("merge", known, unknown)
        self.assertEqual(self.statuses(self.race("Audit.push"), self.race("Account.deposit")), ["known", "new"])

    def test_merging_ends_no_regression_and_starts_none(self):
        reports = [self.race(name) for name in ("Account.deposit", "Audit.push", "Guard.set")]
        back, other, fixed = self.adopt(*reports)
        self.repo.racebook("resolve", back, fixed)
        self.branch("topic")
        self.assertEqual(self.statuses(*reports), ["regressed", "known", "regressed"])
        self.repo.racebook("merge", other, fixed)
        self.assertEqual(self.statuses(*reports), ["regressed", "known", "regressed"])
        self.repo.racebook("merge", back, other)
        self.assertEqual(self.statuses(*reports), ["regressed", "known", "regressed"])

    def test_a_run_that_merges_a_younger_regression_stays_red(self):
        reports, _ = self.regress_one_of_two(1)
        for _ in range(2):
            self.assertEqual(self.statuses(self.race("Account.deposit", "Audit.push")), ["regressed"])
        self.assertEqual(self.statuses(reports[1]), ["regressed"])

    def test_a_regression_outlasts_its_ignore_and_a_merge(self):
        for which, ignored in ((0, [0]), (1, [1]), (1, [0, 1])):
            with self.subTest(which=which, ignored=ignored):
                self.repo = self.checkout(f"bank{next(self.serial)}", self.hosted)
                self.repo.commit(FILES)
                reports, races = self.regress_one_of_two(which)
                self.ignore(*(races[each] for each in ignored))
                self.repo.racebook("merge", *races)
                self.assertEqual(self.statuses(reports[which]), ["ignored"])
                self.ignore(races[0], until=PAST)
                self.assertEqual(self.statuses(reports[which]), ["regressed"])

    def test_a_regression_that_is_ignored_for_ever_blames_no_race_that_it_joins(self):
        reports, races = self.regress_one_of_two(1)
        self.repo.racebook("ignore", races[1], "--reason", "harmless")
        self.repo.racebook("merge", *races)
        self.assertEqual(self.statuses(*reports), ["known", "ignored"])

    def test_a_site_that_was_split_off_stays_apart_and_known(self):
        reports = [self.race("Account.deposit"), self.race("Account.read", "Account.deposit")]
        race, same = self.adopt(*reports)
        self.assertEqual(race, same)
        self.repo.racebook("split", race, "lib/account.ml:7")
        self.edit("test/main.ml")
        run = self.upload(self.race("Account.deposit"), self.race("Account.read", "Account.deposit"))
        first, second = (report["race"] for report in run["reports"])
        self.assertEqual((run["verdict"], first), ("pass", race))
        self.assertEqual([site["function"] for site in self.show(second)["sites"]], ["Bank.Account.read"])
        self.assertEqual([self.show(each)["report_count"] for each in (first, second)], [2, 2])

    def test_skipping_a_helper_parts_its_callers_and_keeps_id_and_decisions(self):
        def through_helper(caller):
            return self.race(["Guard.set", caller])

        reports = [through_helper("Account.deposit"), through_helper("Audit.push")]
        race, same = self.adopt(*reports)
        self.assertEqual(race, same)
        self.upload(*reports)
        self.repo.racebook("skip", "Guard")
        races = self.repo.json("list")["races"]
        self.assertEqual(
            sorted((each["sites"][0]["function"], len(each["sites"]), each["report_count"]) for each in races),
            [("Bank.Account.deposit", 1, 2), ("Bank.Audit.push", 1, 2)],
        )
        self.assertIn(race, [each["id"] for each in races])
        self.assertEqual(self.statuses(*reports, through_helper("Account.reset")), ["known", "known", "new"])
        first_run = self.hosted.request("GET", "/api/v1/projects/bank/runs/1").json
        self.assertEqual([report["status"] for report in first_run["reports"]], ["new", "new"])

    def test_skipping_a_helper_uncovers_the_race_that_it_hid_in_a_pull_request(self):
        old, fresh = (self.race(["Guard.set", caller]) for caller in ("Account.deposit", "Audit.push"))
        (race,) = self.races_of(old)
        self.repo.racebook("ignore", race, "--reason", "harmless")
        self.branch("topic")
        self.edit("lib/audit.ml", "entry trail", "entry trail; ()")
        self.assertEqual(self.statuses(old, fresh), ["ignored", "ignored"])
        self.repo.racebook("skip", "Guard")
        run = self.upload(old, fresh)
        self.assertEqual([report["status"] for report in run["reports"]], ["ignored", "new"])
        shown = [self.show(report["race"]) for report in run["reports"]]
        self.assertEqual([(each["id"] == race, each["state"]) for each in shown], [(True, "ignored"), (False, "open")])

    def test_regrouping_unchanged_logs_changes_nothing(self):
        deposit, _ = self.adopt(
            self.race("Account.deposit", "Account.read"), self.race(["camlBank__Audit.fun_9 <null>"])
        )
        self.edit("lib/account.ml", "let deposit", "(* moved *)\nlet pay")
        self.upload(self.race("Account.pay", "Account.read"), self.race("Audit.size"))
        self.repo.racebook("ignore", deposit, "--reason", "harmless")
        before = [self.show(race["id"]) for race in self.repo.json("list")["races"]]
        subprocess.run([SERVER, "regroup", "--data", self.hosted.data], env=self.env, check=True, capture_output=True)
        self.assertEqual([self.show(race["id"]) for race in self.repo.json("list")["races"]], before)

    def test_a_library_is_ignored_from_any_caller_when_both_accesses_are_inside(self):
        def inside(caller, function="loop"):
            return self.race([INSIDE_RE % function, caller])

        (race,) = self.races_of(inside("Account.deposit"))
        self.repo.racebook("ignore", "--inside", "Re.loop", "--reason", "deliberate")
        self.assertEqual(self.show(race)["state"], "ignored")
        half = self.race([INSIDE_RE % "loop", "Audit.size"], "Account.read")
        reports = [inside("Audit.push"), inside("Account.reset", "validate"), half]
        self.assertEqual(self.statuses(*reports), ["ignored", "new", "new"])
        self.repo.racebook("ignore", "--inside", "re", "--reason", "deliberate")
        self.assertEqual(self.statuses(*reports), ["ignored", "ignored", "new"])
        # The rule vouches for the library, not for the line that calls it.
        self.branch("topic")
        self.assertEqual(self.statuses(self.race("Audit.push")), ["new"])
        for name in ("re", "Re.loop"):
            self.repo.racebook("reopen", "--inside", name)
        self.assertEqual(self.show(race)["state"], "open")
