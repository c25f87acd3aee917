"""The rows about turning addresses into functions, lines and accesses."""

import itertools
import json
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from .figures import Figure, at_most, at_most_times, duration, medians, scaled, timed
from .rig import NEW_RACES, Rig, expect

FUNCTIONS_PER_UNIT = 200
# The functions and the positions in an answer, whatever stands between them.
ANSWER = re.compile(r"\b(?:work\d+_\d+|mix\d+|unit\d+\.c:\d+)")
RACY_SOURCE = """\
#include <pthread.h>
struct { long calls, bytes; } totals;
long is_done;
static void *add(void *unused) {
    totals.bytes = 1;
    __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, add, 0);
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) continue;
    add(0);
    return pthread_join(thread, 0);
}
"""


def unit_source(unit: int) -> str:
    return "".join(
        f"""static inline long mix{number}(volatile long *cell, long x) {{
    *cell += x * {number + 3};
    return *cell ^ x;
}}
long work{unit}_{number}(volatile long *cells, long x) {{
    x = mix{number}(cells, x);
    cells[1] = x + {unit};
    return mix{number}(cells + 2, x) - cells[3];
}}
"""
        for number in range(FUNCTIONS_PER_UNIT)
    )


def large_objects(rig: Rig, unit_count: int) -> list[Path]:
    """Half of their code is inlined."""
    folder = rig.folder()

    def compile_unit(unit: int) -> Path:
        (folder / f"unit{unit}.c").write_text(unit_source(unit))
        rig.call("gcc", "-g", "-O1", "-fPIC", "-c", f"unit{unit}.c", cwd=folder)
        return folder / f"unit{unit}.o"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_unit, range(unit_count)))


def large_binary(rig: Rig, unit_count: int) -> Path:
    library = rig.folder() / "large.so"
    rig.call("gcc", "-shared", "-o", library, *large_objects(rig, unit_count))
    return library


def accesses(rig: Rig, scale: float) -> list[Figure]:
    """Each run goes to a project of its own, so that the program is new to the server."""
    checkout, program, projects = rig.commit({"racy.c": RACY_SOURCE}), rig.folder() / "racy", itertools.count()
    objects = large_objects(rig, scaled(90, scale))
    rig.call("gcc", "-g", "-fsanitize=thread", "-Wl,--build-id", "-o", program, "racy.c", *objects, cwd=checkout)

    def run(url: str, data: str | None, *options: str) -> None:
        command = ("run", "--json", "--server", url, "--project", f"p{next(projects)}", *options)
        answer = json.loads(rig.call(rig.racebook, *command, "--", program, cwd=checkout, status=NEW_RACES))
        expect(answer["races"][0]["sites"][0]["data"] == data, f"the site's data is not {data}")

    with rig.server() as server:
        found, without = medians(
            rig.repeat,
            partial(timed, partial(run, server.url, "totals.bytes")),
            partial(timed, partial(run, server.url, None, "--no-binaries")),
        )
    work = f"What finding the accesses adds to a run with a new program of {program.stat().st_size / 1e6:.1f} MB"
    figure = at_most(300, "ms", work, (found - without) * 1000, f"{duration(without)}, with `--no-binaries`")
    return [replace(figure, cost=found)]


def symbolize(rig: Rig, scale: float) -> list[Figure]:
    """Every tool starts afresh, and gives each address's function, line and inlined frames."""
    binary, count, chance = large_binary(rig, scaled(200, scale)), scaled(10_000, scale), random.Random(1)
    functions = re.findall(r"(?m)^(\w+) (\w+) T work", rig.call("nm", "--print-size", binary))
    picks = chance.choices(functions, k=count)
    addresses = "".join(f"{int(start, 16) + chance.randrange(int(size, 16)):#x}\n" for start, size in picks).encode()
    tools: dict[str, tuple[str | Path, ...]] = {
        "racebook": (rig.racebook, "symbolize", "--binary", binary),
        "llvm-symbolizer": ("llvm-symbolizer", "--inlines", "--obj", binary),
        "addr2line": ("addr2line", "--functions", "--inlines", "--exe", binary),
    }
    runs = {name: partial(rig.call, *command, stdin=addresses) for name, command in tools.items()}
    answers = {name: ANSWER.findall(run()) for name, run in runs.items()}
    expect(len(answers["racebook"]) >= 2 * count, "racebook left addresses without a function or a line")
    expect(answers["racebook"] == answers["llvm-symbolizer"], "racebook and llvm-symbolizer disagree")
    seconds, *references = medians(rig.repeat, *(partial(timed, run) for run in runs.values()))
    work = f"Symbolize {count:,} addresses of {binary.stat().st_size / 1e6:.1f} MB, {len(functions):,} functions"
    return [at_most_times(1, work, seconds, f"`{name}`", other) for name, other in zip(list(tools)[1:], references)]
