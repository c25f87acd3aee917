"""What the gate promises (docs/decisions.md), in the situations that have broken it."""

import json

from bank import BankCase

RACY, FIXED = "balance := !balance + amount", "Atomic.fetch_and_add safe amount |> ignore"
NEW_WRITER = "let wipe () =\n  balance := -1\n\nlet read"
FILE = "racebook.baseline"
MISSES_AFTER_ONE_HIT = 7


class PromiseCase(BankCase):
    def setUp(self):
        super().setUp()
        self.deposit, self.push = self.race("Account.deposit"), self.race("Audit.push")

    def triage(self, action, *races, status=200, **more):
        body = {"action": action, "races": races, **more}
        reply = self.hosted.request("POST", "/api/v1/projects/bank/triage", body)
        self.assertEqual(reply.status, status, reply.body)
        return reply.json

    def races_of(self, *reports):
        return [report["race"] for report in self.upload(*reports)["reports"]]

    def history(self, race):
        return [entry["action"] for entry in self.show(race)["history"]]

    def fix(self):
        commit = self.edit("lib/account.ml", RACY, FIXED)
        self.upload()
        return commit

    def bring_back(self):
        self.edit("lib/account.ml", FIXED, RACY)
        return self.statuses(self.deposit)

    def checkout_branch(self, name):
        self.repo.git("checkout", name)


class Accepting(PromiseCase):
    def test_an_accept_on_an_older_branch_leaves_a_fix_alone(self):
        (race,) = self.adopt(self.deposit)
        self.fix()
        self.triage("resolve", race)
        self.branch("back")
        self.assertEqual(self.bring_back(), ["regressed"])
        self.branch("old", "main~1")
        self.edit("lib/audit.ml", "entry trail", "entry trail; ()")
        _, own = self.races_of(self.deposit, self.push)
        self.assertEqual([each["id"] for each in self.repo.json("accept")["races"]], [own])
        self.checkout_branch("back")
        self.assertEqual(self.statuses(self.deposit), ["regressed"])

    def test_an_accept_elsewhere_passes_over_what_fails_the_baseline_and_says_so(self):
        (race,) = self.adopt(self.deposit)
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        wipe = self.race("Account.wipe", "Account.deposit")
        self.assertEqual(self.statuses(wipe), ["new"])
        self.branch("other")
        self.upload(self.deposit, self.push)
        answer = self.repo.json("accept")
        self.assertEqual(len(answer["races"]), 1)
        self.assertIn(f"Race {race} was passed over", answer["warnings"][0])
        self.checkout_branch("main")
        self.assertEqual(self.statuses(wipe), ["new"])

    def test_accepting_a_branchs_side_of_a_race_leaves_the_baseline_failing_for_the_rest(self):
        for status in ("new", "regressed"):
            self.branch("main")
            (race,) = self.races_of(self.deposit)
            if status == "regressed":
                self.triage("accept", race)
                self.fix()
                self.triage("resolve", race)
                self.bring_back()
            self.branch(status)
            self.edit("lib/audit.ml")
            side = self.race("Audit.push" if status == "new" else "Audit.size", "Account.deposit")
            self.assertEqual(self.statuses(self.deposit, side), ["known", "new"])
            self.repo.racebook("accept")
            self.assertEqual(self.statuses(self.deposit, side), ["known", "known"])
            self.repo.racebook("accept", "--baseline", self.scratch / status)
            self.checkout_branch("main")
            self.assertEqual(self.statuses(self.deposit), [status])

    def test_adoption_takes_the_sides_that_earlier_and_later_runs_of_that_code_show(self):
        sides = [self.race(name, "Account.deposit") for name in ("Account.read", "Account.reset")]
        self.upload(sides[0])
        self.adopt(self.deposit)
        self.adopt(sides[1])
        self.edit("test/main.ml")
        self.assertEqual(self.statuses(*sides), ["known", "known"])

    def test_an_accept_of_the_sites_that_were_seen_leaves_a_later_one_failing(self):
        (race,) = self.races_of(self.deposit)
        seen = [site["id"] for site in self.show(race)["sites"]]
        self.branch("topic")
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        wipe = self.race("Account.wipe", "Account.deposit")
        self.upload(wipe)
        self.assertIn("not shown", self.triage("accept", race, sites=seen)["warnings"][0])
        self.branch("main", "topic")
        self.assertEqual(self.statuses(self.deposit, wipe), ["known", "new"])

    def test_unaccept_gives_back_a_regression_and_then_a_new_race(self):
        (race,) = self.adopt(self.deposit)
        self.fix()
        self.triage("resolve", race)
        self.assertEqual(self.bring_back(), ["regressed"])
        self.repo.racebook("accept")
        for status in ("known", "regressed", "new"):
            self.assertEqual(self.statuses(self.deposit), [status])
            done = self.repo.racebook("unaccept", race)
        self.assertIn("nobody has accepted it", done.stderr)

    def test_an_accept_leaves_an_ignore_its_date(self):
        race, _ = self.races_of(self.deposit, self.push)
        self.triage("ignore", race, note="for now", until="2999-01-31")
        answer = self.repo.json("accept", "--baseline", self.scratch / FILE)
        self.assertEqual(len(answer["races"]), 1)
        self.assertIn(f"Race {race} was passed over, as it is ignored", answer["warnings"][0])
        self.assertIn("2999-01-31", (self.scratch / FILE).read_text())
        answer = self.triage("ignore", race, note="for now", until="2001-01-31")
        self.assertEqual(answer["races"], [])
        self.assertIn("not ignored any more", answer["warnings"][0])
        self.assertEqual(self.statuses(self.deposit, self.push), ["new", "known"])
        (self.scratch / FILE).write_text((self.scratch / FILE).read_text().replace("2999-", "2001-"))
        self.assertEqual(self.statuses(self.deposit, args=["--baseline", self.scratch / FILE]), ["new"])


