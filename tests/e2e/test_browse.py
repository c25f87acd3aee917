"""The routes for reading: projects, lists of races and runs, and a race's details."""

# ctest labels: server

import itertools
from urllib.parse import urlencode

from support import SHOP, Case, shop_log
from written_logs import DEADLOCK, deadlock, numbered, race, report, stack

P = "/api/v1/projects/shop"


class Browsing(Case):
    def setUp(self):
        super().setUp()
        self.api = self.server()

    def call(self, method, path, body=None, **query):
        reply = self.api.request(method, f"{path}?{urlencode(query)}", body)
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def get(self, path, **query):
        return self.call("GET", P + path, **query)

    def post(self, log, **query):
        return self.call("POST", f"{P}/runs", log.encode(), **query)

    def triage(self, action, races, **more):
        return self.call("POST", f"{P}/triage", {"action": action, "races": races, **more})

    def pages(self, name, **query):
        page = self.get(f"/{name}", **query)
        yield from page[name]
        while page["next"]:
            self.assertEqual(len(page[name]), query["limit"])
            page = self.get(f"/{name}", cursor=page["next"], **query)
            self.assertTrue(page[name])
            yield from page[name]


class Lists(Browsing):
    def test_every_filter_and_order_agrees_with_the_uploads(self):
        uploads = [
            ("main", "unit", numbered(range(120))),
            ("main", "stress", numbered(range(100, 130)) + numbered(range(110, 115)) + deadlock("a l.c:1", "b l.c:9")),
            ("topic", "unit", numbered([3, 111, 200, 201])),
        ]
        shown = {}
        for number, (branch, suite, log) in enumerate(uploads):
            for each in self.post(log, branch=branch, suite=suite)["reports"]:
                shown.setdefault(each["race"], []).append((number, branch, suite))
        ids = list(shown)
        self.triage("accept", ids[:40])
        self.triage("ignore", ids[38:44], note="benign")
        self.triage("resolve", ids[50:53])
        everything = self.get("/races", limit=1000)["races"]
        self.assertCountEqual([each["id"] for each in everything], ids)

        def passes(each, state, kind, branch, suite, q):
            text = " ".join(f"{site['function']} {site['file']}" for site in each["sites"]).lower()
            states = {"", each["state"], "new" if each["state"] == "open" and not each["accepted"] else ""}
            return (
                state in states
                and kind in ("", each["kind"])
                and any(branch in ("", b) and suite in ("", s) for _, b, s in shown[each["id"]])
                and all(word in text for word in q.lower().split())
            )

        ranks = {
            "last_seen": lambda each: shown[each["id"]][-1][0],
            "first_seen": lambda each: shown[each["id"]][0][0],
            "reports": lambda each: len(shown[each["id"]]),
        }
        # A small page makes the walk run out of its budget, and a large one does not.
        filters = [{"state": state, "limit": 40} for state in ("", "open", "new", "fixed", "ignored")] + [
            {"kind": DEADLOCK, "limit": 1},
            {"branch": "topic", "limit": 1},
            {"suite": "stress", "limit": 7},
            {"branch": "main", "suite": "unit", "state": "new", "limit": 30},
            {"q": "WORK11", "limit": 2},
            {"q": "part2 _put", "state": "open", "limit": 3},
            {"q": "k9", "limit": 2},
            {"q": "src/part", "branch": "topic", "limit": 1},
        ]
        for query, (sort, rank) in itertools.product(filters, ranks.items()):
            with self.subTest(sort=sort, **query):
                asked = {name: query.get(name, "") for name in ("state", "kind", "branch", "suite", "q")}
                wanted = [each["id"] for each in everything if passes(each, **asked)]
                listed = list(self.pages("races", sort=sort, **query))
                self.assertTrue(wanted)
                self.assertCountEqual([each["id"] for each in listed], wanted)
                self.assertEqual(listed, sorted(listed, key=rank, reverse=True))
                counts = self.get("/races", overview="true", **query)["counts"]
                for state in ("", "open", "new", "fixed", "ignored"):
                    wanted = [each for each in everything if passes(each, **{**asked, "state": state})]
                    self.assertEqual(counts[state or "all"], len(wanted), state)

        project = self.get("")
        counts = [project[f"{state}_count"] for state in ("open", "new", "fixed", "ignored")]
        self.assertEqual(counts, [len(ids) - 9, len(ids) - 47, 3, 6])
        self.assertEqual((project["suites"], project["kinds"]), (["stress", "unit"], ["data race", DEADLOCK]))
        self.assertCountEqual(project["branches"], ["main", "topic"])

    def test_many_that_pass_are_found_below_many_that_do_not(self):
        """More than the first budget allows either way, with the last of them the one to find."""
        self.post(numbered(range(1000, 1300)), branch="old")
        latest = self.post(numbered([1299]), branch="old")["races"][0]["id"]
        self.post(numbered(range(2000, 2050)), branch="main")
        for query in ({"branch": "old"}, {"q": "work1"}, {"q": "k1"}):
            self.assertEqual([each["id"] for each in self.get("/races", limit=1, **query)["races"]], [latest], query)

    def test_a_search_is_text_and_stays_in_its_project(self):
        self.post(race("camlMoney.$2b$3d_12 lib/money.ml:3") + race("percent_sign lib/100%.c:4"))
        self.call("POST", "/api/v1/projects/other/runs", race("elsewhere lib/money.c:3").encode())
        for q, count in {"Money.(+=)": 1, "money": 1, "%": 1, "p_r": 0, '"money': 0, "money OR x": 0, "a*": 0}.items():
            self.assertEqual(len(self.get("/races", q=q)["races"]), count, q)

    def test_a_search_takes_what_people_paste(self):
        frames = ["add lib/stats.c:12", "sum lib/stats.c:120", "mean old/stats.c:12", "camlPool.fun_7 lib/pool.ml:3"]
        races = self.post("".join(race(frame) for frame in frames) + numbered([1, 2]))["races"]
        add, total, mean, closure, kept, merged = races
        self.triage("merge", [kept["id"], merged["id"]])
        cases = {
            "lib/stats.c:12": [add],
            "stats.c:12": [add, mean],
            "(/home/ci/shop/lib/stats.c:120:7)": [total],
            "./lib/stats.c:12: add": [add],
            "lib/stats.c:1": [],
            ":12": [],
            add["title"]: [add],
            f"`{closure['title']}`\n": [closure],
            merged["id"].upper(): [kept],
            merged["url"]: [kept],
            "s u m lib / stats . c races with itself": [total],
        }
        for q, wanted in cases.items():
            found = self.get("/races", q=q, overview="true")
            self.assertCountEqual([each["id"] for each in found["races"]], [each["id"] for each in wanted], q)
            self.assertEqual(found["counts"]["all"], len(wanted), q)

    def test_runs_page_and_filter(self):
        for number, (branch, suite) in enumerate(itertools.product("aab", "xy")):
            self.post(numbered([number]), branch=branch, suite=suite)
        for query, wanted in (({}, "654321"), ({"branch": "a"}, "4321"), ({"suite": "y"}, "642")):
            self.assertEqual([run["id"] for run in self.pages("runs", limit=2, **query)], list(wanted))
        self.assertEqual([run["id"] for run in self.get("/runs", branch="a", suite="x")["runs"]], ["3", "1"])
        self.assertEqual(self.get("/runs/latest")["id"], "6")

    def test_bad_parameters_name_themselves(self):
        first = self.post(numbered(range(17)))["races"][0]["id"]
        cursor = self.get("/races", limit=1)["next"]
        cases = {
            "/races?limit=0": (400, "limit"),
            "/races?limit=-1": (400, "limit"),
            "/races?state=closed": (400, "ignored"),
            "/races?sort=name": (400, "last_seen"),
            "/races?cursor=zzz": (400, "cursor"),
            f"/races?sort=reports&cursor={cursor}": (400, "cursor"),
            f"/runs?cursor={cursor}": (400, "cursor"),
            f"/races?q={'a+' * 1501}": (400, "bytes"),
            "/races/nothing": (404, "nothing"),
            f"/races/{first}?pair=x": (400, "pair"),
            f"/races/{first}?run=9": (404, "run"),
            "/runs/1?format=pdf": (400, "sarif"),
            "/runs/99999999999999999999": (404, "run"),
        }
        for path, (status, word) in cases.items():
            reply = self.api.request("GET", P + path)
            self.assertEqual(reply.status, status, path)
            self.assertIn(word, reply.json["error"]["message"], path)


