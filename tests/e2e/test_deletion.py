"""Deleting a run, and deleting or renaming a project."""

# ctest labels: server

import json
import sqlite3
from contextlib import closing
from unittest.mock import ANY

import programs
from bank import BankCase
from hosting import P, HostingCase, race_log
from support import SERVER, SHOP, call, shop_log

RACY, FIXED = "balance := !balance + amount", "Atomic.fetch_and_add safe amount |> ignore"


def row_counts(data):
    with closing(sqlite3.connect(f"file:{data}/racebook.db?mode=ro", uri=True)) as db:
        tables = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'").fetchall()
        counts = {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}
    return {name: count for name, count in counts.items() if not name.startswith("sqlite_")}


class Runs(BankCase):
    def setUp(self):
        super().setUp()
        self.deposit, self.push = self.race("Account.deposit"), self.race("Audit.push")

    def api(self, method, path, body=None):
        return self.hosted.request(method, f"/api/v1/projects/bank{path}", body)

    def delete(self, run, query=""):
        reply = self.api("DELETE", f"/runs/{run['id']}{query}")
        self.assertEqual(reply.status, 200, reply.body)
        call(self.scratch, SERVER, "check", "--data", self.hosted.data, env=self.env)
        return reply.json

    def races(self):
        return {race["id"]: self.show(race["id"]) for race in self.api("GET", "/races").json["races"]}

    def test_afterwards_all_is_as_if_the_run_had_never_come(self):
        self.adopt(self.deposit)
        self.upload()
        races, project, counts = self.races(), self.api("GET", "").json, row_counts(self.hosted.data)
        for branch in ("main", "topic"):
            with self.subTest(branch):
                self.branch(branch)
                run = self.upload(self.deposit, self.push, self.race("Account.read", "Account.deposit"))
                stored = row_counts(self.hosted.data)
                self.assertFalse(self.delete(run, "?dry_run=1")["deleted"])
                self.assertEqual(row_counts(self.hosted.data), stored)
                answer = self.delete(run)
                self.assertEqual((answer["forgotten_count"], answer["lost_decisions"]), (1, []))
                self.assertEqual((self.races(), self.api("GET", "").json), (races, project))
                self.assertEqual(self.api("GET", "/races?q=push").json["races"], [])
                self.assertEqual(row_counts(self.hosted.data), counts | {"deleted_baseline_run": 1, "content": ANY})
        # A link to a deleted run must not lead to another.
        self.assertEqual(self.upload(self.push)["id"], "5")
        self.assertEqual(len(self.api("GET", "/races?q=push").json["races"]), 1)
        self.assertEqual([self.api(method, "/runs/4").status for method in ("GET", "DELETE")], [404, 404])
        self.assertEqual(self.api("DELETE", "/runs/latest").status, 400)

    def test_what_other_runs_showed_too_keeps_its_report_decisions_and_rate(self):
        first = self.upload(self.push, self.deposit)
        self.repo.racebook("accept")
        self.edit("lib/guard.ml")
        self.upload()
        self.edit("lib/guard.ml")
        (race,) = self.upload(self.deposit)["races"]
        self.upload()
        before = self.show(race["id"])
        (lost,) = self.delete(first)["lost_decisions"]
        self.assertEqual((lost["race"], lost["actions"]), (first["reports"][0]["race"], ["accept"]))
        (after,) = self.races().values()
        self.assertEqual((after["report"]["run"], after["report"]["raw"]), ("3", before["report"]["raw"]))
        self.assertEqual((after["history"], after["tests"]), (before["history"], before["tests"]))
        self.assertTrue(after["tests"])
        self.assertEqual([(rate["hits"], rate["runs"]) for rate in after["rates"]], [(1, 2)])
        self.assertEqual(self.statuses(self.deposit, self.push), ["known", "new"])

    def test_a_decision_about_a_forgotten_part_of_a_race_is_named(self):
        (race,) = self.adopt(self.deposit)
        self.edit("lib/account.ml")
        side = self.race("Account.read", "Account.deposit")
        run = self.upload(side, self.push)
        self.repo.racebook("accept")
        self.repo.racebook("merge", race, run["reports"][1]["race"])
        (lost,) = self.delete(run)["lost_decisions"]
        self.assertEqual((lost["race"], lost["actions"]), (race, ["accept", "merge"]))
        self.assertEqual(len(self.show(race)["sites"]), 1)
        self.assertEqual(self.statuses(self.race("Account.deposit"), self.push), ["known", "new"])

    def test_a_repeat_takes_over_the_log(self):
        first = self.repo.upload(self.deposit, expect=66)
        self.repo.racebook("accept")
        repeat = self.repo.upload(self.deposit)
        self.assertEqual(repeat["repeat_of"], "1")
        self.assertIn("Run 2 has the same log, and keeps it.", self.delete(first)["warnings"])
        self.assertEqual(self.api("GET", "/runs/2/log").body.decode(), self.deposit)
        (race,) = self.races().values()
        self.assertEqual((race["report_count"], bool(race["report"])), (1, True))
        self.assertEqual(self.delete(repeat)["forgotten_count"], 1)
        self.assertEqual((self.races(), self.statuses(self.deposit)), ({}, ["new"]))

    def test_the_baseline_no_longer_vouches_for_what_only_the_run_showed_there(self):
        self.upload(self.deposit)
        run = self.upload(self.deposit, self.push)
        self.branch("topic")
        self.edit("lib/guard.ml")
        self.assertEqual(self.statuses(self.deposit, self.push), ["known", "known"])
        self.assertIn("not known to be on main", self.delete(run)["warnings"][0])
        self.assertEqual(self.statuses(self.deposit, self.push), ["known", "new"])

    def test_a_race_that_left_the_baseline_still_fails_without_the_run_that_told_so(self):
        self.upload(self.deposit, self.push)
        self.edit("lib/account.ml", RACY, FIXED)
        run = self.upload()
        self.branch("topic")
        self.edit("lib/account.ml", FIXED, RACY)
        self.assertEqual(self.statuses(self.deposit, self.push), ["new", "known"])
        self.delete(run)
        self.assertEqual(self.statuses(self.deposit, self.push), ["new", "known"])

    def test_a_revert_does_not_become_unchanged_code(self):
        self.adopt(self.deposit)
        self.edit("test/main.ml", "deposit 1", "deposit 2")
        run = self.upload(self.deposit)
        self.branch("topic")
        self.edit("test/main.ml", "deposit 2", "deposit 1")
        side = self.race("Account.read", "Account.deposit")
        self.assertEqual(self.statuses(side), ["new"])
        self.delete(run)
        self.assertEqual(self.statuses(side), ["new"])

    def test_a_fix_outlives_the_only_run_of_its_race_and_a_regression_goes_with_its_own(self):
        first = self.upload(self.deposit)
        self.repo.racebook("accept")
        race = first["races"][0]["id"]
        self.edit("lib/account.ml", RACY, FIXED)
        self.upload()
        self.repo.racebook("resolve", race)
        self.assertIn(f"Race {race} stays", " ".join(self.delete(first)["warnings"]))
        fixed = self.show(race)
        self.assertEqual((fixed["state"], fixed["report"], fixed["last_seen"]), ("fixed", None, None))
        self.assertIn("fixed", self.repo.racebook("show", race).stdout)

        self.edit("lib/account.ml", FIXED, RACY)
        returns = [self.upload(self.deposit), self.upload(self.deposit)]
        self.delete(returns[0])
        self.assertEqual(self.show(race)["state"], "open")
        self.delete(returns[1])
        self.assertEqual([self.show(race)[key] for key in ("state", "history")], ["fixed", fixed["history"]])
        self.assertEqual(self.statuses(self.deposit), ["regressed"])


