"""Runs the shell steps of action.yml with what GitHub's runner would give them."""

import fcntl
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import schemas
from support import ROOT

ACTION = schemas.load(ROOT / "action.yml")


def example_checkout(case):
    checkout = case.checkout("bank")
    checkout.commit_folder(ROOT / "examples/c")
    return checkout


def clean(checkout):
    """Leaves only what is committed. A local server outlives its last client by a moment, and then removes files."""
    for path in checkout.root.glob(".racebook/server.lock"):
        with open(path) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
    checkout.git("clean", "-ffdx")


class Action:
    """One use of the action, for a push to main or for a pull request."""

    def __init__(self, case, checkout, pull_request, inputs, source=ROOT, matrix=None):
        self.checkout, self.temp = checkout, Path(tempfile.mkdtemp(dir=case.scratch))
        self.context = {f"inputs.{name}": inputs.get(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
        self.context["github.event.repository.default_branch"] = "main"
        self.context["toJSON(matrix)"] = json.dumps(matrix, indent=2)
        (self.temp / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}}))
        self.env = case.env | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(source),
            "GITHUB_REPOSITORY": "owner/bank",
            "GITHUB_JOB": "races",
            "GITHUB_WORKSPACE": str(checkout.root),
            "GITHUB_SHA": checkout.git("rev-parse", "HEAD"),
            "GITHUB_EVENT_NAME": "pull_request" if pull_request else "push",
            "GITHUB_REF": "refs/pull/1/merge" if pull_request else "refs/heads/main",
            "GITHUB_REF_NAME": "1/merge" if pull_request else "main",
            "GITHUB_HEAD_REF": "topic" if pull_request else "",
            "GITHUB_BASE_REF": "main" if pull_request else "",
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_PATH": str(self.temp / "path"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "RUNNER_TEMP": str(self.temp),
        }

    def expand(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: self.context[match[1]], text)

    def run_step(self, name):
        step = next(step for step in ACTION["runs"]["steps"] if step["name"] == name)
        (self.temp / "output").write_text("")
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", self.expand(step["run"])],
            cwd=self.checkout.root / self.expand(step.get("working-directory", ".")),
            env=self.env | {key: self.expand(value) for key, value in step.get("env", {}).items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for line in (self.temp / "output").read_text().splitlines():
            key, value = line.split("=", 1)
            self.context[f"steps.{step['id']}.outputs.{key}"] = value
        if (self.temp / "path").exists():
            self.env["PATH"] = ":".join([*(self.temp / "path").read_text().splitlines(), self.env["PATH"]])
        return done

    def results(self):
        return Path(self.context["steps.gate.outputs.results"])

    def install(self, restored=None):
        """The steps before the tests. `restored` is a folder that the cache holds."""
        self.run_step("Name the build").check_returncode()
        self.context["steps.restore.outputs.cache-hit"] = "true" if restored else ""
        if restored:
            shutil.copytree(restored, self.context["steps.build.outputs.prefix"])
        return self.run_step("Install racebook")
