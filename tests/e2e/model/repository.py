"""A history of commits and branches, and its copy in a real git repository."""

import functools
import hashlib
import zlib

from model.program import BASELINE, FIRST_TREE, files_of
from support import call


def git_object(kind, body):
    """Its id and its bytes."""
    data = f"{kind} {len(body)}\0".encode() + body
    return hashlib.sha1(data).hexdigest(), data


class Commit:
    def __init__(self, number, tree, parents):
        self.number, self.tree, self.parents = number, tree, parents
        self.ancestors = {self}.union(*(parent.ancestors for parent in parents))

    @functools.cached_property
    def objects(self):
        """Git's objects for its files, its tree and, last, itself."""
        blobs = {path: git_object("blob", text.encode()) for path, text in sorted(files_of(self.tree).items())}
        entries = (f"100644 {path}\0".encode() + bytes.fromhex(blob[0]) for path, blob in blobs.items())
        tree = git_object("tree", b"".join(entries))
        who = f"test <test@example.invalid> {1_700_000_000 + self.number} +0000"
        lines = [f"tree {tree[0]}", *(f"parent {parent.id}" for parent in self.parents)]
        lines += [f"author {who}", f"committer {who}", "", "change", ""]
        return [*blobs.values(), tree, git_object("commit", "\n".join(lines).encode())]

    @property
    def id(self):
        return self.objects[-1][0]

    def log(self):
        return sorted(self.ancestors, key=lambda commit: -commit.number)

    def contains(self, other):
        return other in self.ancestors


def apply_change(tree, before, after):
    """A three-way merge, in which the change wins every conflict."""
    return tree | {key: value for key, value in after.items() if value != before[key]}


class History:
    """Each public method is a step. One that makes no sense at its point does nothing."""

    def __init__(self):
        self.count = 0
        self.tips = {"main": self._commit(FIRST_TREE)}
        self.mains = [self.tips["main"]]  # Each tip that was pushed.

    def _commit(self, tree, *parents):
        self.count += 1
        return Commit(self.count, tree, parents)

    def _move(self, branch, commit):
        if branch == "main":
            self.mains.append(commit)
        self.tips[branch] = commit

    def _add(self, branch, tree, *other_parents):
        self._move(branch, self._commit(tree, self.tip(branch), *other_parents))

    def _merged_tree(self, branch, other):
        ours, theirs = self.tip(branch), self.tip(other)
        base = max(ours.ancestors & theirs.ancestors, key=lambda commit: commit.number)
        return apply_change(ours.tree, base.tree, theirs.tree)

    def tip(self, branch):
        """A branch starts at main's tip when it is first named."""
        return self.tips.setdefault(branch, self.tips["main"])

    def trial_merge(self, branch):
        """The commit that a forge makes to test a pull request."""
        return self._commit(self._merged_tree("main", branch), self.tip("main"), self.tip(branch))

    def commit_baseline_file(self, branch, text):
        self._add(branch, self.tip(branch).tree | {BASELINE: text})

    def branch(self, branch, back="0"):
        start = self.tips["main"]
        for _ in range(int(back)):
            start = (start.parents or [start])[0]
        self.tips[branch] = start

    def edit(self, branch, file, state):
        self._add(branch, self.tip(branch).tree | {file: state})

    def comment(self, branch, file):
        tree = self.tip(branch).tree
        self._add(branch, tree | {f"{file}#": tree[f"{file}#"] + 1})

    def pull(self, branch, other):
        if not self.tip(branch).contains(self.tip(other)):
            self._add(branch, self._merged_tree(branch, other), self.tip(other))

    def squash(self, other):
        self._add("main", self._merged_tree("main", other))

    def pick(self, branch, other):
        picked = self.tip(other)
        if picked.parents:
            self._add(branch, apply_change(self.tip(branch).tree, picked.parents[0].tree, picked.tree))

    def rebase(self, branch):
        own = [commit for commit in reversed(self.tip(branch).log()) if not self.tips["main"].contains(commit)]
        self.tips[branch] = self.tips["main"]
        for commit in own:
            if len(commit.parents) == 1:
                self._add(branch, apply_change(self.tip(branch).tree, commit.parents[0].tree, commit.tree))

    def revert(self, branch):
        if self.tip(branch).parents:
            self._add(branch, self.tip(branch).parents[0].tree)

    def reword(self, branch):
        tip = self.tip(branch)
        if tip.parents:
            self._move(branch, self._commit(tip.tree, *tip.parents))

    def rewind(self, branch):
        if self.tip(branch).parents:
            self._move(branch, self.tip(branch).parents[0])


class Clone:
    """Writes objects and references itself, so that a checkout costs one process however many commits are new."""

    def __init__(self, root, env):
        self.root, self.env, self.stored, self.tree = root, env, set(), None
        self._write("HEAD", "ref: refs/heads/main")
        self._write("config", '[remote "origin"]\nurl = https://example.invalid/shop.git\n[user]\nname = test')
        self._write("refs/remotes/origin/HEAD", "ref: refs/remotes/origin/main")

    def _write(self, name, content):
        path = self.root / ".git" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else f"{content}\n".encode())

    def _store(self, commit):
        for name, data in (each for ancestor in commit.ancestors for each in ancestor.objects):
            if name not in self.stored:
                self._write(f"objects/{name[:2]}/{name[2:]}", zlib.compress(data, 1))
                self.stored.add(name)

    def check_out(self, commit, branch, pushes):
        """Without a branch, HEAD is detached. `pushes` are the tips that the remote's main has had."""
        for each in (commit, *pushes[-2:]):
            self._store(each)
        ids = [each.id for each in pushes[-2:]]
        moves = (f"{old} {new} test <test@example.invalid> 1 +0000\tfetch" for old, new in zip(["0" * 40, *ids], ids))
        self._write("logs/refs/remotes/origin/main", "\n".join(moves))  # It tells a force-push.
        self._write("refs/remotes/origin/main", ids[-1])
        self._write("refs/heads/main", ids[-1])
        if branch:
            self._write(f"refs/heads/{branch}", commit.id)
        self._write("HEAD", f"ref: refs/heads/{branch}" if branch else commit.id)
        if commit.tree != self.tree or commit.tree[BASELINE] != self.read_baseline_file():
            (self.root / BASELINE).unlink(missing_ok=True)
            call(self.root, "git", "read-tree", "--reset", "-u", "HEAD", env=self.env)
            self.tree = commit.tree

    def read_baseline_file(self):
        path = self.root / BASELINE
        return path.read_text() if path.exists() else None