class Projects(HostingCase):
    def setUp(self):
        super().setUp()
        self.hosted = self.server()

    def fill(self, name):
        """Gives a project runs, sources, a binary, decisions, a rule and settings."""
        shop = self.checkout(name, self.hosted)
        shop.commit_folder(SHOP / "src/base")
        race = shop.upload(shop_log("base.1"), expect=66)["races"][0]["id"]
        shop.racebook("accept")
        shop.racebook("ignore", race, "--reason", "harmless")
        shop.racebook("ignore", "--inside", "Re", "--reason", "theirs")
        shop.racebook("symbols", self.program)
        self.admin("project", "--project", name, "--public", "--webhook", f"{self.hosted.url}/hook")
        return shop

    def test_a_deleted_project_leaves_nothing_and_takes_nothing_of_another(self):
        self.program = programs.compile_c(self.scratch, "app", programs.RACY)
        self.fill("kept")
        counts, files = row_counts(self.data), sorted((self.data / "binaries").iterdir())
        shop = self.fill("shop")
        self.assertGreater(sum(count > counts[name] for name, count in row_counts(self.data).items()), 20)
        own, both = self.token("admin"), self.token("admin", "--project", "kept")
        stored = row_counts(self.data)

        preview = self.admin("delete-project", "--project", "shop", expect=1)
        self.assertRegex(preview.stdout, r"would delete the project shop with 1 run, \d+ races, 1 binary")
        self.assertIn("add --yes", preview.stderr)
        self.assertEqual(row_counts(self.data), stored)
        self.assertIn("Revoked 1 token", self.admin("delete-project", "--project", "shop", "--yes").stdout)
        self.assertEqual(row_counts(self.data), counts | {"token": 2, "token_project": 1})
        self.assertEqual(sorted((self.data / "binaries").iterdir()), files)
        self.admin("check")

        # Its name is free, and opens nothing to the old tokens.
        shop.upload(shop_log("base.1"), env={"RACEBOOK_TOKEN": self.token("upload")}, expect=66)
        self.assertEqual([self.hosted.request("GET", P, token=token).status for token in (own, both)], [401, 403])
        for name, token in (("kept", both), ("shop", self.token("read"))):
            found = self.ok(self.hosted.request("GET", f"/api/v1/projects/{name}/races?q=shelf.ml", token=token))
            self.assertEqual(len(found["races"]), 1)

    def test_a_renamed_project_keeps_its_races_and_tokens(self):
        token = self.token("admin")
        self.token("read", project="taken")
        race = self.ok(self.hosted.request("POST", f"{P}/runs", race_log("a"), token))["races"][0]["id"]
        for name, status in (("taken", 409), (" ", 400), ("..", 400), ("a\tb", 400), (7, 400), ("x" * 256, 413)):
            self.assertEqual(self.hosted.request("POST", f"{P}/rename", {"name": name}, token).status, status, name)
        done = self.admin("rename-project", "--project", "shop", "acme/café")
        self.assertIn("Renamed shop to acme/café", done.stdout)
        self.ok(self.hosted.request("GET", f"/api/v1/projects/acme%2Fcaf%C3%A9/races/{race}", token=token))
        stale = self.hosted.request("POST", f"{P}/runs", race_log("a"), token)
        self.assert_refused(stale, 403, "for the project acme/café, not for shop")
        self.assertIn("no project shop", self.admin("rename-project", "--project", "shop", "other", expect=1).stderr)

    def test_an_upload_that_is_under_way_does_not_bring_a_project_back(self):
        self.ok(self.hosted.request("POST", f"{P}/runs", race_log("a")))
        upload = self.ok(self.hosted.request("POST", f"{P}/uploads", b'{"format":1,"parts":[]}\n'))["upload"]
        wire = self.wire(self.hosted).begin_body("POST", f"{P}/runs", len(race_log("b")))
        self.ok(self.hosted.request("DELETE", P))
        wire.socket.sendall(race_log("b"))
        self.assert_refused(wire.reply(), 409, "just been deleted")
        self.assert_refused(self.hosted.request("POST", f"{P}/uploads/{upload}/finish", {}), 404, "send it again")
        self.assert_refused(self.hosted.request("DELETE", P), 404, "no project shop")

    def test_the_command_shows_what_a_run_takes_with_it_before_it_deletes(self):
        race = self.ok(self.hosted.request("POST", f"{P}/runs", race_log("a", "b")))["races"][0]["id"]
        self.ok(self.hosted.request("POST", f"{P}/triage", {"action": "ignore", "races": [race], "note": "harmless"}))
        command = ("delete-run", "--project", "shop")
        self.assertIn("is a number", self.admin(*command, "..", "--yes", expect=2).stderr)
        self.assertEqual(
            self.admin(*command, "1", expect=1).stdout,
            "This would delete run 1, and forget 2 races that only it showed.\n"
            f"These decisions would go with it:\n  race {race}: ignore\n",
        )
        self.assertTrue(json.loads(self.admin(*command, "1", "--yes", "--json").stdout)["deleted"])
        self.assertIn('no run "1"', self.admin(*command, "1", "--yes", expect=1).stderr)
