"""Rows about a store that has grown: uploads to it, its pages, and its size on disk."""

import itertools
from functools import cache, partial
from pathlib import Path

from . import inputs
from .figures import Figure, at_most, at_most_times, medians, scaled, timed
from .rig import Rig, Server, expect

LARGE_STORE_RACES = 100_000
REPORTS_PER_RACE = 10
FILL_RUN_REPORTS = 10_000
SMALL_STORE_RACES = 100


@cache
def counter_checkout(rig: Rig, race_count: int) -> Path:
    return rig.commit(inputs.counter_source(race_count))


@cache
def filled_store(rig: Rig, checkout: Path, race_count: int, reports_per_race: int) -> Path:
    """A data folder that the real client has filled with accepted races."""
    data = rig.folder()
    with rig.server(data) as server:
        for first in range(0, race_count, FILL_RUN_REPORTS):
            text = inputs.counter_log(range(first, min(first + FILL_RUN_REPORTS, race_count)), first, brief=True)
            log = rig.log_file(text)
            rig.adopt(server, checkout, log)
            for again in range(1, reports_per_race):
                log.write_text(text.replace("(pid=", f"(pid={again}"))
                rig.upload(server, checkout, log, 0)
            log.unlink()
        races = server.json("")["open_count"]
        expect(races == race_count, f"the store holds {races} races, not {race_count}")
    return data


def large_store(rig: Rig, scale: float) -> tuple[int, Path, Path]:
    """Its number of races, its checkout and its data folder."""
    count = max(scaled(LARGE_STORE_RACES, scale), SMALL_STORE_RACES)
    checkout = counter_checkout(rig, count)
    return count, checkout, filled_store(rig, checkout, count, REPORTS_PER_RACE)


def usual_run(rig: Rig, scale: float) -> list[Figure]:
    count, checkout, data = large_store(rig, scale)
    seeds = itertools.count(1)
    numbers = range(0, count, count // inputs.USUAL_RUN_REPORTS)

    def seconds_into(server: Server) -> float:
        log = rig.log_file(inputs.counter_log(numbers, next(seeds)))
        rig.commit({}, checkout)
        return timed(lambda: rig.upload(server, checkout, log, 0))

    with rig.server(data) as large, rig.server() as empty:
        rig.adopt(empty, checkout, rig.log_file(inputs.counter_log(numbers, 0)))
        seconds, reference = medians(rig.repeat * 3, partial(seconds_into, large), partial(seconds_into, empty))
    work = f"A usual run into {count * REPORTS_PER_RACE:,} reports and {count:,} races"
    return [at_most_times(1.5, work, seconds, "a store of only that run's races", reference)]


def page_paths(server: Server, race_count: int) -> dict[str, str]:
    search = f"/races?q=record{race_count - 7}"
    found = server.json(search)["races"]
    expect(len(found) == 1, f"{search} found {len(found)} races")
    return {"Race list": "/races", "Search": search, "Race page": f"/races/{found[0]['id']}"}


def pages(rig: Rig, scale: float) -> list[Figure]:
    count, _, data = large_store(rig, scale)
    small_data = filled_store(rig, rig.commit(inputs.counter_source(SMALL_STORE_RACES)), SMALL_STORE_RACES, 1)
    figures = []
    with rig.server(data) as large, rig.server(small_data) as small:
        small_paths = page_paths(small, SMALL_STORE_RACES)
        for page, path in page_paths(large, count).items():
            seconds, reference = medians(
                rig.repeat * 5,
                partial(timed, partial(large.request, path)),
                partial(timed, partial(small.request, small_paths[page])),
            )
            work = f"{page} among {count:,} races"
            figures.append(at_most_times(2, work, seconds, f"{SMALL_STORE_RACES} races", reference))
    return figures


def disk(rig: Rig, scale: float) -> list[Figure]:
    data, checkout, run_count = rig.folder(), rig.commit(inputs.shop_source()), scaled(200, scale)
    with rig.server(data) as server:
        rig.adopt(server, checkout, rig.log_file(inputs.shop_log(len(inputs.shop_reports()), 0)))
    before, text_bytes = rig.folder_bytes(data), 0
    with rig.server(data) as server:
        for seed in range(1, run_count + 1):
            log = rig.log_file(inputs.shop_log(inputs.USUAL_RUN_REPORTS, seed))
            text_bytes += log.stat().st_size
            rig.upload(server, rig.commit({}, checkout), log, 0)
    reports = run_count * inputs.USUAL_RUN_REPORTS
    work = f"Disk for a known report, over {run_count} usual runs"
    grown = max(rig.folder_bytes(data) - before, 1)
    return [at_most(300, "bytes", work, grown / reports, f"{text_bytes / reports:.0f} bytes of text")]
