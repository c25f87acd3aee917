"""Binaries on a server: uploading them, the frames that they resolve, and debuginfod."""
# ctest labels: server

import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import elf
from support import SERVER, Case, call

API = "/api/v1/projects/shop"
STACK = [("bump", 5, True), ("restock", 8, False), ("open_shop", 19, False), ("main", 3, False)]


class Hosted(Case):
    def setUp(self):
        super().setUp()
        self.host = self.server()
        self.repo = self.checkout(server=self.host)
        self.repo.env["RACEBOOK_PROJECT"] = "shop"
        self.repo.commit(elf.SOURCES | {".gitignore": "out/\n"})
        self.out = self.repo.root / "out"

    def stock(self, *options):
        """The program, and a stripped copy of the same name."""
        program = elf.build(self.repo.root, "out/full/shop", *options)
        return program, elf.strip(program, self.out / "shop")

    def put(self, body, build_id, name="shop", project=API):
        return self.host.request("PUT", f"{project}/binaries/{build_id}?name={name}", body)

    def send(self, binary, **options):
        reply = self.put(binary.read_bytes(), elf.build_id(binary), binary.name, **options)
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def post(self, log):
        reply = self.host.request("POST", f"{API}/runs", log.encode())
        self.assertEqual(reply.status, 200, reply.body)
        return reply.json

    def frames(self, run):
        """Those of the main thread's access, as the race's page has them now."""
        race = self.host.request("GET", f"{API}/races/{run['races'][0]['id']}").json
        return next(access for access in race["report"]["accesses"] if access["thread"] == "main thread")["frames"]

    def assert_resolved(self, run):
        self.assertEqual([(f["function"], f["line"], f["inlined"]) for f in self.frames(run)], STACK)

    def assert_unresolved(self, run, advice):
        frame = self.frames(run)[0]
        self.assertFalse(frame["line"])
        self.assertIn(advice, frame["unresolved"])

    def stored(self):
        self.assertEqual(list((self.host.data / "tmp").glob("binary-*")), [])
        return {path.read_bytes() for path in (self.host.data / "binaries").iterdir()}


