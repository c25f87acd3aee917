"""Checkouts with large files, files of any kind, many files, and folders that move."""

import contextlib
import re
import sqlite3

from scripted import ScriptedServer
from support import SERVER, Case, call
from test_uploads import PROJECT, bundle, digest
from written_logs import race

HITS = "int hits, misses;\nvoid count(void) {\n  hits = hits + 1;\n}\n"
MISSES = "int hits, misses;\nvoid count(void) {\n  hits = hits + 1;\n  misses = misses * 2 + 7;\n}\n"
MAIN = {"main.c": "int main(void) {\n  count();\n}\n"}


def comments(megabytes, version=1):
    return f"// Row of version {version}: {'.' * 979}\n" * int(megabytes * 1000)


def count_race(path, line):
    return race([f"count {path}:{line}", "main main.c:2"])


class Files(Case):
    def setUp(self):
        super().setUp()
        self.shop = self.checkout(server=self.server())

    def adopt(self, files, log):
        self.shop.commit(files)
        run = self.shop.upload(log, expect=66)
        self.shop.racebook("accept")
        return run

    def test_a_second_race_fails_in_a_file_of_any_size_or_kind(self):
        tails = {"big.c": comments(5), "count.txx": "", "include/Count": ""}
        log = "".join(count_race(path, 3) for path in tails)
        run = self.adopt(MAIN | {path: HITS + tail for path, tail in tails.items()}, log)
        self.assertEqual(run["warnings"], [])
        self.shop.commit({path: MISSES + tail for path, tail in tails.items()})
        run = self.shop.upload(log + "".join(count_race(path, 4) for path in tails), expect=66)
        self.assertEqual([report["status"] for report in run["reports"]], ["known"] * 3 + ["new"] * 3)

    def test_a_file_that_is_not_sent_is_the_projects_and_is_named(self):
        self.shop.commit(MAIN | {"rows.txt": HITS})
        self.shop.write({"huge.c": HITS + comments(34)})
        self.shop.git("-c", "core.compression=0", "add", "huge.c")
        done = self.shop.racebook("upload", "-", stdin=count_race("huge.c", 3).encode(), expect=66)
        self.assertIn("huge.c was not sent, as it is over the limit of 32 MiB", done.stderr)
        (self.shop.root / "huge.c").unlink()
        run = self.shop.upload(count_race("rows.txt", 3), expect=66)
        self.assertIn("had no source", run["warnings"][0])
        sites = [race["sites"][0] for race in self.shop.json("list")["races"]]
        self.assertEqual({(site["file"], site["line"]) for site in sites}, {("huge.c", 3), ("rows.txt", 3)})

    def test_known_sites_in_large_files_that_are_all_generated_again(self):
        self.shop.git("config", "core.compression", "0")
        paths = [f"table{n}.c" for n in range(11)]
        self.adopt({path: HITS + comments(3.1) for path in paths}, "".join(count_race(path, 3) for path in paths))
        self.shop.commit({path: "\n" + HITS + comments(3.1, 2) for path in paths})
        run = self.shop.upload("".join(count_race(path, 4) for path in paths))
        self.assertEqual(run["warnings"], [])

    def test_a_moved_folder_keeps_its_races(self):
        """Its files are alike but for their paths. Some are also edited, renamed, or both."""

        def layout(folder, is_later):
            files = {f"{folder}/d{n}/count.c": "// Moved.\n" * (is_later and n % 2) + HITS for n in range(300)}
            for name in ("same", "edited"):
                text = "// Moved.\n" * (is_later and name == "edited") + HITS.replace("hits", name)
                files[f"{folder}/{name}{'_too' * is_later}.c"] = text
            return files, "".join(count_race(path, text.count("\n") - 1) for path, text in files.items())

        before = self.adopt(*layout("src", False))
        self.shop.racebook("accept", "--baseline", self.scratch / "file")
        self.shop.git("checkout", "-b", "move")
        self.shop.git("rm", "-rq", "src")
        files, log = layout("lib", True)
        self.shop.commit(files)
        after = self.shop.upload(log)
        self.assertEqual([each["race"] for each in after["reports"]], [each["race"] for each in before["reports"]])
        pruned = self.shop.json("accept", "--prune", "--baseline", self.scratch / "file")
        self.assertEqual((pruned["pruned"], pruned["site_count"]), (0, len(files)))


