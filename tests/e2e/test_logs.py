"""Logs as people have them, from the client and from curl."""

import csv
import gzip
import re
import subprocess
import unittest

from programs import COMPILERS, compile_c, source
from support import ROOT, Case, shop_log

RUNS = "/api/v1/projects/shop/runs"
SHARED = ROOT.parent / "shared"
LOG = shop_log("base.1")

# One report of each kind that needs no race in time.
MISUSE = source(
    """static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER, c, d;
    stock();
    pthread_mutex_lock(&a); pthread_mutex_lock(&b); pthread_mutex_unlock(&b); pthread_mutex_unlock(&a);
    pthread_mutex_lock(&b); pthread_mutex_lock(&a); pthread_mutex_unlock(&a); pthread_mutex_unlock(&b);
    pthread_mutex_init(&c, NULL); pthread_mutex_unlock(&c);
    pthread_mutex_init(&d, NULL); pthread_mutex_lock(&d); pthread_mutex_destroy(&d);
    if (argc > 1) *(volatile int *)0 = 1;"""
)


def each_line(log, before=b"", after=b"\n"):
    lines = enumerate(log.splitlines())
    return b"".join(before.replace(b"%d", b"%07d" % number) + line + after for number, line in lines)


def races_of(run):
    return [report["race"] for report in run["reports"]]


def kinds_of(run):
    kinds = {race["id"]: race["kind"] for race in run["races"]}
    return [kinds[race] for race in races_of(run)]


class Forms(Case):
    def test_each_form_gives_the_races_of_the_clean_log(self):
        server = self.server()
        clean = server.request("POST", RUNS, LOG).json
        self.assertEqual(len(clean["reports"]), LOG.count(b"WARNING: "))
        half = len(LOG) // 2
        forms = {
            "GitHub Actions": b"\xef\xbb\xbf" + each_line(LOG, b"2025-01-02T03:04:05.%dZ ", b"\r\n"),
            "ctest in compose": each_line(LOG, b"\x1b[36mtests-1  |\x1b[0m 26: "),
            "opam": each_line(LOG, b"- "),
            "no indentation": re.sub(rb"(?m)^ +", b"", LOG),
            "other output": each_line(LOG, after=b"\ntest \xff\x00 passed\n"),
            "PowerShell": each_line(LOG, after=b"\r\n").decode().encode("utf-16"),
            "UTF-16 without a mark": LOG.decode().encode("utf-16-be"),
            "gzip twice over": gzip.compress(LOG[:half]) + gzip.compress(LOG[half:]),
            "zstd": subprocess.run(["zstd", "-q"], input=LOG, capture_output=True, check=True).stdout,
        }
        for name, log in forms.items():
            with self.subTest(name):
                run = server.request("POST", RUNS, log).json
                self.assertEqual(races_of(run), races_of(clean))
                self.assertEqual((run["problems"], run["complete"]), ([], True))

    def test_a_folder_of_logs_in_several_encodings(self):
        server = self.server()
        shop = self.checkout(server=server)
        logs = self.scratch / "logs"
        logs.mkdir()
        (logs / "a.log.gz").write_bytes(gzip.compress(LOG.rstrip()))
        (logs / "b.log").write_bytes(shop_log("base.2").decode().encode("utf-16"))
        run = shop.json("upload", logs, expect=66)
        both = LOG + shop_log("base.2")
        self.assertEqual(len(run["reports"]), both.count(b"WARNING: "))
        self.assertEqual(server.request("GET", f"{RUNS}/{run['id']}/log").body, both)

    def test_a_cut_off_report_is_kept_and_marked(self):
        run = self.checkout().upload(LOG[: LOG.rindex(b"  Previous ")], expect=66)
        self.assertEqual([report["cut_off"] for report in run["reports"]][-2:], [False, True])
        self.assertFalse(run["complete"])

    def test_what_proves_nothing_names_its_line(self):
        shop = self.checkout(server=self.server())
        cases = {
            b"ok\nWARNING: ThreadSanitizer: data race (pid=7)\n[redacted]\n": "line 2",
            LOG[LOG.index(b"  Previous "):]: "line 1",
            b"ok\nok\nThreadSanitizer: reported 3 warnings\n": "line 3",
            b"FATAL: ThreadSanitizer: unexpected memory mapping 0x5a-0x5b\n": "mmap_rnd_bits",
        }
        for log, words in cases.items():
            with self.subTest(words):
                self.assertIn(words, " ".join(shop.upload(log, "--allow-empty", expect=70)["problems"]))

    def test_known_reports_do_not_vouch_for_hidden_ones(self):
        shop = self.checkout(server=self.server())
        part = LOG + b"ThreadSanitizer: reported 99 warnings\n"
        shop.upload(part, expect=66)
        shop.racebook("accept")
        run = shop.upload(part, expect=70)
        self.assertEqual({report["status"] for report in run["reports"]}, {"known"})
        self.assertIn("counted 99 reports", " ".join(run["warnings"]))
        shop.upload(LOG)

    def test_a_truncated_archive_is_an_error_that_names_the_file(self):
        (self.scratch / "half.gz").write_bytes(gzip.compress(LOG)[:-100])
        done = self.checkout().racebook("upload", self.scratch / "half.gz", expect=2)
        self.assertRegex(done.stderr, "half.gz.*truncated")


