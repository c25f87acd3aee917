"""Makes a history from a seed, and shrinks one that fails."""

import random
import re

from model.oracle import Broken
from model.program import STATES
from model.team import play

CLIENT_EVERY = 20
BRANCHES = ("one", "two")
SITES_IN = {"a": ["a"], "b": ["b1", "b2"], "c": ["c"], "d": ["d1"], "s": ["s"], "l": ["a", "c"]}
# Few races a history, so that its steps meet.
CASTS = ("a", "ab", "ac", "as", "asb", "acl", "acl", "bc", "ad", "asc")


class Author:
    """Writes a history as a series of episodes, each a few steps of ordinary work."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = self.random.choice(CASTS)
        self.has_file = self.chance(0.3)
        self.is_matrix = "d" in self.files or self.chance(0.15)
        self.steps = ["use-client"] if seed % CLIENT_EVERY == 0 else []
        if self.has_file and not self.steps and self.chance(0.5):
            self.say("use-local-data")

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def say(self, *words):
        self.steps.append(" ".join(str(word) for word in words if word))

    def file(self):
        return self.pick(self.files[0], *self.files)

    def site(self, file=None):
        return self.pick(*SITES_IN[file or self.file()])

    def branch(self):
        return self.pick("main", *BRANCHES)

    def where(self, branch=None):
        return f"--on={branch or self.branch()}" if self.chance(0.85 if self.has_file else 0.3) else ""

    def run(self, branch):
        self.say(
            "run",
            branch,
            self.pick("", "", "ci") if branch == "main" else self.pick("", "", "", "ci", "pull", "pull", "unpushed"),
            self.is_matrix and self.chance(0.6) and "--suite=slow",
            self.chance(0.15) and f"--miss={self.file()}",
            self.chance(0.04) and f"--flaw={self.pick('fatal', 'cut')}",
        )

    def perhaps_run(self, branch):
        if self.chance(0.8):
            self.run(branch)

    def land(self, branch):
        way = self.pick("squash", "squash", "pull", "pick", "rebase")
        if way == "rebase":
            self.say("rebase", branch)
        self.say(*{"squash": ["squash"], "pick": ["pick main"]}.get(way, ["pull main"]), branch)
        self.perhaps_run("main")

    def adopt(self):
        for file in self.files:
            if self.chance(0.9 if file == self.files[0] else 0.45):
                self.say("edit main", file, "racy")
        self.say("run main", self.is_matrix and "--suite=slow")
        if self.has_file:
            self.say("accept-run --on=main --file")
        elif self.chance(0.7):
            self.say("accept-run", self.where("main"))
        self.say("branch one")

    def add_race(self):
        branch = self.branch()
        if branch != "main" and self.chance(0.4):
            self.say("branch", branch, self.pick(0, 0, 1, 2))
        self.say("edit", branch, self.file(), "racy")
        self.run(branch)
        if self.chance(0.4):
            self.decide(branch)

    def fix(self):
        branch, file = self.branch(), self.file()
        if branch != "main" and self.chance(0.6):
            self.say("branch", branch)
        self.say("edit", branch, file, self.pick("atomic", "atomic", "locked", "empty"))
        self.perhaps_run(branch)
        by_hand = self.chance(0.7)
        if by_hand:
            self.resolve(branch, file)
        if branch != "main" and self.chance(0.8):
            self.land(branch)
        if not by_hand:
            self.say("run main --times=7", self.is_matrix and "--suite=slow")
        if self.has_file and self.chance(0.5):
            self.say("accept-run --prune --on=main")
        if self.chance(0.6):
            self.bring_back(file)

    def bring_back(self, file):
        branch = self.pick("main", "two", "two")
        if branch != "main":
            self.say("branch", branch)
        self.say("edit", branch, file, "racy")
        self.run(branch)
        if self.chance(0.4):
            for action in self.pick(["reopen"], ["ignore", "reopen"], ["accept", "unaccept"]):
                self.say(action, self.site(file), self.where(branch))
            self.run(branch)

    def resolve(self, branch, file=None):
        self.say("resolve", self.site(file), branch, self.pick("", "", "", "full", "short", "short", "blank"))

    def rewrite(self):
        branch = self.pick("main", self.branch())
        self.say(self.pick("revert", "reword", "rewind"), branch)
        self.perhaps_run(branch)

    def move_code(self):
        branch = self.pick(*BRANCHES)
        if self.chance(0.5):
            self.land(branch)
        else:
            self.say(self.pick(f"rebase {branch}", f"pull {branch} main", f"pick {branch} {self.branch()}"))
            self.perhaps_run(branch)

    def comment(self):
        branch = self.branch()
        self.say("comment", branch, self.pick("m", self.file()))
        self.say("run", branch, self.chance(0.5) and f"--miss={self.file()}")

    def run_again(self):
        self.say(self.pick("retry", f"retry {self.pick(1, 2, 4)}", f"run main --late={self.pick(1, 2)}"))

    def wait(self):
        self.say("wait", self.pick(1, 2, 3, 6))

    def use_file(self):
        branch = self.branch()
        self.say(self.pick("forget", f"delete-lines {branch} {self.file()}", f"accept-run --prune --on={branch}"))
        self.run(self.pick(branch, self.branch()))

    def decide(self, branch=None):
        site, where = self.site(), self.where(branch)
        ignore = f"ignore {site} {self.pick('', '', 2, 3, 5, 5, -1)}".strip()
        merge = f"merge {self.site(self.files[0])} {self.site(self.pick(*self.files[1:] or 'a'))}"
        decision, undo = self.pick(
            ("accept-run", "unaccept"),
            (f"accept-run {self.pick(1, 2, 3, 5)}", "unaccept"),
            (f"accept {site}", "unaccept"),
            (f"load-page {site}", "accept-page"),
            (ignore, "reopen"),
            (ignore, "wait"),
            (merge, "split"),
            (merge, "split"),
            ("resolve", "reopen"),
            (f"{self.pick('unaccept', 'reopen', 'split')} {site}", None),
        )
        if decision == "resolve":
            self.say("resolve", site, self.branch(), self.pick("", "short", "blank", "junk"))
        else:
            self.say(decision, undo != "accept-page" and where)
        if self.has_file and decision == ignore and not where:
            self.say("accept-run", self.where(branch))
        if undo == "accept-page" or undo and self.chance(0.5):
            if undo == "accept-page" or self.chance(0.4):
                self.episode()
            if undo == "wait":
                self.wait()
            else:
                self.say(undo, *([] if undo == "accept-page" else [site, where]))

    def churn(self):
        """Decisions about one race and edits of it, in no sensible order."""
        file = self.file()
        for _ in range(self.random.randint(3, 8)):
            branch, site = self.branch(), self.site(file)
            decisions = [f"{action} {site}" for action in ("accept", "unaccept", "ignore", "reopen", "split")]
            decisions += ["accept-run", f"ignore {site} 2", f"merge {site} {self.site()}"]
            self.say(
                self.pick(
                    f"{self.pick(*decisions)} {self.where(branch)}".strip(),
                    f"{self.pick(*decisions)} {self.where(branch)}".strip(),
                    f"resolve {site} {branch} {self.pick('client', 'full', 'blank')}",
                    f"edit {branch} {file} {self.pick('racy', *STATES)}",
                    self.pick("wait 2", f"note {site}", f"edit-ignore {site} {self.pick(2, 9)}", "regroup"),
                )
            )
            if self.chance(0.6):
                self.run(branch)

    def episode(self):
        weights = {
            self.add_race: 4,
            self.fix: 3,
            self.rewrite: 2,
            self.move_code: 2,
            self.comment: 1,
            self.run_again: 1,
            self.wait: 0.5,
            self.use_file: 2 * self.has_file,
            self.decide: 7,
            self.churn: 3,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()

    def write(self):
        self.adopt()
        for _ in range(self.random.randint(5, 12)):
            self.episode()
        for branch in self.random.sample(["main", *BRANCHES], 3):
            self.say("run", branch, self.is_matrix and "--suite=slow")
        return self.steps


def history(seed):
    return Author(seed).write()


def steps_of(text):
    return [step.strip() for step in re.split("[;\n]", text) if step.strip()]


def breach(host, steps, tally=None):
    try:
        play(host, steps, tally)
    except Broken as broken:
        return broken
    return None


def shrink(host, steps, broken):
    """Drops steps, and then options, for as long as the same promise breaks."""
    steps = steps[: broken.step_count]

    def attempt(shorter):
        nonlocal steps, broken
        found = breach(host, shorter)
        if found and found.promise == broken.promise:
            steps, broken = shorter[: found.step_count], found

    for size in (4, 1, 1):
        for end in range(len(steps) - 1, 0, -size):
            if end < len(steps):
                attempt(steps[: max(end - size, 0)] + steps[end:])
    for index, step in reversed(list(enumerate(steps))):
        for option in (word for word in step.split() if word.startswith("--") or word in ("ci", "pull")):
            if index < len(steps):
                attempt([*steps[:index], steps[index].replace(f" {option}", ""), *steps[index + 1 :]])
    return steps, broken


def describe(name, steps, broken):
    return f"{name} breaks {broken}\n    {'; '.join(steps)}".strip()
