"""The true access in C and C++, live."""

from accesses import sites_of
from programs import COMPILERS, compile_c
from support import Case, call

# A relaxed flag orders the two calls of touch in time, but not for ThreadSanitizer.
MAIN = """\
static long is_done;
static void *work(void *unused) {
    touch(1);
    __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    return unused;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) sched_yield();
    touch(2);
    return pthread_join(thread, 0);
}
"""


def program(body, data="struct { long calls, bytes, errors; } totals;"):
    return f"#include <pthread.h>\n{data}\nvoid touch(long n) {{\n    {body}\n}}\n{MAIN}"


class Accesses(Case):
    def run_c(self, repo, text, *options, compiler="gcc", expect=66):
        compile_c(repo.root, "t", text, compiler)
        repo.commit({".gitignore": "t\n"})
        return repo.json("run", *options, "--", "./t", expect=expect)

    def test_a_member_is_named_and_two_on_one_line_are_two(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                text = program("totals.calls = n; totals.bytes += n;")
                run = self.run_c(self.checkout(compiler), text, compiler=compiler)
                self.assertEqual(
                    sites_of(run),
                    {("touch", 4, 5, "totals.calls = n", "totals.calls"),
                     ("touch", 4, 23, "totals.bytes += n", "totals.bytes")},
                )

    def test_a_macro_hides_the_member_but_the_binary_names_it(self):
        data = "struct { long calls, bytes, errors; } totals;\n#define ADD(n) (totals.bytes = n)"
        (race,) = self.run_c(self.checkout(), program("ADD(n);", data))["races"]
        self.assertEqual(race["sites"][0]["data"], "totals.bytes")

    def test_the_same_data_passes_and_other_data_on_its_line_fails(self):
        repo = self.checkout()
        self.run_c(repo, program("totals.bytes += n;"))
        repo.racebook("accept")
        repo.git("checkout", "-b", "change")
        self.run_c(repo, program("if (n < 0) return;\n    totals.bytes = n > 9 ? 9 : n * 2;"), expect=0)
        run = self.run_c(repo, program("totals.bytes += n; totals.errors = n;"))
        self.assertEqual([race["sites"][0]["data"] for race in run["races"] if race["status"] == "new"],
                         ["totals.errors"])

    def test_a_name_from_a_header_is_renamed_only_if_the_header_says_so(self):
        def run(members, member, expect):
            repo.commit({"totals.h": f"struct {{ long {members}; }} totals;\n"})
            self.run_c(repo, program(f"totals.{member} += n;", '#include "totals.h"'), expect=expect)

        repo = self.checkout()
        run("bytes, errors", "bytes", 66)
        repo.racebook("accept")
        repo.git("checkout", "-b", "change")
        run("bytes, errors, calls", "errors", 66)
        run("volume, errors", "volume", 0)

    def test_a_read_stays_known_when_it_becomes_an_argument(self):
        data = "struct { long calls, bytes; } totals;\nlong twice(long n) { return 2 * n; }"
        repo = self.checkout()
        self.run_c(repo, program("if (n == 1) totals.bytes = 1; else totals.calls = 2 * totals.bytes;", data))
        repo.racebook("accept")
        changed = program("if (n == 1) totals.bytes = 1; else totals.calls = twice(totals.bytes);", data)
        self.run_c(repo, changed, expect=0)

    def test_a_container_in_cpp(self):
        repo = self.checkout()
        data = "#include <vector>\nstd::vector<long> seen(1);"
        repo.commit({"t.cc": program("seen.clear(); seen.push_back(n);", data), ".gitignore": "t\n"})
        call(repo.root, "g++", "-g", "-fsanitize=thread", "-Wl,--build-id", "t.cc", "-o", "t")
        sites = sites_of(repo.json("run", "--", "./t", expect=66))
        self.assertEqual({site[3:] for site in sites}, {("seen.clear()", "seen"), ("seen.push_back(n)", "seen")})
