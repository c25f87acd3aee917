"""What the tests that need an OCaml compiler with ThreadSanitizer share."""

from support import Case

# `Meet.race f g` makes f and g race every time: they run apart in time, and nothing orders them.
MEET = """\
let race f g =
  let is_done = Atomic.make false in
  let other = Domain.spawn (fun () ->
    Unix.sleepf 0.05; f (); Unix.sleepf 0.2;
    while not (Atomic.get is_done) do Unix.sleepf 0.01 done) in
  Unix.sleepf 0.15; g (); Atomic.set is_done true;
  Domain.join other
"""
# What an opam switch needs beside PATH.
SWITCH_VARIABLES = ("OCAMLLIB", "OCAMLPATH", "OPAM_SWITCH_PREFIX", "CAML_LD_LIBRARY_PATH")


class OcamlCase(Case):
    """A case whose environment has the switch and the dune that are on PATH."""

    passed_on = Case.passed_on + SWITCH_VARIABLES

    def project(self, files, name="project", server=None):
        """A checkout in which `files` are committed as a dune project."""
        checkout = self.checkout(name, server)
        checkout.commit({".gitignore": "_build\n", "dune-project": "(lang dune 3.0)\n"} | files)
        return checkout
