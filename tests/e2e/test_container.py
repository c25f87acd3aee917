"""Under Docker's filter on system calls, `run` and `doctor` give advice that can be followed there."""

import platform
import subprocess
import unittest

from programs import COMPILERS, checkout_with, compile_c
from support import CLIENT, Case

# Runs a command as Docker would on a host with wide address randomization: with a layout of memory that
# ThreadSanitizer cannot use, and with personality(2) refused unless it only asks.
CONTAINER = """\
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_personality, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0xffffffff, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (personality(ADDR_COMPAT_LAYOUT) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        return 126;
    return execv(argv[1], argv + 1);
}
"""
# As gcc 15 and clang 21 printed them under that filter.
REFUSALS = (
    'ThreadSanitizer: CHECK failed: tsan_platform_linux.cpp:290 "((personality(old_personality | ADDR_NO_RANDOMIZE)))'
    ' != ((-1))" (0xffffffffffffffff, 0xffffffffffffffff) (tid=18572)\n',
    "FATAL: ThreadSanitizer: encountered an incompatible memory layout but was unable to disable ASLR (perhaps"
    " sandboxing is enabled?).\nFATAL: Please rerun with lower ASLR entropy, ASLR disabled, and/or sandboxing"
    " disabled.\n",
)
CURE = "--security-opt seccomp=unconfined"


class Filter(Case):
    @unittest.skipUnless(platform.machine() == "x86_64", "the layout that TSan refuses is x86-64's")
    def test_the_compilers_under_test(self):
        checkout = checkout_with(self, compilers=COMPILERS)
        container = compile_c(self.scratch, "container", CONTAINER, sanitize=None)
        for compiler in COMPILERS:
            for command, advice in ((("run", "--", f"./test_{compiler}"), "could not start"), (("doctor",), "aslr:")):
                with self.subTest(compiler=compiler, command=command[0]):
                    done = subprocess.run([container, CLIENT, *command], cwd=checkout.root, text=True,
                                          env=checkout.env | {"CC": compiler}, stdout=subprocess.PIPE,
                                          stderr=subprocess.STDOUT)
                    self.assertNotEqual(done.returncode, 0)
                    self.assertIn(CURE, done.stdout.partition(advice)[2], done.stdout)

    def test_runtimes_that_were_refused_are_not_told_to_try_setarch(self):
        checkout = self.checkout(server=self.server())
        for refusal in REFUSALS:
            with self.subTest(refusal):
                checkout.write({"ocamlopt": f"#!/bin/sh\ncat <<'END'\n{refusal}END\nexit 66\n"})
                (checkout.root / "ocamlopt").chmod(0o755)
                checks = checkout.json("doctor", expect=1, env={"PATH": f"{checkout.root}:{self.env['PATH']}"})
                fixes = [check["fix"] for check in checks["checks"] if check["name"] in ("compiler", "aslr")]
                self.assertEqual(len(fixes), 2)
                for advice in (*fixes, *checkout.upload(refusal, expect=70)["problems"]):
                    self.assertIn(CURE, advice)
                    self.assertNotIn("setarch", advice)
