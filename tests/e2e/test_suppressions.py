"""The suppression file, held against ThreadSanitizer itself."""

import programs
from support import Case
from written_logs import race

P = "/api/v1/projects/shop"


class Suppressions(Case):
    def test_live_the_ignored_race_goes_and_its_neighbour_stays(self):
        text = programs.source("stock(); stock_write_all();", races=("stock", "stock_write_all"))
        for compiler in programs.COMPILERS:
            with self.subTest(compiler):
                checkout = self.checkout(compiler)
                checkout.write({".gitignore": "app\n"})
                programs.compile_c(checkout.root, "app", text, compiler)
                checkout.commit()
                ignored, neighbour = checkout.json("run", "--", "./app", expect=66)["races"]
                checkout.racebook("ignore", ignored["id"], "--reason", "benign")
                file = self.scratch / f"{compiler}.supp"
                file.write_text(checkout.racebook("suppressions").stdout)

                # After an edit, enough runs without a race would call it fixed.
                programs.compile_c(checkout.root, "app", text + "int edited;\n", compiler)
                checkout.commit()
                options = {"TSAN_OPTIONS": f"suppressions={file}"}
                run = checkout.json("run", "--repeat", "12", "--", "./app", env=options, expect=66)
                self.assertEqual([each["id"] for each in run["races"]], [neighbour["id"]])
                self.assertEqual(checkout.json("show", ignored["id"])["state"], "ignored")

    def suppressions(self, log, ignore=0, inside=None, later=None):
        api = self.server()
        ids = [each["id"] for each in api.request("POST", f"{P}/runs", log.encode()).json["races"]]
        if ignore:
            body = {"action": "ignore", "races": ids[:ignore], "note": "benign\nrace:*"}
            self.assertEqual(api.request("POST", f"{P}/triage", body).status, 200)
        if inside:
            body = {"type": "inside", "name": inside, "reason": "theirs"}
            self.assertEqual(api.request("POST", f"{P}/rules", body).status, 200)
        if later:
            self.assertEqual(api.request("POST", f"{P}/runs", later.encode()).json["verdict"], "fail")
        document = api.request("GET", f"{P}/suppressions").json
        rules = [line for line in document["text"].splitlines() if line and not line.startswith("#")]
        return ids, rules, document["warnings"]

    def test_of_two_accesses_it_takes_the_one_that_hides_nothing_else(self):
        _, rules, warnings = self.suppressions(
            race("put a.c:1", "get a.c:5") + race("other b.c:1", ["inner c.c:2", "get a.c:6"]), ignore=1
        )
        self.assertEqual((rules, warnings), (["race_top:^put$"], []))

    def test_it_warns_of_a_race_that_a_rule_also_hides(self):
        write = ["caml_modify runtime/memory.c:225", "camlShop__Stats$fun_412 lib/stats.ml:5"]
        called = ["camlShop__Tags.add_9 lib/tags.ml:2", "camlShop__Stats$fun_77 lib/stats.ml:9"]
        ids, rules, warnings = self.suppressions(race(write) + race(called), ignore=1)
        self.assertEqual(rules, [f"race:^camlShop__Stats*fun_{digit}" for digit in range(1, 10)])
        self.assertIn("anonymous", warnings[0])
        self.assertIn(ids[1], warnings[1])

    def test_it_warns_of_a_site_that_came_after_the_ignoring(self):
        _, rules, warnings = self.suppressions(race("put a.c:1"), ignore=1, later=race("reset b.c:3", "put a.c:1"))
        self.assertEqual(rules, ["race_top:^put$"])
        self.assertIn("not ignored", warnings[0])

    def test_an_inside_rule_covers_writes_through_the_runtime(self):
        library = "camlRe__Compile.loop_12 /home/u/.opam/5.3/.opam-switch/build/re.1.11/lib/compile.ml:7"
        write = ["caml_modify runtime/memory.c:225", library, "camlDune__exe__Main.go_3 main.ml:4"]
        _, rules, warnings = self.suppressions(race(write), inside="re")
        self.assertIn("race_top:^camlRe__", rules)
        self.assertIn("race:^camlRe__Compile.loop_1", rules)
        self.assertIn("one access", warnings[0])

    def test_a_race_with_no_names_gets_a_warning_and_no_rule(self):
        _, rules, warnings = self.suppressions(race("<null> <null>"), ignore=1)
        self.assertEqual(rules, [])
        self.assertIn("no function names", warnings[0])
