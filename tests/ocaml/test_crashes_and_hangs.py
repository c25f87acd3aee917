"""The stacks of OCaml tests that crash or hang under dune."""

import json
import os
import signal
import subprocess

from support import CLIENT
from switch import MEET, OcamlCase

CRASH = """\
let[@inline never] misread () =
  print_string (Obj.magic (Sys.opaque_identity 0) : string); print_newline ()
let () = Domain.join (Domain.spawn (fun () -> misread (); print_newline ()))
"""
HANG = """\
let hits = ref 0
let[@inline never] await_wake_up () =
  let lock = Mutex.create () in
  Mutex.lock lock; Condition.wait (Condition.create ()) lock; Mutex.unlock lock
let[@inline never] in_fiber () = await_wake_up (); print_newline ()
let[@inline never] schedule () = Effect.Deep.try_with in_fiber () { effc = (fun _ -> None) }; print_newline ()
let () =
  Meet.race (fun () -> incr hits) (fun () -> incr hits);
  let _ = Domain.spawn schedule in
  Unix.sleepf 0.3;
  Option.iter (fun fifo -> close_out (open_out fifo)) (Sys.getenv_opt "READY");
  await_wake_up (); print_newline ()
"""


def own_frames(dump):
    stacks = [[frame["function"] for frame in s["frames"] if frame["owner"] == "project"] for s in dump["stacks"]]
    return [names for names in stacks if names]


class Dumps(OcamlCase):
    def dune_project(self, text):
        dune = "(tests (names t other) (libraries unix))"
        return self.project({"dune": dune, "meet.ml": MEET, "t.ml": text, "other.ml": "let () = ()"})

    def test_a_crash(self):
        done = self.dune_project(CRASH).racebook("run", "--", "dune", "runtest", expect=1)
        self.assertRegex(done.stdout, r"(?s)crash: t\.exe crashed: Segmentation fault\n.*T\.misread  near t\.ml:[12]\n")

    def test_a_timeout_and_sigterm(self):
        project = self.dune_project(HANG)
        expected = [["T.await_wake_up", "T.entry"], ["T.await_wake_up", "T.in_fiber", "T.schedule"]]
        run = project.json("run", "--timeout", "5", "--", "dune", "runtest", expect=1)
        self.assertEqual((run["counts"]["new"], sorted(run["programs"])), (1, ["other.exe", "t.exe"]))
        self.assertEqual(own_frames(run["dumps"][0]), expected)

        ready = self.scratch / "ready"
        os.mkfifo(ready)
        command, env = [CLIENT, "run", "--json", "--", "dune", "runtest"], project.env | {"READY": str(ready)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=project.root, env=env, **pipes) as process:
            ready.read_text()
            process.send_signal(signal.SIGTERM)
            run = json.loads(process.communicate(timeout=60)[0])
        self.assertEqual(own_frames(run["dumps"][0])[1], expected[1])