class Runs(Browsing):
    def test_a_long_run_has_every_report_in_order_and_a_short_summary(self):
        numbers = list(range(1500)) + [7, 3]
        log = numbered(numbers)
        run = self.post(log)
        functions = {each["id"]: each["sites"][0]["function"] for each in run["races"]}
        self.assertEqual([functions[each["race"]] for each in run["reports"]], [f"work{n}_put" for n in numbers])
        self.assertEqual(sum("report" in each for each in run["races"]), 50)
        summary = self.get("/runs/1", format="summary")
        self.assertEqual((len(summary["races"]), summary["race_count"], "reports" in summary), (200, 1500, False))
        self.assertEqual(self.api.request("GET", f"{P}/runs/1/log").body.decode(), log)

    def test_failing_races_are_first_and_a_repeat_counts_once(self):
        known = self.post(numbered([1]))
        self.assertTrue(known["is_first"])
        self.triage("accept", [known["races"][0]["id"]])
        run = self.post(numbered([1, 1, 2]))
        statuses = [(each["status"], each["run_report_count"]) for each in run["races"]]
        self.assertEqual(statuses, [("new", 1), ("known", 2)])
        self.assertFalse(run["is_first"])
        self.triage("accept", [run["races"][0]["id"]])
        repeat = self.post(numbered([1, 1, 2]))
        self.assertEqual((repeat["verdict"], repeat["has_log"], repeat["repeat_of"]), ("pass", True, "2"))
        details = self.get(f"/races/{known['races'][0]['id']}")
        self.assertEqual((details["recent"], details["report_count"]), ([1, 2], 3))
        self.assertEqual([(hit["run"], hit["status"]) for hit in details["hits"]], [("2", "known"), ("1", "new")])

    def test_lambdas_are_titled_by_their_lines(self):
        (shown,) = self.post(race("operator() src/a.cc:4", "operator() src/a.cc:9"))["races"]
        self.assertEqual(shown["title"], "operator() at a.cc:4 races with operator() at a.cc:9")


