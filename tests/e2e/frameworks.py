"""Test programs for the real Alcotest, QCheck, OUnit and GoogleTest, whose cases race in C."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

from programs import PRELUDE
from support import call, write

# Each call of stock() or till() races, by the same stacks and on the same address.
RACES = (
    PRELUDE.replace("pthread_t thread;", "pthread_t thread; __atomic_store_n(&name##_written, 0, __ATOMIC_RELAXED);")
    + "RACE(stock)\nRACE(till)\n"
    + "long race_stock(long unit) { stock(); return unit; }\nlong race_till(long unit) { till(); return unit; }\n"
)

# It is the suite that its file is named after.
OCAML = r"""
external stock : unit -> unit = "race_stock"
external till : unit -> unit = "race_till"

let alcotest () =
  let case name f = Alcotest.test_case name `Quick f in
  Alcotest.run "bank"
    [ ("deposits", [ case "in turn" ignore; case "at once" stock; case "again" ignore ]);
      ("deposits (2/é)", [ case "it's <late>" till ]) ]

let negative () =
  let case name f = Alcotest.test_case name `Quick f in
  Alcotest.run "bank"
    [ ("unlocked", [ case "loses money" stock ]);
      ("locked", [ case "keeps it" (if Sys.file_exists "broken" then stock else ignore) ]) ]

let property name f = QCheck.Test.make ~name ~count:2 QCheck.unit (fun () -> f (); true)
let qcheck () =
  QCheck_base_runner.run_tests_main [ property "calm" ignore; property "stock (par)" stock; property "last" ignore ]

let ounit () =
  let open OUnit2 in
  run_test_tt_main
    ("bank" >::: [ ("calm" >:: ignore); ("stock" >:: fun _ -> stock ()); ("till" >:: fun _ -> till ()) ])

(* Both cases run until the race between them is over. *)
let ounit_threads () =
  let open OUnit2 in
  let arrived = ref 0 in
  let meet count = incr arrived; while !arrived < count do Thread.delay 0.01 done in
  OUnitThreads.init ();
  run_test_tt_main
    ("bank" >::: [ ("waits" >:: fun _ -> meet 2; meet 4); ("stock" >:: fun _ -> meet 2; stock (); meet 4) ])

let () =
  List.assoc (Filename.basename Sys.executable_name)
    [ ("alcotest", alcotest); ("negative", negative); ("qcheck", qcheck); ("ounit", ounit);
      ("ounit_threads", ounit_threads) ] ()
"""

GOOGLETEST = r"""
#include <gtest/gtest.h>
#include <unistd.h>
extern "C" void stock(), till();
TEST(Bank, Calm) { printf("no line break"); }
TEST(Bank, AtOnce) { stock(); }
TEST(Bank, Locked) { if (access("broken", F_OK) == 0) stock(); }
struct Tills : testing::TestWithParam<int> {};
TEST_P(Tills, Fill) { if (GetParam() == 2) till(); }
INSTANTIATE_TEST_SUITE_P(Sizes, Tills, testing::Values(1, 2));
"""


@functools.cache
def built(kind):
    """The folder in which the program `suite` of this kind is built, once for all tests."""
    folder = Path(tempfile.mkdtemp(prefix="racebook-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write(folder, {"races.c": RACES, "suite.ml": OCAML, "suite.cc": GOOGLETEST})
    call(folder, "gcc", "-g", "-fsanitize=thread", f"-fdebug-prefix-map={folder}=.", "-c", "races.c")
    if kind == "ocaml":
        # Debian's libraries are for Debian's compiler, whichever switch is on PATH.
        packages = "alcotest,qcheck-core.runner,ounit2.threads"
        command = ["-thread", "-package", packages, "-linkpkg", "-ccopt", "-fsanitize=thread", "races.o", "suite.ml"]
        call(folder, "/usr/bin/ocamlfind", "ocamlopt", *command, "-o", "suite", env={"PATH": "/usr/bin:/bin"})
    else:
        call(folder, "g++", "-c", "suite.cc")
        call(folder, "g++", "-fsanitize=thread", "suite.o", "races.o", "-lgtest", "-lgtest_main", "-o", "suite")
    return folder


def checkout_with_suite(case, name):
    """A checkout with local data, in which ./NAME is that suite."""
    checkout = case.checkout()
    checkout.env["TSAN_OPTIONS"] = checkout.env.get("TSAN_OPTIONS", "") + " atexit_sleep_ms=0"
    checkout.commit({"races.c": RACES, ".gitignore": "*\n!races.c\n!.gitignore\n!*.baseline\n"})
    shutil.copy(built("googletest" if name == "googletest" else "ocaml") / "suite", checkout.root / name)
    return checkout
