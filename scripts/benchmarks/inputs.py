"""Logs and checkouts of any size, made from tests/data/shop."""

import gzip
import itertools
import random
import re
from collections.abc import Iterable
from functools import cache
from zlib import crc32

from .rig import ROOT

SHOP = ROOT / "tests/data/shop"
USUAL_RUN_REPORTS = 50
FUNCTIONS_PER_FILE = 100
LINES_PER_FUNCTION = 5
RULER = "=" * 18 + "\n"
VISITS_SITE = re.compile(r"camlShop__Visits\.record_\d+ lib/visits\.ml:4 \(run_tests\.exe\+0x\w+\)")


def shop_source() -> dict[str, str]:
    base = SHOP / "src/base"
    return {str(path.relative_to(base)): path.read_text() for path in base.rglob("*") if path.is_file()}


@cache
def shop_reports() -> list[str]:
    """Every report of the first commit's full-history logs."""
    logs = (gzip.decompress(path.read_bytes()).decode() for path in sorted(SHOP.glob("logs/base.[0-9]*.log.gz")))
    return [report for log in logs for report in re.findall(f"{RULER}WARNING.*?{RULER}", log, re.DOTALL)]


def process_log(reports: Iterable[str], chance: random.Random) -> str:
    """The reports as one more process would print them: with its own ids and addresses."""
    pid, shift = chance.randrange(1000, 4_000_000), chance.randrange(1 << 20) << 12
    text = "".join(reports)
    text = re.sub(r"\b([pt]id=)(\d+)", lambda match: f"{match[1]}{int(match[2]) % 1000 + pid}", text)
    text = re.sub(r" at 0x([0-9a-f]+)", lambda match: f" at 0x{int(match[1], 16) - shift:012x}", text)
    return text + f"ThreadSanitizer: reported {text.count('WARNING: ')} warnings\n"


def run_log(reports: Iterable[str], seed: int) -> str:
    """A log of test processes with twenty reports each."""
    chance, rest = random.Random(seed), iter(reports)
    return "".join(process_log(batch, chance) for batch in iter(lambda: list(itertools.islice(rest, 20)), []))


def shop_log(count: int, seed: int) -> str:
    """The shop's reports in rotation, from a place that the seed picks."""
    start = seed * count % len(shop_reports())
    return run_log(itertools.islice(itertools.cycle(shop_reports()), start, start + count), seed)


def report_at(symbol: str, path: str, line: int, brief: bool = False) -> str:
    """The shop's first report, moved to another site. A brief one has only its two accesses."""
    report = shop_reports()[0]
    if brief:
        report = report[:report.index("  Mutex M")] + RULER
    return VISITS_SITE.sub(f"{symbol} {path}:{line} (run_tests.exe+0x{0x200000 + crc32(symbol.encode()):x})", report)


def c_report(function: str, path: str, line: int) -> str:
    """A C function that races with itself."""
    stack = f"    #0 {function} {path}:{line} (tests+0x{crc32(function.encode()) + line:x})\n\n"
    return (
        f"{RULER}WARNING: ThreadSanitizer: data race (pid=7)\n  Write of size 4 at 0x1000 by thread T1:\n{stack}"
        f"  Previous write of size 4 at 0x1000 by main thread:\n{stack}SUMMARY: ThreadSanitizer: data race\n{RULER}"
    )


def counter_source(count: int) -> dict[str, str]:
    """The shop, with `count` more functions that each race on a counter of their own."""
    files = shop_source()
    for number in range(count):
        path = f"lib/part{number // FUNCTIONS_PER_FILE}.ml"
        files[path] = files.get(path, "") + (
            f"let count{number} = ref 0\n\nlet record{number} () =\n  count{number} := !count{number} + 1\n\n"
        )
    return files


def counter_log(numbers: Iterable[int], seed: int, brief: bool = False) -> str:
    """One report for each of those functions of counter_source()."""

    def report(number: int) -> str:
        part, index = divmod(number, FUNCTIONS_PER_FILE)
        symbol = f"camlShop__Part{part}.record{number}_{index + 280}"
        return report_at(symbol, f"lib/part{part}.ml", index * LINES_PER_FUNCTION + 4, brief)

    return run_log(map(report, numbers), seed)


def long_file(site_count: int, edited: bool) -> tuple[dict[str, str], str]:
    """A file with a hundred lines for each site, and its log.

    The edit shifts the lines, breaks each site's line in two and renames a variable on it.
    """
    chance, lines, reports = random.Random(1), ["(* Totals. *)", ""] * edited, []
    step = "step" if edited else "by"
    for site in range(site_count):
        for helper in range(24):
            formula = f"x {chance.choice('+-*')} {chance.randrange(100)}"
            lines += [f"let helper{site}_{helper} x =", f"  let y = {formula} in", "  max x y", ""]
        lines += [f"let total{site} = ref 0", f"let add{site} {step} ="]
        reports.append(report_at(f"camlShop__Long.add{site}_{site + edited + 280}", "lib/long.ml", len(lines) + 1))
        separator = "\n    " if edited else " "
        lines += f"  total{site} :={separator}!total{site} + {step}\n".split("\n")
    return shop_source() | {"lib/long.ml": "\n".join(lines)}, run_log(reports, edited)
