"""The client's commands, as a person uses them, against the real server."""

import gzip
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import urllib.request

from programs import RACY, compile_c
from support import CLIENT, SHOP, Case, Checkout, refusing_address, shop_log

LOG = shop_log("base.1")


class ShopCase(Case):
    def shop(self, server=None):
        shop = self.checkout(server=server)
        shop.commit_folder(SHOP / "src/base")
        return shop

    def race_at(self, run, file):
        return next(race for race in run["races"] if race["sites"][0]["file"] == file)


class Upload(ShopCase):
    def test_first_run_then_accept(self):
        shop = self.shop()
        first = shop.racebook("upload", "-", stdin=LOG, expect=66).stdout
        line = (shop.root / "lib/visits.ml").read_text().splitlines()[3].strip()
        self.assertIn(f"--> lib/visits.ml:4 in Shop.Visits.record\n  4 | {line}\n    | {'^' * len(line)} write", first)
        self.assertIn("= why: Nobody has accepted the site lib/visits.ml:4", first)
        self.assertIn("racebook run --repeat auto -- ", first)
        self.assertNotRegex(first, "caml_start_program|\x1b")

        count = len(shop.json("accept")["races"])
        self.assertIn(f"fail: {count} new races", first)
        second = shop.racebook("upload", "-", stdin=LOG).stdout
        self.assertIn(f"known: {count} races, accepted", second)
        self.assertLess(len(second.splitlines()), 8)
        self.assertEqual(shop.racebook("upload", "--verbose", "-", stdin=LOG).stdout.count("A person accepted"), count)
        self.assertEqual(list((shop.root / ".racebook/outbox").iterdir()), [])

    def test_folder_is_one_run_and_a_file_named_twice_counts_once(self):
        shop = self.shop()
        logs = self.scratch / "logs"
        (logs / ".deeper").mkdir(parents=True)
        (logs / "tsan.1").write_bytes(LOG)
        (logs / ".deeper/tsan.2.gz").write_bytes(gzip.compress(shop_log("base.2")))
        (logs / "loop").symlink_to(logs)
        done = shop.racebook("upload", "--json", logs, logs / "tsan.1", expect=66)
        self.assertIn("loop is a link to a folder", done.stderr)
        run = json.loads(done.stdout)
        self.assertEqual(len(run["reports"]), (LOG + shop_log("base.2")).count(b"WARNING: ThreadSanitizer"))

    def test_exit_statuses(self):
        shop = self.shop()
        (self.scratch / "empty").mkdir()
        (self.scratch / "cut.gz").write_bytes(b"\x1f\x8b\x08\0" + bytes(range(200)))
        (self.scratch / "damaged").write_text("not a baseline file\n")
        with open(self.scratch / "huge.log", "wb") as huge:
            huge.truncate((256 << 20) + 1)
        for arguments, status, message in [
            (["../missing.log"], 2, "missing.log"),
            (["../cut.gz"], 2, "cut.gz"),
            (["../huge.log"], 2, "256 MiB"),
            ([CLIENT], 2, "--binary"),
            (["--baseline", "../missing", "-"], 2, "missing"),
            (["--baseline", "../damaged", "-"], 2, "line 1"),
            (["--junit", "../nowhere/j.xml", "-"], 2, "nowhere/j.xml"),
            (["../empty"], 70, "--allow-empty"),
            (["-"], 70, "--allow-empty"),
            (["--allow-empty", "-"], 0, "pass"),
        ]:
            with self.subTest(arguments):
                done = shop.racebook("upload", "--json", *arguments, stdin=b"ok\n", expect=status)
                self.assertIn(message, done.stderr)
                self.assertIn("error" if status == 2 else "verdict", json.loads(done.stdout))
        self.assertEqual(list((shop.root / ".racebook/outbox").iterdir()), [])

    def test_damaged_baseline_file_stops_run_before_the_tests(self):
        shop = self.shop()
        shop.write({"racebook.baseline": "not a baseline file\n"})
        self.assertIn("line 1", shop.racebook("run", "--", "touch", "ran", expect=2).stderr)
        self.assertFalse((shop.root / "ran").exists())

    def test_exports_and_github(self):
        shop = self.shop()
        starts = {"sarif": "{", "junit": "<?xml", "codequality": "[", "markdown": "#", "html": "<!doctype"}
        options = [word for name in starts for word in (f"--{name}", self.scratch / name)]
        summary = self.scratch / "summary"
        summary.write_text("earlier step\n")
        env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
        done = shop.racebook("upload", *options, "-", stdin=LOG, env=env, expect=66)
        for name, start in starts.items():
            text = (self.scratch / name).read_text()
            self.assertTrue(text.lower().startswith(start) and "lib/visits.ml" in text, name)
        self.assertRegex(done.stdout, r"(?m)^::error .*file=lib/visits.ml,line=4")
        self.assertEqual(summary.read_text(), "earlier step\n" + (self.scratch / "markdown").read_text())

    def test_colour_only_on_a_terminal(self):
        shop = self.checkout()
        for env, is_coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
            master, slave = pty.openpty()
            with open(master, "rb", buffering=0) as screen, open(slave, "wb") as terminal:
                command = [CLIENT, "upload", "--allow-empty", os.devnull]
                subprocess.run(command, cwd=shop.root, env=shop.env | env, stdout=terminal, check=True)
                self.assertEqual(b"\x1b[" in screen.read(4096), is_coloured)

    def test_kept_run_outlives_its_binary_and_an_edit_and_counts_once(self):
        shop = self.checkout()
        program = compile_c(shop.root, "racy", RACY)
        commit = shop.commit({".gitignore": "racy\n"})
        with refusing_address() as address:
            url = f"http://{address}"
            done = shop.racebook("run", "--server", url, "./racy", env={"TSAN_OPTIONS": "symbolize=0"}, expect=69)
        name, *later = shlex.split(done.stderr.splitlines()[-1])
        self.assertEqual([name, *later[:3]], ["racebook", "upload", "--server", url])
        program.unlink()
        shop.commit({"racy.c": "rewritten\n"})
        subprocess.run(["cp", "-a", later[-1], self.scratch / "copy"], check=True)

        server = self.server()
        run = shop.json(*later, "--server", server.url, expect=66)
        self.assertFalse(os.path.exists(later[-1]))
        self.assertEqual((run["commit"], run["command"]), (commit, "./racy"))
        [race] = run["races"]
        self.assertEqual(race["sites"][0]["function"], "stock_write")
        self.assertIn("RACE(stock)", race["report"]["accesses"][0]["source"]["lines"])
        again = shop.json("upload", "--server", server.url, self.scratch / "copy", expect=66)
        self.assertEqual(again["races"][0]["report_count"], 1)


