"""What a baseline file says, read as docs/baseline-file.md describes it, and what a decision may do to it."""

import datetime
import re
from collections import defaultdict, namedtuple

from model.oracle import FOR_EVER, Broken
from model.program import SITE_OF_FUNCTION, SITES

SITE_LINE = re.compile(
    r"^(\S+) +(?=[ai])(accepted)?[ \d,-]*(ignored)?[ \d-]*(?:until (\S+) )?at \S+ in (\w+)",
    re.MULTILINE,
)
Entry = namedtuple("Entry", "race is_accepted ignored_until")


class BaselineFile:
    def __init__(self, text, first_day):
        """Days are counted from `first_day`."""
        self.sites = {}
        for race, accepted, ignored, date, function in SITE_LINE.findall(text):
            until = (datetime.date.fromisoformat(date) - first_day).days if date else FOR_EVER if ignored else None
            # A site that was accepted in other code may be listed again. Both lines hold.
            other = self.sites.get(SITE_OF_FUNCTION[function], Entry(race, False, None))
            until = max({until, other.ignored_until} - {None}, default=None)
            self.sites[SITE_OF_FUNCTION[function]] = Entry(race, bool(accepted) or other.is_accepted, until)

    def accepts(self, site):
        return site in self.sites and self.sites[site].is_accepted

    def ignored_until(self, site, day):
        """None unless an ignore applies on that day."""
        until = self.sites[site].ignored_until if site in self.sites else None
        return until if until is not None and until > day else None

    def ignores(self, site, day):
        return self.ignored_until(site, day) is not None

    def knows(self, item, day):
        if item in SITES:
            return self.accepts(item) or self.ignores(item, day)
        is_listed = all(self.knows(site, day) for site in item.sites)
        return is_listed and len({self.sites[site].race for site in item.sites}) == 1

    def with_same_id(self, sites, race_id=None):
        ids = {self.sites[site].race.partition("+")[0] for site in sites if site in self.sites} | {race_id}
        return {site for site, entry in self.sites.items() if entry.race.partition("+")[0] in ids}


def without_file(text, path):
    return "".join(line for line in text.splitlines(keepends=True) if f" at {path}:" not in line)


class Change:
    """Promise 7: the states that each site may have in the file after a decision. At first, only its old one."""

    def __init__(self, old, day):
        self.old, self.day = old, day
        self.states = defaultdict(set, {site: {self._state(old, site)} for site in SITES})

    def _state(self, file, site):
        return file.accepts(site), file.ignored_until(site, self.day)

    def allow(self, site, is_due=False, **new):
        """`new` has `accepted` or `until`. If it is due, the states that were allowed so far no longer are."""
        states = {(new.get("accepted", accepted), new.get("until", until)) for accepted, until in self.states[site]}
        self.states[site] = states if is_due else self.states[site] | states

    def demand_known(self, site):
        self.states[site].discard((False, None))

    def check(self, action, new):
        for site, states in self.states.items():
            if self._state(new, site) not in states:
                was, now = (self._state(file, site) for file in (self.old, new))
                raise Broken(7, f"{action} took {site} in the file from {was} to {now}, not to one of {states}")