class InTheFile(PromiseCase):
    def setUp(self):
        super().setUp()
        self.ids = self.races_of(self.deposit, self.push)

    def forget(self):
        self.repo.env["RACEBOOK_PROJECT"] = f"empty{next(self.serial)}"

    def test_a_first_file_made_on_a_branch_has_what_the_baseline_shows(self):
        self.branch("topic")
        self.assertEqual(self.statuses(self.deposit), ["known"])
        self.repo.racebook("accept", "--baseline", FILE)
        self.assertEqual(self.statuses(self.deposit, self.push), ["known", "new"])

    def test_a_deleted_line_stays_deleted(self):
        self.repo.racebook("accept", "--baseline", FILE, self.ids[1])
        without = (self.repo.root / FILE).read_text()
        self.repo.racebook("accept", self.ids[0])
        (self.repo.root / FILE).write_text(without)
        guard = self.race("Guard.set")
        self.repo.racebook("accept", self.races_of(self.deposit, guard)[1])
        self.assertEqual(self.statuses(self.deposit, self.push, guard), ["new", "known", "known"])

    def test_unaccept_and_reopen_take_a_race_out_with_or_without_the_data(self):
        self.triage("ignore", self.ids[1], note="harmless")
        self.repo.racebook("accept", "--baseline", FILE)
        whole = (self.repo.root / FILE).read_text()
        for _ in range(2):
            self.assertIn("1 removed", self.repo.racebook("unaccept", self.ids[0]).stdout)
            self.repo.racebook("unaccept", self.ids[1])
            self.assertEqual(self.statuses(self.deposit, self.push), ["new", "ignored"])
            self.assertNotIn("passed over", self.repo.racebook("reopen", self.ids[1]).stderr)
            self.assertEqual(self.statuses(self.push), ["new"])
            (self.repo.root / FILE).write_text(whole)
            self.forget()


class Undoing(PromiseCase):
    def test_neither_reopening_an_ignore_nor_the_race_ends_a_regression(self):
        (race,) = self.adopt(self.deposit)
        self.fix()
        self.triage("resolve", race)
        self.branch("topic")
        self.bring_back()
        for branch in ("topic", "main"):
            self.branch(branch, "topic")
            self.upload(self.deposit)
            self.triage("ignore", race, note="later")
            self.triage("reopen", race)
            self.assertIn("come back", self.triage("reopen", race)["warnings"][0])
            self.assertEqual(self.statuses(self.deposit), ["regressed"])

    def test_a_split_gives_merged_races_their_ids_sites_and_history(self):
        races = self.races_of(self.race("Account.deposit", "Account.read"), self.race("Audit.push", "Audit.size"))
        for race in races:
            self.triage("note", race, note=race)
        before = [self.show(race) for race in races]
        for site in ("lib/audit.ml:7", "lib/account.ml:4"):
            self.triage("merge", *races)
            self.assertEqual([pair["report_count"] for pair in self.show(races[0])["pairs"]], [1, 1])
            self.repo.racebook("split", races[0], site)
        for old in before:
            new = self.show(old["id"])
            for key in ("id", "title", "sites", "pairs", "report_count", "rates", "hits", "merged"):
                self.assertEqual(new[key], old[key], key)
            self.assertEqual(self.history(old["id"]), ["note", "merge", "split", "merge", "split"])
            self.assertEqual(new["history"][0]["note"], old["id"])
            self.assertEqual([each["id"] for each in self.repo.json("list", old["id"])["races"]], [old["id"]])

    def test_merged_races_keep_each_ignore(self):
        reports = [self.deposit, self.push, self.race("Guard.set")]
        for_ever, dated, new = self.races_of(*reports)
        self.triage("ignore", for_ever, note="a statistic")
        self.triage("ignore", dated, note="next year", until="2999-01-31")
        (merged,) = self.triage("merge", for_ever, dated, new)["races"]
        self.assertEqual((merged["state"], merged["ignored"]["reason"]), ("open", "next year"))
        self.assertEqual(self.statuses(*reports), ["ignored", "ignored", "new"])
        self.repo.racebook("split", for_ever, "lib/audit.ml:4")
        ignores = [self.show(race)["ignored"] for race in (for_ever, dated)]
        self.assertEqual([each["reason"] for each in ignores], ["a statistic", "next year"])
        self.assertEqual([each["until"] is None for each in ignores], [True, False])

    def test_a_merge_does_not_pass_the_connection_that_failed(self):
        races = self.adopt(self.deposit, self.push)
        self.branch("topic")
        self.edit("test/main.ml")
        both = self.race("Account.deposit", "Audit.push")
        self.assertEqual(self.statuses(both), ["new"])
        self.triage("merge", *races)
        self.assertEqual(self.statuses(both), ["new"])

    def test_a_split_leaves_no_race_without_reports(self):
        (race,) = self.races_of(self.race("Account.deposit", "Account.read"))
        for site in self.show(race)["sites"]:
            self.triage("split", site=site["id"], status=409)


