"""What the tests of a hosted server share: its commands, bare connections and a look inside its database."""

import contextlib
import http.client
import json
import socket
import sqlite3
import subprocess
import time
from urllib.parse import urlsplit

from support import SERVER, Case
from written_logs import race

P = "/api/v1/projects/shop"


def race_log(*functions):
    """A log with one report for each function, which races with itself."""
    return "".join(race(f"{name} src/stock.c:{10 + sum(name.encode())}") for name in functions).encode()


def wait_for(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


class Wire:
    """A connection on which a test writes the bytes itself."""

    def __init__(self, server):
        address = urlsplit(server.url)
        self.host = address.netloc
        self.socket = socket.create_connection((address.hostname, address.port), timeout=120)

    def head(self, method, path, *headers):
        self.socket.sendall("\r\n".join([f"{method} {path} HTTP/1.1", f"Host: {self.host}", *headers, "", ""]).encode())
        return self

    def begin_body(self, method, path, size):
        """Returns once the server has admitted the request."""
        self.head(method, path, f"Content-Length: {size}", "Expect: 100-continue")
        answer = self.socket.recv(1000)
        if not answer.startswith(b"HTTP/1.1 100"):
            raise AssertionError(answer)
        return self

    def reply(self):
        reply = http.client.HTTPResponse(self.socket)
        reply.begin()
        reply.json = json.loads(reply.read()) if reply.getheader("Content-Type") == "application/json" else None
        reply.close()
        return reply

    def is_hung_up(self):
        """Waits for the server's next move."""
        try:
            return self.socket.recv(1000) == b""
        except ConnectionError:
            return True


class HostingCase(Case):
    def setUp(self):
        super().setUp()
        self.data = self.scratch / "data"

    def admin(self, *args, expect=0, data=None, **options):
        """Runs a command of racebook-server on the data folder."""
        command = [SERVER, *args, "--data", data or self.data]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=300, **options)
        self.assertEqual(done.returncode, expect, f"{args}: {done.stdout}{done.stderr}")
        return done

    def token(self, scope, *args, project="shop"):
        return self.admin("token", "create", "--project", project, "--scope", scope, *args).stdout.removesuffix("\n")

    def wire(self, server):
        wire = Wire(server)
        self.addCleanup(wire.socket.close)
        return wire

    def ok(self, reply):
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def assert_refused(self, reply, status, words):
        self.assertEqual(reply.status, status, reply.json)
        self.assertIn(words, reply.json["error"]["message"])

    def database(self):
        return contextlib.closing(sqlite3.connect(self.data / "racebook.db", timeout=60, isolation_level=None))

    def sql(self, statement):
        with self.database() as database:
            return database.execute(statement).fetchall()
