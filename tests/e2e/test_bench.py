"""scripts/bench at its smallest size: each row runs and checks its own results. No time is asserted."""

# ctest labels: bench

import subprocess
import sys

from support import BUILD, ROOT, Case


class Bench(Case):
    def bench(self, *args):
        command = [sys.executable, "-B", ROOT / "scripts/bench", "--quick", *args]
        return subprocess.run(command, env=self.env | {"TMPDIR": str(self.scratch)}, capture_output=True, text=True)

    def test_every_row_gives_a_figure(self):
        done = self.bench("--build", BUILD)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [line.split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")][1:]
        names = "upload distinct store pages clients symbolize accesses overhead follow disk memory"
        names += " generated moves files commits branches retention"
        names += " reports programs logs"
        names += " shy clean" + " job" * ("Not measured for OCaml" not in done.stderr)
        self.assertEqual({row[0][2:] for row in rows}, set(names.split()))
        for row in rows:
            self.assertRegex(row[2], r"^-?\d", row)

    def test_a_wrong_result_is_no_measurement(self):
        (self.scratch / "racebook").symlink_to("/bin/true")
        (self.scratch / "racebook-server").symlink_to(BUILD / "racebook-server")
        done = self.bench("--build", self.scratch, "upload")
        self.assertEqual(done.returncode, 2)
        self.assertIn("exited 0, not 66", done.stderr)