class TreeInParts(Case):
    FILLER = {f"src/module{n // 100}/unit_with_a_name_of_usual_length_{n}.c": f"int x{n};\n" for n in range(800)}

    def setUp(self):
        super().setUp()
        self.host = self.server()

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.host.data / "racebook.db", timeout=60)) as db, db:
            return db.execute(statement).fetchall()

    def costs(self):
        """The bytes that the server has received, and those of the sources and trees that it stores."""
        metrics = self.host.request("GET", "/metrics").body
        received = re.search(rb"(?m)^racebook_http_received_bytes_total (\d+)", metrics)
        return int(received[1]), self.sql("SELECT sum(length(packed)) FROM content")[0][0]

    def post(self, path, body=None):
        return self.host.request("POST", PROJECT + path, body)

    def test_a_run_sends_and_stores_what_changed(self):
        shop = self.checkout(server=self.host)
        shop.commit(self.FILLER | {"count.c": HITS})
        shop.upload(count_race("count.c", 3), expect=66)
        shop.racebook("accept")
        first = self.costs()
        self.sql("UPDATE content SET created_at = 0")
        shop.commit({"count.c": MISSES})
        run = shop.upload(count_race("count.c", 3) + count_race("count.c", 4), expect=66)
        self.assertEqual([report["status"] for report in run["reports"]], ["known", "new"])
        for before, after in zip(first, self.costs()):
            self.assertLess(after - before, before / 5)

        # The second tree needs the first one's parts, which are old enough to go.
        self.sql("UPDATE run SET created_at = 0 WHERE id = 1")
        call(self.scratch, SERVER, "retention", "--data", self.host.data, "--keep-days", "1")
        self.assertEqual(call(self.scratch, SERVER, "check", "--data", self.host.data), "ok\n")
        self.assertIn("misses", str(shop.json("show", run["reports"][1]["race"])["report"]))

        # Format 1 has the tree whole, and the store cannot tell.
        files = sorted((self.FILLER | {"count.c": MISSES}).items())
        whole = "".join(f"file {digest(text.encode())} {text.count(chr(10))} {path}\n" for path, text in files)
        started = self.post("/uploads", bundle(("tree", whole.encode()), captured=True)).json
        self.assertEqual(self.post(f"/uploads/{started['upload']}/finish").json["verdict"], "pass")
        self.assertEqual(self.sql("SELECT count(DISTINCT tree), count(*) FROM run WHERE id > 1"), [(1, 2)])

        self.sql("DELETE FROM content WHERE id = 1")
        with self.assertRaisesRegex(AssertionError, "list of files"):
            call(self.scratch, "sh", "-c", '"$0" check --data "$1" >&2', SERVER, self.host.data)

    def test_a_server_that_knows_no_parts_gets_the_tree_whole(self):
        old = ScriptedServer(self)
        old.script["/uploads"] = [(400, {"error": {"message": "this server reads format 1 only"}}, {})]
        shop = self.checkout(server=old)
        shop.commit(self.FILLER)
        shop.racebook("upload", "--no-source", "-", stdin=count_race("count.c", 3).encode())
        self.assertEqual((old.last_bundle()["format"], len(old.last_bundle()["tree"])), (1, len(self.FILLER)))

    def test_no_verdict_without_sound_parts(self):
        line = f"file {digest(b'')} 1 a.c\n".encode()
        key = digest(b"a")[0]
        other = "0" if key != "0" else "1"
        for prefix, part, size, status, cause in [
            (key, line, len(line), 404, "does not have it"),
            (key, line, len(line), 200, ""),
            (other, line, len(line), 400, "the file's key is"),
            (key, line, 1, 400, "its entries have"),
            (key, b"file nonsense\n", 14, 400, "file HASH LINES PATH"),
            (key, f"part {other}0 {digest(line)} 5\n".encode(), 5, 400, "does not belong"),
            (key, line, 1 << 40, 413, "256 MiB"),
        ]:
            with self.subTest(cause=cause):
                top = f"part {prefix} {digest(part)} {size}\n".encode()
                reply = self.post("/uploads", bundle(("tree", top), format=2, captured=True))
                if reply.status == 200:
                    self.assertEqual(reply.json["missing"]["tree_parts"], [digest(part)])
                    if status != 404:
                        self.host.request("PUT", f"{PROJECT}/sources/{digest(part)}", part)
                    reply = self.post(f"/uploads/{reply.json['upload']}/finish")
                self.assertEqual(reply.status, status, reply.body)
                self.assertIn(cause, reply.body.decode())
