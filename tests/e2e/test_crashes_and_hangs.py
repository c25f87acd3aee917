"""The stacks of tests that crash or hang, --timeout, and SIGTERM."""

# ctest labels: server

import itertools
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import programs
from support import CLIENT, Case, call, refusing_address

HELPERS = r"""
void write_nowhere(void) { *(volatile int *)0 = 1; }
void call_nowhere(void) { (*(void (*volatile[])(void)){0})(); }
void give_up(void) { abort(); }
int descend(int depth) { volatile char room[4000]; room[0] = 1; return descend(depth + 1) + room[0]; }
void *overflow(void *unused) { return (void *)(long)descend(0); }
void raise_again(int number) { signal(number, SIG_DFL); raise(number); }
void wait_for_ever(void) { for (;;) pause(); }
void *deaf_worker(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    wait_for_ever();
}
void in_fork(void) { wait_for_ever(); }
void start(void *(*routine)(void *)) { pthread_create(&(pthread_t){0}, NULL, routine, NULL); }
int main"""
STEPS = r"""for (int i = 1; i < argc; i++) {
#define STEP(name) if (strcmp(argv[i], name) == 0)
        STEP("stock") stock();
        STEP("segv") write_nowhere();
        STEP("call") call_nowhere();
        STEP("abort") give_up();
        STEP("overflow") overflow(NULL);
        STEP("thread-overflow") start(overflow);
        STEP("handle") signal(SIGSEGV, raise_again);
        STEP("kill") raise(SIGKILL);
        STEP("workers") start(deaf_worker), start(deaf_worker);
        STEP("fork") if (!fork()) in_fork();
        STEP("child") system("sleep 600 & echo $! >child; wait");
        STEP("deaf") signal(SIGTERM, SIG_IGN);
        STEP("ready") puts("ready"), fflush(stdout);
        STEP("nap") usleep(400000);
        STEP("leave") pthread_exit(NULL);
        STEP("wait") wait_for_ever();
    }"""
PROGRAM = programs.source(STEPS).replace("int main", HELPERS)
OCAML = """\
let[@inline never] misread () =
  print_string (Obj.magic (Sys.opaque_identity 0) : string); print_newline ()
let () = misread (); print_newline ()
"""


def line_of(function):
    return PROGRAM[: PROGRAM.index(f" {function}(")].count("\n") + 1


def own_frames(stack):
    return [frame["function"] for frame in stack["frames"] if frame["owner"] == "project"]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


