"""The example project, adopted as the README tells."""

import re

from support import ROOT
from switch import OcamlCase
from test_docs import block


class Example(OcamlCase):
    def test_its_race_fails_until_it_is_accepted(self):
        bank = self.checkout("bank")
        bank.commit_folder(ROOT / "examples/ocaml")
        run = bank.json("run", "--", "dune", "runtest", expect=66)
        self.assertEqual(run["programs"], ["test/test_bank.exe"])
        self.assertEqual(run["races"][0]["title"], "account.balance: Account.deposit writes, Account.audit reads")
        bank.racebook("accept")
        self.assertEqual(bank.json("run", "--", "dune", "runtest", expect=None)["problems"], [])

    def test_the_readme_shows_its_output(self):
        bank = self.checkout("bank")
        bank.commit_folder(ROOT / "examples/ocaml")
        shown = bank.racebook("run", "--", "dune", "runtest", expect=66).stdout
        self.assertIn(block("README.md", "^^^"), re.sub(r"holding M\d+", "holding M740", shown))
