"""Plays the steps of one history: git, the client and the page's requests, each checked against the oracle.

A step is a line: a method of History or Team, its operands, and options as NAME or NAME=VALUE.
"""

import datetime
from collections import Counter, namedtuple
from dataclasses import replace

import written_logs
from model.baseline_file import BaselineFile, Change, without_file
from model.oracle import FAILING, FOR_EVER, YES, Broken, Oracle, Run, sure
from model.program import BASELINE, REPORTS, SITE_OF_FUNCTION, SITES, has_line, report_text
from model.repository import History
from model.senders import Client, Requests

FLAWS = {"fatal": written_logs.FATAL, "cut": "ThreadSanitizer: reported 99 warnings\n"}
Page = namedtuple("Page", "race items time")
Upload = namedtuple("Upload", "id run log how flaw")


def parse(step):
    name, *words = step.split()
    options = {word[2:].partition("=")[0]: word.partition("=")[2] or True for word in words if word.startswith("--")}
    return name.replace("-", "_"), [word for word in words if not word.startswith("--")], options


def sites_of(race):
    return {SITE_OF_FUNCTION[site["function"]] for site in race["sites"]}


def standing(race):
    fields = ("state", "accepted", "regressed", "ignored", "fixed_commit")
    return [race[field] for field in fields], {site["function"]: site["accepted"] for site in race["sites"]}