class OnTheBaseline(PromiseCase):
    def land_a_race(self):
        """Leaves main at a commit with a new race, and the branch topic after it."""
        self.upload()
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        self.wipe = self.race("Account.wipe")
        self.upload(self.wipe)
        self.branch("topic")
        self.edit("lib/audit.ml")
        self.checkout_branch("main")

    def status_on_topic(self):
        self.checkout_branch("topic")
        (status,) = self.statuses(self.wipe)
        self.checkout_branch("main")
        return status

    def test_rewording_keeps_what_it_shows_and_a_revert_ends_that(self):
        self.land_a_race()
        self.repo.git("commit", "--amend", "-m", "reworded")
        self.upload()
        self.assertEqual(self.status_on_topic(), "known")
        self.repo.git("revert", "--no-edit", "HEAD")
        self.upload()
        self.assertEqual(self.status_on_topic(), "new")

    def test_a_retry_of_an_older_commit_keeps_it_and_a_rewind_ends_it(self):
        self.land_a_race()
        self.repo.git("checkout", "--detach", "main~1")
        self.assertTrue(self.upload()["is_baseline"])
        self.assertEqual(self.status_on_topic(), "known")
        self.repo.git("reset", "--hard", "HEAD~1")
        self.upload()
        self.assertEqual(self.status_on_topic(), "new")

    def test_github_tells_a_rewind(self):
        self.land_a_race()
        event = self.scratch / "event.json"
        event.write_text(json.dumps({"forced": True, "before": self.repo.git("rev-parse", "main")}))
        self.repo.git("checkout", "--detach", "main~1")
        job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(event), "GITHUB_REF": "refs/heads/main"}
        self.upload(env=job | {"GITHUB_SHA": self.repo.git("rev-parse", "HEAD")})
        self.assertEqual(self.status_on_topic(), "new")

    def test_an_unpushed_commit_makes_no_baseline_run_on_a_shared_server(self):
        self.repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.assertTrue(self.upload()["is_baseline"])
        self.edit("lib/audit.ml")
        push = self.race("Audit.push")
        self.assertFalse(self.upload(push)["is_baseline"])
        self.branch("topic")
        self.assertEqual(self.statuses(push), ["new"])
        self.checkout_branch("main")
        self.assertTrue(self.upload(args=["--branch", "main"])["is_baseline"])

    def test_an_unpushed_commit_is_told_for_any_baseline_and_remote(self):
        for base, remote in (("main", "upstream"), ("master", "origin"), ("release/2", "upstream")):
            with self.subTest(base=base, remote=remote):
                self.repo.git("checkout", "-B", base)
                self.repo.git("update-ref", f"refs/remotes/{remote}/{base}", "HEAD")
                self.assertTrue(self.upload(args=["--base", base])["is_baseline"])
                self.repo.git("commit", "--allow-empty", "--message", "Not pushed")
                self.assertFalse(self.upload(args=["--base", base])["is_baseline"])

    def test_a_log_that_is_cut_off_lowers_no_rate(self):
        race, _ = self.races_of(self.deposit, self.push)
        self.upload(self.push, self.push[: self.push.index("Previous")], expect=66)
        self.assertEqual([(rate["hits"], rate["runs"]) for rate in self.show(race)["rates"]], [(1, 1)])


