"""The lists of what the build needs agree, and installing it takes nothing away."""

# ctest labels: install

import re
import subprocess
from pathlib import Path

from support import ROOT, Case, call, write

# For each line of the group, the packages of which any will do.
BUILD_GROUP = [names.split("|") for names in re.findall(r"(?m)^build (\S+)", (ROOT / "scripts/packages").read_text())]
LIBRARIES = dict(re.findall(r"(?m)^ +(\S+)>=([\d.]+)", (ROOT / "cmake/toolchain.cmake").read_text()))


class Lists(Case):
    def opam(self, *args):
        return call(self.scratch, "opam", *args, env=self.env)

    def test_the_opam_file_is_sound_and_has_the_version(self):
        self.assertRegex(self.opam("lint", ROOT / "racebook.opam"), r": Passed\.\s*$")
        version = re.search(r"project\(racebook VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertIn(f'\nversion: "{version}"\n', (ROOT / "racebook.opam").read_text())

    def test_opam_names_each_package_of_the_build_group(self):
        lists = re.findall(r"\[([^][]*)\] \{(.*?)\}", (ROOT / "racebook.opam").read_text().partition("\ndepexts:")[2])
        debian, fedora = (next(re.findall(r'"(.*?)"', names) for names, where in lists if system in where)
                          for system in ("debian", "fedora"))
        self.assertEqual([choices for choices in BUILD_GROUP if not set(choices) & set(debian)], [], "not in depexts")
        self.assertEqual((len(debian), len(fedora)), (len(BUILD_GROUP), len(BUILD_GROUP)))

    def test_each_library_has_its_package_and_its_line_in_the_manual(self):
        linked = {name for path in ROOT.glob("[cs]*/**/CMakeLists.txt")
                  for name in re.findall(r"PkgConfig::([\w-]+)", path.read_text())}
        self.assertEqual(set(LIBRARIES), linked, "cmake/toolchain.cmake states each library's least version")
        manual = (ROOT / "docs/install.md").read_text()
        self.assertEqual(dict(re.findall(r"(?m)^\| `([\w-]+)` \| ([\d.]+) \|$", manual)), LIBRARIES)
        for library in LIBRARIES:
            folder = Path(call(self.scratch, "pkg-config", "--variable=pcfiledir", library).strip())
            owner = call(self.scratch, "dpkg-query", "--search", folder / f"{library}.pc").split(":")[0]
            self.assertIn(owner, sum(BUILD_GROUP, []))

    def test_cmake_refuses_a_library_that_is_too_old(self):
        write(self.scratch, {"old/sqlite3.pc": "Name: SQLite\nDescription: old\nVersion: 3.36.0\n"})
        done = subprocess.run(["cmake", "-S", ROOT, "-B", self.scratch / "build"], capture_output=True, text=True,
                              env=self.env | {"PKG_CONFIG_PATH": str(self.scratch / "old")})
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stdout + done.stderr, r"(?s)sqlite3.*(3\.36\.0.*3\.37|3\.37.*3\.36\.0)")


class InstallPackages(Case):
    def install(self, *absent):
        """What apt-get is asked to install on a system that has every package but these."""
        tools = {
            "dpkg-query": f'case " {" ".join(absent)} " in *" $4 "*) exit 1;; esac; echo installed',
            "apt-get": f'echo "$*" >>{self.scratch}/asked',
            "sudo": 'exec "$@"',
        }
        write(self.scratch, {"asked": ""} | {f"bin/{name}": f"#!/bin/sh\n{text}\n" for name, text in tools.items()})
        for name in tools:
            (self.scratch / "bin" / name).chmod(0o755)
        call(ROOT, "scripts/install-packages", "build", env={"PATH": f"{self.scratch}/bin:{self.env['PATH']}"})
        return [line.split() for line in (self.scratch / "asked").read_text().splitlines() if " install " in line]

    def test_any_libcurl_will_do_and_nothing_may_be_removed(self):
        openssl, gnutls, nss = (f"libcurl4-{flavour}-dev" for flavour in ("openssl", "gnutls", "nss"))
        self.assertEqual(self.install(openssl, nss), [])
        self.assertEqual(self.install(gnutls, nss), [])
        (words,) = self.install(openssl, gnutls, nss, "libdw-dev")
        self.assertEqual([word for word in words if word.startswith("lib")], [openssl, "libdw-dev"])
        self.assertIn("--no-remove", words)
