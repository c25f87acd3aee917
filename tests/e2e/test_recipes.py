"""The shell steps of action.yml and of the GitLab recipe, run as those systems run them."""

# ctest labels: install

import json
import re
import shutil
import subprocess

import schemas
from recipes import ACTION, Action, clean, example_checkout
from support import BUILD, ROOT, SERVER, Case

# Counts its runs and keeps its arguments, outside the checkout.
RECORDING_TEST = """#!/bin/sh
printf '[%s]' "$@" >> ../runs
echo >> ../runs
exec make --silent test
"""
FAILING_ONCE = """#!/bin/sh
make --silent test
! mkdir ../failed 2>/dev/null || exit 3
"""
SECOND_RACE = """#include <pthread.h>
#include <unistd.h>
int fees;
static void *charge(void *unused) { fees = 1; return unused; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, charge, NULL);
    usleep(50000);
    fees = 2;
    return pthread_join(thread, NULL);
}
"""


class Recipe(Case):
    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{BUILD}:{self.env['PATH']}"
        self.env["TSAN_OPTIONS"] = "atexit_sleep_ms=0"
        self.project = example_checkout(self)
        self.project.commit({"test.sh": RECORDING_TEST})

    def take_runs(self):
        runs = (self.scratch / "runs").read_text().splitlines()
        (self.scratch / "runs").unlink()
        return runs

    def plant_race(self):
        makefile = (self.project.root / "Makefile").read_text() + "test: run-fees\nrun-fees: fees\n\t./fees\n"
        self.project.commit({"fees.c": SECOND_RACE, "Makefile": makefile, ".gitignore": "/bank\n/fees\n"})

    def token(self, server, scope):
        command = [SERVER, "token", "create", "--data", server.data, "--project", "owner/bank", "--scope", scope]
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True).stdout.strip()


