"""Rows about the sizes that real projects' logs have: deep stacks, long names, many programs and many files."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import inputs
from .figures import Figure, at_most, at_most_times, medians, scaled, timed
from .rig import NEW_RACES, Rig, expect

LIBRARIES = 40
RACY = """#include <pthread.h>
#include <unistd.h>
int total;
static void *work(void *unused) { total++; return unused; }
int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); usleep(3000); work(0); pthread_join(t, 0); }
"""


def beside_a_tenth(rig: Rig, work: str, size: int, seconds_at: Callable[[int], float]) -> Figure:
    seconds, tenth = medians(rig.repeat, partial(seconds_at, size), partial(seconds_at, scaled(size, 0.1)))
    return at_most_times(12, work, seconds, "a tenth of that", tenth)


def one_report_seconds(rig: Rig, function: str, depth: int) -> float:
    stack = "".join(f"    #{n} {function} a.cc:{1 + (n > 0)} (app+0x{1 + (n > 0)})\n" for n in range(depth))
    accesses = (f"  {access} of size 8 at 0x10 by thread T1:\n{stack}\n" for access in ("Write", "Previous write"))
    log = rig.log_file(f"WARNING: ThreadSanitizer: data race (pid=7)\n{''.join(accesses)}{inputs.RULER}")
    checkout = rig.commit({"a.cc": "void descend() { total++;\n  descend(); }\n"})
    with rig.server() as server:
        seconds = timed(lambda: rig.upload(server, checkout, log, NEW_RACES))
        title = server.json("/races")["races"][0]["title"]
        expect(title == "descend races with itself", f"the race is called {title!r}")
    return seconds


def large_reports(rig: Rig, scale: float) -> list[Figure]:
    depth, kilobytes = scaled(1200, scale), scaled(141, scale)

    def name_seconds(size: int) -> float:
        return one_report_seconds(rig, f"void descend<{'std::pair<int, int>,' * 50 * size} int>()", 20)

    return [
        beside_a_tenth(rig, f"A report {depth:,} frames deep", depth, partial(one_report_seconds, rig, "descend()")),
        beside_a_tenth(rig, f"A report with a C++ name of {kilobytes} KB in 40 frames", kilobytes, name_seconds),
    ]


def linked_program(rig: Rig) -> Path:
    """A racy program in a checkout, which loads many libraries."""
    checkout = rig.commit({"racy.c": RACY, "part.c": "int part;\n", ".gitignore": "/build\n"})
    (checkout / "build").mkdir()
    rig.call("gcc", "-shared", "-fPIC", "-o", "build/part.so", "part.c", cwd=checkout)
    libraries = [checkout / f"build/libcomponent_{number}.so" for number in range(LIBRARIES)]
    for library in libraries:
        shutil.copy(checkout / "build/part.so", library)
    flags = ("-g", "-fsanitize=thread", "-pthread", "-Wl,--no-as-needed")
    rig.call("gcc", *flags, "-o", "build/racy", "racy.c", *libraries, cwd=checkout)
    return checkout / "build/racy"


def many_programs(rig: Rig, scale: float) -> list[Figure]:
    program, count = linked_program(rig), scaled(400, scale)
    for number in range(count):
        os.link(program, f"{program}_test_{number}")

    def seconds_at(size: int) -> float:
        each = f"for n in $(seq 0 {size - 1}); do TSAN_OPTIONS=$TSAN_OPTIONS:symbolize=0 {program}_test_$n; done"
        with rig.server() as server:
            command = (rig.racebook, "run", "--server", server.url, "--", "sh", "-c", each)
            seconds = timed(lambda: rig.call(*command, cwd=program.parents[1], status=NEW_RACES))
            expect(server.json("")["open_count"] == 1, "the programs' one race is not one entry")
        return seconds

    return [beside_a_tenth(rig, f"Run {count} test programs with {LIBRARIES} libraries each", count, seconds_at)]


def many_files(rig: Rig, scale: float) -> list[Figure]:
    source, count, peak = inputs.shop_source(), scaled(30_000, scale), rig.folder() / "peak"
    checkout, folders = rig.commit(source), {size: rig.folder() for size in (count, scaled(count, 0.1))}
    for size, folder in folders.items():
        for number in range(size):
            (folder / f"tsan.{number}").write_text(inputs.shop_reports()[number % 20])

    def seconds_at(size: int) -> float:
        with rig.server() as server:
            measure = ("time", "--quiet", "--format=%M", f"--output={peak}.{size}")
            command = (*measure, rig.racebook, "upload", "--server", server.url, folders[size])
            seconds = timed(lambda: rig.call(*command, cwd=checkout, status=NEW_RACES))
            stored = server.json("/runs")["runs"][0]["report_count"]
            expect(stored == size, f"{stored} reports were stored of {size}")
        return seconds

    upload = beside_a_tenth(rig, f"Upload {count:,} log files", count, seconds_at)
    megabytes = int(Path(f"{peak}.{count}").read_text()) * 1024 / 1e6
    return [upload, at_most(30, "MB", f"Client's peak in an upload of {count:,} log files", megabytes)]