class Decisions(Browsing):
    def test_a_site_is_called_splittable_exactly_if_splitting_it_works(self):
        a, b, c, d = (f"{name} {name}.c:1" for name in "abcd")
        # Each has its runs' logs, and says whether to merge all races after them.
        shapes = [
            ([race(a)], False),
            ([race(a, b)], False),
            ([race(a, b) + race(a, c)], False),
            ([race(a, b) + race(a)], False),
            ([race(a, b) + race(c, d)], True),
            ([race(a) + race(b), race(a, b)], True),
            ([deadlock(a, b)], False),
            ([deadlock(a, b) + deadlock(c, d)], True),
        ]
        outcomes = set()
        for (number, (logs, merges)), name in itertools.product(enumerate(shapes), "abc"):
            project = f"/api/v1/projects/{name}{number}"
            for log in logs:
                self.call("POST", f"{project}/runs", log.encode())
            ids = [each["id"] for each in self.call("GET", f"{project}/races")["races"]]
            if merges and len(ids) > 1:
                self.call("POST", f"{project}/triage", {"action": "merge", "races": ids})
            found = self.call("GET", f"{project}/races/{ids[0]}")
            for site in (each["id"] for each in found["sites"] if each["function"] == name):
                status = self.api.request("POST", f"{project}/triage", {"action": "split", "site": site}).status
                self.assertEqual(status, 200 if site in found["splittable"] else 409, (number, name))
                outcomes.add(status)
        self.assertEqual(outcomes, {200, 409})

    def test_a_decision_with_a_key_is_made_once(self):
        ids = [each["id"] for each in self.post(numbered(range(3)))["races"]]
        for action, races in (("accept", []), ("merge", ids[:2])):
            first = self.triage(action, races, key="k")
            self.assertTrue(first["races"])
            self.assertEqual(self.triage(action, races, key="k"), first)
        for key, note in (("k", "one"), ("k", "one"), ("k", "two"), ("other", "one")):
            self.triage("note", ids[2:], key=key, note=note)
        history = self.get(f"/races/{ids[2]}")["history"]
        self.assertEqual([each["note"] for each in history if each["action"] == "note"], ["one", "two", "one"])


