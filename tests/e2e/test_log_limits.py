"""The limits on logs, and the server's memory at them."""

# ctest labels: bench

import base64
import gzip
import random
import re
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import Case, shop_log
from test_uploads import bundle

PROJECT = "/api/v1/projects/shop"
MIB = 1 << 20
LOG = shop_log("base.1")


def different_frames(mib):
    """Reports in which no frame repeats, at about 1 MiB of the server's memory for each `mib`."""
    for report in range(mib * 2):
        yield b"WARNING: ThreadSanitizer: data race\n  Write of size 1 at 0x1 by thread T1:\n"
        yield b"".join(b"#%d f%d_%d%s a.c:1\n" % (n, report, n, b"x" * 300) for n in range(1000))


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.host = self.server()
        # The cap also counts memory that is reserved and never touched, such as the threads' stacks.
        resource.prlimit(self.host.process.pid, resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))

    def tearDown(self):
        status = Path(f"/proc/{self.host.process.pid}/status").read_text()
        self.assertLess(int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) << 10, 200 * MIB)
        self.assertEqual(self.upload(LOG).json["verdict"], "fail")

    def upload(self, log):
        return self.host.request("POST", f"{PROJECT}/runs?format=summary", log)

    def assert_refused(self, reply, status, words):
        self.assertEqual(reply.status, status)
        self.assertIn(words, reply.json["error"]["message"])

    def test_a_log_at_the_limit_and_one_byte_more(self):
        block = (LOG * (MIB // len(LOG))).ljust(MIB - 1, b".") + b"\n"
        packed = gzip.compress(block, 1) * 256
        self.assertEqual(self.upload(packed).json["report_count"], block.count(b"WARNING: ") * 256)
        self.assert_refused(self.upload(packed + gzip.compress(b"\n")), 413, "256 MiB")

    def test_a_log_that_does_not_compress_comes_back_whole(self):
        log = base64.encodebytes(random.Random(1).randbytes(6 * MIB)) + LOG
        run = self.upload(log).json
        self.assertEqual(run["report_count"], LOG.count(b"WARNING: "))
        self.assertTrue(self.host.request("GET", f"{PROJECT}/runs/{run['id']}/log").body == log)

    def test_a_log_that_never_repeats(self):
        self.assert_refused(self.upload(b"".join(different_frames(120))), 413, "100 MiB")

    def test_a_log_of_short_frames_that_never_repeat(self):
        start = b"WARNING: ThreadSanitizer: data race\n  Write of size 1 at 0x1 by thread T1:\n"
        reports = [start + b"".join(b"#%d f%d_%d a.c:1\n" % (n, i, n) for n in range(1000)) for i in range(301)]
        self.assertEqual(self.upload(b"".join(reports[1:])).json["report_count"], 300)
        self.assert_refused(self.upload(b"".join(reports)), 413, "300000 different frames")

    def test_a_huge_report(self):
        frames = b"".join(b"#%d %s a.c:1\n" % (n, b"f" * 50000) for n in range(50))
        run = self.upload(b"WARNING: ThreadSanitizer: x\n" + (frames + b"and:\n") * 50).json
        self.assertEqual((run["verdict"], run["report_count"]), ("fail", 1))

    def test_unfinished_uploads_share_one_limit(self):
        body = bundle(("log", b"".join(different_frames(40))), no_source=True, no_binaries=True)
        first, second, third = (self.host.request("POST", f"{PROJECT}/uploads", body) for _ in range(3))
        self.assertEqual((first.status, second.status), (200, 200))
        self.assert_refused(third, 503, "128 MiB")
        self.assertIn("Retry-After", third.headers)
        self.host.request("POST", f"{PROJECT}/uploads/{first.json['upload']}/finish")
        self.assertEqual(self.host.request("POST", f"{PROJECT}/uploads", body).status, 200)

    def test_32_usual_uploads_at_once(self):
        logs = [(LOG * 3).replace(b"(pid=", b"(pid=%d" % client) for client in range(1, 33)]
        with ThreadPoolExecutor(32) as pool:
            runs = list(pool.map(lambda log: self.upload(log).json["id"], logs))
        self.assertEqual(len(set(runs)), 32)
