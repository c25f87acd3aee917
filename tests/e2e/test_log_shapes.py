"""Archives, names and stacks as public logs have them."""

import gzip
import io
import zipfile

from programs import COMPILERS, compile_c
from support import SERVER, Case
from test_uploads import bundle
from written_logs import deadlock, race

FILES = {f"src/{name}.cc": "".join(f"void f{n}() {{ {name}{n} = 1; }}\n" for n in range(30)) for name in ("a", "b")}
FIRST, SECOND = race("f1 src/a.cc:2"), race("f2 src/b.cc:3")


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


class Shapes(Case):
    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())
        self.shop.commit(FILES)

    def titles(self, log, expect=66):
        return sorted(entry["title"] for entry in self.shop.upload(log, expect=expect)["races"])

    def test_each_log_of_a_zip_archive_counts_once(self):
        files = {
            "0_tsan.txt": FIRST,
            "tsan/4_Run tests.txt": FIRST,
            "tsan/extra.log.gz": gzip.compress(SECOND.encode("utf-16")),
            "test.exe": SERVER.read_bytes()[:64] + b"\nFATAL: ThreadSanitizer: unreachable called\n",
        }
        run = self.shop.upload(zipped(files), expect=66)
        self.assertEqual((len(run["reports"]), len(run["races"]), run["problems"]), (2, 2, []))
        run = self.shop.upload(zipped({"a": FIRST, "logs/b": "ok\nThreadSanitizer:DEADLYSIGNAL\n"}), expect=70)
        self.assertIn("logs/b in standard input, line 2", run["problems"][0])

    def test_a_zip_archive_that_cannot_be_read_names_the_cause(self):
        whole = zipped({"a": FIRST * 9})
        cases = {
            "truncated": whole[:-30],
            "cannot be read": whole[:60] + bytes(8) + whole[68:],
            "inside another": zipped({"a.zip": whole}),
        }
        for cause, archive in cases.items():
            with self.subTest(cause):
                self.assertIn(cause, self.shop.racebook("upload", "-", stdin=archive, expect=2).stderr)

    def test_a_mangled_name_is_read_and_suppressed_as_it_was_printed(self):
        (entry,) = self.shop.upload(race("_ZN4kiln4Oven4HeatEi src/a.cc:2"), expect=66)["races"]
        self.assertEqual(entry["title"], "kiln::Oven::Heat races with itself")
        self.shop.racebook("ignore", "--reason", "harmless", entry["id"])
        self.assertIn("^_ZN4kiln4Oven4HeatEi$", self.shop.racebook("suppressions").stdout)

    def test_a_lambda_is_one_site_with_or_without_its_function(self):
        named = race("kiln::Heat(int)::{lambda()#1}::operator()() const src/a.cc:2")
        self.assertEqual(self.titles(named), ["kiln::Heat::(lambda) at a.cc:2 races with itself"])
        self.shop.racebook("accept")
        self.shop.upload(race("operator() src/a.cc:2"))
        self.shop.upload(race("operator() src/a.cc:2"), "--no-source")

    def test_races_of_one_title_are_told_apart_by_place(self):
        log = "".join(deadlock("open src/a.cc:2", f"copy src/b.cc:{line}") for line in (5, 9))
        want = [f"Potential deadlock between open and copy, at src/a.cc:2 and src/b.cc:{line}" for line in (5, 9)]
        self.assertEqual(self.titles(log), want)
        self.shop.racebook("accept")
        self.assertEqual(self.titles(log, expect=0), want)

    def test_a_new_way_into_a_known_deadlock_warns_until_its_helper_is_skipped(self):
        def through_helper(*callers):
            return deadlock(*(["Latch::Lock() src/a.cc:2", f"f{n} src/b.cc:{n}"] for n in callers))

        self.shop.upload(through_helper(1, 2), expect=66)
        self.shop.racebook("accept")
        self.assertEqual(self.shop.upload(through_helper(2, 1))["warnings"], [])
        self.assertIn("`racebook skip Latch::Lock`", self.shop.upload(through_helper(3, 4))["warnings"][0])
        self.shop.racebook("skip", "Latch::Lock")
        self.shop.upload(through_helper(5, 6), expect=66)


DEEP = """
#include <pthread.h>
#include <unistd.h>
int total;
static void descend(int depth) {
    if (depth) { descend(depth - 1); return; }
    total++;
}
static void *work(void *unused) { descend(1200); return unused; }
int main(void) {
    pthread_t other;
    pthread_create(&other, 0, work, 0);
    usleep(30000);
    work(0);
    pthread_join(other, 0);
}
"""


class Sizes(Case):
    def test_400_programs_with_40_libraries_each_are_judged(self):
        libraries = [{"path": f"/{'build/' * 12}libpart{n}.so", "build_id": f"{n:040x}"} for n in range(40)]
        programs = [{"name": f"test{n}", "modules": libraries} for n in range(400)]
        body = bundle(("log", FIRST.encode()), programs=programs, no_source=True, no_binaries=True)
        server, uploads = self.server(), "/api/v1/projects/shop/uploads"
        upload = server.request("POST", uploads, body).json["upload"]
        self.assertEqual(server.request("POST", f"{uploads}/{upload}/finish").json["verdict"], "fail")

    def test_a_race_in_a_deep_recursion_is_judged(self):
        shop = self.checkout(server=self.server())
        program = compile_c(shop.root, "deep", DEEP, COMPILERS[0])
        shop.commit()
        run = shop.json("run", "--", program, expect=66)
        self.assertEqual([site["function"] for site in run["races"][0]["sites"]], ["descend"])
        shop.racebook("accept")
        shop.racebook("run", "--", program)
