"""Blame in the terminal, the commits between which a race came, bisecting, and the offers of rules."""

# ctest labels: server

import json
import re
import subprocess

import programs
from support import BUILD, ROOT, Case, Checkout, call, refusing_address
from written_logs import deadlock, race

CART = "int total;\nvoid add(void) {\n  total += 1;\n}\nint sum(void) {\n  return total;\n}\n"
CART_RACE = race("add cart.c:3", "sum cart.c:6")


def commit_as(checkout, author, files):
    checkout.write(files)
    checkout.git("add", "-A")
    checkout.git("commit", "-m", f"Work of {author[0]}", f"--author={author} <a@example.invalid>", "--date=1700000000")
    return checkout.git("rev-parse", "HEAD")[:10]


class Blame(Case):
    def setUp(self):
        super().setUp()
        self.host = self.server()
        self.shop = self.checkout(server=self.host)
        self.first = commit_as(self.shop, "First Author", {"cart.c": CART})
        self.shop.git("switch", "-c", "topic")
        self.second = commit_as(self.shop, "Second Author", {"cart.c": CART.replace("+= 1", "+= 2")})

    def changed(self, checkout, *args):
        done = checkout.racebook("upload", *args, "-", stdin=CART_RACE.encode(), expect=66)
        return re.findall(r"(?m)^ +(?:= changed:)? +(cart\.c:\d .*)", done.stdout)

    def test_on_a_branch_and_no_name_leaves_the_machine(self):
        page = self.scratch / "run.html"
        lines = [
            f'cart.c:3 by Second Author, 2023-11-14, on this branch, in {self.second} "Work of S"',
            f'cart.c:6 by First Author, 2023-11-14, before this branch, in {self.first} "Work of F"',
        ]
        self.assertEqual(self.changed(self.shop, "--html", page), lines)
        listed = self.shop.json("list")["races"][0]["id"]
        self.shop.write({"cart.c": f"// Every line has moved.\n{CART}"})
        self.assertIn(lines[0], self.shop.racebook("show", listed).stdout)
        stored = b"".join(path.read_bytes() for path in self.host.data.glob("racebook.db*"))
        self.assertIn(b"topic", stored)
        self.assertNotIn(b" Author", stored + page.read_bytes() + json.dumps(self.shop.json("show", listed)).encode())

    def test_on_the_baseline_with_changes_and_no_source(self):
        self.shop.git("switch", "main")
        self.shop.write({"cart.c": CART.replace("+= 1", "+= 3")})
        older = f'cart.c:6 by First Author, 2023-11-14, in {self.first} "Work of F"'
        edited = "cart.c:3 has changes that are not committed"
        self.assertCountEqual(self.changed(self.shop, "--no-source"), [edited, older])

    def test_a_shallow_clone_blames_nobody_for_what_is_older(self):
        call(self.scratch, "git", "clone", "--depth=1", self.shop.root.as_uri(), "shallow")
        self.assertEqual(self.changed(Checkout(self.scratch / "shallow", self.shop.env)), [])


class CommitRange(Case):
    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())
        self.count = 0

    def step(self, *logs, options=()):
        """A commit, and a run of it for each log."""
        commit = self.shop.commit({"cart.c": CART, "other.c": f"int step_{self.count};\n"})
        self.count += 1
        for log in logs:
            self.count += 1
            self.run_ = self.shop.upload(f"{log}job {self.count}\n", "--allow-empty", *options, expect=None)
        return commit

    def ends(self):
        found = self.shop.json("show", self.shop.json("list")["races"][0]["id"])["commit_range"]
        return found["lacked"] and found["lacked"]["commit"], found["showed"]["commit"]

    def test_the_misses_must_be_convincing(self):
        commits = [self.step("") for _ in range(4)]
        self.step("", "", "", options=["--suite", "other"])
        self.step()
        showed = self.step(CART_RACE)
        # One hit in one run is a rate of 2 in 3, so it takes three misses. Three in three takes two.
        self.assertEqual(self.ends(), (commits[1], showed))
        self.step(CART_RACE, CART_RACE)
        self.assertEqual(self.ends(), (commits[2], showed))
        shown = self.shop.racebook("show", self.run_["races"][0]["id"]).stdout
        self.assertRegex(shown, f"came +after {commits[2][:10]}, .* by {showed[:10]}")

    def test_too_few_runs_and_an_earlier_commit_that_runs_late(self):
        self.step("")
        earlier = self.step()
        showed = self.step(CART_RACE)
        self.assertEqual(self.ends(), (None, showed))
        self.shop.git("checkout", earlier)
        self.shop.upload(CART_RACE, expect=None)
        self.assertEqual(self.ends(), (None, earlier))

    def test_a_regression_has_the_range_of_its_return(self):
        self.step(CART_RACE, CART_RACE, CART_RACE)
        listed = self.run_["races"][0]["id"]
        self.shop.commit({"cart.c": CART.replace("total += 1", "count()")})
        self.shop.racebook("resolve", listed)
        for _ in range(8):
            self.count += 1
            self.shop.upload(f"job {self.count}\n", "--allow-empty")
        fixed = self.shop.git("rev-parse", "HEAD")
        back = self.step(CART_RACE)
        self.assertEqual((self.run_["races"][0]["regressed"], self.ends()), (True, (fixed, back)))


