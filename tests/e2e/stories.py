"""Replays the history of a project in tests/data through the client, and lists what it gets wrong."""

import csv
import gzip
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict, namedtuple
from pathlib import Path

from support import ROOT, Checkout, call

# scripts/record-logs names the folder of its new logs.
STORIES = Path(os.environ.get("RACEBOOK_STORIES", ROOT / "tests/data"))
BASELINE = "racebook.baseline"
REPORT_START = "WARNING: ThreadSanitizer: "
CPP_COMPILERS = {"gcc": "g++", "clang": "clang++"}

# `planted` holds the bugs that must fail the run. Without `has_lines`, a log cannot tell apart two
# races in functions of one name, so only its verdict is scored.
Step = namedtuple("Step", "name source branch adopts planted has_lines")


def read_table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Story:
    def __init__(self, name, name_column):
        self.folder = STORIES / name
        self.steps = [
            Step(
                name=row[name_column],
                source=row["source"],
                branch=row["branch"],
                adopts=row["expect"] == "-",
                planted=set(row["planted"].split()) - {"-"},
                has_lines=".clang." not in row[name_column],
            )
            for row in read_table(self.folder / "story.tsv")
        ]

    def commits(self, checkout):
        """Yields each step with the checkout at its commit. A new branch starts at main's tip."""
        tips = {}
        for step in self.steps:
            if tips:
                checkout.git("switch", *([step.branch] if step.branch in tips else ["-c", step.branch, "main"]))
            if tips.get(step.branch) != step.source:
                checkout.git("rm", "-rqf", "--ignore-unmatch", ".", f":!{BASELINE}")
                shutil.copytree(self.folder / "src" / step.source, checkout.root, dirs_exist_ok=True)
                checkout.commit()
                tips[step.branch] = step.source
            yield step


class StoredStory(Story):
    """A story whose logs were recorded."""

    def __init__(self, name):
        super().__init__(name, "log")
        self.bugs = defaultdict(list)
        for row in read_table(self.folder / "labels.tsv"):
            self.bugs[row["log"]].append(row["bug"])

    def labelled_log(self, step, checkout):
        return gzip.decompress((self.folder / "logs" / f"{step.name}.gz").read_bytes()), self.bugs[step.name]


class LiveStory(Story):
    """A story in C and C++, compiled and run at each step. Its program names the case that it is in."""

    def __init__(self, name, scratch):
        super().__init__(name, "build")
        self.program = scratch / f"{name}.exe"

    def labelled_log(self, step, checkout):
        compiler, level = step.name.split()
        sources = []
        for path in sorted(checkout.root.glob("src/*")):
            sources += ["-x", "c" if path.suffix == ".c" else "c++", path.relative_to(checkout.root)]
        flags = [level, "-g", "-fsanitize=thread", "-pthread", "-Iinclude", "-o", self.program]
        call(checkout.root, CPP_COMPILERS[compiler], *flags, *sources)
        env = checkout.env | {"TSAN_OPTIONS": "atexit_sleep_ms=0"}
        log = subprocess.run([self.program], env=env, stderr=subprocess.PIPE, text=True, timeout=120).stderr
        bugs, cases = [], re.split(r"^\[case\] (.*)\n", log, flags=re.MULTILINE)[1:]
        for bug, output in zip(cases[::2], cases[1::2]):
            if REPORT_START not in output:
                raise AssertionError(f"{step.name} {step.source}: ThreadSanitizer did not report {bug}\n{log}")
            bugs += [bug] * output.count(REPORT_START)
        return log.encode(), bugs


def upload(checkout, log):
    done = checkout.racebook("upload", "--json", "-", stdin=log, expect=None)
    if done.returncode not in (0, 66):
        raise AssertionError(f"the upload exited {done.returncode}: {done.stderr}")
    return done.returncode, json.loads(done.stdout)


def verdict_faults(step, bugs, exit_status, run):
    where = f"{step.source}, {step.name}"
    if len(run["reports"]) != len(bugs):
        return [f"{where}: {len(run['reports'])} reports read of {len(bugs)}"]
    if step.adopts:
        return []
    blamed = {bug for bug, report in zip(bugs, run["reports"]) if report["status"] in ("new", "regressed")}
    faults = [f"{where}: blamed the old bug {bug}" for bug in sorted(blamed - step.planted)]
    faults += [f"{where}: missed {bug}" for bug in sorted(step.planted - blamed)]
    if (exit_status, run["verdict"]) != ((66, "fail") if blamed else (0, "pass")):
        faults.append(f"{where}: exit {exit_status} and verdict {run['verdict']} with {len(blamed)} bugs blamed")
    return faults


def grouping_faults(sightings):
    """Each bug must be one race and each race one bug. A sighting is a bug, its race and a step."""
    races_of, bugs_of = defaultdict(dict), defaultdict(set)
    for label, race, step in sightings:
        bug = label.split("/")[0]  # BUG/SITE is a new site of an old bug.
        races_of[bug].setdefault(race, f"{step.source}, {step.name}")
        bugs_of[race].add(bug)
    faults = [f"{bug} is split at: {list(races.values())[1:]}" for bug, races in races_of.items() if len(races) > 1]
    return faults + [f"one race holds {sorted(bugs)}" for bugs in bugs_of.values() if len(bugs) > 1]


def replay(story, checkout):
    """Uploads every step to one store. Returns the faults in the verdicts and in the grouping."""
    faults, sightings = [], []
    for step in story.commits(checkout):
        log, bugs = story.labelled_log(step, checkout)
        exit_status, run = upload(checkout, log)
        faults += verdict_faults(step, bugs, exit_status, run)
        if step.has_lines:
            sightings += [(bug, report["race"], step) for bug, report in zip(bugs, run["reports"])]
        if step.adopts:
            checkout.racebook("accept")
    survivors = {race: checkout.json("show", race)["id"] for race in {race for _, race, _ in sightings}}
    return faults + grouping_faults((bug, survivors[race], step) for bug, race, step in sightings)


def replay_with_baseline_file(story, origin, twins=None):
    """Runs every step as a CI job with no server does: in a fresh shallow clone, with no data.

    The file is written at adoption and never refreshed. Returns the faults in the verdicts.
    `twins` maps a planted bug to an old one that the file cannot tell from it: one of them must fail.
    """
    faults, merged = [], set()
    for number, step in enumerate(story.commits(origin)):
        root = origin.root.parent / f"job-{number}" / origin.root.name
        origin.git("clone", "--depth", "1", "--branch", step.branch, origin.root.as_uri(), root)
        job = Checkout(root, origin.env)
        log, bugs = story.labelled_log(step, job)
        exit_status, run = upload(job, log)
        if step.source in merged:
            step = step._replace(planted=set())  # A revert: only a store remembers that a race was fixed.
        mirrored = step._replace(planted={(twins or {}).get(bug, bug) for bug in step.planted})
        faults += min((verdict_faults(each, bugs, exit_status, run) for each in (step, mirrored)), key=len)
        if step.branch == "main":
            merged.add(step.source)
        if step.adopts:
            job.racebook("accept", "--baseline", BASELINE)
            origin.commit({BASELINE: (root / BASELINE).read_text()})
    return faults
