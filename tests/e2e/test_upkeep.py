"""Backup and restore, check, and retention."""

# ctest labels: server

import hashlib
import http.client
import json
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from bank import BankCase
from hosting import P, HostingCase, race_log, wait_for
from programs import CLEAN, compile_c
from support import SHOP, shop_log

DAY = 24 * 60 * 60


def noise(seed, size):
    """Text that compresses to about half."""
    return random.Random(seed).randbytes(size // 2).hex("\n", 40).encode() + b"\n"


class UpkeepCase(HostingCase):
    def setUp(self):
        super().setUp()
        self.racebook = self.server()
        self.repository = self.checkout(server=self.racebook)

    def push(self, version, log, expect=None):
        self.repository.commit_folder(SHOP / "src" / version)
        return self.repository.upload(shop_log(log), "--project", "shop", expect=expect)

    def put_binary(self, number):
        """Returns its path in the API and its bytes."""
        build_id = f"{number:040x}"
        flags = [f"-Wl,--build-id=0x{build_id}"]
        contents = compile_c(self.scratch, "program", CLEAN, flags=flags, sanitize=None).read_bytes()
        self.ok(self.racebook.request("PUT", f"{P}/binaries/{build_id}", contents))
        return f"{P}/debuginfod/buildid/{build_id}/executable", contents

    def races(self, server):
        """Every race with its details, the server's address left out."""
        listed = self.ok(server.request("GET", f"{P}/races?limit=1000"))["races"]
        self.assertTrue(listed)
        details = (server.request("GET", f"{P}/races/{race['id']}").body.decode() for race in listed)
        return [json.loads(text.replace(server.url, "")) for text in details]


class Backup(UpkeepCase):
    def test_a_backup_made_under_load_can_be_served(self):
        run = self.push("base", "base.1")
        self.repository.racebook("accept", "--project", "shop")
        binary_path, binary = self.put_binary(1)
        is_over, acknowledged = threading.Event(), []

        def keep_uploading():
            while not is_over.is_set():
                path = f"/api/v1/projects/busy/runs?suite={len(acknowledged)}"
                acknowledged.append(self.ok(self.racebook.request("POST", path, race_log("a"))))

        copy = self.scratch / "copy"
        with ThreadPoolExecutor() as pool:
            uploader = pool.submit(keep_uploading)
            try:
                before = wait_for(lambda: len(acknowledged), "an upload")
                self.admin("backup", copy)
            finally:
                is_over.set()
        uploader.result()
        self.assertIn("not empty", self.admin("backup", copy, expect=1).stderr)
        races = self.races(self.racebook)
        self.assertEqual(self.racebook.stop(), 0)
        shutil.rmtree(self.data)

        self.admin("check", data=copy)
        restored = self.server(data="copy")
        self.assertEqual(self.races(restored), races)
        self.assertEqual(restored.request("GET", binary_path).body, binary)
        self.assertEqual(restored.request("GET", f"{P}/runs/{run['id']}/log").body, shop_log("base.1"))
        self.ok(restored.request("GET", f"/api/v1/projects/busy/runs/{acknowledged[before - 1]['id']}"))
        self.checkout(server=restored).upload(shop_log("base.1"), "--project", "shop", "--suite", "again", expect=0)

    def test_check_finds_no_fault_after_people_have_regrouped_races(self):
        run = self.push("base", "base.1")
        self.repository.racebook("accept", "--project", "shop")
        self.repository.upload(shop_log("base.1"), "--project", "shop")
        first, second = run["races"][:2]
        site = second["sites"][0]
        for route, body in (
            ("triage", {"action": "merge", "races": [first["id"], second["id"]]}),
            ("triage", {"action": "split", "races": [first["id"]], "site": site["id"]}),
            ("rules", {"type": "skip", "name": site["function"]}),
        ):
            self.ok(self.racebook.request("POST", f"{P}/{route}", body))
            self.admin("check")

    def test_check_names_each_kind_of_damage(self):
        self.push("base", "base.1")
        _, binary = self.put_binary(1)
        self.racebook.stop()
        sound = self.scratch / "sound"
        shutil.copytree(self.data, sound)
        self.admin("check")
        of_another_build = binary.replace(b"GNU\0" + (1).to_bytes(20, "big"), b"GNU\0" + (2).to_bytes(20, "big"))

        def overwrite_a_page():
            ((page,),) = self.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'site_by_path'")
            with open(self.data / "racebook.db", "r+b") as database:
                database.seek((page - 1) * 4096)
                database.write(b"\xff" * 4096)

        for damage, words in (
            (lambda: (self.data / "binaries/1").unlink(), "is missing"),
            (lambda: (self.data / "binaries/1").write_text("short"), "wrong size"),
            (lambda: (self.data / "binaries/1").write_bytes(bytes(len(binary))), "cannot be read"),
            (lambda: (self.data / "binaries/1").write_bytes(of_another_build), "wrong build id"),
            (lambda: self.sql("UPDATE log_piece SET packed = substr(packed, 1, 100)"), "log of run"),
            (lambda: self.sql("UPDATE content SET hash = 'f' || hash WHERE id = 1"), "source or tree"),
            (lambda: self.sql("UPDATE sample SET packed = x'00' WHERE id = 1"), "sample row 1"),
            (lambda: self.sql("DELETE FROM sample WHERE id = 1"), "sample row 2"),
            (lambda: self.sql("DELETE FROM sample"), "lost a sample"),
            (lambda: self.sql("DELETE FROM hit WHERE number = 0"), "do not add up"),
            (lambda: self.sql("DELETE FROM series"), "missing series"),
            (overwrite_a_page, "database"),
        ):
            with self.subTest(words):
                shutil.rmtree(self.data)
                shutil.copytree(sound, self.data)
                damage()
                done = self.admin("check", expect=1)
                self.assertIn(words, done.stdout + done.stderr)

    def test_a_download_that_breaks_off_is_logged_with_its_cause(self):
        self.push("base", "base.1")
        self.racebook.stop()
        self.sql("UPDATE log_piece SET packed = substr(packed, 1, 100)")
        server = self.server()
        self.assertRaises(http.client.IncompleteRead, server.request, "GET", f"{P}/runs/1/log")
        server.stop()
        self.assertRegex(server.log.read_text(), r"/runs/1/log 200 .* error: .*log")


class Retention(UpkeepCase):
    def let_days_pass(self, days):
        """Restarts the server, as the test must not write beside it."""
        self.assertEqual(self.racebook.stop(), 0)
        for table, column in (("run", "created_at"), ("content", "created_at"), ("binary", "used_at")):
            self.sql(f"UPDATE {table} SET {column} = {column} - {days * DAY}")
        self.racebook = self.server()
        self.repository = self.checkout(server=self.racebook)

    def retention(self, *args):
        return json.loads(self.admin("retention", "--json", *args).stdout)

    def bytes_on_disk(self):
        return sum(path.stat().st_size for path in self.data.rglob("*") if path.is_file())

    def has_log(self, run):
        return self.ok(self.racebook.request("GET", f"{P}/runs/{run['id']}"))["has_log"]

    def verdicts(self, run):
        stored = self.ok(self.racebook.request("GET", f"{P}/runs/{run['id']}"))
        return [(report["race"], report["status"]) for report in stored["reports"]]

    def test_age_takes_logs_and_binaries_and_leaves_what_races_need(self):
        runs = [self.push("base", f"base.{n}") for n in (1, 2, 3)]
        runs.append(self.push("shifted", "shifted.1"))
        self.repository.racebook("accept", "--project", "shop", *{race["id"] for run in runs for race in run["races"]})
        runs.append(self.push("reformatted", "reformatted.1"))
        binary_path, _ = self.put_binary(1)
        unused = noise(0, 200000)
        unused_hash = hashlib.blake2b(unused, digest_size=16).hexdigest()
        self.ok(self.racebook.request("PUT", f"{P}/sources/{unused_hash}", unused))
        self.let_days_pass(40)
        young_binary_path, _ = self.put_binary(2)
        young = self.ok(self.racebook.request("POST", f"{P}/runs", race_log("young")))
        races = self.races(self.racebook)
        verdicts = self.verdicts(runs[0])
        self.assertTrue(any(race["report"]["accesses"][0]["source"] for race in races))
        self.assertEqual(self.retention("--keep-days", "50")["removed"]["logs"], 0)

        removed = self.retention("--keep-days", "30")["removed"]
        self.assertEqual((removed["logs"], removed["binaries"]), (len(runs), 1))
        self.assertGreater(removed["samples"], 0)
        self.assertEqual(self.sql(f"SELECT count(*) FROM content WHERE hash = '{unused_hash}'"), [(0,)])
        self.assertEqual([self.has_log(run) for run in (runs[-1], young)], [False, True])
        statuses = [self.racebook.request("GET", path).status for path in (binary_path, young_binary_path)]
        self.assertEqual((statuses, len(list((self.data / "binaries").iterdir()))), ([404, 200], 1))
        self.assertEqual(self.races(self.racebook), races)
        self.assertEqual(self.verdicts(runs[0]), verdicts)
        self.admin("regroup")
        self.assertEqual(self.races(self.racebook), races)
        self.admin("check")
        again = self.push("shifted", "shifted.1")
        self.assertEqual({report["status"] for report in again["reports"]}, {"known"})

    def test_a_sample_stays_while_another_is_packed_against_it(self):
        both = self.ok(self.racebook.request("POST", f"{P}/runs", race_log("a") + race_log("b")))
        self.let_days_pass(40)
        # The model's own pair has moved on to a later sample.
        self.racebook.stop()
        self.sql("UPDATE pair SET sample = 2")
        self.assertEqual(self.sql("SELECT id, model FROM sample"), [(1, None), (2, 1)])
        self.racebook = self.server()
        self.assertEqual(self.retention("--keep-days", "30")["removed"]["logs"], 1)
        self.admin("check")
        self.assertEqual([bool(race["report"]) for race in self.races(self.racebook)], [True] * len(both["races"]))

    def test_size_frees_disk_oldest_first_and_the_server_keeps_to_it(self):
        def upload(seed):
            return self.ok(self.racebook.request("POST", f"{P}/runs", race_log("a") + noise(seed, 2 << 20)))

        runs = [upload(seed) for seed in range(6)]
        self.assertGreater(self.bytes_on_disk(), 6 << 20)
        self.retention("--max-size", "4M")
        self.assertLess(self.bytes_on_disk(), 4 << 20)
        self.assertEqual([self.has_log(run) for run in runs], [False] * 3 + [True] * 3)
        self.assertEqual(self.races(self.racebook)[0]["report_count"], 6)

        runs += [upload(seed) for seed in (6, 7)]
        self.let_days_pass(0)
        wait_for(lambda: not self.has_log(runs[3]) and self.bytes_on_disk() < 4 << 20, "the stored policy")
        self.assertTrue(self.has_log(runs[-1]))


class VerdictsAfterRetention(HostingCase, BankCase):
    """Each compares a run with code that no kept log, sample or site refers to."""

    def expire_everything(self):
        self.assertEqual(self.hosted.stop(), 0)
        for table in ("run", "content"):
            self.sql(f"UPDATE {table} SET created_at = created_at - {40 * DAY}")
        self.admin("retention", "--keep-days", "30")
        self.assertEqual(self.sql("SELECT count(*) FROM log"), [(0,)])
        self.admin("check")
        self.hosted = self.server()
        self.repo = self.checkout("bank", self.hosted)

    def reasons(self, *reports):
        return [(report["status"], report["reason"]) for report in self.upload(*reports)["reports"]]

    def test_a_branch_is_compared_with_where_it_left_the_baseline(self):
        self.adopt(self.race("Account.deposit"))
        fork = self.edit("test/main.ml")
        self.upload()
        self.edit("test/main.ml")
        self.upload()
        self.expire_everything()
        self.branch("topic", fork)
        self.edit("lib/audit.ml")
        self.assertEqual(self.reasons(self.race("Account.read", "Account.deposit")), [("known", "rare_side")])
        self.edit("lib/account.ml")
        self.assertEqual(self.reasons(self.race("Account.reset", "Account.deposit")), [("new", "unknown_site")])

    def test_a_race_is_accepted_at_the_code_that_last_showed_it(self):
        race = self.upload(self.race("Account.deposit"))["races"][0]["id"]
        self.branch("topic")
        shown_at = self.edit("test/main.ml")
        self.upload(self.race("Account.deposit"))
        self.edit("test/main.ml")
        self.upload()
        self.expire_everything()
        self.repo.racebook("accept", race)
        self.branch("main", shown_at)
        self.assertEqual(self.reasons(self.race("Account.read", "Account.deposit")), [("known", "rare_side")])

    def test_a_site_is_followed_from_the_code_that_it_was_accepted_at(self):
        self.adopt(self.race("Account.deposit"))
        self.branch("topic")
        self.edit("lib/audit.ml")
        self.upload()
        self.expire_everything()
        self.repo.git("mv", "lib/account.ml", "lib/ledger.ml")
        self.edit("lib/ledger.ml")
        self.assertEqual(self.statuses(self.race("Ledger.deposit"), self.race("Ledger.reset")), ["known", "new"])
