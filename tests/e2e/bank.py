"""A small OCaml project whose reports a test writes by naming lines, for the rules of the gate."""

import itertools

import written_logs
from support import Case

FILES = {
    "lib/dune": "(library (name bank))\n",
    "lib/account.ml": """\
let balance = ref 0

let deposit amount =
  balance := !balance + amount

let read () =
  Printf.sprintf "%d" !balance

let reset () =
  balance := 0
""",
    "lib/audit.ml": """\
let trail = Queue.create ()

let push entry =
  Queue.push entry trail

let size () =
  Queue.length trail * 2
""",
    "lib/guard.ml": """\
let set cell value =
  cell.contents <- value
""",
    "test/main.ml": """\
let first () =
  ignore (Bank.Account.deposit 1)

let second () =
  ignore (Bank.Account.read ())
""",
}


class BankCase(Case):
    """Starts on main, with the project committed and a server running."""

    def setUp(self):
        super().setUp()
        self.hosted = self.server()
        self.repo = self.checkout("bank", self.hosted)
        self.repo.commit(FILES)
        self.serial = itertools.count()

    def frame(self, name):
        """The frame of a function such as "Account.deposit", on the line after its `let`."""
        module, function = name.split(".")
        path = "test/main.ml" if module == "Main" else f"lib/{module.lower()}.ml"
        lines = (self.repo.root / path).read_text().splitlines()
        line = next(n for n, text in enumerate(lines, 2) if text.startswith(f"let {function} "))
        return f"caml{'Dune__exe' if module == 'Main' else 'Bank'}__{module}.{function}_{line}7 {path}:{line}"

    def stack(self, side):
        names = [side, "Main.first"] if isinstance(side, str) else side
        return [name if " " in name else self.frame(name) for name in names]

    def race(self, first, second=None):
        """Each side is a function, or a list of functions and whole frames."""
        return written_logs.race(self.stack(first), second and self.stack(second))

    def upload(self, *reports, args=(), expect=None, **options):
        """Each log differs from all before, so that none is taken for a repeat."""
        log = f"log {next(self.serial)}\n" + "".join(reports)
        run = self.repo.upload(log, "--allow-empty", *args, expect=expect, **options)
        self.assertTrue(expect is not None or run["verdict"] != "inconclusive", run)
        return run

    def statuses(self, *reports, **options):
        return [report["status"] for report in self.upload(*reports, **options)["reports"]]

    def adopt(self, *reports):
        """Returns the race of each report."""
        races = [report["race"] for report in self.upload(*reports)["reports"]]
        self.repo.racebook("accept")
        return races

    def edit(self, path, old="", new="(* edited *)\n"):
        text = (self.repo.root / path).read_text()
        self.assertIn(old, text)
        return self.repo.commit({path: text.replace(old, new, 1)})

    def branch(self, name, start="main"):
        self.repo.git("checkout", "-B", name, start)

    def show(self, race):
        return self.repo.json("show", race)
