"""The example project, adopted as the README tells."""

from support import ROOT
from switch import OcamlCase


class Example(OcamlCase):
    def test_its_race_fails_until_it_is_accepted(self):
        bank = self.checkout("bank")
        bank.commit_folder(ROOT / "examples/ocaml")
        run = bank.json("run", "--", "dune", "runtest", expect=66)
        self.assertEqual(run["programs"], ["test/test_bank.exe"])
        self.assertEqual(run["races"][0]["title"], "account.balance: Account.deposit writes, Account.audit reads")
        bank.racebook("accept")
        self.assertEqual(bank.json("run", "--", "dune", "runtest", expect=None)["problems"], [])