class Team:
    """Each public method is a step. One that makes no sense at its point does nothing.

    A decision is made with the client in a checkout of the branch `on`, or else as the page makes it.
    """

    def __init__(self, host):
        host.pass_days(1)
        host.connection.close()  # The server ends one that has long been idle.
        self.host, self.first_day = host, host.today
        self.history = History()
        self.sender = Requests(host, self.history)
        self.tally, self.is_local = Counter(), False
        self.forget()

    def _play(self, step):
        name, operands, options = parse(step)
        getattr(self if hasattr(self, name) else self.history, name)(*operands, **options)
        if self.oracle.ignores and not self.mirrored:
            self._check_ignores()
        if name.startswith(("accept", "unaccept")) and not self.mirrored:
            self._check_accepts()

    def _check_accepts(self):
        """Promises 2 and 3, also for the sites that no later run happens to show."""
        for site in (site for race in self._races() for site in race["sites"]):
            name = SITE_OF_FUNCTION[site["function"]]
            if self.oracle.accepted(name) == sure(not site["accepted"]):
                raise Broken(2, f"{name} is {'' if site['accepted'] else 'not '}accepted, against what was asked")

    def _check_ignores(self):
        """Promise 3: a race that one ignore covers whole is listed with that date and reason."""
        for race in self._races():
            ignore, *others = {self.oracle.ignores.get(site) for site in sites_of(race)}
            if others or any(self.oracle.ignored(site) != YES for site in sites_of(race)) or not race["ignored"]:
                continue
            date = None if ignore.until == FOR_EVER else str(self.first_day + datetime.timedelta(ignore.until))
            until = race["ignored"]["until"]
            if (race["ignored"]["reason"], until and until[:10]) != (ignore.reason, date):
                raise Broken(3, f"{sorted(sites_of(race))} is ignored as {race['ignored']}, not as {ignore}")

    def _file(self, text):
        return BaselineFile(text, self.first_day) if text else None

    def _races(self):
        if self.races is None:
            self.races = self.host.request(self.project, "races")[1].get("races", [])
        return self.races

    def _race_of(self, site):
        return next((race for race in self._races() if site in sites_of(race)), None)

    def _details(self, race):
        return self.host.request(self.project, f"races/{race['id']}")[1]

    def _items(self, race):
        """What the race's page shows."""
        names = {site["id"]: SITE_OF_FUNCTION[site["function"]] for each in self._races() for site in each["sites"]}
        pairs = [{names[site] for site in pair["sites"]} for pair in self._details(race)["pairs"]]
        shown = {report for run in self.oracle.runs for report in run.reports if len(report.sites) > 1}
        return [*sorted(sites_of(race)), *sorted(report for report in shown if set(report.sites) in pairs)]

    # Runs

    def use_client(self):
        self.sender = Client(self.host, self.history)

    def use_local_data(self):
        """The server stands for the one that the client starts for itself, whose data follows the baseline file."""
        self.is_local = True

    def _upload(self, run, log, how, flaw):
        self._mirror(run.commit)
        rates = self._rates() if flaw else None
        answer = self.sender.upload(self.project, run, log, how)
        self.races = None
        if "reports" not in answer or len(answer["reports"]) != len(run.reports):
            raise Broken(6, f"the answer lacks reports: {answer}")
        run.statuses = {report: each["status"] for report, each in zip(run.reports, answer["reports"])}
        self.uploads.append(Upload(answer["id"], run, log, how, flaw))
        if answer["is_baseline"] != run.is_baseline:
            raise Broken(4, f"is_baseline is {answer['is_baseline']}")
        has_failed = any(each in FAILING for each in run.statuses.values())
        verdict = "inconclusive" if flaw == "fatal" or flaw and not has_failed else "fail" if has_failed else "pass"
        if answer["verdict"] != verdict:
            raise Broken(8 if flaw else 6, f"the verdict is {answer['verdict']} with {run.statuses}")
        self.oracle.judge(run, self._file(run.commit.tree[BASELINE]), self.tally)
        # Unpushed runs are listed under main too, and a first hit among them brings in their earlier misses.
        is_mixed = any(each.is_unpushed for each in self.oracle.runs)
        if flaw and not is_mixed and any(self._rates().get(key, rate) < rate for key, rate in rates.items()):
            raise Broken(8, "a log that is not whole lowered a hit rate")
        for race in self._races() if run.is_baseline else ():
            self.oracle.check_state(sites_of(race), race["state"], run)

    def _rates(self):
        return {
            (frozenset(sites_of(race)), rate["suite"], rate["branch"]): rate["hits"] / rate["runs"]
            for race in self._races()
            for rate in race["rates"]
            if rate["runs"]
        }

    def run(self, branch, how="local", suite="unit", miss="", flaw=None, times="1", late="0"):
        """`how` is local, ci, pull (the forge's merge commit) or unpushed (the branch's commit on a local main).

        The reports in `miss` happen not to show. `late` is a job for an earlier tip of main, counted backwards.
        """
        main, commit = self.history.tip("main"), self.history.tip(branch)
        push = max(len(self.history.mains) - 1 - int(late), 0)
        if int(late) and branch == "main":
            commit, how = self.history.mains[push], "ci"
        if how in ("pull", "unpushed") and main.contains(commit):
            how = "local"
        if how == "pull":
            commit = self.history.trial_merge(branch)
        reports = [
            report
            for report in REPORTS.values()
            if report.can_show(commit.tree) and report.name not in miss and report.suite in (None, suite)
        ]
        for _ in range(int(times)):
            run = Run(commit, "main" if how == "unpushed" else branch, suite, reports, is_baseline=branch == "main")
            run.is_tip = run.is_baseline and push == len(self.history.mains) - 1 and not flaw
            run.is_unpushed, run.push = how == "unpushed", push
            texts = [f"job {len(self.uploads)}\n", *(report_text(commit.tree, report) for report in reports)]
            self._upload(run, "".join([*texts, FLAWS.get(flaw, "")]).encode(), how, flaw)

    def _earlier_upload(self, back):
        return self.uploads[-min(int(back) + 1, len(self.uploads))] if self.uploads else None

    def retry(self, back="0"):
        """Uploads an earlier log again."""
        if earlier := self._earlier_upload(back):
            run = earlier.run
            if not (run.is_unpushed and self.history.tip("main").contains(run.commit)):
                again = replace(run, is_tip=False, on_baseline={})
                self._upload(again, earlier.log, "ci" if run.is_baseline else earlier.how, earlier.flaw)

    def expect(self, report, status):
        """Pins a status of the last run, so that a fixed history tests it whatever the oracle allows."""
        found = self.uploads[-1].run.statuses[REPORTS[report]]
        if found != status:
            raise AssertionError(f"{report} is {found}, not {status}")

    def wait(self, days):
        self.host.pass_days(int(days))
        self.oracle.pass_days(int(days))
        self.races = None

    def forget(self):
        """Goes on with empty data, as a job does that has only the baseline file."""
        self.project = next(self.host.names)
        earlier, self.oracle = getattr(self, "oracle", None), Oracle(self.history)
        if earlier:
            self.oracle.day, self.oracle.vouched_trees = earlier.day, earlier.vouched_trees
        self.uploads, self.races, self.page, self.parts = [], [], None, None
        self.mirrored, self.page_ignores = None, set()

    # Decisions

    def _decide(self, on, body, may_refuse=False, starts_file=False):
        """Returns the answer, or None for a refusal."""
        before, action = self._races(), body["action"]
        if on:
            is_done, answer, self.file_text = self.sender.decide(self.project, on, body, starts_file)
        else:
            status, answer = self.host.request(self.project, "triage", body)
            is_done, self.file_text = status == 200, None
        self.races = None
        if not is_done:
            if not may_refuse or self._races() != before:
                raise Broken(3, f"{action} was refused: {answer}")
            return None
        for race in self._races():
            if not (race["report_count"] or self.mirrored) or not race["sites"]:
                raise Broken(3, f"{action} left the race of {sorted(sites_of(race))} with no reports")
        if action not in ("merge", "split") and not self.file_text:
            self._check_answer(answer, body.get("races", []), before)
            # One that has joined two races would now be about both.
            is_alike = action == "accept" and len(before) == len(self._races())
            if is_alike and self.host.request(self.project, "triage", body)[1]["races"]:
                raise Broken(6, "an accept that is sent again counts a race, though it can change nothing")
        return answer

    def _check_answer(self, answer, named, before):
        """Promise 6."""
        was, now = ({race["id"]: standing(race) for race in races} for races in (before, self._races()))
        warnings = " ".join(answer.get("warnings", []))
        told = {race["id"] for race in answer["races"]}
        told |= {race for race in was if f"Race {race} is not ignored any more" in warnings}
        if any(now[race] != was.get(race) and race not in told for race in now):
            raise Broken(6, "the answer leaves out a race that changed")
        if any(race in was and race in now and race not in told and race not in warnings for race in named):
            raise Broken(6, "the answer passes over a race in silence")

    def _change(self, on):
        """Call it before the decision."""
        return Change(self._file((on and self.history.tip(on).tree[BASELINE]) or "#"), self.oracle.day)

    def _commit_file(self, on, action, change):
        """Checks what the last decision did to the branch's baseline file, and commits that."""
        if not self.file_text:
            return
        tree = self.history.tip(on).tree
        change.check(action, self._file(self.file_text))
        if self.file_text != tree[BASELINE]:
            self.history.commit_baseline_file(on, self.file_text)
            self.oracle.vouched_trees.append(tree)
        self._mirror(self.history.tip(on))

    def _mirror(self, commit):
        """What the client does before and after each command, where it has no server."""
        if self.is_local and commit.tree[BASELINE] not in (None, self.mirrored):
            self.sender.mirror(self.project, commit)
            self.mirrored, self.races = commit.tree[BASELINE], None
            self.oracle.mirror(self._file(self.mirrored))

    def _named(self, site, on):
        """The race that a person finds for the site, in a checkout of the branch `on`."""
        if on:
            self._mirror(self.history.tip(on))
        return self._race_of(site)

    def _accept(self, on, body, ask, starts_file=False):
        """`ask` tells the oracle, and returns how surely each item was asked for."""
        change, tree = self._change(on), self.history.tip(on or "main").tree
        self._decide(on, {"action": "accept"} | body, starts_file=starts_file)
        asked = ask()
        for site in SITES if self.file_text else ():
            if body.get("prune") and self.oracle.may_be_pruned(change.old.with_same_id([site]) | {site}, tree):
                change.allow(site, tree[SITES[site].file] == "empty", accepted=False, until=None)
            # A first file takes over what the data knows, and any file an ignore that was made on a page.
            is_wanted = site in asked or not tree[BASELINE]
            if asked.get(site) or is_wanted and self.oracle.accepted(site):
                change.allow(site, accepted=True)
            for until in self.oracle.ignore_dates(site) if is_wanted or site in self.page_ignores else ():
                change.allow(site, until=until)
            if asked.get(site) == YES and tree[SITES[site].file] == "racy":
                change.demand_known(site)
        if self.file_text:
            self.page_ignores = set()
        self._commit_file(on, "accept", change)

    def accept_run(self, back="0", on=None, file=False, prune=False):
        """With `file`, starts a baseline file."""
        if upload := self._earlier_upload(back):
            self._named(None, on)
            race_of = {site: sites_of(race) for race in self._races() for site in sites_of(race)}
            body = {"run": upload.id, "prune": bool(prune and on and self.history.tip(on).tree[BASELINE])}
            self._accept(on, body, lambda: self.oracle.accept_run(upload.run, race_of, bool(self.file_text)), file)

    def accept(self, site, on=None):
        if race := self._named(site, on):
            items = self._items(race)
            self._accept(on, {"races": [race["id"]]}, lambda: self.oracle.accept_race(items))

    def load_page(self, site):
        if race := self._race_of(site):
            self.page = Page(self._details(race), self._items(race), self.oracle.time)

    def accept_page(self):
        """Presses Accept on the page that was loaded earlier."""
        if self.page:
            race, items, time = self.page
            # What a split has taken away since is no longer of the race that the page names.
            items = list(set(items) & set(self._items(self._details(race))))
            shown = {part: [each["id"] for each in race[part]] for part in ("sites", "pairs")}
            self._decide(None, {"action": "accept", "races": [race["id"]]} | shown)
            self.oracle.accept_race(items, time)

    def _undo(self, on, action, race, change, is_due=True, **new):
        """The file may have the race's id for sites that the data has in another race, or not at all."""
        for site in sites_of(race) | change.old.with_same_id(sites_of(race), race["id"]):
            is_found = site in sites_of(race) and on and has_line(self.history.tip(on).tree, site)
            change.allow(site, is_due and is_found, **new)
        self._commit_file(on, action, change)

    def unaccept(self, site, on=None):
        if race := self._named(site, on):
            items, change = self._items(race), self._change(on)
            answer = self._decide(on, {"action": "unaccept", "races": [race["id"]]})
            self.oracle.unaccept(items, bool(self.file_text))
            if not answer["warnings"] and any(each["accepted"] for each in self._race_of(site)["sites"]):
                raise Broken(6, "unaccept does not say that the race is still accepted")
            self._undo(on, "unaccept", race, change, accepted=False)

    def ignore(self, site, days=None, on=None):
        if not (race := self._named(site, on)):
            return
        items, reason, change = self._items(race), f"reason {self.oracle.time}", self._change(on)
        date = days and str(self.host.today + datetime.timedelta(int(days)))
        has_passed = bool(days) and int(days) <= 0
        answer = self._decide(on, {"action": "ignore", "races": [race["id"]], "note": reason, "until": date})
        if has_passed and not answer.get("warnings"):
            raise Broken(6, "an ignore until a day that has passed got no warning")
        until = self.oracle.day + int(days) if days else FOR_EVER
        self.oracle.ignore(items, until, reason)
        self.page_ignores = self.page_ignores - sites_of(race) if self.file_text else self.page_ignores | sites_of(race)
        self._undo(on, "ignore", race, change, until=None if has_passed else until)

    def edit_ignore(self, site, days):
        """Gives the race's ignore another date and reason on the page."""
        if (race := self._race_of(site)) and race["ignored"]:
            items, reason = self._items(race), f"reason {self.oracle.time}"
            date = str(self.host.today + datetime.timedelta(int(days)))
            self._decide(None, {"action": "ignore", "edit": True, "races": [race["id"]], "note": reason, "until": date})
            self.oracle.edit_ignore(items, self.oracle.day + int(days), reason)
            self.page_ignores |= sites_of(race)

    def note(self, site):
        if race := self._race_of(site):
            self._decide(None, {"action": "note", "races": [race["id"]], "note": "looked at it"})

    def regroup(self):
        """Skips a helper that no stack has. All races are derived again, and must come out as they were."""
        before = {race["id"]: standing(race) for race in self._races()}
        self.host.request(self.project, "rules", {"type": "skip", "name": f"helper_{self.oracle.tick()}"})
        self.races = None
        if before != (after := {race["id"]: standing(race) for race in self._races()}):
            raise Broken(3, f"regrouping has turned {before} into {after}")

    def reopen(self, site, on=None):
        if race := self._named(site, on):
            items, change = self._items(race), self._change(on)
            self._decide(on, {"action": "reopen", "races": [race["id"]]})
            was_fixed = self.oracle.fixes_at(sites_of(race))
            self.oracle.reopen(items, bool(race["ignored"]))
            for each in sites_of(race) if was_fixed else ():  # What the resolve dropped comes back.
                change.allow(each, accepted=change.old.accepts(each) or bool(self.oracle.accepted(each)))
                for until in self.oracle.ignore_dates(each):
                    change.allow(each, until=until)
            self._undo(on, "reopen", race, change, not was_fixed, until=None)

    def resolve(self, site, branch, commit="client"):
        """`commit` is how the branch's tip is named: by the client, or on the page as full, short, blank or junk."""
        on = branch if commit == "client" else None
        if not (race := self._named(site, on)):
            return
        tip, change = self.history.tip(branch), self._change(on)
        text = {"blank": "", "junk": "see the ticket", "short": tip.id[:8]}.get(commit, tip.id)
        answer = self._decide(on, {"action": "resolve", "races": [race["id"]], "commit": text}, commit == "junk")
        if not answer:
            return
        if commit == "junk":
            raise Broken(6, "resolve took any text for a commit")
        self.oracle.resolve(sites_of(race), None if commit == "blank" else tip, is_passed_over=not answer["races"])
        self._undo(on, "resolve", race, change, accepted=False, until=None)

    def merge(self, site, other, on=None):
        races = [self._named(site, on), self._named(other, on)]
        if not all(races) or races[0] is races[1]:
            return
        parts, ids = [self._details(race) for race in races], [race["id"] for race in races]
        if self._decide(on, {"action": "merge", "races": ids}, may_refuse=races[0]["kind"] != races[1]["kind"]):
            sites = sites_of(races[0]) | sites_of(races[1])
            if any(sites_of(self._details(race)) != sites for race in races):
                raise Broken(3, "after a merge, an old id does not lead to all the sites")
            self.parts = None if any(part["merged"] for part in parts) else parts
            self.oracle.regroup([sites])
            self._commit_file(on, "merge", self._change(on))

    def split(self, site, on=None):
        if not (race := self._named(site, on)):
            return
        site_id = next(each["id"] for each in race["sites"] if SITE_OF_FUNCTION[each["function"]] == site)
        parts = self.parts or []
        # A report that connects the parts makes them more than a merge.
        is_undo = set().union(*map(sites_of, parts)) == sites_of(race) and REPORTS["l"] not in self._items(race)
        is_undo &= all(part["report_count"] for part in parts)
        if not self._decide(on, {"action": "split", "races": [race["id"]], "site": site_id}, not is_undo):
            return
        for part in parts if is_undo else ():
            now = self._details(part)
            if (now["id"], sites_of(now)) != (part["id"], sites_of(part)):
                raise Broken(3, f"after a split, the id of {sorted(sites_of(part))} leads to {sorted(sites_of(now))}")
            if now["history"][: len(part["history"])] != part["history"]:
                raise Broken(3, f"after a split, {sorted(sites_of(part))} has another history")
        self.parts = None
        self.oracle.regroup([sites_of(each) for each in self._races() if sites_of(each) & sites_of(race)])
        self._commit_file(on, "split", self._change(on))

    def delete_lines(self, branch, file):
        if text := self.history.tip(branch).tree[BASELINE]:
            self.history.commit_baseline_file(branch, without_file(text, f"{file}.c"))


def play(host, steps, tally=None):
    """Raises Broken, with the number of steps played, at the first promise that does not hold."""
    team = Team(host)
    try:
        for count, step in enumerate(steps, 1):
            team._play(step)
    except Broken as broken:
        broken.step_count = count
        raise
    finally:
        team.sender.close()
        if tally is not None:
            tally.update(team.tally)
