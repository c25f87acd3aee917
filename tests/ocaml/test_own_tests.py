"""A race names its test under the dune and the compiler on PATH, and `verify` builds that test again."""

from switch import MEET, OcamlCase

RACY = """let test_bump () =
  let r = ref 0 in
  Meet.race (fun () -> incr r) (fun () -> incr r);
  ignore (Sys.opaque_identity r)
"""
MAIN = "let () = test_bump ()\n"


class WhichTest(OcamlCase):
    def test_a_plain_test_and_a_cram_test(self):
        files = {
            "test/dune": "(test (name bank) (libraries unix))\n(cram (deps bank.exe))\n",
            "test/meet.ml": MEET,
            "test/bank.ml": RACY + MAIN,
            "test/calm.t": "  $ true\n",
            "test/racy.t": "  $ ./bank.exe\n",
        }
        project = self.project(files)
        (race,) = project.json("run", "--", "dune", "runtest", expect=66)["races"]
        self.assertCountEqual([test["case"] for test in race["tests"]], ["Bank.test_bump", "test/racy.t"])
        self.assertEqual(len(project.json("verify", race["id"], expect=66)["tests"]), 2)
        project.write({"test/bank.ml": "let test_bump () = ()\n" + MAIN})
        project.racebook("verify", race["id"])
