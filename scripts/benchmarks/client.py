"""Rows about what racebook costs the machine that it runs on."""

import re
from functools import partial
from pathlib import Path

from . import inputs
from .figures import Figure, at_most, duration, medians, scaled, timed
from .rig import NEW_RACES, Rig
from .uploads import LARGE_LOG_REPORTS


def overhead(rig: Rig, scale: float) -> list[Figure]:
    """The input that grows is the checkout."""
    source = inputs.counter_source(scaled(200, scale) * inputs.FUNCTIONS_PER_FILE)
    checkout, program = rig.commit(source | {"clean.c": "int main(void) { return 0; }\n"}), rig.folder() / "clean"
    rig.call("gcc", "-g", "-fsanitize=thread", "-o", program, "clean.c", cwd=checkout)

    def seconds_under(*wrapper: str | Path) -> float:
        return timed(lambda: rig.call(*wrapper, program, cwd=checkout))

    with rig.server() as server:
        bare, hosted, local = medians(
            rig.repeat * 3,
            seconds_under,
            partial(seconds_under, rig.racebook, "run", "--server", server.url, "--"),
            partial(seconds_under, rig.racebook, "run", "--"),
        )
    work, reference = f"What `racebook run` adds to a clean run of {len(source)} files", f"{duration(bare)}, bare"
    return [
        at_most(50, "ms", f"{work}, with a server", (hosted - bare) * 1000, reference),
        at_most(150, "ms", f"{work}, locally", (local - bare) * 1000, reference),
    ]


def resident_megabytes(pid: int) -> float:
    (kibibytes,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def memory(rig: Rig, scale: float) -> list[Figure]:
    checkout, data = rig.commit(inputs.shop_source()), rig.folder()
    log, peak = rig.log_file(inputs.shop_log(scaled(LARGE_LOG_REPORTS, scale), 0)), rig.folder() / "peak"
    with rig.server(data) as server:
        fresh = resident_megabytes(server.pid)
        # A child of this process would start with this process's peak; GNU time's does not.
        measure = ("time", "--quiet", "--format=%M", f"--output={peak}")
        rig.call(*measure, rig.racebook, "upload", "--server", server.url, log, cwd=checkout, status=NEW_RACES)
        server.request("/races")
        idle = resident_megabytes(server.pid)
    upload = f"an upload of {log.stat().st_size / 1e6:.1f} MB"
    return [
        at_most(20, "MB", f"Idle server after {upload}", idle, f"{fresh:.1f} MB before it"),
        at_most(20, "MB", f"Client's peak in {upload}", int(peak.read_text()) * 1024 / 1e6),
    ]
