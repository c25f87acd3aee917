"""The client against a server that asks for too much, fails, or answers with hostile text."""

import hashlib
import json
import os
import pty
import re
import subprocess

from programs import CLEAN, RACY, compile_c
from scripted import RUN, ScriptedServer
from support import CLIENT, Case

LOG = b"WARNING: ThreadSanitizer: data race (pid=1)\n"
HOSTILE = "x\n::add-mask::y ##[error]z \x1b[2J\x9b\r"


def digest(text):
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def build_id(program):
    return re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", program], text=True))[1]


def refusal(status, headers=None):
    return status, {"error": {"code": "no", "message": "not today"}}, headers or {}


class Conversation(Case):
    def setUp(self):
        super().setUp()
        self.peer = ScriptedServer(self)
        self.shop = self.checkout(server=self.peer)
        self.shop.commit({"a.ml": "tracked", "key.pem": "not source", ".gitignore": "ignored.ml"})

    def upload(self, *args, **options):
        return self.shop.racebook("upload", *args, "-", stdin=LOG, **options)

    def kept(self):
        return list((self.shop.root / ".racebook/outbox").iterdir())

    def test_sends_only_tracked_sources(self):
        self.shop.write({"new.ml": "untracked", "ignored.ml": "ignored", "../outside.ml": "outside"})
        wanted = {"a.ml": "tracked", "key.pem": "not source", "new.ml": "untracked", "ignored.ml": "ignored"}
        wanted |= {"../outside.ml": "outside", str(self.scratch / "outside.ml"): "outside"}
        self.peer.missing["sources"] = [{"path": path, "hash": digest(text)} for path, text in wanted.items()]
        self.upload("--no-source")
        self.assertEqual(self.peer.bodies("sources"), [])
        self.assertIn("new.ml was not sent", self.upload().stderr)
        self.assertEqual(self.peer.bodies("sources"), [f"{digest('tracked')} 7\ntracked".encode()])

    def test_sends_only_named_binaries(self):
        named = compile_c(self.shop.root, "a", RACY, sanitize=None)
        other = compile_c(self.shop.root, "b", CLEAN, sanitize=None)
        self.peer.missing["binaries"] = [build_id(named), build_id(other), str(other), "../b"]
        self.upload("--binary", "a", "--no-binaries")
        self.upload("--binary", "a")
        puts = [(path.split("/")[-1], body) for path, _, body in self.peer.calls if "/binaries/" in path]
        self.assertEqual(puts, [(f"{build_id(named)}?name=a", named.read_bytes())])

        self.peer.script["?name=a"] = [refusal(400)]
        self.assertIn("warning: sending a: not today", self.upload("--binary", "a").stderr)
        self.assertIn("not an ELF file", self.upload("--binary", "key.pem", expect=2).stderr)

    def test_large_binary_shows_progress_on_a_terminal(self):
        program = compile_c(self.shop.root, "large", CLEAN, sanitize=None)
        os.truncate(program, 6 << 20)
        master, slave = pty.openpty()
        with open(master, "rb", buffering=0) as screen, open(slave, "wb") as terminal:
            command = [CLIENT, "symbols", program]
            subprocess.run(command, cwd=self.shop.root, env=self.shop.env, stdout=terminal, stderr=terminal, check=True)
            shown = b""
            while b"build id" not in shown:
                shown += screen.read(4096)
        self.assertRegex(shown, rb"sending large: \d+% of 6 MiB")
        self.assertEqual(self.shop.racebook("symbols", program).stderr, "")

    def test_comes_back_when_told_to_and_starts_over_when_forgotten(self):
        self.peer.script = {"/uploads": [refusal(503, {"Retry-After": 1}), refusal(408)], "/finish": [refusal(404)]}
        self.upload()
        first, *others = self.peer.bodies("uploads")
        self.assertEqual(others, [first] * 3)
        self.assertEqual(self.kept(), [])

    def test_a_retry_tells_that_it_has_had_no_new_question(self):
        self.peer.script = {"/finish": [refusal(408), (200, {"missing": self.peer.missing}, {})]}
        self.upload()
        counts = [path.partition("?")[2] for path, _, _ in self.peer.calls if "/finish" in path]
        self.assertEqual(counts, ["answered=1", "answered=1", "answered=2"])

    def test_anything_but_a_verdict_keeps_the_run(self):
        cases = [
            ("/uploads", refusal(401), "RACEBOOK_TOKEN is not set"),
            ("/uploads", refusal(503, {"Retry-After": 3600}), "not today"),
            ("/uploads", (302, b"", {"Location": f"{self.peer.url}/moved"}), "redirects"),
            ("/uploads", (413, b"<html>a proxy</html>", {}), "status 413"),
            ("/uploads", (200, b"<html>sign in</html>", {}), "does not answer like a racebook server"),
            ("/finish", (200, {}, {}), "gave no verdict"),
            ("/finish", refusal(507), "not today"),
        ]
        for count, (ending, answer, message) in enumerate(cases, 1):
            with self.subTest(message):
                self.peer.script = {ending: [answer]}
                self.shop.write({"old.sarif": "an earlier run's"})
                done = self.upload("--json", "--sarif", "old.sarif", expect=69)
                self.assertIn(message, json.loads(done.stdout)["error"]["message"])
                self.assertEqual(len(self.kept()), count)
                self.assertFalse((self.shop.root / "old.sarif").exists())
        self.assertNotIn("/moved", [path for path, _, _ in self.peer.calls])
        self.assertIn("7 other runs have not been uploaded", self.upload().stderr)
        self.assertIn("upload it by itself", self.shop.racebook("upload", ".racebook", expect=2).stderr)
        self.shop.racebook("upload", ".racebook/outbox")
        self.assertEqual(self.kept(), [])

    def test_empty_upload_proves_nothing_even_with_no_verdict(self):
        for options, status in (([], 70), (["--allow-empty"], 69)):
            self.peer.script = {"/uploads": [refusal(403)]}
            self.shop.racebook("upload", *options, "-", stdin=b"all tests passed\n", expect=status)

    def test_fatal_error_proves_nothing_even_with_no_verdict(self):
        logs = {
            b"==7==FATAL: ThreadSanitizer: unexpected memory mapping 0x5a-0x5b\n": (70, "vm.mmap_rnd_bits=28"),
            b"ThreadSanitizer: failed to parse suppressions": (70, "KIND:PATTERN"),
            b"x" * 65530 + b"ThreadSanitizer:DEADLYSIGNAL\n": (70, "crashed"),
            b"+ grep 'FATAL: ThreadSanitizer' log\n": (69, "kept"),
            b"x\n" * 32753 + b"+ grep 'FATAL: ThreadSanitizer' log\n": (69, "kept"),
        }
        for log, (status, said) in logs.items():
            self.peer.script = {"/uploads": [refusal(403)]}
            self.assertIn(said, self.shop.racebook("upload", "-", stdin=log, expect=status).stderr)

    def test_kept_run_names_no_file_outside_its_folder(self):
        self.peer.script = {"/uploads": [refusal(403)]}
        self.upload(expect=69)
        [folder] = self.kept()
        (folder / "piped-0").unlink()
        (folder / "piped-0").symlink_to(self.shop.root / "key.pem")
        self.assertIn("not a file inside it", self.shop.racebook("upload", folder, expect=2).stderr)
        self.assertEqual(len(self.peer.calls), 1)

    def test_token_goes_to_the_server_and_past_no_proxy(self):
        proxy = ScriptedServer(self)
        self.upload(env={"RACEBOOK_TOKEN": " secret\n", "http_proxy": proxy.url})
        self.assertEqual({headers["Authorization"] for _, headers, _ in self.peer.calls}, {"Bearer secret"})
        self.assertEqual(proxy.calls, [])

    def test_servers_text_is_never_a_command(self):
        frame = {"function": HOSTILE, "file": HOSTILE, "owner": "project", "unresolved": HOSTILE}
        source = {"file": HOSTILE, "line": 1, "first_line": 1, "lines": [HOSTILE]}
        report = {"accesses": [{"header": HOSTILE, "frames": [frame] * 3, "site": 1, "source": source}]}
        race = {"id": HOSTILE, "status": "new", "title": HOSTILE, "why": HOSTILE, "url": HOSTILE, "report": report}
        run = RUN | {"races": [race], "warnings": [HOSTILE], "problems": [HOSTILE], "command": HOSTILE}
        annotations = f"::error file=a.ml::fine\n::stop-commands::x\n::errors::x\n::notice::{HOSTILE}\n"
        for options in ([], ["--json"]):
            self.peer.script = {
                "=summary": [(200, run, {})],
                "=json": [(200, json.dumps(run, ensure_ascii=False, indent=1).encode(), {})],
                "=annotations": [(200, annotations.encode(), {})],
            }
            done = self.upload(*options, env={"GITHUB_ACTIONS": "true"})
            printed = done.stdout + done.stderr
            self.assertNotRegex(printed, r"##\[|[\x1b\x9b\r]")
            self.assertEqual(re.findall(r"^\s*::.*", printed, re.M), ["::error file=a.ml::fine", "::notice::x"])
        self.assertEqual(json.loads(done.stdout), run)

    def test_result_that_cannot_be_fetched_is_not_green(self):
        for ending in ("=summary", "=json"):
            self.peer.script = {ending: [(200, b"<html>", {})]}
            self.assertIn("error", json.loads(self.upload("--json", expect=69).stdout))

    def test_an_old_result_does_not_stand_in_for_one_that_cannot_be_fetched(self):
        self.shop.write({"old.xml": "passed"})
        self.peer.script = {"=junit": [(500, b"", {})]}
        self.upload("--junit", "old.xml", expect=69)
        self.assertFalse((self.shop.root / "old.xml").exists())

    def test_a_list_of_races_is_read_in_any_layout_and_never_in_part(self):
        races = [{"id": "a1", "title": ',"races":[]}'}, {"id": "b2", "title": "second"}]
        last = {"next": None, "warnings": [',"races":[ take care'], "races": races}
        first = dict(reversed(last.items()))
        middle = {"next": None, "races": races} | last

        def compact(document):
            return json.dumps(document, separators=(",", ":")).encode()

        for answer in (compact(last), compact(first), compact(middle), json.dumps(last, indent=1).encode()):
            with self.subTest(answer):
                self.peer.script["/triage"] = [(200, answer, {})] * 2
                self.assertEqual(self.shop.json("accept"), last)
                done = self.shop.racebook("accept")
                self.assertEqual(done.stdout, 'accepted race a1: ,"races":[]}\naccepted race b2: second\n')
                self.assertIn("take care", done.stderr)
        for answer in (compact(last)[:-1], compact(last)[:-9], b"<html>"):
            with self.subTest(answer):
                self.peer.script["/triage"] = [(200, answer, {})]
                self.assertIn("does not answer like", self.shop.json("accept", expect=69)["error"]["message"])
        self.peer.script["/triage"] = [(200, compact(last), {})]
        self.assertEqual(self.shop.json("accept", env={"TMPDIR": "/nowhere"}), last)
