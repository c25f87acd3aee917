"""What a row measures, and how it is compared with its target."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    cost: float  # What must grow no faster than the input.
    measured: str
    reference: str
    result: str
    target: str
    holds: bool


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(repeat: int, *measurements: Callable[[], float]) -> list[float]:
    """Takes the measurements in turn, so that a change in the machine's load touches them alike."""
    rounds = [[measure() for measure in measurements] for _ in range(repeat)]
    return [statistics.median(column) for column in zip(*rounds)]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def at_most_times(limit: float, work: str, seconds: float, reference: str, reference_seconds: float) -> Figure:
    ratio = seconds / reference_seconds
    beside = f"{duration(reference_seconds)}, {reference}"
    return Figure(work, seconds, duration(seconds), beside, f"{ratio:.2f}×", f"at most {limit:g}×", ratio <= limit)


def at_most(limit: float, unit: str, work: str, amount: float, reference: str = "") -> Figure:
    result = f"{amount:.1f} {unit}"
    return Figure(work, amount, result, reference, result, f"at most {limit:g} {unit}", amount <= limit)
