"""docs/schema.sql is the database that the server makes."""

import contextlib
import sqlite3

from support import ROOT, Case, call


def structure(db):
    names = db.execute("SELECT type, name, tbl_name FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%'").fetchall()
    return {row: db.execute(f"PRAGMA {row[0]}_xinfo({row[1]})").fetchall() for row in names}


class Schema(Case):
    def test_the_file_is_up_to_date(self):
        call(ROOT, ROOT / "scripts/write-schema", "--check")

    def test_the_file_makes_the_servers_database(self):
        data = self.server().data
        with contextlib.closing(sqlite3.connect(":memory:")) as written:
            written.executescript((ROOT / "docs/schema.sql").read_text())
            with contextlib.closing(sqlite3.connect(f"file:{data}/racebook.db?mode=ro", uri=True)) as real:
                self.assertEqual(structure(written), structure(real))

    def test_a_migrations_number_is_the_version_that_it_makes(self):
        numbers = sorted(int(path.name[:3]) for path in ROOT.glob("schema/*.sql"))
        with contextlib.closing(sqlite3.connect(f"file:{self.server().data}/racebook.db?mode=ro", uri=True)) as db:
            self.assertEqual(numbers, list(range(1, db.execute("PRAGMA user_version").fetchone()[0] + 1)))