class Bisect(Case):
    def test_the_documented_commands_find_the_commit_and_skip_one_that_does_not_build(self):
        shop = self.checkout()
        shop.env["PATH"] = f"{BUILD}:{shop.env['PATH']}"
        shop.write({".gitignore": "t\n", "Makefile": "test: t\n\t./t\nt: t.c\n\tgcc -g -fsanitize=thread t.c -o t\n"})
        clean, racy = programs.CLEAN, programs.RACY
        texts = [clean, clean + "\n", "broken", "broken too", clean, racy, f"// Moved.\n{racy}"]
        commits = [shop.commit({"t.c": text}) for text in texts]
        found = shop.json("run", "--repeat", "3", "--", "make", "-sB", expect=66)["races"][0]["id"]
        script = re.search(r"(?s)```sh\n(git bisect.*?)```", (ROOT / "docs/whose-it-is.md").read_text())[1]
        for word, value in {"BAD": commits[-1], "GOOD": commits[0], "RACE": found, "dune runtest": "make -sB"}.items():
            script = script.replace(word, value)
        script = script.replace("git bisect reset", "git bisect log")
        done = subprocess.run(["sh", "-ec", script], cwd=shop.root, env=shop.env, capture_output=True, text=True)
        self.assertIn(f"{commits[5]} is the first bad commit", done.stdout, done.stderr)
        self.assertRegex(done.stdout, f"git bisect skip ({commits[2]}|{commits[3]})")

        shop.racebook("verify", "--bisect", "nothing", "--", "true", expect=255)
        shop.racebook("verify", "--bisect", "--wrong", found, "--", "true", expect=255)
        with refusing_address() as address:
            shop.racebook("verify", "--bisect", f"--server=http://{address}", found, "--", "true", expect=255)


REF = """\
struct Ref {
  void retain() {
    ++*count;
  }
  Ref(const Ref &other) { retain(); }
};
void Mutex::lock() {
  pthread_mutex_lock(&inner);
}
Guard::Guard(Mutex &mutex) { mutex.lock(); }
"""
LONG = "void Big::run(int *n) {\n" + "  ++*n;\n" * 20 + "}\n"
USERS = "".join(f"void {name}() {{ use(); }}\n" for name in ("Cart::add", "Stock::take", "Cart::sum"))


class Offers(Case):
    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())
        self.shop.commit({"ref.cc": REF, "users.cc": USERS, "long.cc": LONG})

    def offered(self, log):
        done = self.shop.racebook("upload", "-", stdin=log.encode(), expect=66)
        return re.findall(r"(?m)^ +racebook ((?:skip|ignore --inside) .*?) +#", done.stdout)

    def test_inside_a_dependency(self):
        theirs = "camlRe__Compile.loop_12 lib/compile.ml:40"
        self.assertEqual(self.offered(race([theirs, "Cart::add() users.cc:1"], "Cart::sum() users.cc:3")), [])
        log = race([theirs, "Stock::take() users.cc:2"], [theirs, "Stock::take() users.cc:2"])
        self.assertEqual(self.offered(log), ["ignore --inside Re --reason TEXT"])
        self.shop.racebook("ignore", "--inside", "Re", "--reason", "theirs")
        self.shop.upload(log)

    def test_a_smart_pointer(self):
        inner = ["Ref::retain() ref.cc:3", "Ref::Ref(Ref const&) ref.cc:5"]
        add, take, total = "Cart::add() users.cc:1", "Stock::take() users.cc:2", "Cart::sum() users.cc:3"
        self.assertEqual(self.offered(race([*inner, add], [*inner, total])), [])
        self.assertEqual(self.offered(race(["Big::run(int*) long.cc:2", add], ["Big::run(int*) long.cc:2", take])), [])
        log = race([*inner, add], [*inner, take])
        self.assertEqual(self.offered(log), ["skip Ref"])
        self.shop.racebook("skip", "Ref")
        (found,) = self.shop.upload(log, expect=66)["races"]
        self.assertEqual((found["offers"]["skip"], {site["file"] for site in found["sites"]}), ([], {"users.cc"}))

    def test_a_function_that_names_its_global_or_that_only_tests_call_is_no_helper(self):
        self.shop.commit({"cart.c": CART})
        add, take = "Cart::add() users.cc:1", "Stock::take() users.cc:2"
        log = race(["add cart.c:3", add], ["add cart.c:3", take])
        located = log.replace("SUMMARY", "  Location is global 'total' of size 4 at 0x1000 (app+0x90)\n\nSUMMARY")
        self.assertEqual(self.offered(located), [])
        tests = [["Ref::retain() ref.cc:3", f"{name}::run() users.cc:1"] for name in ("CartTest", "TestStock")]
        self.assertEqual(self.offered(race(*tests)), [])

    def test_a_lock_class_and_its_guard(self):
        inner = ["Mutex::lock() ref.cc:8", "Guard::Guard(Mutex&) ref.cc:10"]
        log = deadlock([*inner, "Cart::add() users.cc:1"], [*inner, "Cart::sum() users.cc:3"])
        self.assertEqual(self.offered(log), ["skip Mutex::lock Guard::Guard"])
        shown = self.shop.racebook("show", self.shop.json("list")["races"][0]["id"]).stdout
        self.assertIn("racebook skip Mutex::lock Guard::Guard", shown)
