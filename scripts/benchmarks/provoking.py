"""Rows about provoking, on the programs in tests/data/shy, and about a whole job's time."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

from . import inputs
from .figures import Figure, at_most_times, duration, medians, scaled, timed
from .rig import NEW_RACES, ROOT, Rig, expect

SHY = ROOT / "tests/data/shy"
ROUNDS_PER_REPEAT = 4
SMALL_TESTS = 6
SWITCH_VARIABLES = ("OCAMLLIB", "OCAMLPATH", "OPAM_SWITCH_PREFIX")

Case = tuple[str, str]  # A program and its argument.


def run(rig: Rig, checkout: Path, *command: str | Path, statuses: tuple[int, ...] = (0, NEW_RACES)) -> str:
    """As a CI job would: with the OCaml switch, and with TSan's own options."""
    env = {name: os.environ[name] for name in ("PATH", *SWITCH_VARIABLES) if name in os.environ}
    env |= {"HOME": str(rig.scratch), "DUNE_CACHE": "disabled"}
    done = subprocess.run(command, cwd=checkout, env=env, capture_output=True, text=True)
    expect(done.returncode in statuses, f"{command} exited {done.returncode}: {done.stderr[-600:]}")
    return done.stdout


@cache
def has_ocaml() -> bool:
    found = bool(shutil.which("dune")) and "tsan: true" in subprocess.getoutput("ocamlopt -config")
    if not found:
        print("Not measured for OCaml: it needs a compiler with ThreadSanitizer, and dune.", file=sys.stderr)
    return found


@cache
def build(rig: Rig) -> tuple[Path, dict[str, list[str]]]:
    """Returns the checkout, and its programs by what the rows call them."""
    checkout = rig.commit({path.name: path.read_text() for path in SHY.iterdir()} | {".gitignore": "_build\n*.out\n"})
    for compiler in ("gcc", "clang"):
        run(rig, checkout, compiler, "-g", "-O1", "-fsanitize=thread", "cases.c", "-o", f"{compiler}.out")
    groups = {"C": ["./gcc.out", "./clang.out"]}
    if has_ocaml():
        run(rig, checkout, "dune", "build", "@all", statuses=(0, 1))
        expect((checkout / "_build/default/cases.exe").exists(), "cases.ml was not built")
        groups["OCaml"] = ["_build/default/cases.exe"]
        if (checkout / "_build/default/pools.exe").exists():
            groups["Domainslib and Moonpool"] = ["_build/default/pools.exe"]
        else:
            print("Not measured for Domainslib and Moonpool: they are not installed.", file=sys.stderr)
    return checkout, groups


def list_cases(rig: Rig, checkout: Path, programs: list[str], is_clean: bool, scale: float) -> list[Case]:
    """The input that grows is the number of cases."""
    cases = [(program, name) for program in programs for name in run(rig, checkout, program).split()]
    cases = [case for case in cases if case[1].startswith("clean") == is_clean]
    return cases[: scaled(len(cases), scale)]


def count_hits(rig: Rig, checkout: Path, case: Case, *options: str) -> int:
    """The rounds that showed the case's race. A pool's library has others."""
    document = json.loads(run(rig, checkout, rig.racebook, "run", "--json", "--data", rig.folder(), *options, *case))
    races = document["races"]
    if "pools" in case[0]:
        races = [race for race in races if any(site["data"] == "hits" for site in race["sites"])]
    return max((race["rounds_hit"] for race in races), default=0)


def shown_races(rig: Rig, scale: float) -> list[Figure]:
    checkout, groups = build(rig)
    rounds = ROUNDS_PER_REPEAT * rig.repeat if rig.repeat > 1 else 1
    figures = []
    for group, programs in groups.items():
        cases = list_cases(rig, checkout, programs, False, scale)
        provoked, plain = (
            [count_hits(rig, checkout, case, "--repeat", str(rounds), *options) / rounds for case in cases]
            for options in ((), ("--no-provoke",))
        )
        mean, least = statistics.mean(provoked), min(provoked)
        figures.append(
            Figure(
                f"Runs that show a hidden race, {len(cases)} cases in {group}",
                1,
                f"{mean:.0%}, the rarest {least:.0%}",
                f"{statistics.mean(plain):.0%}, with `--no-provoke`",
                f"{mean:.0%}",
                "85%, none under half",
                mean >= 0.85 and least >= 0.5,
            )
        )
    return figures


def clean_tests(rig: Rig, scale: float) -> list[Figure]:
    checkout, groups = build(rig)

    def seconds(*command: str | Path) -> float:
        return timed(lambda: run(rig, checkout, *command))

    figures = []
    for group, programs in groups.items():
        times = {}
        for case in list_cases(rig, checkout, programs, True, scale):
            expect(count_hits(rig, checkout, case) == 0, f"{case} was blamed for a race")
            times[case] = medians(rig.repeat, partial(seconds, *case), partial(seconds, rig.racebook, "run", *case))
        shares = {case: ours / (1.1 * bare + 0.3) for case, (bare, ours) in times.items()}
        worst = max(shares, key=shares.__getitem__)
        bare, ours = times[worst]
        work = f"The most slowed of {len(times)} race-free tests in {group}"
        cells = (duration(ours), f"{duration(bare)}, bare", f"{ours - bare:+.2f} s", "at most 1.1×, plus 0.3 s")
        figures.append(Figure(work, shares[worst], *cells, shares[worst] <= 1))
    return figures


def whole_job(rig: Rig, scale: float) -> list[Figure]:
    if not has_ocaml():
        return []
    names = [f"small_{number}" for number in range(scaled(SMALL_TESTS, scale))]
    small = {f"small/{name}.ml": "let () = assert (Domain.join (Domain.spawn (fun () -> 2)) = 2)\n" for name in names}
    small["small/dune"] = f"(tests (names {' '.join(names)}))\n"
    checkout = rig.commit(inputs.shop_source() | small | {".gitignore": "_build\n"})

    def job(status: int, *wrapper: str | Path) -> float:
        shutil.rmtree(checkout / "_build", ignore_errors=True)
        return timed(lambda: run(rig, checkout, *wrapper, "dune", "runtest", statuses=(status,)))

    bare, ours = medians(rig.repeat, partial(job, 1), partial(job, NEW_RACES, rig.racebook, "run", "--"))
    return [at_most_times(0.75, f"Build `shop` and run {len(names) + 1} test programs", ours, "bare", bare)]
