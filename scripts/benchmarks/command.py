"""The command line and the table."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import checkouts, client, history, logs, provoking, store, symbols, uploads
from .figures import Figure
from .rig import ROOT, Rig, WrongResult

Row = Callable[[Rig, float], list[Figure]]

ROWS: dict[str, Row] = {
    "upload": uploads.repeated_reports,
    "distinct": uploads.distinct_races,
    "reports": logs.large_reports,
    "programs": logs.many_programs,
    "logs": logs.many_files,
    "store": store.usual_run,
    "pages": store.pages,
    "clients": uploads.concurrent_clients,
    "symbolize": symbols.symbolize,
    "accesses": symbols.accesses,
    "overhead": client.overhead,
    "shy": provoking.shown_races,
    "clean": provoking.clean_tests,
    "job": provoking.whole_job,
    "follow": uploads.follow_sites,
    "generated": checkouts.generated_files,
    "moves": checkouts.moved_folder,
    "files": checkouts.many_files,
    "commits": history.stale_branch,
    "branches": history.pull_requests,
    "retention": history.dead_branches,
    "disk": store.disk,
    "memory": client.memory,
}
QUICK_SCALE = 0.01
MAX_GROWTH = 12  # "About ten times."


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures each row beside its reference, then at a tenth of its size. "
        "Exits 1 if a target is missed, and 2 if racebook gave a wrong result.",
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="a hundredth of the size, once; a miss still exits 0")
    parser.add_argument("--repeat", type=int, help="measurements behind each median (default: 5)")
    parser.add_argument("--build", type=Path, help="the folder with the programs (default: build them in build/)")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no row is called {', '.join(sorted(unknown))}")
    if arguments.repeat is not None and arguments.repeat < 1:
        parser.error("--repeat must be at least 1")
    return arguments


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else platform.machine()}"


def print_row(name: str, figure: Figure, tenth: Figure) -> bool:
    """Returns whether the figure meets its target and grows no faster than its input."""
    growth = figure.cost / tenth.cost
    misses = [miss for miss, holds in (("target", figure.holds), ("growth", growth <= MAX_GROWTH)) if not holds]
    verdict = f"**missed: {', '.join(misses)}**" if misses else "met"
    cells = (name, figure.work, figure.measured, figure.reference, figure.result, figure.target, f"{growth:.1f}×")
    print(f"| {' | '.join(cells)} | {verdict} |", flush=True)
    return not misses


def main() -> int:
    arguments = parse_arguments()
    if not arguments.build:
        for command in (["scripts/install-packages", "test"], ["scripts/build"]):
            subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
    scale = QUICK_SCALE if arguments.quick else 1.0
    repeat = arguments.repeat or (1 if arguments.quick else 5)
    print(f"Medians of {repeat} on {machine()}. Growth is the cost over that of a tenth of the input.\n")
    print("| Row | Work | Measured | Reference | Result | Target | Growth | Verdict |")
    print("|---" * 8 + "|", flush=True)
    all_met = True
    # Not in /tmp, which may be memory: a durable verdict has to wait for a disk.
    with tempfile.TemporaryDirectory(prefix="racebook-bench-", dir=os.environ.get("TMPDIR", "/var/tmp")) as scratch:
        rig = Rig((arguments.build or ROOT / "build").resolve(), Path(scratch), repeat)
        for name in arguments.rows or ROWS:
            try:
                for figure, tenth in zip(ROWS[name](rig, scale), ROWS[name](rig, scale / 10), strict=True):
                    all_met &= print_row(name, figure, tenth)
            except WrongResult as wrong:
                print(f"{name}: {wrong}", file=sys.stderr)
                return 2
    return 0 if all_met or arguments.quick else 1
