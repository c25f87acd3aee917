"""The real programs, in scratch folders, with none of the caller's settings."""

import http.client
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROJECT = "bench"
NEW_RACES = 66


class WrongResult(Exception):
    """A fast wrong answer is no measurement."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise WrongResult(otherwise)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def request(self, path: str, body: bytes | None = None) -> bytes:
        """Asks for a path below the project; with a body, by POST."""
        return self.fetch(f"/api/v1/projects/{PROJECT}{path}", body)

    def fetch(self, path: str, body: bytes | None = None) -> bytes:
        with closing(http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=600)) as connection:
            connection.request("GET" if body is None else "POST", path, body)
            reply = connection.getresponse()
            content = reply.read()
        expect(reply.status == 200, f"{path} was answered {reply.status}: {content[:300]!r}")
        return content

    def json(self, path: str) -> Any:
        return json.loads(self.request(path))

    def cpu_seconds(self, action: Callable[[], object]) -> float:
        """What the server's threads spend while `action` runs."""
        clock = ~self.pid << 3 | 2  # What clock_getcpuclockid(3) gives on Linux.
        before = time.clock_gettime(clock)
        action()
        return time.clock_gettime(clock) - before


class Rig:
    def __init__(self, build: Path, scratch: Path, repeat: int):
        self.build, self.scratch, self.repeat = build, scratch, repeat
        self.racebook = build / "racebook"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "TSAN_OPTIONS": "atexit_sleep_ms=0"}

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @staticmethod
    def folder_bytes(folder: Path) -> int:
        """Take a data folder's size with its server stopped, when the write-ahead log is empty."""
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    def call(self, *command: str | Path, cwd: Path | None = None, status: int = 0, stdin: bytes = b"") -> str:
        done = subprocess.run(command, cwd=cwd or self.scratch, env=self.env, input=stdin, capture_output=True)
        expect(done.returncode == status, f"{command} exited {done.returncode}, not {status}: {done.stderr[-600:]!r}")
        return done.stdout.decode()

    def commit(self, files: Mapping[str, str], checkout: Path | None = None) -> Path:
        """Commits the files to the branch main of the checkout, or of a new one."""
        if not checkout:
            checkout = self.folder() / PROJECT
            self.call("git", "init", "--initial-branch", "main", checkout)
        for name, text in files.items():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (checkout / name).write_text(text)
        self.call("git", "add", "--all", cwd=checkout)
        settings = ("-c", "gc.auto=0", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
        self.call("git", *settings, "commit", "--quiet", "--allow-empty", "--message", "change", cwd=checkout)
        return checkout

    def log_file(self, text: str) -> Path:
        path = self.folder() / "tsan.log"
        path.write_text(text)
        return path

    @contextmanager
    def server(self, data: Path | None = None) -> Iterator[Server]:
        command = (self.build / "racebook-server", "--data", data or self.folder(), "--listen", "127.0.0.1:0")
        with subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                first = process.stdout.readline() if process.stdout else ""
                expect(first.startswith("listening on "), "the server did not start")
                yield Server(first.split()[-1], process.pid)
            finally:
                process.terminate()

    def upload(self, server: Server, checkout: Path, log: Path, status: int) -> None:
        self.call(self.racebook, "upload", "--server", server.url, log, cwd=checkout, status=status)

    def adopt(self, server: Server, checkout: Path, log: Path) -> None:
        self.upload(server, checkout, log, NEW_RACES)
        self.call(self.racebook, "accept", "--server", server.url, cwd=checkout)
