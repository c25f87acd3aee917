"""Nothing is lost: kill -9, a full disk, a read-only folder, a locked or a strange database.

RACEBOOK_KILLS sets how often the server is killed, and RACEBOOK_SEED when.
"""

# ctest labels: server

import ctypes
import http.client
import itertools
import json
import os
import random
import resource
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import written_logs
from hosting import P, HostingCase, race_log
from support import Server, write

KILLS = int(os.environ.get("RACEBOOK_KILLS", 8))
SEED = int(os.environ.get("RACEBOOK_SEED", 1))
UPLOADERS = 4
REPORTS_PER_RUN = 40


def obey_permissions():
    """Takes from root the right to write anywhere. For other users it fails, and is not needed."""
    capbset_drop, dac_override = 24, 1
    ctypes.CDLL(None).prctl(capbset_drop, dac_override, 0, 0, 0)


class Kills(HostingCase):
    def upload(self, server, number):
        """Returns the run's id. Odd numbers go as a conversation, even ones as a single POST."""
        log = race_log(*(f"work_{(number + n) % 100}" for n in range(REPORTS_PER_RUN)))
        if number % 2 == 0:
            return self.ok(server.request("POST", f"{P}/runs?commit={number:040x}", log))["id"]
        parts = [{"type": "log", "name": "log", "size": len(log)}]
        envelope = {"format": 1, "key": f"{number:032x}", "commit": f"{number:040x}", "parts": parts}
        begun = self.ok(server.request("POST", f"{P}/uploads", json.dumps(envelope).encode() + b"\n" + log))
        return self.ok(server.request("POST", f"{P}/uploads/{begun['upload']}/finish", b""))["run"]

    def upload_until_killed(self, server, numbers, acknowledged, has_begun):
        """Returns the number of the upload that was not acknowledged."""
        for number in numbers:
            try:
                acknowledged[number] = self.upload(server, number)
            except (OSError, http.client.HTTPException):
                return number
            finally:
                has_begun.set()

    def stored_runs(self):
        return [(int(commit, 16), str(run)) for commit, run in self.sql("SELECT revision, number FROM run")]

    def test_acknowledged_uploads_survive_and_retries_count_once(self):
        chance, numbers, acknowledged, unanswered, stored_unanswered = random.Random(SEED), itertools.count(), {}, [], 0
        for kill in range(KILLS + 1):
            server = Server(self.data, self.env)
            self.addCleanup(server.stop)
            self.assertEqual(list((self.data / "tmp").iterdir()), [])
            stored = dict(self.stored_runs())
            self.assertLessEqual(acknowledged.items(), stored.items(), f"after kill {kill}")
            stored_unanswered += len(stored) - len(acknowledged)
            for number in unanswered:
                acknowledged[number] = self.upload(server, number)
            self.assertEqual(sorted(self.stored_runs()), sorted(acknowledged.items()), f"after kill {kill}")
            if kill == KILLS:
                break
            has_begun = threading.Event()
            with ThreadPoolExecutor(UPLOADERS) as pool:
                work = (self.upload_until_killed, server, numbers, acknowledged, has_begun)
                uploaders = [pool.submit(*work) for _ in range(UPLOADERS)]
                has_begun.wait()
                time.sleep(chance.uniform(0, 0.15))
                server.process.kill()
            unanswered = [uploader.result() for uploader in uploaders]
            server.process.wait()
            self.assertEqual(self.admin("check").stdout, "ok\n")
        self.assertEqual(self.sql("SELECT sum(report_count) FROM race"), [(len(acknowledged) * REPORTS_PER_RUN,)])
        self.assertEqual(self.sql("SELECT count(DISTINCT run) FROM log_piece"), [(len(acknowledged),)])
        self.assertEqual(server.stop(), 0)
        print(f"{KILLS} kills, {len(acknowledged)} runs, {stored_unanswered} stored but unanswered", file=sys.stderr)


