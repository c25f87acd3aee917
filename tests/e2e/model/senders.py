"""Two ways to bring a checkout's runs and decisions to the server: the client, and the requests that it would send.

The client costs ten times as much, in git's processes above all.
"""

import functools
import hashlib
import json
import shutil

from model.oracle import Broken
from model.program import BASELINE, files_of
from model.repository import Clone
from support import Checkout

EXIT_STATUSES = {"pass": 0, "fail": 66, "inconclusive": 70}
FILE_ACTIONS = ("accept", "unaccept", "ignore", "resolve", "reopen")


def pushed_before(history, run):
    return history.mains[run.push - 1] if run.is_baseline and run.push > 0 else None


class Client:
    def __init__(self, host, history):
        self.host, self.history = host, history
        self.clone = Clone(host.scratch / next(host.names), host.env)
        self.checkout = Checkout(self.clone.root, host.env | {"RACEBOOK_URL": host.server.url})

    def close(self):
        shutil.rmtree(self.clone.root)

    def _racebook(self, project, command, *args, **options):
        done = self.checkout.racebook(command, "--json", "--project", project, *args, expect=None, **options)
        return done.returncode, json.loads(done.stdout or json.dumps({"error": done.stderr}))

    def _job(self, run, how):
        """The variables of GitHub Actions, and the event of a push to main."""
        env = {"GITHUB_ACTIONS": "true", "GITHUB_SHA": run.commit.id}
        if how == "pull":
            return env | {"GITHUB_REF": "refs/pull/1/merge", "GITHUB_HEAD_REF": run.branch, "GITHUB_BASE_REF": "main"}
        if before := pushed_before(self.history, run):
            path = self.host.scratch / "event.json"
            path.write_text(json.dumps({"before": before.id, "forced": not run.commit.contains(before)}))
            env |= {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": str(path)}
        job = {"GITHUB_REPOSITORY": "test/shop", "GITHUB_SERVER_URL": "https://example.invalid", "GITHUB_RUN_ID": "1"}
        return env | job | {"GITHUB_REF": f"refs/heads/{run.branch}"}

    def upload(self, project, run, log, how):
        env = self._job(run, how) if how in ("ci", "pull") else {}
        self.clone.check_out(run.commit, None if env else run.branch, self.history.mains)
        args = ["--allow-empty", "--suite", run.suite, "-"]
        status, answer = self._racebook(project, "upload", *args, stdin=log, env=env)
        if status != EXIT_STATUSES.get(answer.get("verdict")):
            raise Broken(6, f"the upload exited {status} with {answer}")
        return answer

    def decide(self, project, branch, body, starts_file):
        """Returns whether it was done, the answer, and the baseline file's text if there is one."""
        self.clone.check_out(self.history.tip(branch), branch, self.history.mains)
        args = [*body.get("races", []), *([body["site"]] if "site" in body else [])]
        for key, option in (("run", "--run"), ("note", "--reason"), ("until", "--until")):
            args += [option, body[key]] if body.get(key) else []
        args += ["--prune"] * body.get("prune", 0) + ["--baseline", BASELINE] * starts_file
        status, answer = self._racebook(project, body["action"], *args)
        return status == 0, answer, self.clone.read_baseline_file()


@functools.lru_cache(4096)
def digest(text):
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


class Requests:
    """Holds the conversation of docs/api.md."""

    def __init__(self, host, history):
        self.host, self.history = host, history

    def close(self):
        pass

    def _converse(self, project, commit, envelope, parts, route, body):
        files = {path: text for path, text in files_of(commit.tree).items() if path != BASELINE}
        tree = "".join(f"file {digest(text)} {text.count(chr(10))} {path}\n" for path, text in files.items())
        parts = parts | {"tree": tree.encode()}
        if commit.tree[BASELINE]:
            parts["baseline"] = commit.tree[BASELINE].encode()
        envelope = envelope | {
            "format": 1,
            "base": "main",
            "commit": commit.id,
            "ancestors": [[each.id, *(parent.id for parent in each.parents)] for each in commit.log()],
            "parts": [{"type": kind, "size": len(part)} for kind, part in parts.items()],
        }
        bundle = b"".join([json.dumps(envelope).encode(), b"\n", *parts.values()])
        status, answer = self.host.request(project, "uploads", bundle)
        upload = f"uploads/{answer.get('upload')}"
        while "missing" in answer:
            for source in answer["missing"]["sources"]:
                self.host.request(project, f"sources/{source['hash']}", files[source["path"]].encode(), "PUT")
            status, answer = self.host.request(project, f"{upload}/{route}", body)
        return status, answer, upload

    def upload(self, project, run, log, how):
        envelope = {"suite": run.suite, "branch": run.branch, "allow_empty": True}
        envelope["pull_request"] = how in ("pull", "unpushed")
        before = pushed_before(self.history, run)
        if before and not run.commit.contains(before):
            envelope["previous_commit"] = before.id
        status, answer, upload = self._converse(project, run.commit, envelope, {"log": log}, "finish", {})
        if status != 200:
            raise Broken(6, f"the upload was refused with {status}: {answer}")
        return self.host.request(project, f"{upload}/result")[1]

    def mirror(self, project, commit):
        status, answer, _ = self._converse(project, commit, {}, {}, "mirror", {})
        if status != 200:
            raise Broken(7, f"the file was not mirrored: {answer}")

    def decide(self, project, branch, body, starts_file):
        commit = self.history.tip(branch)
        if body["action"] in FILE_ACTIONS and (starts_file or commit.tree[BASELINE]):
            status, answer, _ = self._converse(project, commit, {"branch": branch}, {}, "baseline", body)
        else:
            status, answer = self.host.request(project, "triage", body)
        return status == 200, answer, answer.get("baseline", commit.tree[BASELINE])
