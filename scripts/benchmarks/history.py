"""Rows about a project with a long past: many commits, many pull requests, and branches that have ended.

Their thousands of runs are sent through the API, and times are the server's CPU time.
"""

import hashlib
import itertools
import json
import os
import sqlite3
from contextlib import closing
from functools import partial
from typing import Any

from . import inputs
from .checkouts import counters
from .figures import Figure, at_most, at_most_times, medians, scaled
from .rig import Rig, Server, expect

FILES, LOG = counters([f"unit{n}.c" for n in range(inputs.USUAL_RUN_REPORTS)])
ANCESTORS_SENT = 200


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


SOURCES = {digest(text): text for text in FILES.values()}
TREE = "".join(f"file {digest(text)} 4 {path}\n" for path, text in FILES.items())


def commit(name: object) -> str:
    return hashlib.sha1(str(name).encode()).hexdigest()


def ancestors(number: int) -> list[list[str]]:
    """The recent history of that commit of the baseline."""
    return [[commit(n), commit(n - 1)][: n + 1] for n in range(number, max(number - ANCESTORS_SENT, -1), -1)]


def send(server: Server, log: str, tree: str = TREE, **fields: Any) -> str:
    """Gives the verdict."""
    parts = [{"type": "tree", "size": len(tree)}, {"type": "log", "size": len(log)}]
    envelope = {"format": 1, "base": "main", "allow_empty": True, "key": os.urandom(16).hex(), "parts": parts} | fields
    answer = json.loads(server.request("/uploads", f"{json.dumps(envelope)}\n{tree}{log}".encode()))
    finish = f"/uploads/{answer['upload']}/finish"
    while "verdict" not in answer:
        if hashes := [source["hash"] for source in answer["missing"]["sources"]]:
            batch = "".join(f"{each} {len(SOURCES[each])}\n{SOURCES[each]}" for each in hashes)
            server.request("/sources", batch.encode())
        answer = json.loads(server.request(finish, b""))
    return str(answer["verdict"])


def stale_branch(rig: Rig, scale: float) -> list[Figure]:
    """Both projects have the same history. In one of them, its last commit fixed every race."""
    count, names = scaled(20_000, scale), itertools.count()

    def fill(server: Server, is_fixed: bool) -> None:
        for number in range(0, count, ANCESTORS_SENT):
            send(server, "", branch="main", commit=commit(number), ancestors=ancestors(number))
        send(server, LOG, branch="main", commit=commit(count), ancestors=ancestors(count))
        rig.call(rig.racebook, "accept", "--server", server.url, "--project", "bench")
        send(server, "", branch="main", commit=commit(count + 1), ancestors=ancestors(count + 1))
        if is_fixed:
            races = [race["id"] for race in server.json("/races")["races"]]
            where = ("--server", server.url, "--project", "bench")
            rig.call(rig.racebook, "resolve", *races, "--commit", commit(count + 1), *where)

    def run_of_branch(server: Server) -> None:
        tip = commit(f"release {next(names)}")
        verdict = send(server, LOG, branch="release", commit=tip, ancestors=[[tip, commit(count)], *ancestors(count)])
        expect(verdict == "pass", f"a branch that predates the fixes got the verdict {verdict}")

    with rig.server() as fixed, rig.server() as usual:
        fill(fixed, True)
        fill(usual, False)
        runs = (partial(server.cpu_seconds, partial(run_of_branch, server)) for server in (fixed, usual))
        seconds, reference = medians(rig.repeat * 3, *runs)
    work = f"A run of a branch that predates 50 fixes, in {count:,} commits"
    return [at_most_times(1.5, work, seconds, "no fixes", reference)]


def pull_requests(rig: Rig, scale: float) -> list[Figure]:
    count, names = scaled(3000, scale), itertools.count()

    def pull_request(server: Server) -> None:
        name = f"topic-{next(names)}"
        send(server, LOG, branch=name, pull_request=True, commit=commit(name))

    def run_and_summary(server: Server) -> None:
        pull_request(server)
        server.request("/runs/latest?format=summary")

    with rig.server() as many, rig.server() as few:
        for server, branches in ((many, count), (few, scaled(count, 0.1))):
            send(server, LOG, branch="main", commit=commit(0))
            for _ in range(branches):
                pull_request(server)
        figures = []
        for work, action in {
            "Race list": lambda server: server.request("/races"),
            "A run and its summary": run_and_summary,
        }.items():
            runs = (partial(server.cpu_seconds, partial(action, server)) for server in (many, few))
            seconds, reference = medians(rig.repeat * 3, *runs)
            work = f"{work} after {count:,} pull requests"
            figures.append(at_most_times(1.5, work, seconds, "a tenth as many", reference))
    return figures


def dead_branches(rig: Rig, scale: float) -> list[Figure]:
    """Each branch changes a hundredth of the files. The stored times are then moved back by 400 days."""
    count, data = scaled(100, scale), rig.folder()
    with rig.server(data) as server:
        send(server, LOG, branch="main", commit=commit(0))
        for branch in range(count):
            versions = (f"{n} {branch}" if n % 100 == branch else str(n) for n in range(scaled(10_000, scale)))
            tree = "".join(f"file {digest(each)} 9 src/m{n // 50}/other{n}.cc\n" for n, each in enumerate(versions))
            send(server, LOG, TREE + tree, branch=f"topic-{branch}", pull_request=True, commit=commit(-branch - 1))
    before = rig.folder_bytes(data)
    with closing(sqlite3.connect(data / "racebook.db")) as database, database:
        for table in ("run", "content"):
            database.execute(f"UPDATE {table} SET created_at = created_at - 400 * 86400")
    for command in (("retention", "--keep-days", "30"), ("check",)):
        rig.call(rig.build / "racebook-server", *command, "--data", data)
    work = f"What {count} dead branches leave after 400 days, with `--keep-days 30`"
    return [at_most(5, "MB", work, rig.folder_bytes(data) / 1e6, f"{before / 1e6:.1f} MB before")]