class GitHubAction(Recipe):
    def gate(self, expect, pull_request=False, matrix=None, **inputs):
        inputs = {"command": "sh test.sh", "repeat": "2"} | inputs
        action = Action(self, self.project, pull_request, inputs, matrix=matrix)
        done = action.run_step("Run the tests")
        self.assertEqual(done.returncode, expect, done.stdout)
        self.artifact = action.context["steps.gate.outputs.artifact"]
        return action.results(), done.stdout

    def test_adoption_through_the_artifact(self):
        results, output = self.gate(66)
        self.assertEqual(len(self.take_runs()), 2)
        self.assertRegex(output, r"(?m)^::error .*file=bank\.c")
        self.assertEqual({path.name for path in results.iterdir()}, {"races.html", "races.sarif", "racebook.baseline"})
        self.assertEqual(self.project.git("status", "--porcelain"), "")
        self.gate(66, pull_request=True)  # The job's own accept counts for nothing.
        self.assertEqual(len(self.take_runs()), 1)

        self.project.commit({"racebook.baseline": (results / "racebook.baseline").read_text()})
        _, output = self.gate(0, pull_request=True)
        self.assertNotIn("warning", output)
        self.plant_race()
        results, _ = self.gate(66, pull_request=True)
        updated = (results / "racebook.baseline").read_text()
        self.assertIn("bank.c", updated)
        self.assertIn("fees.c", updated)

    def test_a_run_that_proves_nothing_fails_and_offers_no_baseline(self):
        for command, status in (("true", 70), ("false", 1), ("", 2), ("sh 'test.sh", 2)):
            with self.subTest(command):
                results, _ = self.gate(status, pull_request=True, command=command)
                self.assertFalse((results / "racebook.baseline").exists())

    def test_one_failed_round_fails_the_job_and_still_offers_the_file(self):
        self.project.commit({"test.sh": FAILING_ONCE})
        results, output = self.gate(3)
        self.assertIn("did not all pass", output)
        self.project.commit({"racebook.baseline": (results / "racebook.baseline").read_text()})
        self.gate(0, pull_request=True)
        results, _ = self.gate(1, pull_request=True, command="false")
        self.assertFalse((results / "racebook.baseline").exists())

    def test_the_legs_of_a_matrix_keep_apart(self):
        def names(matrix, **inputs):
            results, _ = self.gate(66, pull_request=True, matrix=matrix, **inputs)
            (run,) = json.loads((results / "races.sarif").read_text())["runs"]
            return run["automationDetails"]["id"], self.artifact

        self.assertEqual(names(None), ("racebook/races/", "racebook"))
        legs = [names({"cc": {"path": path}, "ocaml": "5.3"}) for path in ("a/b", "a:b")]
        for category, artifact in legs:
            self.assertRegex(artifact, r"^racebook-cc-path-a-b-ocaml-5\.3-\w{6}$")
            self.assertEqual(category, f"racebook/races/{artifact.removeprefix('racebook-')}/")
        self.assertNotEqual(*legs)
        self.assertEqual(names({"cc": "gcc"}, options="--suite mine", artifact="own"), ("racebook/mine/", "own"))

    def test_the_artifact_can_be_turned_off(self):
        results, output = self.gate(66, pull_request=True, artifact="false")
        self.assertEqual(self.artifact, "")
        self.assertIn(f"commit {results}/racebook.baseline", output)

    def test_a_workspace_that_another_user_owns(self):
        self.project.commit({"racebook.baseline": (self.gate(66, repeat="1")[0] / "racebook.baseline").read_text()})
        self.assertFalse((self.scratch / ".gitconfig").exists())
        self.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"  # git's own switch, as chown needs root.
        status = subprocess.run(["git", "status"], cwd=self.project.root, env=self.env, capture_output=True)
        self.assertEqual(status.returncode, 128)
        self.assertNotIn("warning", self.gate(0, pull_request=True)[1])

    def test_files_that_were_only_downloaded(self):
        action = Action(self, self.project, True, {"command": "sh test.sh"})
        shutil.rmtree(self.project.root / ".git")
        done = action.run_step("Run the tests")
        self.assertEqual(done.returncode, 2)
        self.assertIn("install git before actions/checkout", done.stdout)

    def test_inputs_are_never_run_as_script(self):
        for step in ACTION["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))
        self.gate(
            66,
            pull_request=True,
            command="sh test.sh 'two words' $(touch made) ; * `id`",
            options="--suite '$(touch made)'",
            baseline="$(touch made)",
        )
        self.assertEqual(self.take_runs(), ["[two words][$(touch][made)][;][*][`id`]"])
        self.assertFalse((self.project.root / "made").exists())

    def test_a_server_accepts_nothing_and_a_fork_does_without_it(self):
        server = self.server()
        upload, read = self.token(server, "upload"), self.token(server, "read")
        results, _ = self.gate(66, server=server.url, token=upload, repeat="1")
        self.assertFalse((results / "racebook.baseline").exists())

        fork = {"pull_request": True, "server": server.url, "baseline": "ci/forks.baseline"}
        results, output = self.gate(66, **fork)
        self.assertIn("No token", output)
        self.project.commit({"ci/forks.baseline": (results / "forks.baseline").read_text()})
        self.gate(0, **fork)
        project = "/api/v1/projects/owner%2Fbank"
        self.assertEqual(len(server.request("GET", f"{project}/runs", token=read).json["runs"]), 1)
        races = server.request("GET", f"{project}/races", token=read).json["races"]
        self.assertEqual([race["accepted"] for race in races], [False])

    def test_the_workflows_give_inputs_and_options_that_exist(self):
        for name in ("github.yml", "github-container.yml"):
            steps = schemas.load(ROOT / "examples/ci" / name)["jobs"]["races"]["steps"]
            given = next(step["with"] for step in steps if re.match(r"OWNER/racebook@", step.get("uses", "")))
            self.assertLessEqual(set(given), set(ACTION["inputs"]))
            self.gate(66, pull_request=True, options=given["options"])


class GitLabRecipe(Recipe):
    def job(self, expect, **variables):
        job = schemas.load(ROOT / "examples/ci/gitlab.yml")["races"]
        clean(self.project)
        env = self.env | job["variables"] | variables | {
            "TEST_COMMAND": "sh test.sh",
            "GITLAB_CI": "true",
            "CI_PROJECT_URL": "https://gitlab.example.invalid/owner/bank",
            "CI_DEFAULT_BRANCH": "main",
            "CI_COMMIT_BRANCH": "main",
            "CI_COMMIT_REF_NAME": "main",
            "CI_COMMIT_SHA": self.project.git("rev-parse", "HEAD"),
        }
        for part, status in (("script", expect), ("after_script", 0)):
            command = ["bash", "-eo", "pipefail", "-c", "\n".join(job[part])]
            done = subprocess.run(command, cwd=self.project.root, env=env, capture_output=True, text=True)
            self.assertEqual(done.returncode, status, done.stderr)
        return job["artifacts"]

    def test_adoption_through_the_artifact(self):
        artifacts = self.job(66, REPEAT="2")
        self.assertEqual(len(self.take_runs()), 2)
        for name in [*artifacts["paths"], *artifacts["reports"].values()]:
            path = self.project.root / name.replace("$BASELINE", "racebook.baseline")
            self.assertIn("bank.c", path.read_text(), name)
        self.assertEqual(len(json.loads((self.project.root / artifacts["reports"]["codequality"]).read_text())), 1)
        self.project.git("add", "racebook.baseline")
        self.project.git("commit", "-m", "adopt")
        self.job(0)
        self.assertEqual(len(self.take_runs()), 1)

    def test_one_failed_round_fails_the_job_and_still_offers_the_file(self):
        self.project.commit({"test.sh": FAILING_ONCE})
        self.job(3, REPEAT="2")
        self.assertIn("bank.c", (self.project.root / "racebook.baseline").read_text())

    def test_a_server_accepts_nothing_and_a_fork_does_without_it(self):
        server = self.server()
        token = self.token(server, "admin")
        for _ in range(2):
            self.job(66, RACEBOOK_URL=server.url, RACEBOOK_TOKEN=token)
        self.assertFalse((self.project.root / "racebook.baseline").exists())
        fork = {"RACEBOOK_URL": server.url, "BASELINE": "forks.baseline"}
        self.job(66, **fork)
        self.project.git("add", "forks.baseline")
        self.project.git("commit", "-m", "adopt")
        self.job(0, **fork)
        self.job(66, RACEBOOK_TOKEN=token, **fork)