class Dumps(Case):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for compiler in programs.COMPILERS:
            programs.compile_c(cls.built, "t", PROGRAM, compiler, ["-w"]).rename(cls.built / compiler)

    def setUp(self):
        super().setUp()
        self.host = self.server()
        self.project = self.checkout(server=self.host)
        self.project.commit({"t.c": PROGRAM, ".gitignore": "gcc\nclang\nchild\n"})
        call(self.built, "cp", *programs.COMPILERS, self.project.root)

    def terminated(self, send, *command):
        """The run and the status after SIGTERM, which is sent when the test has printed a line."""
        arguments = [CLIENT, "run", "--json", "--", *command]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
        process = subprocess.Popen(arguments, cwd=self.project.root, env=self.project.env, **pipes)
        self.addCleanup(process.kill)
        process.stderr.readline()
        send(process.pid, signal.SIGTERM)
        return json.loads(process.communicate(timeout=60)[0]), process.returncode

    def test_a_crash_shows_its_stack_and_fails(self):
        done = self.project.racebook("run", "--", "./gcc", "stock", "segv", expect=128 + signal.SIGSEGV)
        self.assertIn("crash: gcc crashed: Segmentation fault\n   --> main thread\n", done.stdout)
        self.assertRegex(done.stdout, rf"in write_nowhere  t\.c:{line_of('write_nowhere')}\n +\| +from main  t\.c:")
        self.assertIn("new race", done.stdout)

    def test_kinds_of_crash(self):
        # The same stack would be shown only once in a run.
        rounds = (
            {"segv": "write_nowhere", "call": "call_nowhere", "abort": "give_up", "overflow": "descend"},
            {"thread-overflow wait": "descend", "handle segv": "write_nowhere"},
        )
        for compiler, kinds in itertools.product(programs.COMPILERS, rounds):
            script = "".join(f"./{compiler} {steps}; " for steps in kinds) + "true"
            run = self.project.json("run", "--", "sh", "-c", script, expect=70)
            stacks = [dump["stacks"][0] for dump in run["dumps"]]
            self.assertEqual([own_frames(stack)[0] for stack in stacks], list(kinds.values()), compiler)
            self.assertEqual([stack["cut_off"] for stack in stacks], ["overflow" in steps for steps in kinds])

    def test_ocaml_names(self):
        """Any OCaml can be linked with TSan, which is all that the probe needs."""
        self.project.commit({"t.ml": OCAML})
        call(self.project.root, "ocamlopt", "-g", "-ccopt", "-fsanitize=thread", "t.ml", "-o", "t.exe")
        done = self.project.racebook("run", "--", "./t.exe", expect=128 + signal.SIGSEGV)
        self.assertRegex(done.stdout, r"T\.misread  near t\.ml:[12]\n +\| +from T\.entry  t\.ml:3\n")
        before = self.host.request("GET", "/api/v1/projects/shop/runs/1").json["dumps"]
        self.project.racebook("symbols", "t.exe")
        self.assertEqual(self.host.request("GET", "/api/v1/projects/shop/runs/1").json["dumps"], before)

    def test_a_crash_that_repeats_is_shown_once_and_an_intended_one_never(self):
        script = "RACEBOOK_MAY_DIE=1 ./gcc abort; ./gcc segv"
        run = self.project.json("run", "--repeat", "2", "--", "sh", "-c", script, expect=139)
        self.assertEqual([dump["title"] for dump in run["dumps"]], ["gcc crashed: Segmentation fault"])

    def test_without_a_server_the_symbols_are_shown(self):
        with refusing_address() as address:
            done = self.project.racebook("run", f"--server=http://{address}", "--", "./gcc", "segv", expect=139)
        self.assertRegex(done.stderr, r"in write_nowhere  gcc\+0x")
        run = self.project.json("upload", self.project.root / ".racebook/outbox", expect=139)
        self.assertEqual(run["dumps"][0]["stacks"][0]["frames"][0]["line"], line_of("write_nowhere"))

    def test_symbols_that_come_later(self):
        call(self.project.root, "strip", "gcc")
        run = self.project.json("run", "--", "./gcc", "segv", expect=139)
        self.assertIsNone(run["dumps"][0]["stacks"][0]["frames"][0]["function"])
        self.assertIn("is stripped", " ".join(run["warnings"]))
        self.project.racebook("symbols", self.built / "gcc")
        run = self.host.request("GET", "/api/v1/projects/shop/runs/1").json
        self.assertEqual(own_frames(run["dumps"][0]["stacks"][0]), ["write_nowhere", "main"])

    def test_a_killed_test_is_called_killed(self):
        run = self.project.json("run", "--", "sh", "-c", "./gcc kill; ./gcc", expect=70)
        self.assertRegex(run["problems"][0], r"^gcc died before it finished: it was killed\.\n")
        self.assertEqual(run["dumps"], [])

    def test_a_timeout_takes_every_stack_and_ends_the_children(self):
        script = "./gcc deaf workers fork child; ./clang stock"
        run = self.project.json("run", "--timeout", "2.5", "--", "sh", "-c", script, expect=70)
        self.assertEqual(run["problems"], ["gcc timed out: it had not finished after 2.5 s, and was ended."])
        self.assertEqual((run["counts"]["new"], run["complete"]), (1, False))
        (dump,) = run["dumps"]
        stacks = {tuple(own_frames(stack)): " ".join(stack["threads"]) for stack in dump["stacks"]}
        self.assertEqual(stacks[("main",)], "main thread")
        self.assertRegex(stacks["wait_for_ever", "deaf_worker"], r"^thread \d+ thread \d+$")
        fork = re.fullmatch(r"main thread of fork (\d+)", stacks["wait_for_ever", "in_fork", "main"])[1]
        child = (self.project.root / "child").read_text().strip()
        self.assertEqual((is_running(fork), is_running(child)), (False, False))

    def test_a_timeout_is_never_green_and_the_races_so_far_count(self):
        steps = ("stock", "workers", "leave")
        done = self.project.racebook("run", "--timeout=2", "--", "./clang", *steps, env={"RACEBOOK_MAY_DIE": "1"},
                                     expect=70)
        self.assertRegex(done.stdout, r"(?s)new race.*hang: clang timed out\n.*wait_for_ever  t\.c:")

    def test_the_limit_is_for_each_program(self):
        script = "sleep 2.5; ./gcc nap; ./gcc nap"
        self.assertEqual(self.project.json("run", "--timeout", "3", "--", "sh", "-c", script)["dumps"], [])

    def test_verify(self):
        race = self.project.json("run", "--", "./gcc", "stock", expect=66)["races"][0]["id"]
        done = self.project.racebook("verify", race, "--timeout", "1", "--", "./gcc", "wait", expect=70)
        self.assertRegex(done.stdout, r"(?s)hang: gcc timed out\n.*wait_for_ever  t\.c:.*Inconclusive")

    def test_bad_timeouts(self):
        for text in ("0", "5m", "-1", "1e3", "nan", "1.2.3", "99999999999"):
            done = self.project.racebook("run", f"--timeout={text}", "--", "true", expect=2)
            self.assertIn("--timeout takes a number of seconds", done.stderr)

    def test_sigterm_takes_the_stacks(self):
        for send in (os.kill, os.killpg):
            run, status = self.terminated(send, "./gcc", "stock", "ready", "wait")
            self.assertEqual((status, run["verdict"], run["counts"]["new"]), (143, "inconclusive", 1))
            self.assertEqual(run["dumps"][0]["cause"], "termination")
            self.assertEqual(own_frames(run["dumps"][0]["stacks"][0])[-1], "main")
            self.assertNotIn("probe", json.dumps(run["dumps"]))

    def test_a_test_that_ignores_sigterm_is_ended(self):
        run, status = self.terminated(os.kill, "./gcc", "deaf", "ready", "wait")
        self.assertEqual((status, run["dumps"][0]["cause"]), (128 + signal.SIGKILL, "termination"))
