"""The row about turning addresses into functions and lines."""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .figures import Figure, at_most_times, medians, scaled, timed
from .rig import Rig, expect

FUNCTIONS_PER_UNIT = 200
# The functions and the positions in an answer, whatever stands between them.
ANSWER = re.compile(r"\b(?:work\d+_\d+|mix\d+|unit\d+\.c:\d+)")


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


def large_binary(rig: Rig, unit_count: int) -> Path:
    """A library in which half of the code is inlined."""
    folder = rig.folder()

    def compile_unit(unit: int) -> str:
        (folder / f"unit{unit}.c").write_text(unit_source(unit))
        rig.call("gcc", "-g", "-O1", "-fPIC", "-c", f"unit{unit}.c", cwd=folder)
        return f"unit{unit}.o"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rig.call("gcc", "-shared", "-o", "large.so", *pool.map(compile_unit, range(unit_count)), cwd=folder)
    return folder / "large.so"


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