class Details(Browsing):
    def shop(self):
        checkout = self.checkout(server=self.api)
        checkout.git("remote", "add", "origin", "https://github.com/example/shop.git")
        commit = checkout.commit_folder(SHOP / "src/base")
        return checkout, commit, checkout.upload(shop_log("base.1"), "--project", "shop", expect=66)

    def details(self, run, file, /, **query):
        found = next(each for each in run["races"] if any(site["file"] == file for site in each["sites"]))
        return self.get(f"/races/{found['id']}", **query)

    def test_an_ocaml_race_shows_its_source_domains_and_cure(self):
        _, commit, run = self.shop()
        visits = self.details(run, "lib/visits.ml")
        accesses = visits["report"]["accesses"]
        self.assertEqual([each["thread"] for each in accesses], ["domain T1", "main thread"])
        self.assertEqual([each["locks"] for each in accesses], [[], []])
        url = f"https://github.com/example/shop/blob/{commit}/lib/visits.ml#L4"
        self.assertEqual(
            accesses[0]["source"],
            {
                "file": "lib/visits.ml",
                "line": 4,
                "column": None,
                "end_line": None,
                "end_column": None,
                "approximate": True,
                "first_line": 3,
                "lines": ["let record () =", "  total := !total + 1"],
                "language": "ocaml",
                "url": url,
            },
        )
        self.assertEqual(visits["sites"][0]["url"], url)
        self.assertEqual([section["type"] for section in visits["report"]["sections"]], ["thread"])
        self.assertIn("camlShop__Visits.record_284", visits["report"]["raw"])
        self.assertIn("lib/visits.ml:4", visits["grouping"])
        cures = {
            "visits": "A ref",
            "ledger": "mutable field",
            "shelf": "array",
            "cache": "Hashtbl",
            "receipt": "Buffer",
            "orders": "Queue",
        }
        for name, word in cures.items():
            cure = self.details(run, f"lib/{name}.ml")["cure"]
            self.assertIn(word, cure.splitlines()[0], name)
            self.assertEqual(len(cure.splitlines()), 2)

    def test_each_run_keeps_its_own_lines(self):
        checkout, _, first = self.shop()
        checkout.commit_folder(SHOP / "src/shifted")
        second = checkout.upload(shop_log("shifted.1"), "--project", "shop", expect=66)
        lines = {}
        for run in (first, second):
            for each in self.get(f"/runs/{run['id']}")["races"]:
                sites = {(site["file"], site["line"]) for site in each["sites"]}
                for access in each["report"]["accesses"]:
                    frame = access["frames"][access["site"]] if access["frames"] else None
                    if frame and frame["url"]:
                        self.assertIn((frame["file"], frame["line"]), sites, each["title"])
            details = self.details(first, "lib/visits.ml", run=run["id"])
            self.assertEqual((details["run"]["id"], details["status"]), (run["id"], "new"))
            lines[run["id"]] = details["sites"][0]["line"]
        self.assertEqual(lines[first["id"]], 4)
        self.assertGreater(lines[second["id"]], 4)

    def test_locks_cycles_and_unresolved_frames(self):
        locked = report(
            "data race",
            f"  Write of size 4 at 0x10 by thread T1 (mutexes: write M1, read M2):\n"
            f"{stack('put a.c:1', '<null> <null>')}"
            f"  Previous read of size 4 at 0x10 by main thread:\n{stack('get a.c:7')}"
            f"  Mutex M1 (0x1) created at:\n{stack('pthread_mutex_init', 'caml_init_domains runtime/domain.c:9')}"
            f"  Mutex M2 (0x2) created at:\n{stack('pthread_rwlock_init', 'main a.c:20')}",
        )
        lazy = race(["camlCamlinternalLazy.do_force_block_300 camlinternalLazy.ml:50", "camlConf.get_9 conf.ml:2"])
        run = self.post(locked + deadlock("left l.c:1", "right l.c:9") + lazy)
        write = self.details(run, "a.c")["report"]["accesses"][0]
        self.assertEqual((write["thread"], write["locks"]), ("thread T1", [{"id": "M2", "write": False}]))
        self.assertIn("racebook symbols", write["frames"][1]["unresolved"])
        cycle = self.details(run, "l.c")
        self.assertEqual(cycle["report"]["cycle"], ["M0", "M1"])
        self.assertIn("order", cycle["cure"])
        self.assertIn("Lazy.force", self.details(run, "conf.ml")["cure"])

    def test_a_race_inside_an_ignored_library_has_the_rules_reason(self):
        library = "camlRe__Compile.loop_12 /home/u/.opam/5.3/.opam-switch/build/re.1.11/lib/compile.ml:7"
        (found,) = self.post(race([library, "camlDune__exe__Main.go_3 main.ml:4"]))["races"]
        self.call("POST", f"{P}/rules", {"type": "inside", "name": "re", "reason": "theirs"})
        self.assertEqual(self.get(f"/races/{found['id']}")["ignored"], {"reason": "theirs", "until": None})

    def test_a_report_with_both_stacks_is_shown_before_one_without(self):
        (found,) = self.post(race("put a.c:1", "get a.c:7"))["races"]
        self.triage("accept", [found["id"]])
        lost = "  Previous read of size 8 at 0x10 by main thread:\n    [failed to restore the stack]\n\n"
        self.post(report("data race", f"  Write of size 8 at 0x10 by thread T1:\n{stack('put a.c:1')}{lost}") * 3)
        for query, wanted in (({}, [False, False]), ({"run": "2"}, [False, True])):
            accesses = self.get(f"/races/{found['id']}", **query)["report"]["accesses"]
            self.assertEqual([each["stack_lost"] for each in accesses], wanted)

    def test_merged_ids_prefixes_and_pairs_lead_to_their_reports(self):
        older, newer = (each["id"] for each in self.post(numbered([1, 2]))["races"])
        self.triage("merge", [older, newer])
        details = self.get(f"/races/{newer[:-1]}")
        self.assertEqual((details["id"], details["merged"]), (older, [newer]))
        self.assertEqual(self.get("")["open_count"], 1)
        shown = [
            self.get(f"/races/{older}", pair=pair["id"])["report"]["accesses"][0]["frames"][0]["function"]
            for pair in details["pairs"]
            if pair["report_count"]
        ]
        self.assertEqual(shown, ["work1_put", "work2_put"])
