"""Rows about checkouts with large files, with many files, and with folders that move."""

import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from . import inputs
from .figures import Figure, at_most, at_most_times, medians, scaled, timed
from .rig import NEW_RACES, Rig, Server, expect

Version = tuple[Mapping[str, str], str]  # Files, and a log of their races.
MANY_FILES = 500_000


def counters(paths: list[str], tail: str = "", head: str = "") -> Version:
    """A racy C function in each file, with `head` above it and `tail` below."""
    files = {path: f"{head}int n{n};\nvoid count{n}(void) {{\n  n{n}++;\n}}\n{tail}" for n, path in enumerate(paths)}
    line = head.count("\n") + 3
    return files, "".join(inputs.c_report(f"count{n}", path, line) for n, path in enumerate(paths))


def table(size_bytes: int, version: int) -> str:
    """Generated code, which is nearly all tokens."""
    rows = (f"  0x{version:02x}, 0x{row % 251:02x}, 0x{row % 241:02x}, {row:8},\n" for row in range(size_bytes // 30))
    return f"const int table[] = {{\n{''.join(rows)}}};\n"


def seconds_after_change(rig: Rig, before: Version, after: Version) -> float:
    """The upload after a commit that leaves each known race as it was, but elsewhere."""
    checkout = rig.commit(before[0])
    with rig.server() as server:
        rig.adopt(server, checkout, rig.log_file(before[1]))
        rig.call("git", "rm", "-rq", ".", cwd=checkout)
        rig.commit(after[0], checkout)
        seconds = timed(lambda: rig.upload(server, checkout, rig.log_file(after[1]), 0))
        warnings = server.json("/runs/latest")["warnings"]
        expect(not warnings, f"the run was not judged by its source: {warnings}")
        races = server.json("")["open_count"]
        expect(races == len(before[0]), f"{len(before[0])} races have become {races}")
    return seconds


def beside_a_tenth(rig: Rig, work: str, change: Callable[[float], tuple[Version, Version]]) -> Figure:
    whole, tenth = change(1), change(0.1)
    seconds, reference = medians(
        rig.repeat, lambda: seconds_after_change(rig, *whole), lambda: seconds_after_change(rig, *tenth)
    )
    return at_most_times(12, work, seconds, "a tenth of that", reference)


def generated_files(rig: Rig, scale: float) -> list[Figure]:
    def figure(paths: list[str], size_bytes: int, files: str) -> Figure:
        def change(share: float) -> tuple[Version, Version]:
            size = scaled(size_bytes, scale * share)
            return counters(paths, table(size, 1)), counters(paths, table(size, 2), "\n")

        return beside_a_tenth(rig, f"Follow sites in {files} of {size_bytes * scale / 1e6:g} MB", change)

    return [
        figure(["table.txx"], 5_000_000, "a changed `.txx` file"),
        figure([f"table{n}.c" for n in range(11)], 3_200_000, "11 changed files"),
    ]


def moved_folder(rig: Rig, scale: float) -> list[Figure]:
    def change(share: float) -> tuple[Version, Version]:
        names = [f"unit{n}.c" for n in range(scaled(3000, scale * share))]
        return counters([f"src/{name}" for name in names]), counters([f"lib/{name}" for name in names], head="\n")

    return [beside_a_tenth(rig, f"Follow {scaled(3000, scale):,} files with races into another folder", change)]


def received_bytes(server: Server) -> int:
    (count,) = re.findall(rb"(?m)^racebook_http_received_bytes_total (\d+)", server.fetch("/metrics"))
    return int(count)


def many_files(rig: Rig, scale: float) -> list[Figure]:
    """The second run comes after one edit. Git stores equal files once, which makes the checkout quicker to make."""
    count, data, peak = scaled(MANY_FILES, scale), rig.folder(), rig.folder() / "peak"
    files, log = counters(["count.c"])
    folders = [f"components/component_{n // 40:03}/implementation/part_{n % 40:02}" for n in range(count // 50 + 1)]
    others = {f"{folders[n // 50]}/unit_{n:06}.cc": f"int x{n % 5000};\n" for n in range(count)}
    checkout = rig.commit(others | dict(files))
    if count > 10_000:
        time.sleep(3)  # The client remembers no digest of a file that has only just been written.

    def upload(server: Server, text: str, status: int) -> float:
        # A child of this process would start with this process's peak; GNU time's does not.
        measure: tuple[str | Path, ...] = ("time", "--quiet", "--format=%M", "--append", f"--output={peak}")
        command = (*measure, rig.racebook, "upload", "--server", server.url, rig.log_file(text))
        before = sum(os.times()[2:4])  # Of the client and git.
        seconds = server.cpu_seconds(lambda: rig.call(*command, cwd=checkout, status=status))
        return seconds + sum(os.times()[2:4]) - before

    with rig.server(data) as server:
        first_seconds = upload(server, log, NEW_RACES)
        rig.call(rig.racebook, "accept", "--server", server.url, cwd=checkout)
        first_sent = received_bytes(server)
    first_stored = rig.folder_bytes(data)
    rig.commit({"count.c": files["count.c"].replace("}", "  other *= 2;\n}")}, checkout)
    with rig.server(data) as server:
        seconds = upload(server, log + inputs.c_report("count0", "count.c", 4), NEW_RACES)
        counts = server.json("/runs/latest")["counts"]
        expect((counts["known"], counts["new"]) == (1, 1), f"one known and one new race gave {counts}")
        sent = received_bytes(server)
    stored = max(rig.folder_bytes(data) - first_stored, 1)
    run, megabytes = f"a run after one edit among {count:,} files", max(map(int, peak.read_text().split())) * 1024 / 1e6
    return [
        at_most_times(1, f"CPU time of {run}", seconds, "the first run", first_seconds),
        at_most(100, "KB", f"Sent by {run}", sent / 1e3, f"{first_sent / 1e6:.1f} MB, the first run"),
        at_most(100, "KB", f"Stored for {run}", stored / 1e3, f"{first_stored / 1e6:.1f} MB, the first run"),
        at_most(30 + count / 2000, "MB", f"Client's peak with {count:,} files", megabytes),
    ]
