"""The status table, row by row, and that nothing but a fix or a decision turns a build green."""

import json
import random
import re

import written_logs
from bank import BankCase
from support import SHOP, shop_log

NEW_WRITER = "let wipe () =\n  balance := -1\n\nlet read"


class Gate(BankCase):
    def test_a_race_on_the_baseline_fails_there_and_in_no_pull_request(self):
        deposit = self.race("Account.deposit")
        self.assertEqual(self.statuses(deposit), ["new"])
        self.edit("lib/audit.ml")
        self.assertEqual(self.statuses(deposit), ["new"])
        self.branch("other")
        self.edit("lib/audit.ml")
        report = self.upload(deposit)["reports"][0]
        self.assertEqual((report["status"], report["reason"]), ("known", "on_baseline"))
        self.assertEqual(self.statuses(deposit, args=["--base", "release"]), ["new"])
        self.repo.git("checkout", "main")
        self.repo.write({"lib/audit.ml": "let modified = ()\n"})
        self.assertEqual(self.statuses(deposit), ["new"])

    def test_a_checkout_in_a_folder_for_packages_has_its_own_lines(self):
        self.repo = self.checkout("_deps/app", self.hosted)
        self.repo.commit({"src/util.c": "void bump(void) {\n  hits++;\n  total = 0;\n}\n"})
        root = self.repo.root.resolve()
        first, second = (written_logs.race(f"bump {root}/src/util.c:{line}") for line in (2, 3))
        self.adopt(first)
        self.assertEqual(self.statuses(first, second), ["known", "new"])
        self.assertEqual(self.statuses(written_logs.race(f"grow {root}/_deps/z/src/util.c:2")), ["new"])

    def test_retrying_amending_and_parallel_jobs_leave_a_pull_request_red(self):
        self.adopt(self.race("Account.deposit"))
        self.branch("topic")
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        wipe = self.race("Account.wipe", "Account.deposit")
        races = set()
        for suite in ("gcc", "clang", "gcc"):
            report = self.upload(wipe, args=["--suite", suite])["reports"][0]
            self.assertEqual((report["status"], report["reason"]), ("new", "unknown_site"))
            races.add(report["race"])
            self.repo.git("commit", "--amend", "-m", f"again {len(races)} {suite}")
        self.assertEqual(len(races), 1)
        self.repo.racebook("accept")
        self.assertEqual(self.statuses(wipe), ["known"])

    def test_accepting_the_baselines_run_leaves_a_pull_request_red(self):
        (race,) = self.adopt(self.race("Account.deposit"))
        self.branch("topic")
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        wipe = self.race("Account.wipe", "Account.deposit")
        self.upload(wipe)
        self.repo.git("checkout", "main")
        self.adopt(self.race("Account.deposit"), self.race("Audit.push"))
        self.repo.git("checkout", "topic")
        self.assertEqual(self.statuses(wipe, self.race("Audit.push")), ["new", "known"])
        self.repo.racebook("accept", race)
        self.assertEqual(self.statuses(wipe), ["known"])

    def test_a_modified_tree_and_a_merge_queue_are_no_baseline_runs(self):
        push = self.race("Audit.push")
        self.repo.write({"lib/guard.ml": "let modified = ()\n"})
        self.assertFalse(self.upload(push)["is_baseline"])
        commit = self.repo.commit()
        event = self.scratch / "event.json"
        event.write_text(json.dumps({"merge_group": {"base_ref": "refs/heads/main"}}))
        queue = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": "merge_group",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_REF": "refs/heads/gh-readonly-queue/main/pr-1-abc",
            "GITHUB_REF_NAME": "gh-readonly-queue/main/pr-1-abc",
            "GITHUB_SHA": commit,
        }
        for _ in range(2):
            run = self.upload(push, env=queue, args=["--project", "bank"])
            self.assertEqual((run["is_baseline"], run["base"], run["verdict"]), (False, "main", "fail"))
        self.branch("topic")
        self.assertEqual(self.statuses(push), ["new"])

    def test_a_force_push_takes_back_what_the_baseline_showed(self):
        self.upload()
        self.edit("lib/account.ml", "let read", NEW_WRITER)
        wipe = self.race("Account.wipe")
        self.upload(wipe)
        self.branch("topic")
        self.assertEqual(self.statuses(wipe), ["known"])
        self.branch("main", "main~1")
        self.edit("lib/audit.ml")
        self.upload()
        self.repo.git("checkout", "topic")
        self.assertEqual(self.statuses(wipe), ["new"])

    def test_a_rare_side_passes_only_in_unchanged_code(self):
        (race,) = self.adopt(self.race("Account.deposit"))
        self.edit("lib/audit.ml")
        run = self.upload(self.race("Account.read", "Account.deposit"))
        self.assertEqual(
            [(r["race"], r["status"], r["reason"]) for r in run["reports"]], [(race, "known", "rare_side")]
        )
        self.assertIn("rare side", run["warnings"][0])
        for changed in ("test/main.ml", "lib/account.ml"):
            self.branch("topic")
            self.edit(changed)
            self.assertEqual(self.statuses(self.race("Account.reset", "Account.deposit")), ["new"], changed)
        # On the baseline the code is compared with what was accepted, not with the commit before.
        self.branch("main", "topic")
        self.upload()
        self.assertEqual(self.statuses(self.race("Account.reset", "Account.deposit")), ["new"])

    def test_a_changed_thread_creation_is_changed_code(self):
        self.adopt(self.race("Account.deposit"))
        self.branch("topic")
        self.edit("lib/guard.ml")
        spawn = (
            f"  Thread T1 (tid=8, running) created by main thread at:\n{written_logs.stack(self.frame('Guard.set'))}"
        )
        rare = self.race("Account.read", "Account.deposit")
        self.assertEqual(self.statuses(rare, rare.replace("SUMMARY", spawn + "SUMMARY")), ["known", "new"])

    def test_generated_code_is_never_taken_for_unchanged(self):
        self.repo.commit({"lib/stubs.c": "void poke(void) {\n  cell = 1;\n}\n"})
        poke = ["poke lib/stubs.c:2"]
        self.adopt(self.race("Account.deposit"), self.race(poke))
        runner = "camlDune__exe__Runner.entry lib/.bank.inline-tests/runner.ml-gen:1"
        reports = [
            self.race(["camlBank__Table.fill_3 lib/table.ml:2"], "Account.deposit"),
            self.race(["fill /ci/build/table.c:2"], poke),
            self.race(["Account.read", runner], "Account.deposit"),
        ]
        self.assertEqual(self.statuses(*reports), ["new", "new", "known"])

    def test_a_wholly_new_race_in_unchanged_code_fails_and_is_called_old(self):
        self.adopt(self.race("Account.deposit"))
        report = self.upload(self.race("Audit.push"))["reports"][0]
        self.assertEqual(report["status"], "new")
        self.assertIn("probably old", report["why"])
        self.edit("lib/audit.ml")
        self.assertNotIn("probably old", self.upload(self.race("Audit.size"))["reports"][0]["why"])

    def test_a_new_connection_fails_until_it_is_accepted(self):
        older, younger = self.adopt(self.race("Account.deposit"), self.race("Account.read"))
        self.branch("topic")
        self.edit("test/main.ml")
        both = self.race("Account.deposit", "Account.read")
        self.assertEqual(self.upload(both)["reports"][0]["reason"], "unknown_connection")
        self.assertEqual(self.show(younger)["id"], younger)
        self.branch("main", "topic")
        for _ in range(2):
            self.assertEqual(self.statuses(both), ["new"])
        self.assertEqual(self.show(younger)["id"], older)
        self.repo.racebook("accept", younger)
        self.assertEqual(self.statuses(both), ["known"])

    def test_the_merge_that_a_failing_connection_causes_does_not_pass_its_retry(self):
        older, _ = self.adopt(self.race("Account.deposit"), self.race("Audit.push"))
        self.edit("test/main.ml")
        self.assertEqual(self.adopt(self.race("Account.deposit")), [older])
        for _ in range(2):
            self.assertEqual(self.statuses(self.race("Account.deposit", "Audit.push")), ["new"])

    def test_a_connection_with_a_race_accepted_without_code_fails_its_retry(self):
        self.hosted.request("POST", "/api/v1/projects/bank/runs", self.race("Audit.push").encode())
        self.repo.racebook("accept")
        self.upload(self.race("Audit.push"))
        self.adopt(self.race("Account.deposit"))
        for _ in range(2):
            self.assertEqual(self.statuses(self.race("Account.deposit", "Audit.push")), ["new"])

    def test_accepting_a_pull_requests_connection_merges_its_races(self):
        older, younger = self.adopt(self.race("Account.deposit"), self.race("Account.read"))
        both = self.race("Account.deposit", "Account.read")
        self.branch("topic")
        self.assertEqual(self.upload(both)["reports"][0]["reason"], "rare_connection")
        self.edit("test/main.ml")
        both = self.race("Account.deposit", "Account.read")
        self.adopt(both)
        self.assertEqual((self.statuses(both), self.show(younger)["id"]), (["known"], older))

    def test_accepting_a_connection_with_a_fixed_race_ends_the_failure(self):
        _, fixed = self.adopt(self.race("Account.deposit"), self.race("Account.read"))
        self.repo.racebook("resolve", fixed)
        self.branch("topic")
        self.edit("test/main.ml")
        both = self.race("Account.deposit", "Account.read")
        self.adopt(both)
        self.assertEqual(self.statuses(both), ["known"])

    def test_the_same_log_is_judged_afresh_and_counted_once(self):
        log = self.race("Account.deposit")
        first = self.repo.upload(log, expect=66)
        self.assertEqual(self.repo.upload(log, expect=66)["id"], first["id"])
        self.assertIn("single run", self.repo.json("accept")["warnings"][0])
        self.assertEqual(self.repo.upload(log)["races"][0]["report_count"], 1)
        stored = self.hosted.request("GET", f"/api/v1/projects/bank/runs/{first['id']}").json
        self.assertEqual((stored["verdict"], stored["reports"][0]["status"]), ("fail", "new"))

    def test_a_known_site_with_a_new_caller_passes_with_a_warning(self):
        self.adopt(self.race("Account.deposit"))
        self.branch("topic")
        self.edit("test/main.ml", "let second", "let third () =\n  Bank.Account.deposit 2; ()\n\nlet second")
        self.assertEqual(self.upload(self.race("Account.deposit"))["warnings"], [])
        run = self.upload(self.race(["Account.deposit", "Main.third"]))
        self.assertEqual(run["verdict"], "pass")
        self.assertRegex(run["warnings"][0], "new caller.*Main.third")

    def test_a_deadlock_is_the_set_of_its_places(self):
        deposit, read, push = (self.frame(name) for name in ("Account.deposit", "Account.read", "Audit.push"))
        (known,) = self.adopt(written_logs.deadlock(deposit, read))
        logs = [written_logs.deadlock(read, deposit), written_logs.deadlock(deposit, push), self.race("Account.read")]
        reports = self.upload(*logs)["reports"]
        self.assertEqual([report["status"] for report in reports], ["known", "new", "new"])
        self.assertEqual([report["race"] == known for report in reports], [True, False, False])

    def test_thousands_of_deadlocks_that_share_a_place_keep_their_ids(self):
        log = "".join(written_logs.deadlock("outer a.c:1", f"inner{n} b.c:{n + 1}") for n in range(1500))
        runs = [self.hosted.request("POST", "/api/v1/projects/bare/runs", f"{n}\n{log}".encode()).json for n in (1, 2)]
        first, second = ([report["race"] for report in run["reports"]] for run in runs)
        self.assertEqual((len(set(first)), second), (1500, first))

    def test_an_address_without_a_symbol_vouches_only_for_its_own_stack(self):
        def called_from(offset):
            return written_logs.race(["<null> <null>"] * 2).replace("app+0x20", f"app+{offset}")

        self.adopt(called_from("0x500"))
        self.assertEqual(self.statuses(called_from("0x500"), called_from("0x600")), ["known", "new"])

    def test_domains_that_leave_no_frame_are_told_by_where_they_were_spawned(self):
        def spawned_in(name):
            spawn = f"  Thread T1 (tid=8, running) created by main thread at:\n{written_logs.stack(self.frame(name))}"
            race = written_logs.race(["camlStdlib__Queue.add_2 queue.ml:45", "camlStdlib__Domain.body_7 domain.ml:266"])
            return race.replace("by main thread:", "by thread T1:").replace("SUMMARY", spawn + "SUMMARY")

        self.adopt(spawned_in("Main.first"))
        self.assertEqual(self.statuses(spawned_in("Main.first"), spawned_in("Main.second")), ["known", "new"])

    def test_accepting_a_report_without_stacks_covers_no_other(self):
        lost = "  Write of size 8 at 0x%d by thread T1:\n    [failed to restore the stack]\n\n"
        self.adopt(written_logs.report("data race", lost % 10))
        self.assertEqual(self.statuses(written_logs.report("data race", lost % 20)), ["new"])

    def test_without_source_a_function_is_known_as_often_as_it_has_sites(self):
        def post(*frames):
            log = "".join(written_logs.race(frame) for frame in frames)
            run = self.hosted.request("POST", "/api/v1/projects/bare/runs", log.encode()).json
            self.assertIn("function name alone", run["warnings"][0])
            return [(report["race"], report["status"]) for report in run["reports"]]

        before = post("camlA.f_1 a.ml:10", "camlA.f_1 a.ml:11", "camlA.fun_5 <null>")
        self.hosted.request("POST", "/api/v1/projects/bare/triage", {"action": "accept"})
        known = [(race, "known") for race, _ in before]
        self.assertEqual(post("camlA.f_2 a.ml:11", "camlA.f_2 a.ml:12", "camlA.fun_6 <null>"), known)
        self.assertEqual([status for _, status in post("camlA.fun_6 <null>", "camlA.fun_7 <null>")], ["new", "new"])
        third = post("camlA.f_2 a.ml:20", "camlA.f_2 a.ml:21", "camlA.f_2 a.ml:30")
        self.assertEqual([status for _, status in third], ["known", "known", "new"])

    def test_without_source_a_second_deadlock_in_known_functions_is_new(self):
        def post(*lines):
            log = "".join(written_logs.deadlock(f"give a.c:{give}", f"take a.c:{take}") for give, take in lines)
            run = self.hosted.request("POST", "/api/v1/projects/bare/runs", log.encode()).json
            return [report["status"] for report in run["reports"]]

        post((10, 30))
        self.hosted.request("POST", "/api/v1/projects/bare/triage", {"action": "accept"})
        self.assertEqual(post((12, 33)), ["known"])
        self.assertEqual(post((10, 30), (15, 35)), ["known", "new"])
        self.assertEqual(post((11, 31), (16, 36)), ["known", "new"])

    def test_a_site_accepted_without_lines_gains_them_and_then_covers_no_other_line(self):
        (race,) = self.adopt(self.race(["camlBank__Account.deposit_9 <null>"]))
        self.assertEqual(
            [(r["race"], r["status"]) for r in self.upload(self.race("Account.deposit"))["reports"]], [(race, "known")]
        )
        self.edit("lib/account.ml", "  balance := !balance + amount", "  count := 1;\n  balance := !balance + amount")
        self.assertEqual(self.statuses(self.race("Account.deposit")), ["new"])

    def test_any_order_of_the_same_reports_gives_the_same_grouping(self):
        shop = self.checkout("shop", self.hosted)
        shop.commit_folder(SHOP / "src/base")
        log = (shop_log("base.1") + shop_log("base.short-history.1") + shop_log("base.2")).decode()
        reports = re.findall(r"^WARNING.*?^SUMMARY.*?\n", log, re.MULTILINE | re.DOTALL)
        groupings = []
        for seed in range(6):
            order = random.Random(seed).sample(range(len(reports)), len(reports))
            run = shop.upload("".join(reports[i] for i in order), "--project", f"order{seed}", expect=66)
            groupings.append({i: report["race"] for i, report in zip(order, run["reports"])})
        self.assertGreaterEqual(len(set(groupings[0].values())), 14)
        self.assertEqual(groupings, [groupings[0]] * len(groupings))
