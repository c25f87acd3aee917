"""Provoking, on live C and C++: hidden races show, and nothing else about a test changes.

A race that timing hides shows in most provoked rounds, not in all. So each test gives it several.
"""

import shutil

from programs import COMPILERS, checkout_with, compile_c
from support import ROOT, Case, call

SHY = ROOT / "tests/data/shy"

# Race-free. It prints what its children would inherit, and fails on request.
LOCKING = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void *work(void *unused) {
    for (int i = 0; i < 20; i++) pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock);
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    puts(getenv("TSAN_OPTIONS"));
    return getenv("FAIL") != NULL;
}
"""

# What the probe sees of an OCaml runtime: its names, its hook, and the lock that a domain takes at both ends.
# The second domain starts late, so that TSan by itself finds the two ordered.
RUNTIME = r"""
#include <pthread.h>
#include <unistd.h>
pthread_mutex_t all_domains = PTHREAD_MUTEX_INITIALIZER;
int hits;
void (*caml_domain_terminated_hook)(void);
void caml_tsan_exit_on_raise(void) {}
const char *__tsan_default_suppressions(void) { return "deadlock:pthread_mutex_lock\n"; }
static void *backup_thread_func(void *unused) { pause(); return unused; }
static void *domain_thread_func(void *unused) {
    pthread_t backup;
    pthread_mutex_lock(&all_domains), pthread_mutex_unlock(&all_domains);
    pthread_create(&backup, NULL, backup_thread_func, NULL);
    hits++;
    if (caml_domain_terminated_hook) caml_domain_terminated_hook();
    pthread_mutex_lock(&all_domains), pthread_mutex_unlock(&all_domains);
    return unused;
}
void caml_domain_spawn(pthread_t *domain) { pthread_create(domain, NULL, domain_thread_func, NULL); }
int main(void) {
    pthread_t first, second;
    caml_domain_spawn(&first), usleep(5000), caml_domain_spawn(&second);
    pthread_join(first, NULL), pthread_join(second, NULL);
}
"""

UNCHANGED = r"""
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
int total, has_left, signals;
#define PEEK(flag) __atomic_load_n(&flag, __ATOMIC_RELAXED)
void in_order(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    errno = EDOM;
    pthread_mutex_lock(outer);
    if (errno != EDOM) exit(9);
    pthread_mutex_lock(inner);
    total++;
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}
void *forward(void *unused) { in_order(&first, &second); return unused; }
void *backward(void *unused) { in_order(&second, &first); return unused; }
void *idle(void *unused) { return unused; }
void on_signal(int number) { __atomic_fetch_add(&signals, 1, __ATOMIC_SEQ_CST); }
void *await_signal(void *unused) {
    while (!PEEK(signals)) forward(NULL), usleep(100);
    return unused;
}
void *outlive_main(void *unused) {
    while (!PEEK(has_left)) usleep(1000);
    usleep(50000);
    total = 2;
    return unused;
}
pthread_t start(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
    return thread;
}
void two_forward(void) {
    pthread_t other = start(forward);
    pthread_join(start(forward), NULL);
    pthread_join(other, NULL);
}
// As at the bottom of some coroutines' stacks, the return address leads nowhere.
void from_nowhere(void) {
    void *volatile *slot = (void **)__builtin_frame_address(0) + 1, *address = *slot;
    *slot = (void *)0xdeaddeaddead;
    two_forward();
    *slot = address;
}
int main(int count, char **words) {
#define CASE(name) if (strcmp(words[1], name) == 0)
    CASE("inversion") pthread_join(start(forward), NULL), pthread_join(start(backward), NULL);
    CASE("leak") start(idle), usleep(100000);
    CASE("coroutine") from_nowhere();
    CASE("signal") {
        signal(SIGUSR1, on_signal);
        pthread_t thread = start(await_signal);
        usleep(2000);
        pthread_kill(thread, SIGUSR1);
        pthread_join(thread, NULL);
        return signals != 1;
    }
    CASE("fork") {
        int status;
        two_forward();
        if (fork() == 0) two_forward(), exit(total != 4);
        return wait(&status) < 0 || status != 0;
    }
    if (strstr(words[1], "exit")) {
        pthread_detach(start(outlive_main));
        total = 1;
        __atomic_store_n(&has_left, 1, __ATOMIC_RELAXED);
        CASE("_exit") _exit(0);
    }
    return 0;
}
"""


def functions(race):
    return sorted({site["function"] for site in race["sites"]})


class Shows(Case):
    def assert_shown(self, checkout, program, names):
        # Each case ends its rounds at the first report.
        script = """for name; do for round in 1 2 3 4 5 6; do
            cp $0 $name; ./$name $name; ! grep -qs "$PWD/$name+" ${LD_PRELOAD%/*}/*.log.* || break; done; done"""
        run = checkout.json("run", "--", "sh", "-c", script, program, *names, expect=66)
        shown = {test["program"] for race in run["races"] for test in race["tests"]}
        self.assertEqual(shown, {name for name in names if not name.startswith("clean")})

    def test_c(self):
        checkout = checkout_with(self, (SHY / "cases.c").read_text(), COMPILERS)
        common = ["logged", "pool-after-256-tests"]
        self.assert_shown(checkout, "test_gcc", [*common, "tickets", "after-a-loop", "after-256-tests"])
        self.assert_shown(checkout, "test_clang", [*common, "semaphore", "long-after"])

    def test_ocaml_domains(self):
        checkout = self.checkout(server=self.server())
        for compiler in COMPILERS:
            compile_c(checkout.root, compiler, RUNTIME, compiler, flags=("-rdynamic",))
            self.assert_shown(checkout, compiler, [f"domains-{compiler}"])

    def test_cxx(self):
        checkout = self.checkout(server=self.server())
        shutil.copy(SHY / "cases.cc", checkout.root)
        checkout.commit()
        call(checkout.root, "g++", "-std=c++17", "-g1", "-fsanitize=thread", "cases.cc", "-o", "cases")
        self.assert_shown(checkout, "cases", ["futures"])


class Switches(Case):
    def setUp(self):
        super().setUp()
        self.shop = checkout_with(self, LOCKING)

    def test_a_failure_names_the_way_to_turn_it_off_unless_it_is_off(self):
        ways = [
            ((), "FAIL=1", {}, True),
            (("--no-provoke",), "env -i FAIL=1", {}, False),
            ((), "env -i FAIL=1", {"RACEBOOK_PROVOKE": "0"}, False),
            ((), "FAIL=1 RACEBOOK_PROVOKE=0", {}, False),
        ]
        for options, prefix, env, is_provoked in ways:
            with self.subTest(options=options, prefix=prefix):
                script = f"{prefix} ./test_gcc; " * 3
                warnings = " ".join(self.shop.json("run", *options, "sh", "-c", script, env=env, expect=1)["warnings"])
                self.assertEqual("RACEBOOK_PROVOKE=0 for that test, or use --no-provoke" in warnings, is_provoked)

    def test_a_tool_is_not_delayed_and_passes_the_options_on(self):
        shutil.copy(self.shop.root / "test_gcc", self.shop.root / "dune")
        done = self.shop.racebook("run", "sh", "-c", "FAIL=1 ./dune", expect=1)
        self.assertNotIn("--no-provoke", done.stdout + done.stderr)
        self.assertRegex(done.stdout, "^history_size=7 +second_deadlock_stack=1 ")

    def test_another_value_is_refused(self):
        done = self.shop.racebook("run", "./test_gcc", env={"RACEBOOK_PROVOKE": "off"}, expect=2)
        self.assertIn('RACEBOOK_PROVOKE takes 0 or 1, not "off"', done.stderr)


class Rates(Case):
    def test_only_provoked_rounds_prove_a_provoked_race_absent(self):
        shop = checkout_with(self)
        shutil.copy(shop.root / "test_gcc", shop.root / "other")
        (race,) = shop.json("run", "--repeat", "4", "./test_gcc", "stock", expect=66)["races"]
        self.assertEqual([(rate["hits"], rate["provoked_hits"]) for rate in race["rates"]], [(4, 4)])
        shop.commit({"test_gcc.c": (shop.root / "test_gcc.c").read_text() + "int changed;\n"})

        left_alone = [("--no-provoke", "./test_gcc"), ("sh", "-c", "./other; RACEBOOK_PROVOKE=0 ./test_gcc")]
        for command in left_alone:
            found = shop.json("verify", race["id"], *command, expect=70)
            self.assertIn("only in provoked runs", " ".join(found["problems"]))
        for command in left_alone:
            shop.racebook("run", "--repeat", "4", *command)
            self.assertEqual(shop.json("show", race["id"])["state"], "open")

        provoked = ("sh", "-c", "RACEBOOK_PROVOKE=0 ./other; ./test_gcc")
        shop.racebook("verify", race["id"], *provoked)
        shop.racebook("run", "--repeat", "4", *provoked)
        self.assertEqual(shop.json("show", race["id"])["state"], "fixed")

    def test_a_race_that_showed_without_provoking_needs_none(self):
        shop = checkout_with(self)
        (race,) = shop.json("run", "--no-provoke", "./test_gcc", "stock", expect=66)["races"]
        shop.racebook("run", "./test_gcc", "stock", expect=66)
        self.assertEqual(shop.json("verify", race["id"], "--no-provoke", "./test_gcc")["rate"], 2 / 4)
        self.assertEqual(shop.json("verify", race["id"], "./test_gcc")["rate"], 3 / 4)


class NothingElseChanges(Case):
    def test_reports_signals_and_forks(self):
        shop = checkout_with(self, UNCHANGED, COMPILERS)
        script = "for name in inversion leak coroutine signal fork exit; do $0 $name || exit; done"
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run = shop.json("run", "--project", compiler, "sh", "-c", script, f"./test_{compiler}", expect=66)
                self.assertEqual(
                    sorted((race["kind"], functions(race)) for race in run["races"]),
                    [
                        ("data race", ["main", "outlive_main"]),
                        ("lock-order-inversion (potential deadlock)", ["in_order"]),
                        ("thread leak", ["start"]),
                    ],
                )
                self.assertNotIn("racebook-probe", str(run))

    def test_a_race_with_an_abrupt_exit(self):
        shop = checkout_with(self, UNCHANGED, COMPILERS)
        for compiler in COMPILERS:
            (race,) = shop.json("run", f"./test_{compiler}", "_exit", expect=66)["races"]
            self.assertEqual(functions(race), ["main", "outlive_main"])
