"""The HTTP layer: odd requests, slow clients, crowds, stopping, and what monitoring sees."""

# ctest labels: server

import fcntl
import re
import select
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hosting import P, HostingCase, race_log, wait_for
from support import SERVER, shop_log

LANE, CONNECTIONS = 64, 256
IS_SANITIZED = bool(re.search(rb"__[at]san_init", SERVER.read_bytes()))


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def own_mib(server):
    """Without the pages of its libraries, whose number depends on the kernel."""
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


def unread_bytes(server):
    """What the kernel holds on the server's connections, in either direction."""
    port = f":{int(server.url.rsplit(':', 1)[1]):04X}"
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return sum(int(queue, 16) for row in rows if port in row[1] + row[2] for queue in row[4].split(":"))


class Requests(HostingCase):
    def test_urls_are_decoded_strictly(self):
        server = self.server()
        run = self.ok(server.request("POST", "/api/v1/projects/owner%2Fr%C3%A9po/runs?suite=a+b%2B", race_log("a")))
        self.assertEqual((run["project"], run["suite"]), ("owner/répo", "a b+"))
        for path, status in (
            ("/api/v1/projects/a%00b/races", 400),
            ("/api/v1/projects/a%ff/races", 400),
            ("/api/v1/projects/a%2/races", 400),
            ("/api/v1/projects/a%0Ab/races", 400),
            ("/api/v1/projects?q=%00", 400),
            ("/api/v1/projects?q=1&q=2", 400),
            ("/api/v1/projects//races", 404),
            ("/api/v2/projects", 404),
            ("/index.html%00.js", 400),
            ("/../racebook.db", 404),
            ("/%2e%2e/racebook.db", 404),
        ):
            with self.subTest(path=path):
                reply = self.wire(server).head("GET", path).reply()
                self.assertEqual((reply.status, set(reply.json["error"])), (status, {"code", "message"}))
        reply = server.request("DELETE", f"{P}/settings")
        self.assertEqual((reply.status, reply.headers["Allow"]), (405, "GET, POST"))
        self.assertEqual(self.wire(server).head("GET", "/", "Filler: " + "x" * 40000).reply().status, 431)

    def test_bodies_are_counted_however_they_come(self):
        server = self.server()
        log = race_log("a", "b")
        wire = self.wire(server).head("POST", f"{P}/runs", "Transfer-Encoding: chunked")
        wire.socket.sendall(b"".join(chunk(log[at:at + 7]) for at in range(0, len(log), 7)) + chunk(b""))
        self.assertEqual(len(wire.reply().json["reports"]), 2)

        wire.head("POST", f"{P}/settings", "Transfer-Encoding: chunked")
        wire.socket.sendall(chunk(b" " * 300000) + chunk(b""))
        self.assert_refused(wire.reply(), 413, "262144 bytes")
        wire = self.wire(server).head("POST", f"{P}/runs", "Content-Length: 100006")
        wire.socket.sendall(b"\xfd7zXZ\0" + bytes(100000))
        self.assert_refused(wire.reply(), 400, "xz")
        wire = self.wire(server).head("PUT", f"{P}/binaries/{'0' * 40}", f"Content-Length: {(2 << 30) + 1}")
        self.assert_refused(wire.reply(), 413, "2048 MiB")
        # A client that sends everything before it listens must still get its answer.
        for body in (b" " * (16 << 20), iter([b" " * (16 << 20)])):
            self.assert_refused(server.request("POST", f"{P}/settings", body), 413, "262144 bytes")
        for body, words in ((b"{", "invalid JSON"), (b"[]", "JSON object"), (b'{"public": "\xff"}', "invalid JSON")):
            self.assert_refused(server.request("POST", f"{P}/settings", body), 400, words)

    def test_static_files(self):
        server = self.server()
        page = server.request("GET", "/")
        self.assertEqual(page.headers["Content-Type"], "text/html; charset=utf-8")
        self.assertIn("script-src 'self';", page.headers["Content-Security-Policy"])
        self.assertNotIn("unsafe", page.headers["Content-Security-Policy"])
        again = server.request("GET", "/", headers={"If-None-Match": page.headers["ETag"]})
        self.assertEqual((again.status, again.body), (304, b""))
        self.assertEqual(server.request("HEAD", "/").headers["Content-Length"], str(len(page.body)))
        script = re.search(r'<script[^>]* src="(?:\./)?([^"]+)"', page.body.decode())[1]
        self.assertEqual(server.request("GET", f"/{script}").headers["Content-Type"], "text/javascript; charset=utf-8")

    def test_each_request_is_logged_and_counted(self):
        server = self.server()
        log = race_log("a")
        self.ok(server.request("POST", f"{P}/runs?suite=private", log))
        server.request("GET", f"{P}/races/a%0Ab")
        wait_for(lambda: server.log.read_text().count("\n") == 2, "two lines")
        text = server.request("GET", "/metrics").body.decode()
        samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
        labels = 'method="POST",route="/api/v1/projects/{project}/runs",status="200"'
        self.assertEqual(samples[f"racebook_http_requests_total{{{labels}}}"], "1")
        self.assertEqual(samples['racebook_http_request_duration_seconds_bucket{le="+Inf"}'], "2")
        self.assertEqual((samples["racebook_runs"], samples["racebook_open_races"]), ("1", "1"))
        self.assertNotIn("shop", text)
        server.stop()
        lines = server.log.read_text().splitlines()
        self.assertEqual(len(lines), 4, lines)
        self.assertRegex(server.log.read_text(), rf"(?m)^\S+Z 127.0.0.1 POST {P}/runs 200 \d+ms in={len(log)}$")


