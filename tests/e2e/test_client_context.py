"""What the client tells a server about a checkout: its project, origin, history and tree."""

import hashlib
import json
import os
import time

from scripted import ScriptedServer
from support import Case, Checkout


def file_line(text, line_count, path):
    return f"file {hashlib.blake2b(text.encode(), digest_size=16).hexdigest()} {line_count} {path}"


class Context(Case):
    def setUp(self):
        super().setUp()
        self.listener = ScriptedServer(self)
        self.shop = self.checkout(server=self.listener)
        self.first = self.shop.commit({"a.ml": "let a = 1\n"})
        self.second = self.shop.commit({"a.ml": "let a = 2\n"})

    def sent(self, *args, checkout=None, env=None):
        (checkout or self.shop).racebook("upload", *args, "-", env=env)
        return self.listener.last_bundle()

    def origin(self, *args, **options):
        sent = self.sent(*args, **options)
        return sent.get("branch"), sent.get("commit"), sent["pull_request"], sent["modified"]

    def clone(self, name, *options, source=None):
        self.shop.git("clone", *options, f"file://{(source or self.shop).root}", self.scratch / name)
        return Checkout(self.scratch / name, self.shop.env)

    def github(self, commit, event=None, **variables):
        (self.scratch / "event.json").write_text(json.dumps(event or {}))
        usual = {"ACTIONS": "true", "SHA": commit, "REF": "refs/heads/main", "EVENT_PATH": self.scratch / "event.json"}
        return {f"GITHUB_{name}": str(value) for name, value in (usual | variables).items()}

    def test_plain_checkout(self):
        sent = self.sent()
        self.assertEqual((sent["project"], sent["base"]), ("shop", "main"))
        self.assertEqual(sent["ancestors"], [[self.second, self.first], [self.first]])
        self.assertEqual(self.origin(), ("main", self.second, False, False))
        self.assertEqual(self.shop.git("status", "--porcelain"), "")

    def test_one_project_in_every_clone_and_in_ci(self):
        clone = self.clone("elsewhere")
        self.assertEqual(self.sent(checkout=clone)["project"], "shop")
        self.shop.git("remote", "add", "origin", "https://user:secret@git.example.invalid/Acme/shop.git")
        for checkout in (self.shop, clone, self.clone("third", source=clone)):
            sent = self.sent(checkout=checkout)
            self.assertEqual(sent["project"], "acme/shop")
            self.assertEqual(sent["repository_url"], "https://git.example.invalid/Acme/shop")
        self.assertEqual(self.sent(env=self.github(self.second, REPOSITORY="Acme/Shop"))["project"], "acme/shop")
        self.assertNotIn("secret", str(self.listener.calls))

    def test_shallow_clone_has_true_parents_and_what_ci_vouches_for(self):
        third = self.shop.commit()
        clone = self.clone("shallow", "--depth", "1")
        self.assertEqual(self.sent(checkout=clone)["ancestors"], [[third, self.second]])
        for forced, parents in ((False, [self.second, self.first]), (True, [self.second])):
            env = self.github(third, {"before": self.first, "forced": forced})
            self.assertEqual(self.sent(checkout=clone, env=env)["ancestors"], [[third, *parents]])

    def test_detached_head_is_the_baselines_only_if_it_is_on_it(self):
        self.shop.git("checkout", "--detach", self.first)
        self.assertEqual(self.origin(), ("main", self.first, False, False))
        stray = self.shop.commit({"a.ml": "let a = 3\n"})
        self.assertEqual(self.origin(), (None, stray, True, False))
        self.assertEqual(self.origin("--branch", "main"), ("main", stray, False, False))

    def test_job_on_main_that_checks_out_other_code_is_no_baseline_run(self):
        clone = self.clone("job")
        stray = clone.commit({"a.ml": "let a = 3\n"})
        env = self.github(self.second, {"before": self.first, "forced": False})
        self.assertEqual(self.origin(checkout=clone, env=env), (None, stray, True, False))

    def test_named_commit_has_its_own_history(self):
        sent = self.sent("--commit", self.first[:10])
        self.assertEqual((sent["commit"], sent["ancestors"], sent["modified"]), (self.first, [[self.first]], True))
        self.assertIn("not those of commit", sent["warnings"][0])
        sent = self.sent("--commit", "build-7", "--branch", "refs/heads/fix", "--base", "origin/v2")
        self.assertEqual([sent[key] for key in ("commit", "ancestors", "branch", "base")], ["build-7", [], "fix", "v2"])

    def test_modified(self):
        self.shop.write({"notes.txt": "", "_build/default/a.ml": "", "out/CMakeFiles/id.c": ""})
        os.utime(self.shop.root / "a.ml", (1, 1))
        self.assertFalse(self.sent()["modified"])
        self.shop.write({"b.ml": ""})
        self.assertTrue(self.sent()["modified"])
        self.shop.git("add", "b.ml")
        self.assertTrue(self.sent()["modified"])
        self.shop.commit()
        self.shop.write({"notes.txt": "edited"})
        self.assertTrue(self.sent()["modified"])

    def test_tree(self):
        (self.scratch / "outside").mkdir()
        (self.scratch / "outside/moved.c").write_text("secret")
        (self.shop.root / "link.ml").symlink_to(self.scratch / "outside/moved.c")
        self.shop.write({".gitignore": "ignored.ml\n", "ignored.ml": "", "swapped/moved.c": "", "pipe.c": ""})
        self.shop.write({"dune": "(vendored_dirs ext)", "ext/e.c": "x\ny", "duniverse/d/README": ""})
        self.shop.write({"my lib/dune": "(library (name shop))", "my lib/é.ML": ""})
        self.checkout("shop/sub").commit({"s.c": ""})
        self.shop.commit()
        self.shop.write({"new.rs": "\n", "_opam/lib/o.ml": ""})
        (self.shop.root / "swapped").rename(self.scratch / "swapped")
        (self.shop.root / "swapped").symlink_to(self.scratch / "outside")
        (self.shop.root / "pipe.c").unlink()
        os.mkfifo(self.shop.root / "pipe.c")
        files = [("let a = 2\n", 1, "a.ml"), ("x\ny", 2, "ext/e.c"), ("", 0, "my lib/é.ML"), ("\n", 1, "new.rs")]
        others = ["library shop my lib", "vendored _opam", "vendored duniverse", "vendored ext", "vendored sub"]
        self.assertEqual(self.sent()["tree"], [file_line(*file) for file in files] + others)

    def test_remembered_digests_miss_no_edit(self):
        large = "x" * (3 << 20)
        self.shop.commit({"large.c": large})
        time.sleep(3.1)  # A file that changed just now is not remembered.
        tree = self.sent()["tree"]
        [memo] = (self.shop.root / ".racebook/state").glob("sources-*")
        self.assertEqual(self.sent()["tree"], tree)
        memo.write_bytes(memo.read_bytes().replace(tree[0].split()[1].encode(), b"0" * 32))
        self.assertEqual(self.sent()["tree"], tree)

        before = (self.shop.root / "a.ml").stat()
        self.shop.write({"a.ml": "let a = 3\n"})
        os.utime(self.shop.root / "a.ml", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.sent()["tree"], [file_line("let a = 3\n", 1, "a.ml"), file_line(large, 1, "large.c")])

    def test_checkout_with_no_commit_and_no_checkout(self):
        fresh = self.checkout("fresh", server=self.listener)
        self.assertEqual(self.origin(checkout=fresh), ("main", None, False, True))
        (fresh.root / ".git").rename(self.scratch / "gone")
        sent = self.sent(checkout=fresh)
        self.assertEqual((sent["project"], sent["warnings"]), ("fresh", []))
        self.assertEqual([part["type"] for part in sent["parts"]], ["log"])
        (fresh.root / ".git").write_text("damaged")
        self.assertIn("git could not read", self.sent(checkout=fresh)["warnings"][0])
