"""The manual's examples, read from its pages and run. The C example stands in for a dune project."""

# ctest labels: install

import json
import re
import subprocess

from recipes import clean, example_checkout
from support import BUILD, ROOT, Case, shop_log

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def block(page, words):
    """The page's one fenced block that holds these words."""
    (found,) = [text for text in re.findall(r"(?ms)^```\w*\n(.*?)^```$", (ROOT / page).read_text()) if words in text]
    return found


class Text(Case):
    def test_links_lead_somewhere(self):
        links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)]+)\)", page.read_text())]
        self.assertGreater(len(links), len(PAGES))
        for page, link in links:
            if link.startswith("https://"):
                continue
            with self.subTest(page=page.name, link=link):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists())
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings])

    def test_the_readme_lists_every_page(self):
        listed = re.findall(r"(?m)^\| \[.*?\]\((docs/.*?)\)", PAGES[0].read_text())
        self.assertCountEqual([ROOT / name for name in listed], PAGES[1:])


class Examples(Case):
    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{BUILD}:{self.env['PATH']}"
        self.env["TSAN_OPTIONS"] = "atexit_sleep_ms=0"
        self.project = example_checkout(self)
        self.stand_ins = {"dune runtest --force": "make -s test", "dune runtest": "make -s test"}

    def shell(self, script, expect=0):
        written = re.compile("|".join(map(re.escape, self.stand_ins)))
        self.assertNotRegex(written.sub("_", script), r"example\.org|:8080| /[a-z]", "this needs a stand-in")
        script = written.sub(lambda match: str(self.stand_ins[match[0]]), script)
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=self.project.root, env=self.env, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, expect, f"{script}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def follow(self, page, words, *statuses):
        """Runs a block's first lines, one for each status, and returns what each printed."""
        lines = block(page, words).splitlines()
        self.assertGreaterEqual(len(lines), len(statuses))
        return [self.shell(line, status) for line, status in zip(lines, statuses)]

    def host(self):
        server = self.server()
        self.env["RACEBOOK_URL"] = server.url
        self.stand_ins |= {"https://races.example.org": server.url, "/var/lib/racebook": server.data}
        return server

    def test_adoption(self):
        self.follow("README.md", "racebook accept", 66, 0, 0)

    def test_the_baseline_file(self):
        self.follow("docs/baseline-file.md", "git add", 66, 0, 0)
        self.project.git("commit", "-m", "adopt")
        clean(self.project)
        self.follow("docs/ci.md", "--junit", 0)
        self.assertIn("deposit writes, audit reads", (self.project.root / "races.xml").read_text())

    def test_verifying_and_suppressing(self):
        self.follow("docs/web.md", "--html", 66)
        (race,) = self.project.json("list")["races"]
        self.stand_ins["5b7a5504"] = race["id"]
        self.follow("docs/capture.md", "racebook verify", 66)
        self.follow("docs/formats.md", "tsan.supp", 0, 2)  # make's status for a test that failed.
        self.project.racebook("ignore", race["id"], "--reason", "harmless")
        self.follow("docs/formats.md", "tsan.supp", 0, 0)

    def test_curl_and_logs(self):
        self.host()
        (self.project.root / "tsan.log").write_bytes(shop_log("base.1"))
        self.assertEqual(json.loads(self.shell(block("docs/api.md", "--data-binary")))["verdict"], "fail")
        (race,) = json.loads(self.shell(block("docs/api.md", "state=new")))["races"]
        self.assertIn("Shop.Cache.store", race["title"])
        self.shell("gzip <tsan.log >job.log.gz; mkdir tsan-logs; mv tsan.log tsan-logs")
        self.follow("docs/logs.md", "job.log.gz", 66)

    def test_a_stripped_test(self):
        self.host()
        self.project.git("remote", "add", "origin", "https://example.invalid/shop.git")
        self.shell("make -s bank; mkdir build; objcopy --only-keep-debug bank build/shop.debug; strip bank -o shop")
        run, _ = self.follow("docs/symbols.md", "run -- ./shop", 66, 0)
        self.assertNotIn("bank.c", run)
        self.assertIn("bank.c", self.shell("racebook list"))

        self.shell("cp build/shop.debug .; ./shop 2>tsan.log", expect=66)
        self.assertRegex(self.follow("docs/symbols.md", "--binary shop.debug", 0)[0], r"#0 audit \S*bank\.c:18")

        create = "racebook-server token create --data /var/lib/racebook --project shop --scope read"
        self.env["RACEBOOK_TOKEN"] = self.shell(create).strip()
        fetched = self.scratch / self.shell(block("docs/symbols.md", "debuginfod-find")).strip()
        self.assertEqual(fetched.read_bytes(), (self.project.root / "shop.debug").read_bytes())

    def test_hosting(self):
        server = self.host()
        self.project.git("remote", "add", "origin", "https://example.invalid/owner/repo.git")
        for_ci, for_me = (text.strip() for text in self.follow("docs/hosting.md", "--public-url", 0, 0))
        self.env["RACEBOOK_TOKEN"] = for_ci
        self.shell("racebook run -- dune runtest", expect=66)
        self.follow("docs/ci.md", "forks.baseline", 69)
        self.env["RACEBOOK_TOKEN"] = for_me
        self.follow("docs/ci.md", "forks.baseline", 0)
        self.assertIn("bank.c", (self.project.root / "forks.baseline").read_text())

        self.stand_ins |= {"[--name HOLDER]": "--name holder", "DIR": server.data, "NAME": "owner/repo", " ID ": " 1 "}
        self.stand_ins |= {"https://hooks.example.org": server.url, "/backups/monday": self.scratch / "backup"}
        self.assertIn("holder", self.follow("docs/hosting.md", "token revoke", 0, 0, 0, 0)[1])
        self.assertIn("secret:", self.shell(block("docs/hosting.md", "--webhook")))
        self.assertEqual(self.follow("docs/hosting.md", "racebook-server backup", 0, 0)[1], "ok\n")
        self.assertRegex(self.shell(block("docs/hosting.md", "--keep-days")), r"keep days: +90")
        self.assertIn("rbk_", self.shell(block("docs/hosting.md", "--person-header")))
        self.assertIn("Deleted the project owner/renamed", self.shell(block("docs/hosting.md", "delete-run")))
