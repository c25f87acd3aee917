"""Logs in TSan's format whose functions, files and lines a test chooses."""

DEADLOCK = "lock-order-inversion (potential deadlock)"


def stack(*frames):
    """Each frame is "SYMBOL FILE:LINE", the innermost first."""
    return "".join(f"    #{i} {frame} (app+0x{i + 1:x}0)\n" for i, frame in enumerate(frames)) + "\n"


def frames_of(side):
    return [side] if isinstance(side, str) else side


def report(kind, body):
    rule = "=" * 18
    return f"{rule}\nWARNING: ThreadSanitizer: {kind} (pid=7)\n{body}SUMMARY: ThreadSanitizer: {kind}\n{rule}\n"


def race(write, read=None, kind="data race"):
    """`write` and `read` are a frame or a list of frames. Without `read`, the write races with itself."""
    first, second = frames_of(write), frames_of(read or write)
    return report(
        kind,
        f"  Write of size 8 at 0x1000 by thread T1:\n{stack(*first)}"
        f"  Previous {'read' if read else 'write'} of size 8 at 0x1000 by main thread:\n{stack(*second)}",
    )


def deadlock(first, second):
    return report(
        DEADLOCK,
        "  Cycle in lock order graph: M0 (0x10) => M1 (0x20) => M0\n\n"
        f"  Mutex M1 acquired here while holding mutex M0 in thread T1:\n{stack(*frames_of(first))}"
        f"  Mutex M0 acquired here while holding mutex M1 in main thread:\n{stack(*frames_of(second))}",
    )


def numbered(numbers):
    """One race for each number, in a file and a function of its own."""
    return "".join(race(f"work{n}_put src/part{n}.c:{n % 90 + 1}") for n in numbers)


FATAL = "FATAL: ThreadSanitizer: unexpected memory mapping 0x5600000000-0x5600001000\n"
