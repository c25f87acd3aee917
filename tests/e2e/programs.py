"""C programs that race on purpose, and compiling them with ThreadSanitizer."""

from support import call, write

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
    write(folder, {f"{name}.c": text})
    sanitizer = [f"-fsanitize={sanitize}"] if sanitize else []
    call(folder, compiler, "-g", "-pthread", "-Wl,--build-id", *sanitizer, f"{name}.c", "-o", name, *flags)
    return folder / name


# Takes the steps that its arguments name, in order.
STEPS = source(
    r"""for (int i = 1; i < argc; i++) {
#define STEP(name) if (strcmp(argv[i], name) == 0)
        STEP("stock") stock();
        STEP("till") till();
        STEP("segv") *(volatile int *)0 = 1;
        STEP("abort") abort();
        STEP("kill") raise(SIGKILL);
        STEP("term") raise(SIGTERM);
        STEP("fail") return 3;
        STEP("_exit") _exit(0);
        STEP("overdraw") free(*(void *volatile[]){malloc((size_t)1 << 50)});
        STEP("close") for (int fd = 3; fd < 64; fd++) close(fd);
        STEP("chdir") chdir("/");
        STEP("setuid") setuid(65534);
        STEP("fork") if (fork()) return wait(NULL) < 0;
        STEP("detach") if (fork()) return 0;
        STEP("daemon") daemon(1, 1);
        STEP("nap") usleep(200000);
        STEP("read") getchar();
        STEP("exec") execl(argv[0], argv[0], argv[i + 1], NULL);
    }""",
    races=("stock", "till"),
)


def checkout_with(case, text=STEPS, compilers=("gcc",), server=True):
    """A checkout in which the program is committed and built, as test_gcc and so on."""
    checkout = case.checkout(server=case.server() if server else None)
    for compiler in compilers:
        compile_c(checkout.root, f"test_{compiler}", text, compiler)
    checkout.commit({".gitignore": "*\n!*/\n!*.c\n!.gitignore\n"})
    return checkout
