"""The upload conversation, as a client of one's own would hold it."""

# ctest labels: server

import gzip
import hashlib
import json
import random
from concurrent.futures import ThreadPoolExecutor

import written_logs
from support import SERVER, SHOP, Case, call, shop_log

PROJECT = "/api/v1/projects/shop"
LOG = shop_log("base.1")
SOURCE = (SHOP / "src/base/lib/visits.ml").read_bytes()


def digest(data):
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def bundle(*typed_parts, **fields):
    parts = [{"type": kind, "name": f"a.{kind}", "size": len(data)} for kind, data in typed_parts]
    envelope = {"format": 1, "parts": parts} | fields
    return json.dumps(envelope).encode() + b"\n" + b"".join(data for _, data in typed_parts)


class Conversation(Case):
    def setUp(self):
        super().setUp()
        self.host = self.server()

    def post(self, path, body=None):
        return self.host.request("POST", PROJECT + path, body)

    def start(self, body):
        reply = self.post("/uploads", body)
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def runs(self):
        return self.host.request("GET", f"{PROJECT}/runs").json.get("runs", [])

    def test_a_source_is_asked_for_until_the_server_has_it(self):
        tree = b"library Shop lib\nfile %s %d lib/visits.ml\n" % (digest(SOURCE).encode(), SOURCE.count(b"\n"))
        body = bundle(("tree", tree), ("log", LOG))
        started = self.start(body)
        self.assertEqual(started["missing"]["sources"], [{"path": "lib/visits.ml", "hash": digest(SOURCE)}])
        self.assertEqual(self.host.request("PUT", f"{PROJECT}/sources/{digest(SOURCE)}", SOURCE).status, 200)
        self.assertEqual(self.post(f"/uploads/{started['upload']}/finish").json["verdict"], "fail")
        self.assertEqual(self.start(body)["missing"]["sources"], [])

    def test_a_question_whose_reply_was_lost_is_asked_again(self):
        tree = b"library Shop lib\nfile %s %d lib/visits.ml\n" % (digest(SOURCE).encode(), SOURCE.count(b"\n"))
        programs = [{"name": "t", "modules": [{"path": "/t/run_tests.exe", "build_id": "ab12"}]}]
        parts = [{"type": "tree", "size": len(tree)}, {"type": "log", "size": len(LOG), "program": 0}]
        started = self.start(bundle(("tree", tree), ("log", LOG), programs=programs, parts=parts))
        self.assertEqual(started["missing"], {"binaries": ["ab12"], "sources": []})
        finish = f"/uploads/{started['upload']}/finish?answered="
        for _ in range(3):
            self.assertEqual(self.post(finish + "1").json["missing"]["sources"][0]["path"], "lib/visits.ml")
        self.assertEqual(self.post(finish + "x").status, 400)
        self.assertEqual(self.post(finish + "2").json["verdict"], "fail")

    def test_finishing_many_times_at_once_stores_one_run(self):
        path = f"/uploads/{self.start(bundle(('log', LOG), ('log', b'')))['upload']}"
        self.assertEqual(self.host.request("GET", f"{PROJECT}{path}/result").status, 409)
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda _: self.post(f"{path}/finish").json, range(8)))
        (run,) = self.runs()
        self.assertEqual(answers, [{"run": run["id"], "verdict": "fail"}] * 8)
        self.assertEqual(self.host.request("GET", f"{PROJECT}{path}/result").json["id"], run["id"])
        self.assertEqual(self.post(f"{path}/preview").status, 409)

    def test_a_long_log_is_kept_whole_and_counted_once(self):
        log = LOG * 30
        self.assertEqual(self.post("/uploads", bundle(("log", log))[:-1]).status, 400)
        run = self.post(f"/uploads/{self.start(bundle(('log', log)))['upload']}/finish").json["run"]
        self.assertTrue(self.host.request("GET", f"{PROJECT}/runs/{run}/log").body == log)
        self.assertEqual(self.post("/runs", gzip.compress(log, 1)).json["id"], run)

    def test_thousands_of_races_each_keep_their_own_report(self):
        callers = [f"caller_{random.Random(n).randbytes(400).hex()} src/main.c:1" for n in range(3000 * 8)]
        stacks = [[f"work{n} src/part{n}.c:1", *callers[n::3000]] for n in range(3000)]
        log = "".join(written_logs.race(stack, stack[:1]) for stack in stacks).encode()
        self.assertEqual(self.post("/runs?branch=main&base=main", log).json["counts"]["new"], len(stacks))
        call(self.scratch, SERVER, "check", "--data", self.host.data, env=self.env)
        for number in (0, 1500, 2999, 999):
            (race,) = self.host.request("GET", f"{PROJECT}/races?q=part{number}.c").json["races"]
            report = self.host.request("GET", f"{PROJECT}/races/{race['id']}").json["report"]
            functions = [frame["function"] for frame in report["accesses"][0]["frames"]]
            self.assertEqual(functions, [frame.split()[0] for frame in stacks[number]])

    def test_a_merged_race_is_found_by_the_words_of_both(self):
        def found(word):
            return [race["id"] for race in self.host.request("GET", f"{PROJECT}/races?q={word}").json["races"]]

        run = self.post("/runs", written_logs.numbered(range(200)).encode()).json
        ids = [report["race"] for report in run["reports"]]
        self.assertEqual(found("work160_put"), [ids[160]])
        self.post("/triage", {"action": "merge", "races": [ids[150], ids[160]]})
        self.assertEqual([found(f"work{n}_put") for n in (150, 160)], [[ids[150]]] * 2)
        self.assertEqual(self.host.request("GET", PROJECT).json["open_count"], 199)

    def test_a_preview_stores_nothing_and_can_be_finished(self):
        path = f"/uploads/{self.start(bundle(('log', LOG)))['upload']}"
        self.assertEqual(self.post(f"{path}/preview").json["report_count"], LOG.count(b"WARNING: "))
        self.assertEqual(self.runs(), [])
        self.assertEqual(self.post(f"{path}/finish").json["verdict"], "fail")

    def test_a_conversation_belongs_to_its_project(self):
        upload = self.start(bundle(("log", LOG)))["upload"]
        for path in (f"other/uploads/{upload}", "shop/uploads/" + "0" * 32, "shop/uploads/x"):
            self.assertEqual(self.host.request("POST", f"/api/v1/projects/{path}/finish").status, 404, path)

    def test_a_baseline_request_of_the_wrong_shape_accepts_nothing(self):
        self.post("/runs", LOG)
        path = f"/uploads/{self.start(bundle(('tree', b'')))['upload']}/baseline"
        for body in ({"races": "1"}, {"races": [1]}, {"races": [""]}, {"run": 1}, {"note": 1}, {"prune": "yes"}):
            self.assertEqual(self.post(path, body).status, 400, body)

    def test_a_wrong_bundle_is_refused_with_its_cause(self):
        log = ("log", LOG)
        cases = [
            (LOG, 400, "invalid JSON"),
            (b'{"format": 1', 400, "whole line"),
            (bundle(log, format=3), 400, "format 1 to 2"),
            (bundle(log)[:-1], 400, "1 bytes before"),
            (bundle(log) + b"x", 400, "longer"),
            (bundle(("core", b"")), 400, "type must be"),
            (bundle(("tree", b""), ("tree", b"")), 400, "more than one tree"),
            (bundle(("baseline", b"<<<<<<< HEAD\n")), 400, "line 1"),
            (bundle(("log", b"\x1f\x8b\x08")), 400, "a.log: its gzip data is truncated"),
            (bundle(log, exit_status="1"), 400, "exit_status"),
            (bundle(log, problems="crashed"), 400, "problems"),
            (bundle(log, modified=1), 400, "modified"),
            (bundle(log, key="x"), 400, "key"),
            (bundle(log, branch="a\nb"), 400, "control character"),
            (bundle(log, suite="s" * 256), 400, "255 bytes"),
            (bundle(log, ancestors=[[]]), 400, "ancestor"),
            (bundle(log, programs=[{"modules": [{"build_id": "../x"}]}]), 400, "build_id"),
            (bundle(parts=[{"type": "log", "size": 0, "program": 0}]), 400, "program"),
            (bundle(parts=[{"type": "log", "size": -1}]), 400, "size"),
            (bundle(parts=[{"type": "tree", "size": 9 << 20}]), 413, "8 MiB"),
            (bundle(parts=[{"type": "log", "size": 200 << 20}] * 2), 413, "256 MiB"),
            (bundle(command="x" * (16 << 20)), 413, "16 MiB"),
            (bundle(programs=[{}] * 400000), 413, "96 MiB"),
        ]
        for body, status, words in cases:
            with self.subTest(words):
                reply = self.post("/uploads", body)
                self.assertEqual(reply.status, status)
                self.assertIn(words, reply.json["error"]["message"])
        self.assertEqual(self.runs(), [])

    def test_many_sources_in_one_request(self):
        files = [b"", SOURCE, b"x" * (1 << 20), b"\n\x00\xff"]
        body = b"".join(b"%s %d\n%s" % (digest(data).encode(), len(data), data) for data in files)
        self.assertEqual(self.post("/sources", body).json, {"stored": 4})
        for wrong in (body[:-1], body[:-1] + b"y", b"no header " * 9):
            self.assertEqual(self.post("/sources", wrong).status, 400)
        self.assertEqual(self.post("/sources", b"%s %d\n" % (b"0" * 32, 33 << 20)).status, 413)
        self.assertEqual(self.host.request("PUT", f"{PROJECT}/sources/{digest(SOURCE)}", b"other").status, 400)