class LateSymbols(Hosted):
    def test_a_stripped_test_gains_its_stacks_and_stays_one_race(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                self.repo.env["RACEBOOK_PROJECT"] = "shop" if compiler == "gcc" else "other"
                program, stripped = self.stock(compiler)
                run = self.repo.json("run", "--", stripped, expect=66)
                self.assertIn("shop is stripped", " ".join(run["warnings"]))
                self.repo.racebook("accept")
                debug = elf.debug_file(program, self.out / "shop.debug")
                self.assertEqual(self.repo.json("symbols", debug)["binaries"][0]["runs_updated"], 1)
                (race,) = self.repo.json("list")["races"]
                self.assertEqual([(s["function"], s["file"], s["line"]) for s in race["sites"]],
                                 [("bump", "lib/stock.c", 5)])
                for command in (stripped, program):
                    again = self.repo.json("run", "--", command)
                    self.assertEqual([each["id"] for each in again["races"]], [race["id"]])
        self.assert_resolved(self.host.request("GET", f"{API}/runs/latest").json)

    def test_a_site_with_an_exported_name_gains_its_file(self):
        program, stripped = self.stock("gcc", "-O0", "-rdynamic")
        (before,) = self.repo.json("run", "--", stripped, expect=66)["races"]
        self.assertEqual([(s["function"], s["file"]) for s in before["sites"]], [("restock", None)])
        self.repo.racebook("accept")
        self.repo.racebook("symbols", program)
        (race,) = self.repo.json("list")["races"]
        self.assertEqual((race["id"], race["accepted"]), (before["id"], True))
        self.assertEqual([(s["file"], s["line"]) for s in race["sites"]], [("lib/stock.c", 5)])
        self.repo.racebook("run", "--", program)

    def test_a_log_with_build_ids(self):
        program, stripped = self.stock("clang")
        run = self.post(elf.race_log(stripped))
        self.assert_unresolved(run, "racebook symbols")
        self.assertEqual(self.send(program, project="/api/v1/projects/other")["runs_updated"], 0)
        self.assert_unresolved(self.post(elf.race_log(stripped)), "racebook symbols")
        self.assertEqual(self.send(program.rename(self.out / "any-name"))["runs_updated"], 2)
        self.assert_resolved(run)

    def test_a_log_without_build_ids_takes_only_a_binary_that_fits(self):
        program, stripped = self.stock()
        run = self.post(elf.without_build_ids(elf.race_log(stripped)))
        other = elf.build(self.repo.root, "out/other/shop", "gcc", "-O0")
        self.assertEqual(self.send(other)["runs_updated"], 0)
        self.assert_unresolved(run, "does not match")
        self.assertEqual(self.send(elf.debug_file(program, self.out / "shop.debug"))["runs_updated"], 0)
        self.assertEqual(self.send(stripped)["runs_updated"], 1)
        self.assert_resolved(run)

    def test_ocaml_assembled_by_clang(self):
        program = elf.build_ocaml(self.repo.root, "clang")
        symbol, offset = elf.call_site(program, r"camlCache\S+2b\S+", r"camlCache\S+store_\d+")
        frame = f"    #0 {symbol} <null> (cache.exe+{offset:#x}) (BuildId: {elf.build_id(program)})\n\n"
        self.send(program)
        run = self.post(
            "==================\nWARNING: ThreadSanitizer: data race (pid=7)\n"
            f"  Write of size 8 at 0x10 by main thread:\n{frame}"
            f"  Previous write of size 8 at 0x10 by thread T1:\n{frame}"
            "SUMMARY: ThreadSanitizer: data race\n==================\n"
        )
        sites = [(site["function"], site["file"], site["line"]) for site in run["races"][0]["sites"]]
        self.assertEqual(sites, [("Cache.(+=.)", "lib/cache.ml", 6)])

    def test_a_binary_without_a_build_id(self):
        program, stripped = self.stock("gcc", "-Wl,--build-id=none")
        run = self.repo.json("run", "--", stripped, expect=66)
        self.assertIn("-Wl,--build-id", " ".join(run["warnings"]))
        self.assertIn("-Wl,--build-id", self.put(program.read_bytes(), "ab" * 20).json["error"]["message"])


class Keeping(Hosted):
    def test_the_better_file_is_never_replaced(self):
        program, stripped = self.stock()
        debug = elf.debug_file(program, self.out / "shop.debug")
        names = elf.copy(program, self.out / "shop.names", "--strip-debug")
        for sent, kept in (
            (debug, [debug]),
            (stripped, [debug, stripped]),
            (names, [debug, names]),
            (program, [program]),
            (stripped, [program]),
            (debug, [program]),
        ):
            self.send(sent)
            self.assertTrue(self.stored() == {path.read_bytes() for path in kept}, f"after {sent.name}")

    def test_refusals_name_their_cause_and_leave_nothing(self):
        program, _ = self.stock()
        whole, build_id = program.read_bytes(), elf.build_id(program)
        for body, claimed, cause in (
            (whole[:-100], build_id, "cut short"),
            (b"", build_id, "not an ELF file"),
            (whole, "ab" * 20, f"its build id is {build_id}"),
            (b"", "xyz", "hex digits"),
        ):
            reply = self.put(body, claimed)
            self.assertEqual(reply.status, 400)
            self.assertIn(cause, reply.json["error"]["message"])
        self.assertEqual(self.stored(), set())

    def test_a_damaged_binary_warns_and_a_good_copy_replaces_it(self):
        program, stripped = self.stock()
        reply = self.put(elf.patched(program, ".debug_info", 0, b"\xf7" * 12), elf.build_id(program))
        self.assertIn("damaged", reply.json["warnings"][0])
        self.send(program)
        self.put(elf.bomb(program, self.out), elf.build_id(program))
        self.assertTrue(self.stored() == {program.read_bytes()})
        self.assert_resolved(self.post(elf.race_log(stripped)))

    def test_a_binary_that_keeps_failing_is_given_up(self):
        program, stripped = self.stock()
        self.send(program)
        (path,) = (self.host.data / "binaries").iterdir()
        path.write_bytes(b"damaged on disk")
        for _ in range(5):
            run = self.post(elf.race_log(stripped))
            self.assertEqual(len(run["reports"]), 1)
            self.assertIn("not an ELF file", " ".join(run["warnings"]))
        with closing(sqlite3.connect(f"file:{self.host.data}/racebook.db?mode=ro", uri=True)) as db:
            self.assertEqual(db.execute("SELECT failures FROM binary").fetchall(), [(3,)])
        self.assertEqual(self.send(program)["runs_updated"], 5)
        self.assert_resolved(run)

    def test_repeated_addresses_need_no_worker(self):
        program, stripped = self.stock()
        self.send(program)
        self.post(elf.race_log(stripped))
        (path,) = (self.host.data / "binaries").iterdir()
        path.write_bytes(b"a worker would refuse this")
        self.assertEqual(self.post(elf.race_log(stripped))["races"][0]["sites"][0]["line"], 5)

    def test_uploads_at_once(self):
        program, stripped = self.stock()
        logs = [elf.race_log(stripped) for _ in range(4)]
        debug = elf.debug_file(program, self.out / "shop.debug")
        with ThreadPoolExecutor(8) as pool:
            sent = pool.map(self.send, [stripped, debug, program, program])
            runs = list(pool.map(self.post, logs))
            list(sent)
        self.assertTrue(self.stored() == {program.read_bytes()})
        self.assertEqual(sum(len(run["reports"]) for run in runs), 4)

    def test_a_file_without_a_row_goes_at_the_next_start(self):
        program, _ = self.stock()
        self.send(program)
        self.assertEqual(self.host.stop(), 0)
        (self.host.data / "binaries/2").write_bytes(b"left by a crash")
        self.host = self.server()
        self.assertTrue(self.stored() == {program.read_bytes()})


class Debuginfod(Hosted):
    def tool(self, *command):
        env = self.env | {"DEBUGINFOD_URLS": f"{self.host.url}{API}/debuginfod"}
        return subprocess.run(command, cwd=self.scratch, env=env, capture_output=True, text=True, timeout=120)

    def fetch(self, *args):
        done = self.tool("debuginfod-find", *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        with open(done.stdout.strip(), "rb") as file:
            return file.read()

    def test_debuginfod_find_and_gdb(self):
        program, stripped = self.stock()
        build_id, debug = elf.build_id(program), elf.debug_file(program, self.out / "shop.debug")
        self.send(debug)
        self.repo.racebook("run", "--", stripped, expect=66)
        self.assertTrue(self.fetch("executable", build_id) == stripped.read_bytes())
        self.assertTrue(self.fetch("debuginfo", build_id) == debug.read_bytes())
        self.assertEqual(self.fetch("source", build_id, f"{self.out}/..//lib/stock.c").decode(), elf.STOCK_C)

        start, size = elf.section(stripped, ".text")
        text = self.host.request("GET", f"{API}/debuginfod/buildid/{build_id}/section/.text")
        self.assertEqual(text.body, stripped.read_bytes()[start:start + size])
        for missing in (f"{'ab' * 20}/debuginfo", f"{build_id}/section/.none", f"{build_id}/source/etc/passwd"):
            self.assertEqual(self.host.request("GET", f"{API}/debuginfod/buildid/{missing}").status, 404, missing)
        self.host.request("POST", "/api/v1/projects/other/runs?allow_empty=1", b"")
        elsewhere = self.host.request("GET", f"/api/v1/projects/other/debuginfod/buildid/{build_id}/executable")
        self.assertIn("no executable", elsewhere.json["error"]["message"])

        alone = stripped.rename(self.scratch / "alone")
        shutil.rmtree(self.repo.root)
        shutil.rmtree(self.scratch / ".cache", ignore_errors=True)
        done = self.tool("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled on", "-ex", "list restock", alone)
        self.assertIn("bump(by);", done.stdout, done.stderr)

    def test_the_sources_of_a_build_that_no_run_loaded(self):
        self.repo.commit({"unused.c": "int unused;\n"})
        self.repo.write({"generated.c": "int generated(void) { return 1; }\n"})
        inputs = ["lib/stock.c", "main.c", "generated.c"]
        program = elf.build(self.repo.root, "out/release", "gcc", "-fno-sanitize=thread", inputs=inputs)
        alone = elf.strip(program, self.scratch / "alone")
        self.assertIn("names no file", self.repo.racebook("symbols", "--sources", alone).stderr)
        self.assertIn(", with 2 source files", self.repo.racebook("symbols", "--sources", program).stdout)
        source = f"{API}/debuginfod/buildid/{elf.build_id(program)}/source{self.repo.root}"
        for name in ("unused.c", "generated.c"):
            self.assertEqual(self.host.request("GET", f"{source}/{name}").status, 404)

        shutil.rmtree(self.repo.root)
        with closing(sqlite3.connect(self.host.data / "racebook.db")) as db, db:
            db.execute("UPDATE content SET created_at = 0")
        call(self.scratch, SERVER, "retention", "--data", self.host.data, "--keep-days", "30")
        done = self.tool("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled on", "-ex", "list restock", alone)
        self.assertIn("bump(by);", done.stdout, done.stderr)
        self.repo.root.mkdir()
        self.assertIn("needs a git checkout", self.repo.racebook("symbols", "--sources", alone, expect=2).stderr)
