"""A fresh clone, built once, and every way of installing it. The clone is gone when they are used."""

# ctest labels: install

import json
import shutil
import subprocess
import urllib.request

from recipes import Action, example_checkout
from support import ROOT, Case, Checkout, refusing_address

INSTALLED = (
    "bin/racebook",
    "bin/racebook-server",
    "lib/systemd/system/racebook.service",
    "lib/sysusers.d/racebook.conf",
    "share/bash-completion/completions/racebook.bash",
    "share/doc/racebook/copyright",
    "share/doc/racebook/install.md",
    "share/man/man1/racebook.1",
    "share/zsh/site-functions/_racebook",
    "share/zsh/vendor-completions/_racebook",
)


class Installing(Case):
    def call(self, *command, expect=0, cwd=None, env=None):
        env = self.env | (env or {})
        done = subprocess.run(command, cwd=cwd or self.scratch, env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, expect, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done

    def fresh_clone(self):
        """Clones the source as it is on disk, with changes that are not committed yet."""
        origin = self.checkout("origin")
        origin.git("--work-tree", ROOT, "add", "--all")
        origin.git("commit", "-m", "source")
        origin.git("clone", origin.root.as_uri(), self.scratch / "clone")
        return Checkout(self.scratch / "clone", self.env)

    def test_from_a_clone_and_from_its_package(self):
        # As opam builds it. Some warnings come only at this level of optimization.
        self.env |= {"CMAKE_BUILD_TYPE": "Release", "CFLAGS": "-Werror"}
        self.env["TSAN_OPTIONS"] = "atexit_sleep_ms=0"
        clone, project = self.fresh_clone(), example_checkout(self)
        demo = self.call(clone.root / "scripts/demo")
        self.assertRegex(demo.stdout, r"this is the (C|OCaml) example")
        self.assertIn("balance", demo.stdout + demo.stderr)

        action = Action(self, project, True, {"command": "make test"}, source=clone.root)
        installed = action.install()
        self.assertEqual(installed.returncode, 0, installed.stdout)
        self.assertEqual(action.run_step("Run the tests").returncode, 66)
        self.check_cached_build(action, clone, project)

        self.call(clone.root / "scripts/package")
        (package,) = clone.root.glob("build/racebook_*.deb")
        self.call("dpkg-deb", "--extract", package, self.scratch / "unpacked")
        self.assertRegex(self.call("dpkg-deb", "--field", package, "Depends").stdout, r"libdw.*libsqlite3")
        self.assertEqual(clone.git("status", "--porcelain"), "")
        shutil.rmtree(clone.root)

        for prefix in (action.temp / "racebook", self.scratch / "unpacked/usr"):
            with self.subTest(prefix.name):
                self.assertEqual([name for name in INSTALLED if not (prefix / name).is_file()], [])
                self.check_main_job(prefix / "bin/racebook", project, self.scratch / f"data-{prefix.name}")
        self.check_container_scripts(self.scratch / "unpacked/usr", project)
        self.check_service(self.scratch / "unpacked")

    def check_cached_build(self, first, clone, project):
        def install(restored):
            action = Action(self, project, True, {"command": "make test"}, source=clone.root)
            done = action.install(restored)
            self.assertEqual(done.returncode, 0, done.stdout)
            self.assertEqual(action.context[key], first.context[key])
            self.assertEqual(action.run_step("Run the tests").returncode, 66)
            return done.stdout

        key, cache = "steps.build.outputs.key", shutil.copytree(first.temp / "racebook", self.scratch / "cache")
        self.assertNotIn("Building racebook", install(cache))
        (cache / "bin/racebook-server").write_text("#!/bin/sh\necho 'a library is missing'; exit 127\n")
        self.assertIn("Building racebook", install(cache))

        clone.write({"web/added.txt": ""})
        changed = Action(self, project, True, {}, source=clone.root)
        changed.run_step("Name the build").check_returncode()
        self.assertNotEqual(changed.context[key], first.context[key])
        (clone.root / "web/added.txt").unlink()

    def check_main_job(self, racebook, project, data):
        where = {"cwd": project.root, "env": {"RACEBOOK_DATA": str(data)}}
        run = json.loads(self.call(racebook, "run", "--json", "--", "make", "test", expect=66, **where).stdout)
        (race,) = run["races"]
        sites = {(site["function"], site["file"]) for site in race["sites"]}
        self.assertEqual(sites, {("deposit", "bank.c"), ("audit", "bank.c")})
        self.call(racebook, "accept", **where)
        self.call(racebook, "run", "--", "make", "test", **where)

    def check_container_scripts(self, prefix, project):
        env = {"PATH": f"{prefix}/bin:{self.env['PATH']}"}
        settings = {"RACEBOOK_DATA": str(self.scratch / "volume"), "RACEBOOK_LISTEN": "127.0.0.1:0"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([ROOT / "docker/serve"], env=self.env | env | settings, **pipes) as server:
            try:
                url = server.stdout.readline().split()[-1]
                env["RACEBOOK_LISTEN"] = url.removeprefix("http://")
                self.call(ROOT / "docker/healthcheck", env=env)
                run = (prefix / "bin/racebook", "run", "--server", url, "--", "make", "test")
                self.call(*run, expect=66, cwd=project.root)
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
                    self.assertIn(b"racebook", page.read())
            finally:
                server.terminate()
        self.assertEqual(server.returncode, 0)
        with refusing_address() as env["RACEBOOK_LISTEN"]:
            self.call(ROOT / "docker/healthcheck", env=env, expect=7)  # curl: nobody listens.

    def check_service(self, root):
        unit = root / "usr/lib/systemd/system/racebook.service"
        (root / "etc").mkdir()
        self.call("systemd-sysusers", "--root", root)
        self.assertRegex((root / "etc/passwd").read_text(), r"(?m)^racebook:")
        unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={root}/usr/bin/"))
        self.assertNotIn("racebook", self.call("systemd-analyze", "verify", unit).stderr)
        # The threshold is in tenths, on a scale from 0 to 10 where an unconfined service has 9.6.
        self.call("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)

    def test_the_compose_file_is_valid(self):
        config = self.call("docker-compose", "--file", ROOT / "docker/compose.yaml", "config").stdout
        self.assertIn(f"context: {ROOT}\n", config)

    def test_the_programs_need_none_of_the_tests_tools(self):
        build = self.scratch / "build"
        self.call("cmake", "-S", ROOT, "-B", build, "-DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON")
        tests = self.call("ctest", "--test-dir", build, "--tests-regex", "^e2e/", expect=8).stdout
        self.assertIn("e2e/needs-python3", tests)