class Crowds(HostingCase):
    def test_slow_and_vanishing_clients_are_dropped_and_leave_nothing(self):
        server = self.server("--timeout", "1")
        silent, slow_head = self.wire(server), self.wire(server)
        slow_head.socket.sendall(b"GET / HTTP/1.1\r\nFiller: ")
        slow_body = self.wire(server).head("POST", f"{P}/runs", "Content-Length: 100000")
        endless = self.wire(server).head("POST", f"{P}/settings", "Transfer-Encoding: chunked")
        vanishing = self.wire(server).head("POST", f"{P}/runs", "Content-Length: 100000")
        vanishing.socket.sendall(race_log("a"))
        vanishing.socket.close()
        for wire, piece in ((slow_head, b"x"), (slow_body, b"x"), (endless, chunk(b" " * 65536))):
            with self.assertRaises(ConnectionError):
                wait_for(lambda: wire.socket.sendall(piece), "the server to hang up")
        self.assertTrue(silent.is_hung_up())
        wait_for(lambda: not list((self.data / "tmp").iterdir()), "an empty tmp/")
        self.assertEqual(self.sql("SELECT count(*) FROM run"), [(0,)])

    def test_stalled_clients_give_way(self):
        server = self.server("--timeout", "600")
        stalled = [self.wire(server).begin_body("POST", f"{P}/settings", 1000) for _ in range(LANE)]
        self.ok(server.request("GET", "/api/v1/projects"))
        time.sleep(1.1)
        self.ok(server.request("POST", f"{P}/runs", race_log("a")))
        (gave_way,), _, _ = select.select([wire.socket for wire in stalled], [], [], 0)
        self.assertEqual(gave_way.recv(1000), b"")
        for wire in stalled:
            wire.socket.close()
        idle = [self.wire(server) for _ in range(CONNECTIONS + 20)]
        time.sleep(1.1)
        self.ok(server.request("GET", f"{P}/races"))
        # On a busy machine the first have stalled before the last connect, and make room for those too.
        (gave_way, *_), _, _ = select.select([wire.socket for wire in idle], [], [], 30)
        self.assertEqual(gave_way.recv(1000), b"")

    def test_json_bodies_share_the_memory_of_uploads(self):
        server = self.server()
        body = b'{"public": [' + b"{}," * 87000 + b"{}]}"  # About 20 MiB once it is parsed, and then a 400.
        wires = [self.wire(server).begin_body("POST", f"{P}/settings", len(body)) for _ in range(16)]
        for wire in wires:
            wire.socket.sendall(body[:-1])
        wait_for(lambda: not unread_bytes(server), "the server to read the bodies")
        self.ok(server.request("POST", f"{P}/settings", {"public": False}))
        for wire in wires:
            wire.socket.sendall(body[-1:])
        statuses = [wire.reply().status for wire in wires]
        self.assertEqual(set(statuses) - {400}, {503})
        self.assertLessEqual(statuses.count(400), 6)
        wait_for(lambda: server.request("POST", f"{P}/settings", body).status == 400, "the memory to be free")

    def test_overload_answers_503_while_pages_answer(self):
        server = self.server()
        wires = [self.wire(server) for _ in range(2 * LANE)]
        # The lock keeps every change waiting, so the lane fills.
        with self.database() as database:
            database.execute("BEGIN IMMEDIATE")
            for wire in wires:
                wire.head("POST", f"{P}/settings")
            wait_for(lambda: "at its limit" in server.log.read_text(), "a refusal")
            self.ok(server.request("GET", "/api/v1/projects"))
        replies = [wire.reply() for wire in wires]
        self.assertEqual({(r.status, r.getheader("Retry-After")) for r in replies}, {(200, None), (503, "1")})

    def test_32_uploads_at_once_are_accepted_and_the_memory_comes_back(self):
        server = self.server()
        log = shop_log("base.1")
        wires = [self.wire(server).begin_body("POST", f"{P}/runs?suite={n}", len(log)) for n in range(32)]
        self.ok(server.request("GET", "/api/v1/projects"))
        with ThreadPoolExecutor(32) as pool:
            runs = list(pool.map(lambda wire: wire.socket.sendall(log) or wire.reply().json, wires))
        self.assertEqual(len({run["id"] for run in runs}), 32)
        self.ok(server.request("POST", f"{P}/runs", log * (2 if IS_SANITIZED else 100)))
        if not IS_SANITIZED:
            wait_for(lambda: own_mib(server) < 12, "the server to shrink below 12 MiB")


