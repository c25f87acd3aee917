"""C programs that race on purpose, and compiling them with ThreadSanitizer."""

import subprocess
from pathlib import Path

COMPILERS = ("gcc", "clang")

# RACE(name) defines name(), whose two threads both write name_count. A relaxed flag orders the writes in time
# but not for TSan, so it reports exactly one race every time. Each RACE line is a site of its own.
PRELUDE = """\
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define RACE(name) \\
    long name##_count, name##_written; \\
    __attribute__((noinline)) void name##_write(void) { name##_count = 1; } \\
    void *name##_thread(void *unused) { \\
        name##_write(); \\
        __atomic_store_n(&name##_written, 1, __ATOMIC_RELAXED); \\
        return unused; \\
    } \\
    void name(void) { \\
        pthread_t thread; \\
        pthread_create(&thread, NULL, name##_thread, NULL); \\
        while (!__atomic_load_n(&name##_written, __ATOMIC_RELAXED)) sched_yield(); \\
        name##_write(); \\
        pthread_join(thread, NULL); \\
    }
"""


def source(body, races=("stock",)):
    """A program whose main runs `body`, which may call each of `races` once."""
    definitions = "".join(f"RACE({name})\n" for name in races)
    return f"{PRELUDE}{definitions}int main(int argc, char **argv) {{\n    {body}\n    return 0;\n}}\n"


RACY = source("stock();")
CLEAN = source("")


def compile_c(folder, name, text, compiler="gcc", flags=(), sanitize="thread"):
    """Writes folder/NAME.c, builds folder/NAME from it and returns that path. `sanitize` may be None."""
    program = Path(folder) / name
    program.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{program}.c").write_text(text)
    sanitizer = [f"-fsanitize={sanitize}"] if sanitize else []
    command = [compiler, "-g", "-pthread", "-Wl,--build-id", *sanitizer, f"{name}.c", "-o", name, *flags]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{command}: {done.stderr}")
    return program
