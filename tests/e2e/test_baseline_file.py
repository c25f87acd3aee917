"""The baseline file: writing, refreshing, pruning, and what a damaged one does."""

import re

import written_logs
from bank import BankCase

NAME = "racebook.baseline"


class BaselineFile(BankCase):
    def setUp(self):
        super().setUp()
        self.file = self.repo.root / NAME

    def write_file(self, *reports, args=()):
        """Accepts the reports into the file, commits it and goes on with an empty data folder."""
        races = [report["race"] for report in self.upload(*reports)["reports"]]
        self.repo.racebook("accept", "--baseline", NAME, *args)
        self.repo.commit()
        self.forget()
        return races

    def forget(self):
        self.repo.env.pop("RACEBOOK_URL", None)
        self.repo.env["RACEBOOK_DATA"] = str(self.scratch / f"data{next(self.serial)}")

    def sites(self):
        return [line.split("\t")[1:4] for line in self.file.read_text().splitlines() if line.startswith("site")]

    def test_it_is_sorted_text_and_alone_decides_what_is_known(self):
        deposit, push = self.race("Account.deposit"), self.race("Audit.push")
        deadlock = written_logs.deadlock(self.frame("Account.read"), self.frame("Audit.size"))
        races = self.write_file(push, deposit, deadlock)
        lines = self.file.read_text().splitlines()
        self.assertEqual((lines, lines[1]), (sorted(lines), "format\t1"))
        run = self.upload(push, deposit, deadlock)
        self.assertEqual([(r["race"], r["status"]) for r in run["reports"]], [(race, "known") for race in races])
        self.assertNotIn("single run", self.repo.racebook("accept").stderr)
        self.assertEqual(self.file.read_text().splitlines(), lines)
        self.file.write_text("".join(f"{line}\n" for line in lines if "Audit.push" not in line))
        self.assertEqual(self.statuses(push, deposit), ["new", "known"])

    def test_accepting_again_adds_and_refreshes_and_prune_drops_what_is_gone(self):
        self.write_file(self.race("Account.deposit"), self.race("Audit.push"), self.race("Guard.set"))
        self.edit("lib/account.ml")
        self.edit("lib/guard.ml", "cell.contents <- value", "Atomic.set cell value")
        self.repo.git("mv", "lib/audit.ml", "lib/trail.ml")
        self.repo.commit()
        self.write_file(self.race("Account.reset"))
        kept = [["lib/account.ml", "Bank.Account.deposit", "5"], ["lib/account.ml", "Bank.Account.reset", "11"]]
        moved = ["lib/trail.ml", "Bank.Audit.push", "4"]
        self.assertEqual(self.sites(), [*kept, ["lib/guard.ml", "Bank.Guard.set", "2"], moved])
        self.repo.racebook("accept", "--prune")
        self.assertEqual(self.sites(), [*kept, moved])

    def test_a_line_that_a_merge_kept_twice_counts_once(self):
        self.write_file(self.race("Account.deposit"), self.race("Audit.push"))
        whole = self.file.read_text()
        self.file.write_text(re.sub(r"(?m)^site.*\n", r"\g<0>\g<0>", whole))
        self.repo.racebook("accept")
        self.assertEqual(self.file.read_text(), whole)

    def test_it_holds_what_the_rule_for_rare_sides_needs(self):
        self.write_file(self.race("Account.deposit"))
        self.edit("lib/audit.ml")
        self.assertEqual(self.upload(self.race("Account.read", "Account.deposit"))["reports"][0]["reason"], "rare_side")
        self.edit("test/main.ml")
        run = self.upload(self.race("Account.read", "Account.deposit"), self.race("Guard.set"))
        self.assertEqual([report["status"] for report in run["reports"]], ["new", "new"])
        # Accepting the other race must not make this one's code count as old.
        self.upload(self.race("Guard.set"))
        self.repo.racebook("accept", run["reports"][1]["race"])
        self.assertEqual(
            self.statuses(self.race("Account.read", "Account.deposit"), self.race("Guard.set")), ["new", "known"]
        )

    def test_it_carries_ignores_and_rules(self):
        inside = self.race(["camlRe__Core.exec_4 lib/core.ml:9", "Audit.size"])
        (race,) = (report["race"] for report in self.upload(self.race("Audit.push"))["reports"])
        self.repo.racebook("ignore", race, "--reason", "harmless")
        self.repo.racebook("ignore", "--inside", "Re", "--reason", "a\ttab")
        self.repo.racebook("skip", "Guard")
        self.write_file(self.race("Account.deposit"))
        reports = [self.race("Audit.push"), inside, self.race(["Guard.set", "Account.deposit"])]
        self.assertEqual(self.statuses(*reports), ["ignored", "ignored", "known"])

    def test_a_damaged_file_is_an_error_that_names_the_line(self):
        deposit = self.race("Account.deposit")
        self.write_file(deposit)
        good = self.file.read_bytes()
        lines = good.splitlines(keepends=True)
        for text, line, cause in (
            (b"", 1, "empty"),
            (b"".join(lines[:3]), 4, "cut off"),
            (good[: good.index(b"accepted")], 3, "fields"),
            (good.replace(b"format\t1", b"format\t2"), 2, "newer racebook"),
            (good.replace(b"site\t", b"<<<<<<< HEAD\nsite\t"), 3, "merge conflict"),
            (good.replace(b"\t", b" "), 3, "tab"),
            (good.replace(b"accepted", b"approved"), 3, "state"),
        ):
            self.file.write_bytes(text)
            for command in (["upload", "-"], ["accept"]):
                done = self.repo.racebook(*command, stdin=deposit.encode(), expect=2)
                self.assertRegex(done.stderr, f"line {line}\\b.*{cause}")
            self.assertEqual(self.file.read_bytes(), text)
        self.file.write_bytes(b"\xef\xbb\xbf" + good.replace(b"\n", b" \r\n"))
        self.assertEqual(self.statuses(deposit), ["known"])
