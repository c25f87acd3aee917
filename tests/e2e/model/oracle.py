"""What the gate's promises demand of each verdict, worked out from the history and the decisions alone.

Facts have three values, since the promises leave some cases open. With NO < MAYBE < YES, `min` is
"and" and `max` is "or". A verdict is wrong only if it contradicts a YES or a NO.

A decision covers items: sites, and the reports that connect two of them.
"""

import math
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field, replace

from model.program import BASELINE, REPORTS, SITES, has_line, same_files

NO, MAYBE, YES = 0, 1, 2
FOR_EVER = math.inf
FAILING = ("new", "regressed")

Ignore = namedtuple("Ignore", "until reason time")
Acceptance = namedtuple("Acceptance", "value time")


class Broken(AssertionError):
    def __init__(self, promise, text):
        super().__init__(f"promise {promise}: {text}")
        self.promise = promise


def sure(condition):
    return YES if condition else NO


def negate(value):
    return YES - value


def agreed(values):
    values = set(values)
    return values.pop() if len(values) == 1 else MAYBE


def items_of(report):
    return [*report.sites, report] if len(report.sites) > 1 else list(report.sites)


def reports_at(sites):
    return [report for report in REPORTS.values() if set(report.sites) & set(sites)]


def is_free_of(tree, sites):
    return not any(report.can_show(tree) for report in reports_at(sites))


def code_of(commit):
    return tuple((commit.tree | {BASELINE: None}).values())


def ever_mended(commit, sites):
    """Whether the commit's history has any change that could be a fix of these sites."""
    files = {file for report in reports_at(sites) for file in report.needs}
    return any(
        each.tree[file] in ("atomic", "locked")
        or (each.tree[file] == "empty" and any(parent.tree[file] != "empty" for parent in each.parents))
        for each in commit.ancestors
        for file in files
    )


@dataclass
class Run:
    commit: object
    branch: str
    suite: str
    reports: list
    is_baseline: bool = False
    is_tip: bool = False  # A complete baseline run of main's present tip, with a log of its own.
    is_counted: bool = False  # Towards rates and misses: the same, unless a force-push has gone back to it.
    is_unpushed: bool = False
    push: int = 0  # Which of main's pushes a baseline run is for.
    time: int = 0
    statuses: dict = field(default_factory=dict)
    on_baseline: dict = field(default_factory=dict)  # For each item, when the run was judged.


@dataclass
class Fix:
    """One site's share of a race's fix."""

    sites: frozenset
    time: int
    by_hand: bool
    named: object  # The commit that `resolve` was given, if any.
    proofs: set  # Commits that have the fix for certain.
    candidates: set  # Commits that may be taken to have it.
    holds: int = YES
    ended_by: tuple = None  # The time of the accept that ended it, and how far it held until then.

    def is_in(self, commit):
        if commit.ancestors & self.proofs:
            return YES
        is_reworded = self.named and any(each.tree == self.named.tree for each in commit.ancestors)
        return MAYBE if is_reworded or commit.ancestors & self.candidates or ever_mended(commit, self.sites) else NO


