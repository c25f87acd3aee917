"""The program under test: a few C files, each with a race that a commit can add, fix or take out.

A tree maps each file's letter to one of STATES, the letter and "#" to a number of comment lines,
and BASELINE to the text of the baseline file.
"""

import functools
from collections import namedtuple

import written_logs

BASELINE = "racebook.baseline"
# "atomic" rewrites the racy lines; "locked" keeps them and puts a lock around them.
STATES = ("empty", "racy", "atomic", "locked")

Site = namedtuple("Site", "file function racy atomic")
SITES = {
    "a": Site("a", "add_apple", "apples = apples + 1;", "atomic_fetch_add(&apples, 1);"),
    "b1": Site("b", "set_budget", "budget.limit = wanted * 100;", "atomic_store(&budget.limit, wanted * 100);"),
    "b2": Site("b", "get_budget", "seen[slot] = budget.limit;", "publish(slot, atomic_load(&budget.limit));"),
    "c": Site("c", "clear_cell", "*cell &= ~mask;", "atomic_fetch_and(cell, ~mask);"),
    "d1": Site("d", "debit", "pthread_mutex_lock(&ledger);", "queue_debit(account, sum);"),
    "d2": Site("d", "deposit", "pthread_mutex_lock(&vaults[branch].door);", "post_later(branch, CREDIT);"),
    "l": Site("l", "link_cells", "clear_cell(&apples, LOW_BITS);", "reset_own_copy();"),
    "s": Site("s", "show_stock", 'printf("%d left", apples);', "log_snapshot(take_snapshot());"),
}
FILES = "abcdlsm"  # "m" has main(), which is in the stacks of every data race.


class Report(namedtuple("Report", "name sites needs suite")):
    """`needs` has the files that must be racy for it to show. With a `suite`, no other suite shows it."""

    @property
    def stack_files(self):
        return self.needs if self.name == "d" else self.needs + "m"

    def can_show(self, tree):
        return all(tree[file] == "racy" for file in self.needs)

    def __repr__(self):
        return self.name


REPORTS = {
    report.name: report
    for report in (
        Report("a", ("a",), "a", None),
        Report("b", ("b1", "b2"), "b", None),
        Report("c", ("c",), "c", None),
        Report("d", ("d1", "d2"), "d", "slow"),  # A deadlock.
        Report("s", ("a", "s"), "as", None),  # A further side of a's race.
        Report("l", ("a", "c"), "acl", None),  # A caller that connects two races.
    )
}
SITE_OF_FUNCTION = {site.function: name for name, site in SITES.items()}
FIRST_TREE = dict.fromkeys(FILES, "empty") | {f"{file}#": 0 for file in FILES} | {BASELINE: None}


def has_line(tree, site):
    return tree[SITES[site].file] in ("racy", "locked")


def same_files(one, other, files):
    return all(one[key] == other[key] for file in files for key in (file, f"{file}#"))


def source_lines(tree, file):
    return lines_of(file, tree[file], tree[f"{file}#"])


@functools.cache
def lines_of(file, state, comment_count):
    lines = [f"// Note {number} on {file}.c" for number in range(comment_count)] + ['#include "shop.h"']
    for site in SITES.values():
        if site.file == file:
            body = {
                "empty": [],
                "racy": [site.racy],
                "atomic": [site.atomic],
                "locked": [f"enter_{file}();", site.racy, f"leave_{file}();"],
            }[state]
            lines += ["", f"void {site.function}(void) {{", *(f"    {line}" for line in body), "}"]
    return lines + (["int main(void) { return run_all_tests(); }"] if file == "m" else [])


def files_of(tree):
    files = {f"{file}.c": "\n".join(source_lines(tree, file)) + "\n" for file in FILES}
    return files | ({BASELINE: tree[BASELINE]} if tree[BASELINE] else {})


def stack(tree, *names):
    frames = [
        f"{site.function} {site.file}.c:{source_lines(tree, site.file).index(f'    {site.racy}') + 1}"
        for site in (SITES[name] for name in names)
    ]
    return [*frames, f"main m.c:{len(source_lines(tree, 'm'))}"]


def report_text(tree, report):
    first, last = report.sites[0], report.sites[-1]
    if report.name == "d":
        return written_logs.deadlock(stack(tree, first)[0], stack(tree, last)[0])
    callers = ["l"] if report.name == "l" else []
    return written_logs.race(stack(tree, first), stack(tree, last, *callers))
