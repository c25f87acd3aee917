"""A run as SARIF, JUnit, Code Quality, Markdown, annotations and HTML."""

import json
import re
import subprocess
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import schemas
from support import SHOP, Case, shop_log
from written_logs import FATAL, numbered, race

P = "/api/v1/projects/shop"
HOSTILE = "x<img/src=x>&amp;\"'```[a](http://e.example)*b*_c_|{0}\\%0A::error::##[error]]]>@someone\uffff"


class Formats(Case):
    def setUp(self):
        super().setUp()
        self.api = self.server("--public-url", "https://races.example")

    def post(self, log, query=""):
        reply = self.api.request("POST", f"{P}/runs?{query}", log.encode())
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def text(self, name):
        reply = self.api.request("GET", f"{P}/runs/latest?format={name}")
        self.assertEqual(reply.status, 200, reply.body)
        return reply.body.decode()

    def sarif(self):
        log = json.loads(self.text("sarif"))
        self.assertEqual(schemas.violations(log, schemas.load(schemas.SARIF)), [])
        (run,) = log["runs"]
        rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
        self.assertEqual({each["ruleId"] for each in run["results"]}, rules)
        return run

    def junit(self):
        (suite,) = ElementTree.fromstring(self.text("junit"))
        counted = {"tests": "", "failures": "/failure", "errors": "/error", "skipped": "/skipped"}
        for attribute, element in counted.items():
            self.assertEqual(int(suite.get(attribute)), len(suite.findall(f"testcase{element}")))
        return suite

    def codequality(self):
        entries = json.loads(self.text("codequality"))
        self.assertEqual(len({entry["fingerprint"] for entry in entries}), len(entries))
        for entry in entries:
            self.assertTrue(entry["description"] and entry["check_name"])
            self.assertRegex(entry["location"]["path"], r"^(?!/|\./)")
            self.assertGreater(entry["location"]["lines"]["begin"], 0)
        return entries

    def markdown(self):
        """What GitHub's renderer makes of it."""
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        html = subprocess.run(command, input=self.text("markdown"), capture_output=True, text=True, check=True).stdout
        return ElementTree.fromstring(f"<body>{html}</body>".replace("\uffff", "").replace(" open>", ">"))

    def annotations(self):
        """(level, properties, message) for each line, as the runner reads it."""
        lines = re.split(r"[\r\n]", self.text("annotations"))[:-1]
        found = [re.fullmatch(r"::(error|warning) ([^:]*)::(.*)", line).groups() for line in lines]
        return [
            (level, dict(unquote(each).split("=", 1) for each in properties.split(",")), unquote(text))
            for level, properties, text in found
        ]

    def triage(self, action, *races):
        body = {"action": action, "races": [each["id"] for each in races], "note": "benign"}
        self.assertEqual(self.api.request("POST", f"{P}/triage", body).status, 200)

    def test_new_known_and_ignored_races(self):
        _, known, ignored = self.post(numbered([0, 1, 2]))["races"]
        self.triage("accept", known)
        self.triage("ignore", ignored)
        run = self.post(numbered([1, 2]) + race(["put src/a.c:3", "outer src/b.c:8"], "get src/a.c:9"))
        new, old = self.sarif()["results"]
        self.assertEqual((new["level"], old["level"]), ("error", "warning"))
        flows = [
            [step["location"]["message"]["text"] for step in flow["threadFlows"][0]["locations"]]
            for flow in new["codeFlows"]
        ]
        self.assertEqual(flows, [["outer src/b.c:8", "put src/a.c:3"], ["get src/a.c:9"]])
        self.assertEqual([each["physicalLocation"]["region"]["startLine"] for each in new["relatedLocations"]], [3, 9])

        suite = self.junit()
        self.assertEqual([suite.get(name) for name in ("tests", "failures", "errors", "skipped")], ["4", "1", "0", "1"])
        self.assertIn("Read by main thread in get at src/a.c:9", suite.find("testcase/failure").text)
        self.assertEqual([entry["severity"] for entry in self.codequality()], ["critical", "minor"])

        page = self.markdown()
        self.assertIn("Failed: 1 new, 1 known, 1 ignored races.", page.find("h2").text)
        self.assertIn(run["races"][0]["url"], [link.get("href") for link in page.iter("a")])
        marked = [(where["file"], where["line"]) for level, where, _ in self.annotations() if level == "error"]
        self.assertCountEqual(marked, [("src/a.c", "3"), ("src/a.c", "9")])

    def test_a_pass_has_no_error_and_an_inconclusive_run_has_one_in_every_format(self):
        self.triage("accept", *self.post(numbered([1]))["races"])
        for log, is_bad in ((numbered([1, 1]), False), (FATAL, True), (numbered([1]) + FATAL, True), ("no text", True)):
            with self.subTest(log=log):
                self.assertEqual(self.post(log)["verdict"], "inconclusive" if is_bad else "pass")
                sarif = self.sarif()
                self.assertEqual(sarif["invocations"][0]["executionSuccessful"], not is_bad)
                self.assertEqual(sum(each["level"] == "error" for each in sarif["results"]), is_bad)
                self.assertEqual(self.junit().get("errors"), str(int(is_bad)))
                self.assertEqual(sum(entry["severity"] == "blocker" for entry in self.codequality()), is_bad)
                self.assertIn("Inconclusive" if is_bad else "Passed", self.markdown().find("h2").text)
                self.assertEqual(sum(level == "error" for level, _, _ in self.annotations()), is_bad)

    def test_hostile_names_stay_text(self):
        label = quote(HOSTILE, safe="")
        self.post(race(f"{HOSTILE} src/a,b%20<i>.c:3", "get\x01 src/b.c:4"), f"branch={label}&suite={label}")
        (result,) = self.sarif()["results"]
        self.assertEqual(re.findall(r"(?<!\\)\]\((.*?)\)", result["message"]["text"]), ["1", "2"])
        uri = result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertEqual(unquote(uri), "src/a,b%20<i>.c")
        self.assertIn(HOSTILE[:-1], self.junit().find("testcase/failure").text)
        self.assertIn("src/a,b%20<i>.c", self.codequality()[0]["description"])

        page = self.markdown()
        tags = {each.tag for each in page.iter()}
        self.assertLessEqual(tags, {"body", "h2", "h3", "p", "a", "pre", "code", "ul", "li"})
        self.assertTrue(all(link.get("href").startswith("https://races.example/") for link in page.iter("a")))
        self.assertIn(HOSTILE[:-1], page.find("pre/code").text)
        self.assertIn(HOSTILE.partition("@")[0], "".join(page.find("p").itertext()))

        errors = [(where, text) for level, where, text in self.annotations() if level == "error"]
        self.assertCountEqual([where["file"] for where, _ in errors], ["src/a,b%20<i>.c", "src/b.c"])
        self.assertIn("%0A::error::", errors[0][1])
        self.assertNotIn("##[", self.text("annotations"))
        self.assertNotIn("<img/src=x>", self.text("html"))

    def test_githubs_limits_hold_for_a_large_run(self):
        self.post(numbered(range(5100)))
        (run,) = json.loads(self.text("sarif"))["runs"]
        self.assertEqual(len(run["results"]), 5000)
        self.assertIn("100 more", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"])
        errors = [text for level, _, text in self.annotations() if level == "error"]
        self.assertEqual((len(errors), errors[-1]), (10, "5091 more races fail this run."))
        self.assertIn("and 4980 more", self.text("markdown"))

    def test_fingerprints_outlast_edits_and_a_fresh_store(self):
        def fingerprints(name, folder, log):
            checkout = self.checkout(name)
            checkout.commit_folder(SHOP / "src" / folder)
            checkout.racebook("upload", "--sarif", "../out.sarif", "-", stdin=shop_log(log), expect=66)
            (run,) = json.loads((self.scratch / "out.sarif").read_text())["runs"]
            found = {}
            for result in run["results"]:
                uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
                found.setdefault(uri, set()).add(result["partialFingerprints"]["primaryLocationLineHash"])
            self.assertEqual(sum(map(len, found.values())), len(run["results"]))
            return [found[f"lib/{name}.ml"] for name in ("visits", "stats", "ledger")]

        before = fingerprints("one", "base", "base.1")
        self.assertEqual(fingerprints("two", "shifted", "shifted.1"), before)
