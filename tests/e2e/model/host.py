"""One server for many histories, with a calendar that the test turns."""

import datetime
import glob
import http.client
import itertools
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from support import Case, Server


class Host:
    def __init__(self):
        # A history writes thousands of small files, and the server syncs each run.
        self.scratch = Path(tempfile.mkdtemp(prefix="racebook-model-", dir="/dev/shm"))
        self.env = {name: os.environ[name] for name in Case.passed_on if name in os.environ}
        self.env["HOME"] = str(self.scratch)
        self.names = (f"p{number}" for number in itertools.count())
        self.today = datetime.date.today()
        self.pass_days(2)
        (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        faked = {
            "LD_PRELOAD": library,
            "FAKETIME_TIMESTAMP_FILE": str(self.scratch / "clock"),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # With it, the server's timed waits spin.
            # ASan's allocator must not read the clock: libfaketime would allocate, and hang.
            "ASAN_OPTIONS": self.env.get("ASAN_OPTIONS", "") + ":allocator_release_to_os_interval_ms=-1",
        }
        self.server = Server(self.scratch / "data", self.env | faked)
        address = self.server.url.removeprefix("http://").rstrip("/")
        self.connection = http.client.HTTPConnection(address, timeout=120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()
        status = self.server.stop()
        log = self.server.log.read_text(errors="replace")
        shutil.rmtree(self.scratch)
        if status != 0:
            raise AssertionError(f"the server exited with {status}: {log[-4000:]}")

    def pass_days(self, count):
        """Sets the server's clock to the morning, so that no day ends by itself."""
        self.today += datetime.timedelta(count)
        morning = datetime.datetime.combine(self.today, datetime.time(6), datetime.UTC)
        (self.scratch / "clock.new").write_text(f"+{round(morning.timestamp() - time.time())}\n")
        (self.scratch / "clock.new").replace(self.scratch / "clock")

    def request(self, project, path, body=None, method="POST"):
        """Returns the status and the document. It takes a tenth of the time of Server.request."""
        headers = {"Content-Type": "application/json" if isinstance(body, dict) else "application/octet-stream"}
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        self.connection.request("GET" if body is None else method, f"/api/v1/projects/{project}/{path}", body, headers)
        reply = self.connection.getresponse()
        return reply.status, json.loads(reply.read())
