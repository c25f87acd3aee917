"""What retention leaves of branches that ended long ago."""

from hosting import P, HostingCase
from test_uploads import bundle, digest
from written_logs import race

BRANCHES = 130
NEWEST_KEPT = 100
MISTAKES = [f"mistake{n}" for n in range(10)]


def commit(name):
    return digest(str(name).encode())


class DeadBranches(HostingCase):
    def send(self, branch, name, parent, *functions, fixed=""):
        """Each function races in a file of its own. `known.c` changes with every commit."""
        texts = {f"{f}.c": f"int {f}_n;\nvoid {f}(void) {{\n  {f}_n++;\n}}\n" for f in ("known", *MISTAKES)}
        texts["known.c"] += f"// {name}\n"
        texts["fixed.c"] = f"int n;\nvoid fixed(void) {{\n  {fixed}n++;\n}}\n"
        tree = "".join(f"file {digest(text.encode())} 5 {path}\n" for path, text in sorted(texts.items()))
        sources = b"".join(f"{digest(text.encode())} {len(text)}\n{text}".encode() for text in texts.values())
        self.ok(self.host.request("POST", f"{P}/sources", sources))
        log = "".join(race(f"{function} {function}.c:3") for function in functions)
        fields = {"branch": branch, "base": "main", "commit": commit(name), "captured": True}
        history = [[commit(name), commit(parent)]]
        body = bundle(("tree", tree.encode()), ("log", log.encode()), ancestors=history, **fields)
        upload = f"{P}/uploads/{self.ok(self.host.request('POST', f'{P}/uploads', body))['upload']}"
        self.ok(self.host.request("POST", f"{upload}/finish", b""))
        return self.ok(self.host.request("GET", f"{upload}/result"))

    def racebook(self, *args):
        self.checkout(server=self.host).racebook(*args, "--project", "shop")

    def rows(self):
        tables = "run hit series race_series race site pair sample site_at ancestry content".split()
        return {table: self.sql(f"SELECT count(*) FROM {table}")[0][0] for table in tables}

    def retain(self, *policy):
        self.assertEqual(self.host.stop(), 0)
        for table in ("run", "content"):
            self.sql(f"UPDATE {table} SET created_at = 1")
        printed = self.admin("retention", *policy).stdout
        self.admin("check")
        self.host = self.server()
        return printed

    def test_age_takes_their_code_and_size_takes_their_runs(self):
        self.host = self.server()
        first = self.send("main", "racy", "root", "known", "fixed")
        self.racebook("accept")
        self.send("main", "fix", "racy", "known", fixed="lock(); ")
        self.racebook("resolve", first["reports"][1]["race"], "--commit", commit("fix"))
        runs = []
        for n in range(BRANCHES):
            runs.append(self.send(f"topic-{n}", n, "fix", "known", *MISTAKES[n:n + 1], fixed="lock(); "))
        noted = runs[3]["reports"][1]["race"]
        self.ok(self.host.request("POST", f"{P}/triage", {"action": "note", "races": [noted], "note": "Seen before."}))
        before = self.rows()

        self.retain("--keep-days", "30")
        aged = self.rows()
        self.assertLess(aged["content"], before["content"] / 5)
        self.assertEqual((aged["run"], aged["race"]), (before["run"], before["race"]))

        removed = BRANCHES - NEWEST_KEPT - 1
        self.assertIn(f"runs {removed}, races 9", self.retain("--max-size", "100K"))
        left = self.rows()
        for table, count in aged.items():
            self.assertLess(left[table], count, table)
        for table in ("series", "ancestry"):
            self.assertEqual(aged[table] - left[table], removed, table)
        statuses = [self.host.request("GET", f"{P}/runs/{run['id']}").status for run in (first, runs[2], runs[3])]
        self.assertEqual(statuses, [200, 404, 200])
        races = self.ok(self.host.request("GET", f"{P}/races?sort=reports"))["races"]
        self.assertEqual([each["report_count"] for each in races], [BRANCHES + 2, 1, 1])
        for each in races:
            self.assertTrue(self.ok(self.host.request("GET", f"{P}/races/{each['id']}"))["report"])

        def statuses_of(*args):
            return [report["status"] for report in self.send(*args)["reports"]]

        self.assertEqual(statuses_of("stale", "old", "racy", "known", "fixed"), ["known", "known"])
        self.assertEqual(statuses_of("topic-2", "back", 2, "known", "mistake2")[1], "new")
        self.assertEqual(statuses_of("revert", "undo", "fix", "known", "fixed"), ["known", "regressed"])
