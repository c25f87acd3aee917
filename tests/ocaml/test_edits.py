"""A library in the style of a scheduler, adopted and then edited: functors, submodules, nested records."""

from accesses import sites_of
from switch import MEET, OcamlCase

POOL = """\
module type Job = sig
  type t

  val cost : t -> int
end

module Make (J : Job) = struct
  type load = { mutable queued : int; mutable peak : int; mutable shed : int }

  type t = {
    load : load;
    jobs : J.t Queue.t;
    spare : J.t Queue.t;
    log : Buffer.t;
    mutable state : [ `Idle | `Busy of int ];
  }

  let create () =
    let load = { queued = 0; peak = 0; shed = 0 } in
    { load; jobs = Queue.create (); spare = Queue.create (); log = Buffer.create 99; state = `Idle }

  let submit t job =
    Queue.add job t.jobs;
    t.load.queued <- t.load.queued + J.cost job

  let start t ~worker =
    (match t.state with
    | `Idle -> t.state <- `Busy worker
    | `Busy _ -> ());
    Sys.opaque_identity ()

  module Trace = struct
    let note t text =
      text |> String.uppercase_ascii |> Buffer.add_string t.log;
      Sys.opaque_identity ()
  end
end
"""
TEST = """\
module P = Pool.Make (struct type t = int let cost n = n end)
let pool = P.create ()
let work n () = P.submit pool n; P.start pool ~worker:n; P.Trace.note pool "x"; print_int n
let () = Meet.race (work 1) (work 2)
"""
ADD = "    t.load.queued <- t.load.queued + J.cost job\n"
HARMLESS = {
    "a check above": [("    Queue.add job", "    if J.cost job < 0 then invalid_arg \"cost\";\n    Queue.add job")],
    "rewritten": [(ADD, "    let cost = max 1 (J.cost job) in\n    t.load.queued <-\n      cost + t.load.queued\n")],
    "an alias": [(ADD, "    let load = t.load in\n    load.queued <- load.queued + J.cost job\n")],
    "a field renamed": [("queued", "waiting")],
    "a pipeline unrolled": [("text |> String.uppercase_ascii |> Buffer.add_string t.log",
                             "let loud = String.uppercase_ascii text in\n      Buffer.add_string t.log loud")],
    "moved into a helper": [(ADD, "    charge t (J.cost job)\n"),
                            ("  let submit", "  let charge t n = t.load.queued <- t.load.queued + n\n\n  let submit")],
}
# The edit, and the data of the race that it adds.
NEW = {
    "t.load.peak": [(ADD, ADD.rstrip() + "; t.load.peak <- job |> J.cost\n")],
    "t.load.shed": [(ADD, ADD.replace("queued", "shed"))],
    "t.spare": [("Queue.add job t.jobs", "Queue.add job t.spare")],
}


class Edits(OcamlCase):
    def edit(self, repo, changes):
        text = POOL
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        repo.git("checkout", "-qB", "change", "main")
        repo.commit({"pool.ml": text})

    def test_only_other_data_fails(self):
        dune = "(test (name t) (flags :standard -w -a) (libraries unix))"
        repo = self.project({"dune": dune, "meet.ml": MEET, "pool.ml": POOL, "t.ml": TEST})
        run = repo.json("run", "--", "dune", "runtest", expect=66)
        self.assertEqual({site[4] for site in sites_of(run)}, {"t.jobs", "t.load.queued", "t.state", "t.log"})
        repo.racebook("accept")
        for name, changes in HARMLESS.items():
            with self.subTest(name):
                self.edit(repo, changes)
                repo.racebook("run", "--", "dune", "runtest")
        for data, changes in NEW.items():
            with self.subTest(data):
                self.edit(repo, changes)
                run = repo.json("run", "--", "dune", "runtest", expect=66)
                new = {"races": [race for race in run["races"] if race["status"] == "new"]}
                self.assertEqual({site[4] for site in sites_of(new)}, {data})
