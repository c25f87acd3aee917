"""What end-to-end tests share: a scratch folder, the real programs, git checkouts and servers."""

import contextlib
import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import unittest
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RACEBOOK_BUILD", ROOT / "build"))
CLIENT = BUILD / "racebook"
SERVER = BUILD / "racebook-server"
SHOP = ROOT / "tests/data/shop"


def shop_log(name):
    return gzip.decompress((SHOP / "logs" / f"{name}.log.gz").read_bytes())


def call(folder, *command, env=None):
    """Runs a tool that must succeed, and returns its output.

    It gets none of the user's settings: with DEBUGINFOD_URLS, binutils would ask that server.
    """
    done = subprocess.run(command, cwd=folder, env=env or {"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{command}: {done.stderr}")
    return done.stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@contextlib.contextmanager
def refusing_address():
    """HOST:PORT where nobody listens. The port is held, so that it cannot become somebody else's."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


class Reply:
    def __init__(self, response):
        with response:
            self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """A racebook-server on a free loopback port."""

    def __init__(self, data, env, *args, **popen):
        self.data, self.log = data, Path(f"{data}.stderr")
        command = [SERVER, "--data", data, "--listen", "127.0.0.1:0", *args]
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, **popen)
        first = self.process.stdout.readline().decode()
        if not first.startswith("listening on "):
            self.stop()
            raise AssertionError(f"the server did not start: {self.log.read_text()}")
        self.url = first.split()[-1]

    def request(self, method, path, body=None, token=None, headers=None):
        headers = dict(headers or {})
        if isinstance(body, (dict, list)):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        if token:
            headers["Authorization"] = f"Bearer {token}"
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return Reply(opener.open(request, timeout=120))
        except urllib.error.HTTPError as refusal:
            return Reply(refusal)

    def stop(self):
        """Returns the exit status, or None if the test has killed the server itself."""
        self.process.terminate()
        status = self.process.wait(timeout=60)
        self.process.stdout.close()
        return None if status == -signal.SIGKILL else status


class Checkout:
    """A git repository on the branch main, in which the client runs."""

    def __init__(self, root, env):
        self.root, self.env = root, dict(env)
        root.mkdir(parents=True, exist_ok=True)
        if not (root / ".git").exists():
            self.git("init", "-b", "main")

    def git(self, *args):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return call(self.root, "git", *who, *args, env=self.env).strip()

    def write(self, files):
        write(self.root, files)

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def commit_folder(self, folder):
        """Commits a tree that is exactly the folder's."""
        self.git("rm", "-rqf", "--ignore-unmatch", ".")
        shutil.copytree(folder, self.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return self.commit()

    def racebook(self, *args, expect=0, env=None, stdin=b""):
        """Runs the client and checks its exit status, unless `expect` is None."""
        done = subprocess.run(
            [CLIENT, *args], cwd=self.root, env=self.env | (env or {}), input=stdin, capture_output=True, timeout=300
        )
        done.stdout, done.stderr = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
        if expect is not None and done.returncode != expect:
            raise AssertionError(f"racebook {args}: exit {done.returncode}, not {expect}\n{done.stdout}\n{done.stderr}")
        return done

    def json(self, command, *args, **options):
        return json.loads(self.racebook(command, "--json", *args, **options).stdout)

    def upload(self, log, *args, **options):
        """Uploads a log, given as text or bytes, and returns the run."""
        return self.json("upload", *args, "-", stdin=log.encode() if isinstance(log, str) else log, **options)


class Case(unittest.TestCase):
    """Gives each test a scratch folder and an environment free of CI's and the user's settings."""

    passed_on = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS")

    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="racebook-test-"))
        self.addCleanup(shutil.rmtree, self.scratch, ignore_errors=True)
        self.env = {name: os.environ[name] for name in self.passed_on if name in os.environ}
        self.env["HOME"] = str(self.scratch)

    def checkout(self, name="shop", server=None):
        """With a server the client uploads there; without, it uses local data."""
        return Checkout(self.scratch / name, self.env | ({"RACEBOOK_URL": server.url} if server else {}))

    def server(self, *args, data="data", **popen):
        server = Server(self.scratch / data, self.env, *args, **popen)
        # A sanitizer that found something shows in the status.
        self.addCleanup(lambda: self.assertIn(server.stop(), (0, None), server.log.read_text(errors="replace")[-4000:]))
        return server
