"""Under racebook run, a command's input, output, status, terminal and signals are as without it."""

import json
import os
import pty
import signal
import subprocess
import sys

from programs import checkout_with
from support import CLIENT, Case

# Prints each SIGINT and SIGUSR1 that it gets, and leaves on SIGUSR2.
SIGNAL_ECHO = """
import os, signal
awaited = {signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", os.isatty(0), os.isatty(1), flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGUSR2:
    print(number.name, flush=True)
"""


class Command(Case):
    def start(self, checkout, *command, **popen):
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True} | popen
        env = checkout.env | {"TMPDIR": str(self.scratch)}
        process = subprocess.Popen([CLIENT, "run", "--", *command], cwd=checkout.root, env=env, **popen)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_input_and_output(self):
        checkout = checkout_with(self, server=False)
        command = ("--", "sh", "-c", "cat; echo aside >&2; ./test_gcc")
        plain = checkout.racebook("run", *command, stdin=b"typed\n")
        self.assertTrue(plain.stdout.startswith("typed\n") and plain.stderr.startswith("aside\n"), plain)
        with_json = checkout.racebook("run", "--json", *command, stdin=b"typed\n")
        self.assertEqual(json.loads(with_json.stdout)["verdict"], "pass")
        self.assertTrue(with_json.stderr.startswith("typed\naside\n"), with_json)

    def test_status(self):
        checkout = checkout_with(self)
        cases = {("./test_gcc", "stock", "fail"): 3, ("./test_gcc", "kill"): 137, ("./none",): 127, ("./.git",): 126}
        for command, status in cases.items():
            with self.subTest(command):
                document = checkout.json("run", "--", *command, expect=status)
                self.assertEqual((document["verdict"], document["exit_status"]), ("inconclusive", status))
                self.assertEqual(len(document["reports"]), command.count("stock"))

    def test_environment(self):
        checkout = self.checkout(server=self.server())
        given = {"RACEBOOK_TOKEN": "secret", "LD_PRELOAD": "libm.so.6", "TSAN_OPTIONS": "history_size=2"}
        printed = checkout.racebook("run", "--", "env", env=given, expect=None).stdout
        self.assertNotIn("secret", printed)
        self.assertRegex(printed, r"(?m)^LD_PRELOAD=libm\.so\.6:")
        self.assertRegex(printed, r"(?m)^TSAN_OPTIONS=history_size=7 .* history_size=2 ")

    def test_nothing_else_is_inherited(self):
        checkout = checkout_with(self)
        script = "./test_gcc stock; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; env -i A=1 env"
        bare = subprocess.run(["sh", "-c", script], cwd=checkout.root, env=checkout.env, capture_output=True, text=True)
        stderr = checkout.racebook("run", "--json", "--repeat", "auto", "--", "sh", "-c", script, expect=66).stderr
        self.assertEqual(stderr.count(bare.stdout), 6, stderr)

    def test_inherited_descriptors_are_passed_on(self):
        source, sink = os.pipe()
        process = self.start(self.checkout(server=self.server()), "sh", "-c", f"echo hello >/dev/fd/{sink}",
                             pass_fds=[sink])
        os.close(sink)
        with open(source) as pipe:
            self.assertEqual((pipe.read(), process.wait(60)), ("hello\n", 70))

    def test_a_signal_arrives_once(self):
        process = self.start(self.checkout(server=self.server()), sys.executable, "-c", SIGNAL_ECHO,
                             start_new_session=True)
        process.stdout.readline()
        for send in (os.kill, os.killpg):
            send(process.pid, signal.SIGUSR1)
            self.assertEqual(process.stdout.readline(), "SIGUSR1\n")
        process.send_signal(signal.SIGUSR2)
        self.assertNotIn("SIG", process.stdout.read())

    def test_terminal(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(self.checkout(server=self.server()), sys.executable, "-c", SIGNAL_ECHO,
                             stdin=terminal, stdout=terminal, preexec_fn=lambda: os.login_tty(os.dup(0)))
        os.close(terminal)
        with open(screen, closefd=False) as lines:
            self.assertEqual(lines.readline(), "ready True True\n")
            os.write(screen, b"\x03")
            self.assertIn("SIGINT", lines.readline())
        process.send_signal(signal.SIGUSR2)
        self.assertEqual(process.wait(60), 70)

    def test_reports_survive_termination(self):
        checkout = checkout_with(self)
        process = self.start(checkout, "sh", "-c", "./test_gcc stock; echo ready; exec sleep 600")
        process.stdout.readline()
        process.terminate()
        self.assertEqual(process.wait(60), 128 + signal.SIGTERM)
        self.assertEqual(len(checkout.json("list")["races"]), 1)
        self.assertEqual(list(self.scratch.glob(".racebook-*")), [])

    def test_an_interrupted_run_proves_nothing_even_if_the_command_exits_with_0(self):
        script = "./test_gcc; trap 'exit 0' TERM; echo ready; while sleep 0.05; do :; done"
        process = self.start(checkout_with(self), "sh", "-c", script)
        process.stdout.readline()
        process.terminate()
        self.assertIn("Interrupted in round 1", process.communicate(timeout=60)[0])
        self.assertEqual(process.returncode, 70)

    def test_killing_racebook_kills_the_command(self):
        process = self.start(self.checkout(server=self.server()), "sh", "-c", "echo ready; exec sleep 600")
        process.stdout.readline()
        process.kill()
        self.assertEqual(process.communicate(timeout=60)[0], "")

    def test_a_killed_run_leaves_its_logs_and_nothing_else(self):
        checkout = checkout_with(self)
        outbox = checkout.root / ".racebook/outbox"
        for steps in ("", "stock"):
            process = self.start(checkout, "sh", "-c", f"./test_gcc {steps}; echo ready; exec sleep 600")
            process.stdout.readline()
            self.assertNotIn("killed", checkout.racebook("run", "--", "./test_gcc").stderr)
            self.assertEqual(len(list(outbox.iterdir())), 1)
            process.kill()
            process.communicate(timeout=60)
        self.assertIn("no kept run", checkout.racebook("upload", outbox, expect=2).stderr)
        stderr = checkout.racebook("run", "--", "./test_gcc").stderr
        [folder] = outbox.iterdir()
        self.assertIn(str(folder.resolve()), stderr)
        self.assertEqual(list(self.scratch.glob(".racebook-*")), [])
        self.assertEqual(len(checkout.json("upload", folder, expect=66)["reports"]), 1)
