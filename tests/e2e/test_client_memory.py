"""The client's peak memory with thousands of different races."""

# ctest labels: bench

import json
import subprocess

from support import CLIENT, Case
from written_logs import numbered

RACES = 3000
PEAK_MAX_BYTES = 20_000_000


class Memory(Case):
    def racebook(self, *args, expect=0):
        # A child of this process would start with this process's peak; GNU time's does not.
        peak = self.scratch / "peak"
        command = ["time", "--quiet", "--format=%M", f"--output={peak}", CLIENT, *args]
        done = subprocess.run(command, cwd=self.shop.root, env=self.shop.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, expect, done.stderr)
        self.assertLess(int(peak.read_text()) * 1024, PEAK_MAX_BYTES, args[:4])
        return done.stdout

    def ids(self, *args, **options):
        return [race["id"] for race in json.loads(self.racebook(*args, **options))["races"]]

    def test_every_race_is_listed_and_none_is_held(self):
        self.shop = self.checkout()
        logs = self.scratch / "logs"
        logs.mkdir()
        for number in range(RACES):
            (logs / f"tsan.{number}").write_text(numbered([number]))
        ids = self.ids("upload", "--json", "--sarif", self.scratch / "sarif", logs, expect=66)
        self.assertEqual(len(set(ids)), RACES)

        self.assertEqual(self.racebook("accept"), f"accepted {RACES} races\n")
        self.assertCountEqual(self.ids("unaccept", "--json", *ids), ids)
        self.assertIn(f"{RACES} sites, {RACES} added", self.racebook("accept", "--baseline", "racebook.baseline"))
        self.assertCountEqual(self.ids("unaccept", "--json", *ids), ids)
        self.assertCountEqual(self.ids("accept", "--json"), ids)
        self.assertIn("against the baseline file", self.racebook("upload", logs))

        self.assertEqual(self.ids("ignore", "--json", "--reason", "harmless", *ids), ids)
        self.assertEqual(len(self.racebook("list", "--limit", "1000").splitlines()), 1 + 1000)
