"""What each released version stored still opens, whole (tests/data/released)."""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from urllib.parse import quote

from support import ROOT, SERVER, SHOP, Case, call, shop_log

VERSIONS = sorted((ROOT / "tests/data/released").glob("[0-9]*"))
API = "/api/v1/projects/shop"


class Released(Case):
    def unpack(self, version):
        data = self.scratch / f"data{version.name}"
        data.mkdir()
        (data / "racebook.db").write_bytes(gzip.decompress((version / "racebook.db.gz").read_bytes()))
        return data

    def test_there_is_a_version(self):
        self.assertTrue(VERSIONS)

    def test_a_data_folder_keeps_its_races_decisions_logs_and_token(self):
        for version in VERSIONS:
            stored = json.loads((version / "contents.json").read_text())
            data = self.unpack(version)
            call(data, SERVER, "check", "--data", data, env=self.env)  # A backup is checked as it is.
            server = self.server(data=data.name)
            call(data, SERVER, "check", "--data", data, env=self.env)
            self.assertEqual(server.request("GET", f"{API}/races").status, 401)
            shop = self.checkout(f"{version.name}/shop", server)
            shop.env["RACEBOOK_TOKEN"] = stored["token"]
            races = {race["id"]: shop.json("show", race["id"]) for race in shop.json("list")["races"]}
            found = {
                name: {key: race[key] for key in ("kind", "state", "report_count")}
                | {"sites": [f"{site['file']}:{site['line']}" for site in race["sites"]]}
                | {"history": [entry["action"] for entry in race["history"]]}
                for name, race in races.items()
            }
            self.assertEqual(found, stored["races"])
            self.assertTrue(all(race["report"]["accesses"][0]["source"]["lines"] for race in races.values()))
            searched = server.request("GET", f"{API}/races?q=shelf.ml", token=stored["token"]).json["races"]
            self.assertEqual([race["id"] for race in searched], ["ef3c8a0a"])
            by_title = server.request("GET", f"{API}/races?q={quote(searched[0]['title'])}", token=stored["token"])
            self.assertEqual(by_title.json["races"], searched)
            self.assertIn(shop.json("show", stored["merged"])["id"], races)
            for project, access in stored.get("accesses", {}).items():
                (site,) = shop.json("list", "--project", project)["races"][0]["sites"]
                self.assertEqual([site[key] for key in ("line", "column", "expression", "data")], access)
            self.assertEqual(server.request("GET", f"{API}/runs/2/log", token=stored["token"]).body, shop_log("base.2"))
            shop.commit_folder(SHOP / "src/fixed")
            self.assertLessEqual({report["race"] for report in shop.upload(shop_log("fixed.1"))["reports"]}, set(races))

    def test_an_upgrade_leaves_no_trigger_that_sqlite_3_37_cannot_parse(self):
        def triggers(data):
            self.server(data=data.name)
            with closing(sqlite3.connect(f"file:{data}/racebook.db?mode=ro", uri=True)) as db:
                return dict(db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"))

        fresh = triggers(self.scratch / "fresh")
        self.assertIn("json_extract", fresh["run_awaits"])
        self.assertNotIn("->>", str(fresh))
        for version in VERSIONS:
            self.assertEqual(triggers(self.unpack(version)), fresh)

    def test_a_baseline_file_still_tells_old_races_from_new(self):
        for version in VERSIONS:
            shop = self.checkout(f"{version.name}/shop")
            shop.commit_folder(SHOP / "src/pr-same-function")
            run = shop.upload(shop_log("pr-same-function.1"), "--baseline", version / "racebook.baseline", expect=66)
            self.assertEqual([race["sites"][0]["line"] for race in run["races"] if race["status"] == "new"], [21])
            self.assertEqual([race["status"] for race in run["races"]].count("ignored"), 1)

    def test_a_baseline_file_is_rewritten_once_and_loses_nothing(self):
        for version in VERSIONS:
            shop = self.checkout(f"{version.name}/shop")
            shop.commit_folder(SHOP / "src/base")
            text = (version / "racebook.baseline").read_text()
            shop.commit({"racebook.baseline": text})

            def verdicts():
                run = shop.upload(shop_log("base.1"), "--data", tempfile.mkdtemp(dir=self.scratch))
                return [(report["race"], report["status"]) for report in run["reports"]]

            before = verdicts()
            self.assertEqual("rewritten whole in format 2" in shop.racebook("accept").stderr, "format\t1" in text)
            self.assertEqual(verdicts(), before)
            self.assertNotIn("format", shop.racebook("accept").stderr)