class Live(Case):
    def test_real_runtimes(self):
        server = self.server()
        kinds = [
            "data race",
            "lock-order-inversion (potential deadlock)",
            "unlock of an unlocked mutex (or by a wrong thread)",
            "destroy of a locked mutex",
        ]
        for compiler in COMPILERS:
            program = compile_c(self.scratch, compiler, MISUSE, compiler)

            def upload(options, *args):
                done = subprocess.run([program, *args], env={"TSAN_OPTIONS": options}, capture_output=True)
                return server.request("POST", RUNS, done.stderr).json

            for options in ("color=always second_deadlock_stack=1", "print_summary=0 verbosity=1"):
                with self.subTest(compiler=compiler, options=options):
                    run = upload(options)
                    self.assertEqual((kinds_of(run), run["verdict"], run["complete"]), (kinds, "fail", True))
            with self.subTest(compiler=compiler, options="a crash"):
                run = upload("", "crash")
                self.assertEqual((kinds_of(run), run["verdict"]), (kinds, "inconclusive"))
                self.assertRegex(" ".join(run["problems"]), "crashed.*SEGV")
            with self.subTest(compiler=compiler, options="a wrong option"):
                self.assertIn("suppressions=", " ".join(upload("suppressions=/no/such/file")["problems"]))


@unittest.skipUnless((SHARED / "public-logs").is_dir(), "the collected logs are not beside this checkout")
class Collected(Case):
    def test_public_logs_match_their_index(self):
        server = self.server()
        with open(SHARED / "public-logs/index.tsv", newline="") as index:
            rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                run = server.request("POST", RUNS, (SHARED / "public-logs" / row["file"]).read_bytes()).json
                self.assertEqual(len(run["reports"]), int(row["reports"]))
                self.assertEqual(run["verdict"], "fail" if run["reports"] else "inconclusive")
                if run["reports"]:
                    self.assertEqual(set(kinds_of(run)), set(row["kinds"].split("; ")))

    def test_real_runs_match_their_index(self):
        server = self.server()
        index = (SHARED / "real-runs/README.md").read_text()
        rows = re.findall(r"(?m)^\| `(\S+\.gz)` \|[^|]*\|[^|]*\| (\d+) \|", index)
        self.assertEqual(len(rows), len(list(SHARED.glob("real-runs/*.gz"))))
        for name, count in rows:
            with self.subTest(name):
                run = server.request("POST", RUNS, (SHARED / "real-runs" / name).read_bytes()).json
                self.assertEqual(kinds_of(run), ["data race"] * int(count))
                self.assertEqual(run["verdict"], "inconclusive" if "segv" in name else "fail")