class Stopping(HostingCase):
    def test_sigterm_finishes_the_requests_in_flight(self):
        server = self.server()
        log = race_log("a")
        upload = self.wire(server).begin_body("POST", f"{P}/runs", len(log))
        idle = self.wire(server)
        self.assertEqual(idle.head("GET", "/healthz").reply().status, 200)
        server.process.terminate()
        wait_for(lambda: idle.head("GET", "/healthz").reply().status == 503, "a refusal")
        upload.socket.sendall(log)
        self.assertEqual(upload.reply().json["verdict"], "fail")
        self.assertEqual(server.process.wait(timeout=60), 0)
        self.assertEqual(self.sql("SELECT count(*) FROM run"), [(1,)])

    def until_idle(self):
        process = subprocess.Popen([SERVER, "--data", self.data, "--until-idle"], env=self.env, stdout=subprocess.PIPE)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.wait)
        return process, process.stdout.readline()

    def test_a_local_server_leaves_after_its_last_client(self):
        self.data.mkdir()
        with open(self.data / "clients.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            process, answer = self.until_idle()
            self.assertEqual(answer, b"ready\n")
            self.assertEqual(self.until_idle()[1], b"busy\n")
            self.assertEqual((self.data / "server.sock").stat().st_mode & 0o777, 0o600)
            with socket.socket(socket.AF_UNIX) as local:
                local.connect(str(self.data / "server.sock"))
            self.assertIn("another racebook-server", self.admin("--listen", "127.0.0.1:0", expect=1).stderr)
            self.assertIsNone(process.poll())
        self.ok(self.server().request("GET", "/healthz"))
        self.assertEqual(process.wait(timeout=60), 0)