class Fixes(PromiseCase):
    def setUp(self):
        super().setUp()
        (self.id,) = self.adopt(self.deposit)

    def fix_on_a_branch(self):
        self.branch("fix")
        return self.fix()

    def squash(self):
        self.checkout_branch("main")
        self.edit("lib/account.ml", "let reset", "let limit = 9\n\nlet reset")
        self.repo.git("merge", "--squash", "fix")
        self.repo.commit()
        self.upload()

    def assert_return_fails(self):
        self.assertEqual(self.show(self.id)["state"], "fixed")
        self.branch("back")
        self.assertEqual(self.bring_back(), ["regressed"])
        self.branch("main", "back")
        self.assertEqual(self.statuses(self.deposit), ["regressed"])

    def test_a_fix_holds_through_a_squash_while_the_baseline_goes_on_showing_the_race(self):
        self.fix_on_a_branch()
        self.repo.racebook("resolve", self.id)
        self.checkout_branch("main")
        self.edit("lib/audit.ml")
        self.assertEqual((self.statuses(self.deposit), self.show(self.id)["state"]), (["known"], "open"))
        self.squash()
        self.assert_return_fails()

    def test_a_second_try_at_a_fix_holds_and_leaves_the_first_failing(self):
        self.branch("fix")
        first = self.edit("lib/account.ml", RACY, f"pause (); {RACY}")
        self.repo.racebook("resolve", self.id)
        self.assertEqual(self.statuses(self.deposit), ["regressed"])
        self.edit("lib/account.ml", "pause (); ", "")
        self.fix()
        self.repo.racebook("resolve", self.id)
        self.branch("first", first)
        self.assertEqual(self.statuses(self.deposit), ["regressed"])
        self.squash()
        self.assert_return_fails()

    def test_a_late_job_of_an_older_commit_undoes_no_fix(self):
        self.fix_on_a_branch()
        self.repo.racebook("resolve", self.id)
        self.squash()
        self.repo.git("checkout", "--detach", "main~1")
        self.assertEqual(self.statuses(self.deposit, args=["--suite", "slow"]), ["known"])
        self.assert_return_fails()

    def test_a_fix_may_be_named_after_its_squash(self):
        commit = self.fix_on_a_branch()
        self.squash()
        self.triage("resolve", self.id, commit=commit)
        self.assert_return_fails()

    def test_a_fix_holds_through_a_cherry_pick(self):
        self.repo.git("branch", "release")
        self.edit("lib/audit.ml")
        commit = self.fix()
        self.triage("resolve", self.id)
        self.checkout_branch("release")
        self.repo.git("cherry-pick", commit)
        self.upload()
        self.assertEqual(self.bring_back(), ["regressed"])

    def test_a_regression_holds_through_a_rewritten_history(self):
        self.fix()
        self.triage("resolve", self.id)
        self.bring_back()
        self.repo.git("reset", "--soft", "HEAD~2")
        for _ in range(2):
            self.repo.commit()
            self.assertEqual(self.statuses(self.deposit), ["regressed"])

    def test_a_short_id_names_a_fix_even_before_its_run(self):
        commit = self.edit("lib/account.ml", RACY, FIXED)
        for text in ("main", "the big fix", commit[:5]):
            self.assertIn(text, self.triage("resolve", self.id, commit=text, status=400)["error"]["message"])
        self.assertIn("No run has had", self.triage("resolve", self.id, commit=commit[:8].upper())["warnings"][0])
        self.assert_return_fails()

    def test_a_fix_without_a_commit_waits_for_the_baseline(self):
        self.fix_on_a_branch()
        self.assertIn("no fix on the baseline yet", self.triage("resolve", self.id)["warnings"][0])
        self.branch("unrelated")
        self.edit("lib/audit.ml")
        self.assertEqual(self.statuses(self.deposit), ["known"])
        self.squash()
        self.assert_return_fails()

    def test_resolving_again_lets_no_branch_between_pass(self):
        self.fix()
        self.triage("resolve", self.id)
        self.repo.git("branch", "between")
        self.edit("lib/audit.ml")
        self.upload()
        self.assertIn("fixed already", self.triage("resolve", self.id)["warnings"][0])
        self.checkout_branch("between")
        self.assertEqual(self.bring_back(), ["regressed"])

    def test_a_fix_is_dated_at_the_change_of_the_code_and_follows_a_rewording(self):
        self.edit("test/main.ml", "let second", "(* a comment *) let second")
        self.upload()
        self.repo.git("branch", "innocent")
        self.fix()
        self.repo.git("commit", "--amend", "-m", "reworded")
        commit = self.repo.git("rev-parse", "HEAD")
        self.upload()
        self.edit("test/main.ml", "deposit 1", "deposit 2")
        for _ in range(MISSES_AFTER_ONE_HIT - 3):
            self.upload()
        self.assertEqual(self.show(self.id)["fixed_commit"], commit)
        self.checkout_branch("innocent")
        self.assertEqual(self.statuses(self.deposit), ["known"])
