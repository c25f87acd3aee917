"""racebook doctor finds each fault of a set-up, and names its fix."""

import shutil
import subprocess

from support import SERVER, Case, refusing_address


class Doctor(Case):
    def checks(self, checkout, expect, **settings):
        document = checkout.json("doctor", expect=expect, **settings)
        self.assertIn(expect, (None, int(not document["ok"])))
        for check in document["checks"]:
            self.assertTrue(check["fix"] or check["status"] != "failed", check)
        return {check["name"]: check for check in document["checks"]}

    def test_a_sound_setup_catches_a_race_and_stores_nothing(self):
        checkout = self.checkout()
        checkout.commit()
        checks = self.checks(checkout, 0)
        for name in ("compiler", "server", "token", "capture", "upload"):
            self.assertEqual(checks[name]["status"], "ok", checks[name])
        self.assertEqual(checkout.json("list")["races"], [])

    def test_a_switch_without_tsan_and_stubs_without_instrumentation(self):
        checkout = self.checkout(server=self.server())
        stubs = "(library (name x) (foreign_stubs (language c) (names s) %s))\n"
        checkout.commit({
            "dune-project": "(lang dune 2.0)\n",
            "bad/dune": stubs % "" + "; -fsanitize=thread\n",
            "good/dune": stubs % "(flags (:standard -fsanitize=thread))",
            "env/dune": "(env (_ (c_flags (:standard -fsanitize=thread))))\n",
            "env/below/dune": stubs % "",
            "switch/ocamlopt": "#!/bin/sh\necho 'version: 5.3.0'; echo 'tsan: false'\n",
        })
        (checkout.root / "switch/ocamlopt").chmod(0o755)
        checks = self.checks(checkout, 1, env={"PATH": f"{checkout.root}/switch:{checkout.env['PATH']}"})
        self.assertIn("ocaml-option-tsan", checks["compiler"]["fix"])
        self.assertIn("stubs of bad/dune would", checks["stubs"]["detail"])

    def test_a_second_run_must_run_the_tests_again(self):
        checkout = self.checkout(server=self.server())
        # This dune does nothing where it has been before.
        forgetful = f'#!/bin/sh\n[ "$1" = runtest -a -d _build ] || exec {shutil.which("dune")} "$@"\n'
        checkout.commit({"dune-project": "(lang dune 2.0)\n", "bin/dune": forgetful})
        (checkout.root / "bin/dune").chmod(0o755)
        self.assertEqual(self.checks(checkout, None)["rerun"]["status"], "ok")
        checks = self.checks(checkout, 1, env={"PATH": f"{checkout.root}/bin:{checkout.env['PATH']}"})
        self.assertEqual((checks["capture"]["status"], checks["rerun"]["status"]), ("ok", "failed"))
        self.assertIn("0 of 3", checks["rerun"]["detail"])

    def test_a_compiler_that_aslr_stops(self):
        checkout = self.checkout(server=self.server())
        checkout.write({"ocamlopt": "#!/bin/sh\necho 'FATAL: ThreadSanitizer: unexpected memory mapping'; exit 66\n"})
        (checkout.root / "ocamlopt").chmod(0o755)
        checks = self.checks(checkout, 1, env={"PATH": f"{checkout.root}:{checkout.env['PATH']}"})
        for name in ("compiler", "aslr"):
            self.assertIn("vm.mmap_rnd_bits=28", checks[name]["fix"])

    def test_options_that_hide_every_race(self):
        checkout = self.checkout(server=self.server())
        checkout.write({"rules": "race:*\n"})
        checks = self.checks(checkout, 1, env={"TSAN_OPTIONS": f"suppressions={checkout.root}/rules"})
        self.assertEqual((checks["capture"]["status"], checks["upload"]["status"]), ("failed", "skipped"))

    def test_tokens_and_a_server_that_is_gone(self):
        server = self.server()
        checkout = self.checkout(server=server)

        def token(project, scope):
            command = [SERVER, "token", "create", "--data", server.data, "--project", project, "--scope", scope]
            return subprocess.run(command, env=self.env, capture_output=True, text=True, check=True).stdout.strip()

        faults = {token("shop", "read"): "scope upload", token("other", "upload"): "project other", "": "TOKEN"}
        for secret, fault in faults.items():
            self.assertIn(fault, self.checks(checkout, 1, env={"RACEBOOK_TOKEN": secret})["token"]["detail"])
        checks = self.checks(checkout, 0, env={"RACEBOOK_TOKEN": token("shop", "upload")})
        self.assertEqual(checks["upload"]["status"], "ok")
        with refusing_address() as address:
            checks = self.checks(checkout, 1, env={"RACEBOOK_URL": f"http://{address}"})
        self.assertEqual(checks["server"]["status"], "failed")
