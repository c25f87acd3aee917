"""Provoking, on live OCaml: domains, system threads and pools."""

from support import ROOT, call
from switch import OcamlCase

SHY = ROOT / "tests/data/shy"

OUTLIVING = """\
let total = ref 0
let () =
  ignore (Domain.spawn (fun () -> Unix.sleepf 0.3; total := 1));
  total := 2
"""


class Provoke(OcamlCase):
    def setUp(self):
        super().setUp()
        self.shy = self.project({path.name: path.read_text() for path in SHY.iterdir()}, server=self.server())

    def build(self, target):
        return "Error" not in self.shy.racebook("run", "dune", "build", target, expect=None).stderr

    def shows(self, program, name):
        """Whether a run has the case's race. A pool's library has others."""
        run = self.shy.json("run", f"_build/default/{program}.exe", name, expect=None)
        self.assertNotEqual(run["verdict"], "inconclusive", run["problems"])
        self.assertNotIn("racebook-probe", str(run))
        return any(program != "pools" or site["data"] == "hits" for race in run["races"] for site in race["sites"])

    def check_cases(self, program, rounds):
        names = call(self.shy.root, f"_build/default/{program}.exe").split()
        self.assertGreater(len(names), 5)
        for name in names:
            with self.subTest(name):
                if name.startswith("clean"):
                    self.assertFalse(self.shows(program, name))
                else:
                    self.assertTrue(any(self.shows(program, name) for _ in range(rounds)))

    def test_domains_and_threads(self):
        self.assertTrue(self.build("./cases.exe"))
        self.check_cases("cases", 5)

    def test_pools(self):
        if not self.build("./pools.exe"):
            self.skipTest("it needs the libraries domainslib 0.5 and moonpool")
        self.check_cases("pools", 25)

    def test_a_domain_that_races_with_the_exit(self):
        self.shy.commit({"late/dune": "(test (name late) (libraries unix))\n", "late/late.ml": OUTLIVING})
        (race,) = self.shy.json("run", "dune", "build", "@late/runtest", expect=66)["races"]
        self.assertEqual(sorted(site["line"] for site in race["sites"]), [3, 4])
