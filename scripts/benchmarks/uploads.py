"""Rows about taking in logs: large ones, many at once, and after an edit."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from . import inputs
from .figures import Figure, at_most_times, duration, medians, scaled, timed
from .rig import NEW_RACES, Rig, expect

LARGE_LOG_REPORTS = 18_000
CLIENTS = 32


def first_upload_seconds(rig: Rig, checkout: Path, log: Path, report_count: int, race_count: int | None) -> float:
    data = rig.folder()
    with rig.server(data) as server:
        seconds = timed(lambda: rig.upload(server, checkout, log, NEW_RACES))
        stored = server.json("/runs")["runs"][0]["report_count"]
        expect(stored == report_count, f"{stored} reports were stored of {report_count}")
        races = server.json("")["open_count"]
        expect(race_count in (None, races), f"{races} races were made of {race_count} different ones")
    shutil.rmtree(data)
    return seconds


def repeated_reports(rig: Rig, scale: float) -> list[Figure]:
    count = scaled(LARGE_LOG_REPORTS, scale)
    checkout, log = rig.commit(inputs.shop_source()), rig.log_file(inputs.shop_log(count, 0))
    seconds, hashing = medians(
        rig.repeat,
        partial(first_upload_seconds, rig, checkout, log, count, None),
        lambda: timed(lambda: rig.call("b2sum", log)),
    )
    work = f"Upload {log.stat().st_size / 1e6:.1f} MB, {count:,} reports, to a durable verdict"
    return [at_most_times(3, work, seconds, "`b2sum`", hashing)]


def distinct_races(rig: Rig, scale: float) -> list[Figure]:
    count = scaled(LARGE_LOG_REPORTS, scale)
    distinct = rig.commit(inputs.counter_source(count)), rig.log_file(inputs.counter_log(range(count), 0))
    repeated = rig.commit(inputs.shop_source()), rig.log_file(inputs.shop_log(count, 0))
    seconds, reference = medians(
        rig.repeat,
        partial(first_upload_seconds, rig, *distinct, count, count),
        partial(first_upload_seconds, rig, *repeated, count, None),
    )
    return [at_most_times(10, f"Upload {count:,} different races", seconds, "as many repeated reports", reference)]


def concurrent_clients(rig: Rig, scale: float) -> list[Figure]:
    """The clients are threads that POST, so that the cores are the server's. A refusal is a wrong result."""
    count = scaled(20 * CLIENTS, scale)
    logs = [inputs.shop_log(inputs.USUAL_RUN_REPORTS, seed).encode() for seed in range(count + 1)]
    page_seconds: list[float] = []

    def seconds_with(clients: int) -> float:
        with rig.server() as server, ThreadPoolExecutor(clients) as pool:
            server.request("/runs", logs[0])
            started = time.perf_counter()

            def finish_time(log: bytes) -> float:
                server.request("/runs", log)
                return time.perf_counter()

            uploads = [pool.submit(finish_time, log) for log in logs[1:]]
            while True:
                page_seconds.append(timed(lambda: server.request("/races")))
                if uploads[-1].done():
                    return max(upload.result() for upload in uploads) - started
                time.sleep(0.1)

    together, alone = medians(rig.repeat, partial(seconds_with, CLIENTS), partial(seconds_with, 1))
    return [
        Figure(
            work=f"{CLIENTS} clients upload {count} usual runs",
            cost=together,
            measured=f"{count / together:.0f} runs/s, none refused, slowest page {duration(max(page_seconds))}",
            reference=f"{count / alone:.0f} runs/s, one client",
            result=f"{alone / together:.2f}×",
            target="at least 1.5×",
            holds=alone / together >= 1.5,
        )
    ]


def follow_seconds(rig: Rig, site_count: int) -> float:
    (source, log), (edited_source, edited_log) = (inputs.long_file(site_count, edit) for edit in (False, True))
    checkout, edited = rig.commit(source), rig.log_file(edited_log)
    with rig.server() as server:
        rig.adopt(server, checkout, rig.log_file(log))
        rig.commit(edited_source, checkout)
        seconds = timed(lambda: rig.upload(server, checkout, edited, 0))
        races = server.json("")["open_count"]
        expect(races == site_count, f"{site_count} sites are {races} races after the edit")
    return seconds


def follow_sites(rig: Rig, scale: float) -> list[Figure]:
    sites = scaled(200, scale)
    seconds, tenth = medians(
        rig.repeat, partial(follow_seconds, rig, sites), partial(follow_seconds, rig, scaled(sites, 0.1))
    )
    work = f"Follow {sites} sites through an edit of {sites * 100:,} lines"
    return [at_most_times(12, work, seconds, "a tenth of that", tenth)]