class Faults(HostingCase):
    def upload(self, server, name):
        return server.request("POST", f"{P}/runs", race_log(name))

    def assert_recovers(self, server, runs):
        self.ok(server.request("GET", "/healthz"))
        self.ok(self.upload(server, "afterwards"))
        self.assertEqual(len(self.ok(server.request("GET", f"{P}/runs"))["runs"]), runs)
        self.admin("check")

    def test_a_full_disk(self):
        server = self.server()
        self.ok(self.upload(server, "before"))
        _, most = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20000, most))
        self.assert_refused(self.upload(server, "lost"), 507, "disk is full")
        binary = b"\x7fELF" + bytes(1 << 20)
        self.assertEqual(server.request("PUT", f"{P}/binaries/{'0' * 40}", binary).status, 507)
        self.assert_refused(server.request("GET", "/healthz"), 503, "disk is full")
        self.assertEqual(len(self.ok(server.request("GET", f"{P}/races"))["races"]), 1)

        checkout = self.checkout(server=server)
        checkout.commit()
        refused = checkout.racebook("upload", "--project", "shop", "-", stdin=race_log("kept"), expect=69)
        self.assertIn("disk is full", refused.stderr)
        kept = [path for path in (checkout.root / ".racebook/outbox").rglob("*") if path.is_file()]
        self.assertTrue(any(race_log("kept") in path.read_bytes() for path in kept))

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (most, most))
        self.assert_recovers(server, runs=2)
        self.assertEqual(list((self.data / "tmp").iterdir()), [])

    def test_a_locked_database(self):
        server = self.server()
        with self.database() as database:
            database.execute("BEGIN IMMEDIATE")
            refused = self.upload(server, "lost")
            self.assert_refused(refused, 503, "database is locked")
            self.assertEqual(refused.headers["Retry-After"], "1")
            self.assert_refused(server.request("GET", "/healthz"), 503, "database is locked")
        self.assert_recovers(server, runs=1)

    def test_a_read_only_folder(self):
        server = self.server(preexec_fn=obey_permissions)
        folders = (self.data, self.data / "tmp", self.data / "binaries")
        for folder in folders:
            self.addCleanup(folder.chmod, 0o700)
            folder.chmod(0o500)
        refused = server.request("PUT", f"{P}/binaries/{'0' * 40}", b"\x7fELF")
        for words in ("the server's data folder", "Permission denied"):
            self.assert_refused(refused, 507, words)
        for folder in folders:
            folder.chmod(0o700)
        self.assert_recovers(server, runs=1)
        self.assertEqual(server.stop(), 0)

        self.data.chmod(0o500)
        refused = self.admin("--listen", "127.0.0.1:0", expect=1, preexec_fn=obey_permissions)
        self.assertRegex(refused.stderr, "read-only|must be writable")

    def test_a_deleted_database_acknowledges_nothing(self):
        server = self.server()
        self.ok(self.upload(server, "before"))
        (self.data / "racebook.db").rename(self.data / "moved")
        self.assertIn(self.upload(server, "lost").status, (500, 507))
        self.assertEqual(server.request("GET", "/healthz").status, 503)

    def test_a_folder_whose_path_is_too_long(self):
        deep = self.scratch.resolve() / ("d" * 200) / ("d" * 200)
        longest = deep / ("d" * (480 - len(f"{deep}/")))
        self.admin("token", "create", "--project", "shop", "--scope", "read", data=longest)
        refused = self.admin("--listen", "127.0.0.1:0", data=longest / ("é" * 100), expect=2)
        self.assertRegex(refused.stderr, "the path .* is too long .* 480 bytes; name another with --data")

    def test_a_folder_with_files_of_the_user_loses_and_hides_none(self):
        shop = self.checkout()
        files = {"tmp/notes.txt": "mine", "tmp/binary-old/a": "mine", "outbox/letters/a": "mine"}
        shop.write(files)
        shop.upload(written_logs.numbered([1]), "--data", ".", expect=66)
        self.assertEqual({name: (shop.root / name).read_text() for name in files}, files)
        self.assertIn("tmp/notes.txt", shop.git("status", "--porcelain", "--untracked-files=all"))

    def test_a_copy_without_dotfiles_ignores_itself_again(self):
        shop = self.checkout()
        shop.upload(written_logs.numbered([1]), expect=66)
        (shop.root / ".racebook/.gitignore").unlink()
        shop.racebook("list")
        self.assertEqual(shop.git("status", "--porcelain"), "")

    def test_binaries_of_the_user_are_not_taken_for_ours(self):
        write(self.data, {"binaries/1": "mine"})
        for _ in range(2):
            self.assertIn("not racebook's", self.admin("--listen", "127.0.0.1:0", expect=2).stderr)
        self.assertEqual([path.name for path in self.data.rglob("*")], ["binaries", "1"])

    def assert_refused_untouched(self, words):
        before = (self.data / "racebook.db").read_bytes()
        token = ("token", "create", "--project", "shop", "--scope", "read")
        for command in (("--listen", "127.0.0.1:0"), token, ("check",), ("backup", self.scratch / "copy")):
            self.assertIn(words, self.admin(*command, expect=1).stderr)
        self.assertEqual((self.data / "racebook.db").read_bytes(), before)

    def test_a_newer_database(self):
        self.server().stop()
        self.sql("PRAGMA user_version = 9999")
        self.assert_refused_untouched("newer racebook")

    def test_a_foreign_database(self):
        self.data.mkdir()
        self.sql("CREATE TABLE recipes (name)")
        self.assert_refused_untouched("not a racebook database")
        (self.data / "racebook.db").write_text("plain text\n" * 1000)
        self.assert_refused_untouched("not a database")
