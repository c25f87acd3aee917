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
        found = re.findall(r"(?m)^\S+ +(?:accepted|ignored).* at (\S+):(\d+) in ([^:\s]+)", self.file.read_text())
        return sorted([path, function, line] for path, line, function in found)

    def upper_part(self):
        return self.file.read_text().split("# The rest")[0]

    def test_it_alone_decides_what_is_known(self):
        deposit, push = self.race("Account.deposit"), self.race("Audit.push")
        deadlock = written_logs.deadlock(self.frame("Account.read"), self.frame("Audit.size"))
        races = self.write_file(push, deposit, deadlock)
        lines = self.file.read_text().splitlines()
        self.assertEqual(lines[1], "format 2")
        run = self.upload(push, deposit, deadlock)
        self.assertEqual([(r["race"], r["status"]) for r in run["reports"]], [(race, "known") for race in races])
        self.assertNotIn("single run", self.repo.racebook("accept").stderr)
        self.assertEqual(self.file.read_text().splitlines(), lines)
        self.file.write_text("".join(f"{line}\n" for line in lines if " in Bank.Audit.push:" not in line))
        self.assertEqual(self.statuses(push, deposit), ["new", "known"])
        self.file.write_text("".join(f"{line}\n" for line in lines if not line.startswith("site\tlib/account.ml")))
        self.assertEqual(self.statuses(push, deposit), ["known", "new"])

    def test_accepting_again_only_adds_and_prune_refreshes_and_drops_what_is_gone(self):
        self.write_file(self.race("Account.deposit"), self.race("Audit.push"), self.race("Guard.set"))
        self.edit("lib/account.ml")
        self.edit("lib/guard.ml", "cell.contents <- value", "Atomic.set cell value")
        self.repo.git("mv", "lib/audit.ml", "lib/trail.ml")
        self.repo.commit()
        self.write_file(self.race("Account.reset"))
        kept = [["lib/account.ml", "Bank.Account.deposit", "5"], ["lib/account.ml", "Bank.Account.reset", "11"]]
        moved = ["lib/trail.ml", "Bank.Audit.push", "4"]
        self.assertEqual(self.sites(), [["lib/account.ml", "Bank.Account.deposit", "4"], kept[1],
                                        ["lib/guard.ml", "Bank.Guard.set", "2"], moved])
        self.repo.racebook("accept", "--prune")
        self.assertEqual(self.sites(), [*kept, moved])

    def test_a_line_that_a_merge_kept_twice_counts_once(self):
        self.write_file(self.race("Account.deposit"), self.race("Audit.push"))
        whole = self.file.read_text()
        self.file.write_text(re.sub(r"(?m)^(site|seen|\w+   accepted).*\n", r"\g<0>\g<0>", whole))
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

    def test_a_rare_side_joins_what_failed_to_its_race(self):
        (race,) = self.write_file(self.race("Account.deposit"))
        self.write_file(self.race("Account.read", "Account.deposit"), self.race("Account.read", "Account.reset"))
        self.assertEqual(re.findall(r"(?m)^(\S+) +accepted", self.file.read_text()), [race] * 3)

    def test_it_carries_ignores_and_rules(self):
        inside = self.race(["camlRe__Core.exec_4 lib/core.ml:9", "Audit.size"])
        (race,) = (report["race"] for report in self.upload(self.race("Audit.push"))["reports"])
        self.repo.racebook("ignore", race, "--reason", "harmless")
        self.repo.racebook("ignore", "--inside", "Re", "--reason", "a\ttab")
        self.repo.racebook("skip", "Guard")
        self.write_file(self.race("Account.deposit"))
        reports = [self.race("Audit.push"), inside, self.race(["Guard.set", "Account.deposit"])]
        self.assertEqual(self.statuses(*reports), ["ignored", "ignored", "known"])

    def test_a_race_reads_as_a_block_with_its_reason(self):
        (race,) = self.write_file(self.race("Account.read", "Account.deposit"), args=("--reason", "Old.\nSee the log."))
        self.repo.racebook("ignore", race, "--reason", "A lost count is harmless.", "--until", "2999-01-31")
        block = re.sub(r"\b20\d\d-\d\d-\d\d", "DAY", self.upper_part().split("\n\n")[1]).replace(race, "ID")
        state = "accepted DAY, ignored DAY until 2999-01-31"
        self.assertEqual(
            [line.split(": ")[0] if " at " in line else line for line in block.splitlines()],
            [
                "ID race in Bank.Account.deposit",
                f"ID   {state} at lib/account.ml:4 in Bank.Account.deposit",
                f"ID   {state} at lib/account.ml:7 in Bank.Account.read",
                "ID   why accepted: Old.",
                "ID   why accepted: See the log.",
                "ID   why ignored: A lost count is harmless.",
            ],
        )

    def test_two_branches_merge_whichever_way_their_lines_fall(self):
        reports = [self.race(name) for name in ("Account.deposit", "Account.reset", "Audit.push")]
        self.write_file(reports[0])
        base = self.file.read_text().splitlines()
        versions = []
        for report in reports[1:]:
            self.file.write_text("\n".join(base) + "\n")
            self.write_file(report)
            versions.append(self.file.read_text().splitlines())
            self.assertEqual([line for line in base if line not in versions[-1]], [])
        shuffled = sorted(set(versions[0][2:-1] + versions[1][2:-1]), reverse=True)
        self.file.write_text("\n".join(base[:2] + shuffled + base[-1:]) + "\n")
        self.assertEqual(self.statuses(*reports), ["known"] * 3)

    def test_an_edited_site_lets_nothing_pass_and_the_run_says_so(self):
        self.write_file(self.race("Account.deposit"))
        self.file.write_text(self.file.read_text().replace("account.ml:4 in", "account.ml:5 in"))
        run = self.upload(self.race("Account.deposit"))
        self.assertEqual(run["verdict"], "fail")
        self.assertIn("Line 5 of the baseline file lets nothing pass", " ".join(run["warnings"]))

    def test_a_fresh_clone_knows_the_files_races(self):
        reports = [self.race("Account.read", "Account.deposit"), self.race("Account.read", "Account.reset"),
                   self.race("Account.reset", "Audit.size"), self.race("Audit.push"),
                   written_logs.deadlock(self.frame("Account.read"), self.frame("Audit.size"))]
        wide, _, _, push, deadlock = self.write_file(*reports)

        def listed():
            return {race["id"]: (race["state"], race["accepted"]) for race in self.repo.json("list")["races"]}

        self.assertEqual(listed(), {race: ("open", True) for race in (wide, push, deadlock)})
        shown = self.repo.json("show", wide)
        self.assertEqual((len(shown["sites"]), shown["rates"][0]["hits"]), (4, 1))
        self.assertIn("lib/account.ml:4", self.repo.racebook("show", wide).stdout)
        run = self.upload(reports[0], reports[2], reports[4])
        self.assertEqual([report["race"] for report in run["reports"]], [wide, wide, deadlock])
        self.assertEqual(listed(), {race: ("open", True) for race in (wide, push, deadlock)})

        self.repo.racebook("ignore", push, "--reason", "harmless")
        self.repo.racebook("unaccept", wide)
        expected = {wide: ("open", False), push: ("ignored", True), deadlock: ("open", True)}
        self.assertEqual(listed(), expected)
        self.repo.git("stash")
        self.assertEqual(listed(), {race: ("open", True) for race in (wide, push, deadlock)})
        self.repo.git("stash", "pop")
        self.assertEqual(listed(), expected)
        self.forget()
        self.assertEqual(self.statuses(reports[0], reports[3]), ["new", "ignored"])

    def test_a_shared_server_names_a_race_in_two_parts_after_the_file(self):
        parts = [self.race("Account.read", "Account.deposit"), self.race("Account.reset", "Audit.size")]
        race, *_ = self.write_file(*parts, self.race("Account.read", "Account.reset"))
        self.repo.env |= {"RACEBOOK_URL": self.server(data="other").url}
        del self.repo.env["RACEBOOK_DATA"]
        self.assertEqual([report["race"] for report in self.upload(*parts)["reports"]], [race, race])
        self.assertFalse(self.repo.json("show", race)["accepted"])

    def test_a_fixed_race_is_dropped_after_enough_clean_runs(self):
        deposit, push = self.race("Account.deposit"), self.race("Audit.push")
        race, _ = self.write_file(deposit, push)
        for _ in range(7):
            self.assertEqual(self.upload(push)["warnings"], [])
        self.repo.racebook("accept", "--prune")
        self.assertEqual(len(self.sites()), 2)

        self.edit("lib/account.ml")
        self.repo.commit()
        self.forget()
        for _ in range(6):
            self.assertIn(f"could perhaps be tightened, as changed code did not show its race {race}",
                          " ".join(self.upload(push)["warnings"]))
        self.assertIn("it takes 1 more clean round", self.repo.racebook("accept", "--prune").stderr)
        self.repo.commit()
        self.assertIn(f"still allows the fixed race {race}", " ".join(self.upload(push)["warnings"]))
        self.assertEqual(self.repo.json("accept", "--prune")["pruned"], 1)
        self.forget()
        self.assertEqual(self.statuses(deposit, push), ["new", "known"])

    def test_resolve_drops_a_race_and_reopen_brings_it_back(self):
        (race,) = self.write_file(self.race("Account.deposit"))
        self.repo.racebook("resolve", race)
        self.assertEqual(self.sites(), [])
        self.repo.racebook("reopen", race)
        self.assertEqual(self.sites(), [["lib/account.ml", "Bank.Account.deposit", "4"]])

    def test_rules_go_straight_into_the_file(self):
        self.write_file(self.race("Account.deposit"))
        self.repo.racebook("ignore", "--inside", "Re", "--reason", "theirs")
        self.repo.racebook("skip", "Guard")
        self.assertIn("inside\tRe\t-\ttheirs\nskip\tGuard\n", self.upper_part())
        self.forget()
        self.repo.racebook("reopen", "--inside", "Re")
        self.repo.racebook("skip", "--remove", "Guard")
        self.assertNotIn("\t", self.upper_part())

    def test_only_a_caller_that_the_file_lacks_is_new(self):
        old, new = (self.race(["Account.deposit", caller]) for caller in ("Audit.size", "Audit.push"))
        self.write_file(old, self.race(["Account.deposit", "Guard.set"]))
        self.edit("lib/audit.ml")
        self.assertEqual(self.upload(old, self.race(["Account.deposit", "Guard.set"]))["warnings"], [])
        self.forget()
        self.assertIn("has a new caller in changed code: Bank.Audit.push", " ".join(self.upload(new)["warnings"]))

    def test_a_damaged_file_is_an_error_that_names_the_line(self):
        deposit = self.race("Account.deposit")
        self.write_file(deposit)
        good = self.file.read_bytes()
        lines = good.splitlines(keepends=True)
        for text, line, cause in (
            (b"", 1, "empty"),
            (b"".join(lines[:5]), 6, "cut off"),
            (good[: good.index(b"data race")], 9, "fields"),
            (good.replace(b"format 2", b"format 3"), 2, "newer racebook"),
            (good.replace(b"\nsite\t", b"\n<<<<<<< HEAD\nsite\t"), 9, "merge conflict"),
            (good.replace(b"\t", b" "), 8, "tab"),
            (good.replace(b"accepted", b"approved"), 5, "state"),
        ):
            self.file.write_bytes(text)
            for command in (["upload", "-"], ["accept"]):
                done = self.repo.racebook(*command, stdin=deposit.encode(), expect=2)
                self.assertRegex(done.stderr, f"line {line}\\b.*{cause}")
            self.assertEqual(self.file.read_bytes(), text)
        for line_end in (b"\r", b" \r\n"):
            self.file.write_bytes(b"\xef\xbb\xbf" + good.replace(b"\n", line_end))
            self.assertEqual(self.statuses(deposit), ["known"])
        self.repo.racebook("accept")
        self.assertEqual(self.file.read_bytes(), good.replace(b"\n", b"\r\n"))