class Oracle:
    def __init__(self, history):
        self.history = history
        self.time = self.day = 0
        self.runs = []
        self.accepts = defaultdict(list)  # By item, as are the ignores.
        self.ignores = {}
        self.unsure_ignores = defaultdict(set)  # By item, further dates that it may be ignored until.
        self.ended_ignores = defaultdict(set)  # The dates of those that a resolve ended, and others have replaced.
        self.fixes = defaultdict(list)  # By site, the latest last.
        self.vouched_trees = []  # Code in which a rare side may pass.
        self.baseline_tips = []  # Each commit that the server has reason to take for main's tip.
        self.steady = set()  # Reports that the baseline showed, in code that it has had ever since.
        self.misses = Counter()  # By site and suite, since the race left main's code.
        self.failures = {}
        self.is_merged = False  # The races that the report "l" connects.

    def tick(self, sites=()):
        """Begins an event. One that concerns a site may restart the count of its misses."""
        self.time += 1
        self.misses = Counter({key: count for key, count in self.misses.items() if key[0] not in sites})
        return self.time

    # What is known

    def accepted(self, item):
        return max((each.value for each in self.accepts[item]), default=NO)

    def is_resolved_since(self, item, ignore):
        sites = [item] if item in SITES else item.sites
        return any(fix.by_hand and fix.time > ignore.time for site in sites for fix in self.fixes[site])

    def ignored(self, item):
        ignore = self.ignores.get(item)
        if ignore and ignore.until > self.day and not self.is_resolved_since(item, ignore):
            return MAYBE if item in self.unsure_ignores else YES
        return MAYBE if self.ignore_dates(item) else NO

    def ignore_dates(self, item):
        dates = self.unsure_ignores.get(item, set()) | {each.until for each in [self.ignores.get(item)] if each}
        return {date for date in dates if date > self.day}

    def sightings(self, report):
        return [run for run in self.runs if run.is_baseline and report in run.reports]

    def on_baseline(self, item):
        """Promise 4."""
        values = [NO]
        for report in reports_at([item]) if item in SITES else [item]:
            if not self.sightings(report):
                continue
            lines = [item] if item in SITES else [*report.sites, *(["l"] if report.name == "l" else [])]
            tips = [commit.tree for commit in (*self.baseline_tips, self.history.tip("main"))]
            if report in self.steady and all(report.can_show(tree) for tree in tips):
                shown = self.sightings(report)[-1].commit.tree
                # Of a connection, no line says whether an edit has ended it.
                is_plain = item != REPORTS["l"] or all(same_files(shown, tree, report.stack_files) for tree in tips)
                values.append(YES if is_plain else MAYBE)
            elif any(all(has_line(tree, line) for line in lines) for tree in tips):
                values.append(MAYBE)
        return max(values)

    def on_baseline_for(self, run, item):
        if run.is_baseline or run.commit.tree[BASELINE]:
            return NO
        return min(self.on_baseline(item), MAYBE if run.is_unpushed else YES)

    def decided(self, item, file):
        return sure(file.knows(item, self.day)) if file else max(self.accepted(item), self.ignored(item))

    def is_old_code(self, run, report):
        tree, files = run.commit.tree, report.stack_files
        # A branch adds nothing if each file is as the baseline has had it, where the branch left it or since.
        mains = [each.commit.tree for each in self.runs if each.is_baseline > run.is_baseline]
        if all(any(same_files(main, tree, file) for main in mains) for file in files):
            return True
        return any(same_files(each, tree, files) for each in self.vouched_trees)

    def is_new(self, run, report, file):
        known = [max(self.decided(item, file), self.on_baseline_for(run, item)) for item in items_of(report)]
        if len(known) == 1 or report.name == "d":
            return negate(agreed(known))
        *sites, connection = known
        # One of its sites shows in no other report, or a person has said that the two are one race.
        if report.name != "l" or self.is_merged:
            connection = max(connection, min(*sites, MAYBE))
        rare = min(max(sites), MAYBE) if self.is_old_code(run, report) else NO
        return negate(max(min(*sites, connection), rare))

    def regresses(self, run, site, file):
        """Promise 5."""
        fixes, values = self.fixes[site], [NO]
        for fix in fixes:
            # The baseline's regression fails there and in nobody else's pull request.
            is_back = any(
                each.time > fix.time and each.is_tip and fix.is_in(each.commit) == YES
                for report in reports_at([site])
                if report in self.steady
                for each in self.sightings(report)[-1:]
            )
            may_be_back = any(self.has_regressed(fix, each, True) for each in fix.sites)
            excused = min(self.on_baseline_for(run, site), YES if is_back else MAYBE if may_be_back else NO)
            if file and may_be_back and not run.is_baseline:  # The data excuses it, if the file lists it.
                excused = MAYBE
            # An ignore from before a resolve has ended.
            ignored = self.ignored(site) if self.ignored(site) == YES or site in self.unsure_ignores else NO
            if file:  # One that only the data has makes nothing known, but may excuse a regression.
                ignored = max(sure(file.ignores(site, self.day)), min(ignored, MAYBE))
            certainty = YES if fix is fixes[-1] else MAYBE  # See check_retry.
            values.append(min(fix.holds, fix.is_in(run.commit), negate(excused), negate(ignored), certainty))
        return max(values)

    # Runs

    def check_report(self, run, report, status, file):
        """Returns what the promises demanded, in words."""
        new = self.is_new(run, report, file)
        regressed = max(self.regresses(run, site, file) for site in report.sites)
        said = f"{report} is {status}"
        if status not in FAILING and new == YES:
            was_shown = not run.is_baseline and any(self.sightings(each) for each in reports_at(report.sites))
            raise Broken(7 if file else 4 if was_shown else 1, f"{said}, though nothing makes it known")
        if status not in FAILING and regressed == YES:
            raise Broken(5, f"{said}, though this code has had its fix")
        if status == "regressed" and regressed == NO:
            raise Broken(5, f"{said}, though no fix stands against this code")
        if status == "new" and new == NO:
            is_decided = all(self.decided(item, file) for item in items_of(report))
            raise Broken(7 if file else 3 if is_decided else 4, f"{said}, though it is known")
        ignored = [sure(file.ignores(site, self.day)) if file else self.ignored(site) for site in report.sites]
        if status == "ignored" and max(ignored) == NO or status == "known" and min(ignored) == YES and new == NO:
            raise Broken(3, f"{said}, against what was ignored")
        self.check_retry(run, report, status, file)
        if YES in (new, regressed):
            return "had to fail" if new == YES else "had to regress"
        return "were open" if MAYBE in (new, regressed) else "had to pass"

    def check_retry(self, run, report, status, file):
        """Promise 1, also where the first verdict was open: what failed fails until something about it changes."""
        items = items_of(report)
        # A decision commits the file. Only a regression depends on the commit as well as on its code.
        code = code_of(run.commit) if file and not self.fixes_at(report.sites) else run.commit
        key = (run.branch, run.is_unpushed, code, report)
        sees_baseline = not run.is_baseline and (not file or bool(self.fixes_at(report.sites)))
        grounds = (
            [(self.accepts[item][-1:], self.ignored(item), file and self.decided(item, file)) for item in items],
            sees_baseline and sum(each.is_baseline for each in self.runs),
            file and [sorted(file.sites)] if file and self.fixes_at(report.sites) else None,
            # A second fix takes the place of the first, or each branch from between the two would be blamed.
            [self.fixes[site][-1].time for site in report.sites if len(self.fixes[site]) > 1],
        )
        if status in FAILING:
            self.failures[key] = grounds
        elif self.failures.get(key) == grounds:
            raise Broken(1, f"{report} is {status}, though it failed in this code and nobody has decided about it")

    def forget_failures(self, sites):
        self.failures = {key: value for key, value in self.failures.items() if not set(key[-1].sites) & set(sites)}

    def fixes_at(self, sites):
        return [fix for site in sites for fix in self.fixes[site]]

    def judge(self, run, file, tally):
        run.time = self.tick()
        for report in run.reports:
            tally[self.check_report(run, report, run.statuses[report], file)] += 1
            run.on_baseline |= {item: self.on_baseline_for(run, item) for item in items_of(report)}
        earlier = [each.commit for each in self.runs if each.is_baseline]
        is_ahead = all(run.commit.contains(each) for each in earlier[-1:])
        is_older = any(each.contains(run.commit) and each is not run.commit for each in earlier)
        run.is_counted = run.is_tip and not is_older and (is_ahead or run.commit not in earlier)
        self.runs.append(run)
        if run.is_baseline:
            self.note_baseline_run(run)

    def note_baseline_run(self, run):
        tree = run.commit.tree
        earlier = [each.commit for each in self.runs[:-1] if each.is_baseline and each.suite == run.suite][-1:]
        self.baseline_tips = [run.commit] if run.is_tip else [*self.baseline_tips, run.commit]
        self.steady = {report for report in self.steady if report.can_show(tree)}
        self.steady |= set(run.reports if run.is_tip else ())
        for site in SITES:
            is_back = has_line(tree, site) and not all(has_line(each.tree, site) for each in earlier)
            if not is_free_of(tree, [site]) or not run.is_counted or is_back:  # Its removal was not the fix.
                self.tick([site])
            # The count starts at a change of the race's code, and after a decision at the next one.
            files = {file for report in reports_at([site]) if self.sightings(report) for file in report.stack_files}
            is_begun = self.misses[site, run.suite] or any(not same_files(each.tree, tree, files) for each in earlier)
            if is_free_of(tree, [site]) and run.is_counted and is_begun:
                self.misses[site, run.suite] += 1
        for fix in self.fixes_at(SITES):
            was_on_baseline = any(each.is_baseline and fix.is_in(each.commit) for each in self.runs[:-1])
            if was_on_baseline and fix.is_in(run.commit) != YES and run.is_tip and self.was_rewritten(run):
                fix.holds = min(fix.holds, MAYBE)  # The fix may have been force-pushed away.
            self.look_for_fix(fix, run)

    def was_rewritten(self, run):
        return any(each.is_baseline and not run.commit.contains(each.commit) for each in self.runs)

    def look_for_fix(self, fix, run):
        """A baseline commit can have the fix under another id."""
        commit, files = run.commit, {file for report in reports_at(fix.sites) for file in report.stack_files}
        shown_at = [each.commit for report in reports_at(fix.sites) for each in self.sightings(report)]
        if fix.named and same_files(fix.named.tree, commit.tree, files):
            fix.candidates.add(commit)
        if any(each.contains(commit) for each in shown_at):
            return
        fix.candidates.add(commit)
        if not run.is_tip or not is_free_of(commit.tree, fix.sites) or not ever_mended(commit, fix.sites):
            return
        racy = [each for each in self.runs if each.time < fix.time and set(each.reports) & set(reports_at(fix.sites))]
        if any(each.commit.contains(commit) for each in racy):  # Code from before the race looks like fixed code.
            return
        if fix.named and fix.named.contains(commit):  # The person has said that the fix comes later.
            return
        lines_left = not any(has_line(commit.tree, site) for site in fix.sites)
        was_run = any(each.commit is fix.named for each in self.runs)
        # Where a run has shown what the fix is, another edit that hides the race need not be taken for it.
        is_copy = was_run and same_files(fix.named.tree, commit.tree, files)
        is_alike = not was_run or all(fix.named.tree[file] == commit.tree[file] for file in files)
        if is_copy or lines_left and is_alike and (not fix.named or is_free_of(fix.named.tree, fix.sites)):
            fix.proofs.add(commit)

    def add_fix(self, sites, by_hand, named, proofs):
        time = self.tick(sites)
        for site in sites:
            fix = Fix(frozenset(sites), time, by_hand, named, set(proofs), set())
            self.fixes[site].append(fix)
            for run in self.runs:
                if run.is_baseline and run.commit in self.baseline_tips:
                    self.look_for_fix(fix, replace(run, is_tip=run.is_tip and len(self.baseline_tips) == 1))

    def is_fixed(self, site):
        """Whether a fix stands that the baseline has not shown to be undone."""
        return any(fix.holds and not self.has_regressed(fix, site, True) for fix in self.fixes[site][-1:])

    def has_regressed(self, fix, site, on_baseline=False):
        return any(
            run.time > fix.time and run.is_baseline >= on_baseline and fix.is_in(run.commit)
            for run in self.runs
            for report in run.reports
            if site in report.sites
        )

    def has_surely_regressed(self, fix, site):
        """Then no reopen may undo the fix (promise 1), unless its own commit has shown that it never was one."""
        if fix.by_hand and any(run.reports and fix.named in (None, run.commit) for run in self.runs):
            return False
        runs = [run for run in self.runs if set(run.reports) & set(reports_at([site]))]
        return any(run.time > fix.time and fix.is_in(run.commit) == YES for run in runs)

    def misses_needed(self, sites, suite):
        """From docs/grouping.md, with the lowest rate that the runs allow."""
        runs = [run for run in self.runs if run.is_baseline and run.suite == suite]
        shown = [run for run in runs if any(set(report.sites) & sites for report in run.reports)]
        if not shown:
            return 0
        misses = min(self.misses[site, suite] for site in sites)
        rate = (sum(run.is_counted for run in shown) + 1) / (len(runs) - misses + 2)
        return math.floor(math.log(0.001) / math.log(1 - rate) + 1e-9) + 1

    def check_state(self, sites, state, run):
        """After a baseline run, takes note of a race that has been found fixed, and checks that it may be."""
        shown = [each for report in reports_at(sites) for each in self.sightings(report)]
        if state == "fixed" and not any(self.is_fixed(site) for site in sites):
            last = max((each.time for each in shown if each.is_tip), default=0)
            since = [each for each in self.runs if each.is_baseline and each.time > last]
            files = {file for report in reports_at(sites) for file in report.stack_files}
            is_changed = any(not same_files(a.commit.tree, b.commit.tree, files) for a in shown for b in since)
            if len(since) >= 3 and is_changed:
                self.add_fix(sites, False, None, [run.commit] if is_free_of(run.commit.tree, sites) else [])
                if not is_free_of(run.commit.tree, sites):  # Bad luck passes for a fix, at any of these commits.
                    for site in sites:
                        self.fixes[site][-1].candidates |= {each.commit for each in since}
            elif not self.fixes_at(sites):
                raise Broken(5, f"{sorted(sites)} is fixed, with no change and misses on the baseline")
        # A race whose return was accepted on a branch is open, though the baseline has yet to show it again.
        is_awaited = any(fix.ended_by for fix in self.fixes_at(sites) if fix.time > max([0, *(r.time for r in shown)]))
        if state == "open" and not is_awaited and any(each.is_tip for each in shown):
            needed = {each.suite: self.misses_needed(sites, each.suite) for each in shown}
            if all(self.misses[site, suite] >= count for site in sites for suite, count in needed.items()):
                raise Broken(5, f"{sorted(sites)} is still open, after a fix and enough misses")

    # Decisions

    def cover(self, item, value):
        if value:
            self.accepts[item].append(Acceptance(value, self.time))

    def end_fix(self, fix, certainty):
        if certainty and fix.holds:
            fix.ended_by = (self.time, fix.holds)
            fix.holds = min(fix.holds, negate(certainty))
            self.forget_failures(fix.sites)

    def other_sides(self, run, sites):
        """For adoption, a wholly new race brings along what failed other runs of the same code (docs/decisions.md)."""
        if any(self.accepted(site) == YES for site in sites):
            return []
        runs = [each for each in self.runs if code_of(each.commit) == code_of(run.commit)]
        failed = {report for each in runs for report, status in each.statuses.items() if status in FAILING}
        return [item for report in failed if set(report.sites) <= sites for item in items_of(report)]

    def accept_run(self, run, race_of, is_into_file):
        """Promise 2. Returns how surely each item was asked for. `race_of` gives all sites of a site's race."""
        self.tick(SITES)
        asked = defaultdict(int)
        for report, status in run.statuses.items():
            if status == "known" and is_into_file and not run.commit.tree[BASELINE]:
                # The data let it pass, and the file is to take the data's place.
                asked |= {item: max(asked[item], MAYBE) for item in items_of(report)}
            if status not in FAILING:
                # A rare side passes, but nobody had accepted it.
                if status == "known" and len(report.sites) > 1 and self.is_old_code(run, report):
                    for item in items_of(report):
                        if not self.ignored(item) and run.on_baseline[item] != YES:
                            asked[item] = max(asked[item], MAYBE)
                continue
            is_fixed_since = any(fix.holds and fix.time > run.time for fix in self.fixes_at(report.sites))
            for item in items_of(report):
                is_open = is_fixed_since or run.on_baseline[item]
                asked[item] = max(asked[item], min(negate(self.ignored(item)), MAYBE if is_open else YES))
            for item in self.other_sides(run, race_of[report.sites[0]]):
                asked[item] = max(asked[item], min(negate(self.ignored(item)), MAYBE))
            is_ignored = max(self.ignored(site) for site in report.sites)
            for site in set().union(*(race_of[site] for site in report.sites)):
                for fix in self.fixes[site]:
                    is_plain = site in report.sites and fix.time < run.time and not is_ignored
                    self.end_fix(fix, min(fix.is_in(run.commit), YES if is_plain else MAYBE))
        for item, value in asked.items():
            self.cover(item, value)
        if any(asked.values()):
            self.vouched_trees.append(run.commit.tree)
        return asked

    def vouch_for(self, sites, seen_at=None):
        runs = [run for run in self.runs if run.time <= (seen_at or self.time)]
        self.vouched_trees += [run.commit.tree for run in runs if set(run.reports) & set(reports_at(sites))]

    def accept_race(self, items, seen_at=None):
        """`items` are those that the race had when its author looked, at the time `seen_at`."""
        sites = [item for item in items if item in SITES]
        self.tick(sites)
        fixes = [(site, fix) for site in sites for fix in self.fixes[site] if fix.holds]
        asked = {item: min(negate(self.ignored(item)), MAYBE if fixes else YES) for item in items}
        regressions = [
            (run, site)
            for run in self.runs
            for report, status in run.statuses.items()
            for site in report.sites
            if status in FAILING and run.time <= (seen_at or self.time)
        ]
        for site, fix in fixes:
            is_plain = not self.ignored(site) and fix is self.fixes[site][-1]
            seen = [fix.is_in(run.commit) for run, each in regressions if each == site and run.time > fix.time]
            may_end = any(self.has_regressed(other, each) for each, other in fixes)
            self.end_fix(fix, YES if is_plain and YES in seen else MAYBE if may_end else NO)
        for item, value in asked.items():
            self.cover(item, value)
        self.vouch_for(sites, seen_at)
        return asked

    def unaccept(self, items, is_in_file):
        sites = [item for item in items if item in SITES]
        self.tick(sites)
        last = max((each.time for item in items for each in self.accepts[item]), default=0)
        ended = [fix for fix in self.fixes_at(sites) if fix.ended_by]
        # A site whose regression was accepted loses only that, but for a file, which cannot tell a regression.
        keeps = defaultdict(int)
        for site in () if is_in_file else sites:
            for fix in (fix for fix in self.fixes[site] if fix.ended_by):
                is_plain = fix.ended_by == (last, YES) and not fix.holds and fix is self.fixes[site][-1]
                keeps[site] = max(keeps[site], YES if is_plain else MAYBE)
        for item in items:
            own = [item] if item in SITES else [site for site in item.sites if site in sites]
            kept = min((keeps[site] for site in own), default=NO)
            earlier = [each for each in self.accepts[item] if kept and (each.time < last or kept == MAYBE)]
            self.accepts[item] = [Acceptance(min(each.value, kept), each.time) for each in earlier]
        for fix in ended:
            time, held = fix.ended_by
            fix.holds, fix.ended_by = held if time == last else min(held, MAYBE), None

    def ignore(self, items, until, reason):
        sites = [item for item in items if item in SITES]
        time = self.tick(sites)
        for item in items:
            if self.ignored(item) == MAYBE:
                self.ended_ignores[item] |= self.ignore_dates(item)
        self.ignores |= dict.fromkeys(items, Ignore(until, reason, time))
        for item in items:
            self.unsure_ignores.pop(item, None)
        self.vouch_for(sites)

    def edit_ignore(self, items, until, reason):
        self.tick([item for item in items if item in SITES])
        for item in items:
            if self.ignored(item) == YES:
                self.ignores[item] = self.ignores[item]._replace(until=until, reason=reason)
            elif self.ignored(item):
                self.unsure_ignores[item].add(until)

    def resolve(self, sites, commit, is_passed_over):
        """A race that is fixed already may keep its earlier fix, if the answer says so."""
        standing = {site: any(fix.holds for fix in self.fixes[site]) for site in sites}
        if is_passed_over and not all(standing.values()):
            raise Broken(6, "resolve passed over a race that has no fix")
        if is_passed_over:
            return
        kept = {site for site in sites if standing[site] and len({self.fix_time(each) for each in sites}) > 1}
        self.add_fix(sites, True, commit, [commit] if commit else [])
        for site in () if commit else sites:  # A blank means the tip, even one that a force-push has moved back.
            self.fixes[site][-1].candidates |= {tip for tip in self.baseline_tips if is_free_of(tip.tree, sites)}
        for site in kept:  # The answer does not say which part of the race it is about.
            self.fixes[site][-1].holds = MAYBE

    def fix_time(self, site):
        return next((fix.time for fix in self.fixes[site][-1:] if fix.holds), None)

    def may_be_pruned(self, sites, tree):
        """Whether anything speaks for a fix of the file's race that has these sites."""
        files = {file for report in reports_at(sites) for file in report.stack_files}
        misses = [
            run
            for run in self.runs
            if same_files(run.commit.tree, tree, files) and not set(run.reports) & set(reports_at(sites))
        ]
        return not all(has_line(tree, site) for site in sites) or len(misses) >= 3 or self.fixes_at(sites)

    def regroup(self, races):
        """After a merge or a split that has left these sets of sites."""
        self.tick(set().union(*races))
        link = REPORTS["l"]
        is_undecided = any(link in run.reports for run in self.runs) and not self.decided(link, None)
        if any(set(link.sites) & sites for sites in races):
            is_one = any(set(link.sites) <= sites for sites in races)
            self.is_merged = is_one and (self.is_merged or not is_undecided)

    def mirror(self, file):
        """The data follows the file. With a file in the checkout, no verdict depends on how far it does."""
        self.tick(SITES)
        for item in (*SITES, *REPORTS.values()):
            sites = [item] if item in SITES else item.sites
            if self.accepted(item) != sure(all(file.accepts(site) for site in sites)) or item not in SITES:
                is_open = self.accepted(item) or all(file.accepts(site) for site in sites)
                self.accepts[item] = [Acceptance(MAYBE, self.time)] if is_open else []
            dates = {file.ignored_until(site, self.day) for site in sites}
            if dates != (self.ignore_dates(item) or {None}):
                self.unsure_ignores[item] |= dates - {None}

    def reopen(self, items, is_listed_as_ignored):
        """Promise 3: takes back the race's latest ignore or fix. Lists show an ended ignore until the next upkeep."""
        sites = [item for item in items if item in SITES]
        self.tick(sites)
        ignored = {item: self.ignored(item) for item in items}
        may_be_ignored = any(ignored[item] == YES or ignored[item] and item in self.unsure_ignores for item in items)
        for item in items:
            if ignored[item] == YES:
                del self.ignores[item]
            elif self.ended_ignores[item]:
                self.unsure_ignores[item] |= self.ended_ignores[item]
        for site in sites:
            if ignored[site] == YES or not self.fixes[site]:
                continue
            fix = self.fixes[site][-1]
            has_regressed = any(self.has_regressed(fix, each) for each in fix.sites)
            if site in self.ignores and any(self.has_regressed(each, site) for each in self.fixes[site]):
                # Promise 3 would bring back the ignore that a resolve ended, and promise 1 forbids it.
                self.unsure_ignores.setdefault(site, set())
            if fix.holds == YES and not (has_regressed or may_be_ignored or is_listed_as_ignored):
                self.fixes[site].pop()
                self.forget_failures([site])
            elif not self.has_surely_regressed(fix, site):
                for each in self.fixes[site]:
                    each.holds = min(each.holds, MAYBE)
                self.forget_failures([site])

    def pass_days(self, count):
        self.tick([site for site in SITES if self.ignored(site)])
        self.day += count
