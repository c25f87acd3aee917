"""The true access, in programs that run."""

from accesses import FORMS, expected_sites, sites_of
from switch import MEET, OcamlCase

# Two domains make all the calls, one after the other.
DRIVER = """\
open Forms
let s = { name = "s"; count = 0 }
let c = { size = 1; last = None }
let g = { unit = "g"; level = 1 }
let both () = hit 1; remember c "key"; fill 1; flag 1; store 1
let () =
  Meet.race
    (fun () -> both (); record s 1; raise_to g 2; submit 1; pause ())
    (fun () -> both (); print_int (count s); print_string (describe g); backlog (); pause ())
"""
TEST = "(test (name t) (flags :standard -w -a) (libraries unix stats))"
COUNTER = "let hits = ref 0\n\nlet record n =\n  print_int n;\n  hits := !hits + n\n"
COUNT = "let () = Meet.race (fun () -> Stats.record 1) (fun () -> Stats.record 2)"
# Like ppxlib's driver, it writes a syntax tree that has the source's own positions.
PPX = """\
let expr mapper (e : Parsetree.expression) = match e.pexp_desc with
  | Pexp_extension _ -> Parse.expression (Lexing.from_string "print_string (String.make 1 't')")
  | _ -> Ast_mapper.default_mapper.expr mapper e
let () =
  let mapper = { Ast_mapper.default_mapper with expr } in
  let tree = mapper.structure mapper (Pparse.parse_implementation ~tool_name:"pp" Sys.argv.(1)) in
  print_string Config.ast_impl_magic_number;
  output_value stdout Sys.argv.(1);
  output_value stdout tree
"""


class Accesses(OcamlCase):
    def run_tests(self, files, *options, library="", name="project"):
        lib = {"lib/dune": f"(library (name stats) (wrapped false) (flags :standard -w -a) {library})"}
        self.repo = self.project({"dune": TEST, "meet.ml": MEET} | lib | files, name)
        return self.repo.json("run", "--", "dune", "runtest", *options, expect=66)

    def test_every_form_in_both_profiles(self):
        text = (FORMS / "forms.ml").read_text()
        for profile in ("dev", "release"):
            with self.subTest(profile):
                run = self.run_tests({"lib/forms.ml": text, "t.ml": DRIVER}, f"--profile={profile}", name=profile)
                self.assertEqual(sites_of(run), expected_sites(text))

    def test_code_inlined_from_another_module(self):
        run = self.run_tests({"lib/stats.ml": COUNTER.replace("let record", "let[@inline] record"), "t.ml": COUNT},
                             "--profile=release")
        self.assertEqual(sites_of(run), {("Stats.record", 5, 3, "hits := !hits + n", "hits")})

    def test_preprocessed_files(self):
        for name, action in {
            "plain": "(run cat %{input-file})",
            "shifted": "(progn (echo \"\\n\\n\\n\\n\\n\\n\") (cat %{input-file}))",
            "directive": "(progn (echo \"\\n\\n# 1 \\\"lib/stats.ml\\\"\\n\") (cat %{input-file}))",
        }.items():
            with self.subTest(name):
                run = self.run_tests({"lib/stats.ml": COUNTER, "t.ml": COUNT},
                                     library=f"(preprocess (action {action}))", name=name)
                self.assertEqual(sites_of(run), {("Stats.record", 5, 3, "hits := !hits + n", "hits")})
                self.assertEqual(run["races"][0]["sites"][0]["file"], "lib/stats.ml")

    def test_a_file_that_a_ppx_has_rewritten(self):
        files = {"pp/dune": "(executable (name pp) (libraries compiler-libs.common))", "pp/pp.ml": PPX}
        text = COUNTER.replace("hits :=", "[%trace]; hits :=")
        run = self.run_tests(files | {"lib/stats.ml": text, "t.ml": COUNT},
                             library="(preprocess (action (run pp/pp.exe %{input-file})))")
        self.assertEqual(sites_of(run), {("Stats.record", 5, 13, "hits := !hits + n", "hits")})

    def test_a_race_inside_the_runtime_names_its_function(self):
        tune = "let record n = Gc.set { (Gc.get ()) with space_overhead = 100 + n }; print_int n\n"
        run = self.run_tests({"lib/stats.ml": tune, "t.ml": COUNT})
        self.assertRegex(self.repo.racebook("show", run["races"][0]["id"]).stdout, "caml_gc_[gs]et")