class LocalData(ShopCase):
    def test_renamed_folder_keeps_its_races(self):
        for name, env in (("inside", {}), ("shared", {"RACEBOOK_DATA": str(self.scratch / "data")})):
            with self.subTest(name):
                shop = Checkout(self.scratch / name, self.env | env)
                shop.commit_folder(SHOP / "src/base")
                shop.upload(LOG, expect=66)
                shop.racebook("accept")
                shop.root = shop.root.rename(self.scratch / f"{name}-renamed")
                self.assertEqual(shop.upload(LOG)["project"], name)

    def test_parallel_clients_share_one_server_under_a_long_path(self):
        shop = self.checkout("long" * 40)
        commands = [[CLIENT, "upload", "--allow-empty", "--suite", str(number), os.devnull] for number in range(6)]
        clients = [subprocess.Popen(each, cwd=shop.root, env=shop.env, stdout=subprocess.PIPE) for each in commands]
        runs = {client.communicate(timeout=120)[0].split()[-6] for client in clients}
        self.assertEqual(([client.returncode for client in clients], len(runs)), ([0] * 6, 6))

    def test_data_that_cannot_be_written_loses_no_log(self):
        shop = self.checkout()
        shop.write({"file": ""})
        done = shop.racebook("upload", "--data", "file/data", "-", stdin=LOG, env={"TMPDIR": self.scratch}, expect=69)
        self.assertIn("file/data", done.stderr.splitlines()[0])
        run = shop.json("upload", done.stderr.split()[-1], expect=66)
        self.assertEqual(len(run["reports"]), LOG.count(b"WARNING: ThreadSanitizer"))

    def test_data_too_deep_for_sqlite_says_so(self):
        data = self.scratch.joinpath(*["d" * 200] * 3)
        done = self.checkout("deep").racebook("upload", "--allow-empty", "--data", data, "-", expect=69)
        self.assertIn("too long for a data folder", done.stderr)

    def test_an_old_result_does_not_outlive_a_refusal(self):
        checkout = self.checkout("stale")
        for command, *rest in (
            ("run", "--baseline", "missing", "--", "true"),
            ("upload", "missing"),
            ("upload", "--server", "no-scheme", "-"),
        ):
            checkout.write({"old.xml": "passed"})
            checkout.racebook(command, "--junit", "old.xml", *rest, expect=2)
            self.assertFalse((checkout.root / "old.xml").exists(), command)

    def test_reading_creates_nothing(self):
        shop = self.checkout()
        self.assertEqual(shop.json("list"), {"races": [], "next": None})
        self.assertIn("holds no run yet", shop.racebook("show", "1", expect=2).stderr)
        self.assertFalse((shop.root / ".racebook").exists())

    def test_web_serves_the_address_that_a_run_printed(self):
        shop = self.shop()
        page = shop.upload(LOG, expect=66)["url"]
        with subprocess.Popen([CLIENT, "web"], cwd=shop.root, env=shop.env, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as web:
            try:
                url = web.stdout.readline().split()[-1]
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(f"{url}/api/v1/projects/shop/races") as reply:
                    self.assertTrue(json.load(reply)["races"])
            finally:
                web.send_signal(signal.SIGTERM)
            if "is taken" not in web.communicate()[1]:
                self.assertTrue(page.startswith(f"{url}/#/"), page)
        self.assertEqual(web.returncode, 0)


class Decisions(ShopCase):
    def setUp(self):
        super().setUp()
        self.here = self.shop(self.server())
        self.run_ = self.here.upload(LOG, expect=66)
        self.visits = self.race_at(self.run_, "lib/visits.ml")["id"]

    def ids(self, *args):
        return [race["id"] for race in self.here.json(*args)["races"]]

    def test_list_and_show(self):
        page = self.here.json("list", "--limit", "3")
        listed = [race["id"] for race in page["races"]] + self.ids("list", "--cursor", page["next"])
        self.assertCountEqual(listed, [race["id"] for race in self.run_["races"]])
        self.assertRegex(self.here.racebook("list", "visits").stdout, rf"(?m)^{self.visits} +new .*lib/visits.ml:4")
        shown = self.here.racebook("show", self.visits).stdout
        for part in ("--> lib/visits.ml:4", "test/harness.ml:14", "first seen", "Nobody has accepted"):
            self.assertIn(part, shown)
        self.assertEqual(self.here.json("show", "nothing", expect=2)["error"]["code"], "not_found")

    def test_output_lost_on_a_full_disk_is_a_failure_and_a_reader_that_left_is_none(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "w") as full, open(writer, "w") as pipe:
            for command in (["suppressions"], ["list", "--json"]):
                statuses = [
                    subprocess.call([CLIENT, *command], cwd=self.here.root, env=self.here.env,
                                    stdout=output, stderr=subprocess.DEVNULL)
                    for output in (full, pipe)
                ]
                self.assertEqual(statuses, [1, 0], command)

    def test_life_of_a_race(self):
        self.here.git("config", "user.name", "tester")
        self.here.racebook("ignore", self.visits, "--reason", "only a counter", "--until", "2999-01-01")
        self.assertEqual(self.ids("list", "--state", "ignored"), [self.visits])
        self.assertRegex(self.here.racebook("suppressions").stdout, r"(?m)^race.*Visits")
        self.here.racebook("reopen", self.visits)
        self.here.racebook("note", self.visits, "use", "an Atomic")
        self.here.racebook("resolve", self.visits)
        self.assertEqual(self.here.json("show", self.visits)["fixed_commit"], self.run_["commit"])
        shown = self.here.racebook("show", self.visits).stdout
        self.assertIn("ignore by tester until 2999-01-01: only a counter", shown)
        self.assertIn("note by tester: use an Atomic", shown)

    def test_merge_and_split(self):
        other = self.race_at(self.run_, "lib/cache.ml")["id"]
        [merged] = self.ids("merge", self.visits, other)
        self.assertEqual(len(self.ids("list")), len(self.run_["races"]) - 1)
        self.assertIn("has no site at", self.here.racebook("split", merged, "lib/visits.ml:1", expect=2).stderr)
        self.here.racebook("split", merged, "lib/visits.ml:4")
        self.assertEqual(len(self.ids("list")), len(self.run_["races"]))

    def test_rules(self):
        self.here.racebook("ignore", "--inside", "Re", "--reason", "reported upstream")
        self.here.racebook("skip", "Shop.Visits")
        self.assertRegex(self.here.racebook("skip").stdout, r"^skip Shop.Visits .*\n$")
        self.assertEqual([rule["name"] for rule in self.here.json("skip", "--remove", "Shop.Visits")["rules"]], ["Re"])
        self.assertEqual(self.here.json("reopen", "--inside", "Re"), {"rules": []})

    def test_accept_takes_this_checkouts_last_run_and_not_anothers(self):
        other = self.checkout("other")
        other.env = self.here.env
        other.commit_folder(SHOP / "src/pr-new-closure")
        theirs = other.upload(shop_log("pr-new-closure.1"), "--project", "shop", expect=66)
        mine = {self.here.json("show", race["id"])["id"] for race in self.run_["races"]}
        self.assertEqual(set(self.ids("accept")), mine)
        left = {race["id"] for race in theirs["races"] if not self.here.json("show", race["id"])["accepted"]}
        self.assertTrue(left)
        self.assertEqual(set(self.ids("accept", "--run", theirs["id"])), left)

    def test_accept_into_a_baseline_file(self):
        file = self.here.root / "racebook.baseline"
        self.assertEqual(self.ids("accept", "--baseline", file, self.visits), [self.visits])
        self.assertEqual(re.findall(r" accepted \S+ at (\S+):\d", file.read_text()), ["lib/visits.ml"])
        self.here.upload(LOG, expect=66)
        self.assertIn("wrote", self.here.racebook("accept").stdout)
        self.assertTrue(self.here.upload(LOG)["used_baseline_file"])
        self.here.git("rm", "lib/visits.ml")
        self.here.racebook("accept", "--prune", self.race_at(self.run_, "lib/cache.ml")["id"])
        self.assertNotIn(" at lib/visits.ml", file.read_text())

        damaged = file.read_text() + "<<<<<<< HEAD\n"
        file.write_text(damaged)
        self.assertIn(f"line {len(damaged.splitlines())}", self.here.racebook("accept", expect=2).stderr)
        self.assertEqual(file.read_text(), damaged)
