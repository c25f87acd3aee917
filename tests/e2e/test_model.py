"""The gate's promises hold in random histories, and the model would notice if they did not."""

import unittest
from unittest import mock

from model.histories import breach, describe, history, shrink, steps_of
from model.host import Host
from model.team import Team

SEEDS = range(60)
ADOPTED = "edit main a racy; run main; accept-run"
IN_FILE = f"{ADOPTED} --on=main --file"
# Histories that have broken a promise.
FINDS = {
    "a fix is named after its squash, by a commit that has had no run": f"""
        {ADOPTED}; edit one a atomic; squash one; run main; resolve a one
        edit two a racy; run two; expect a regressed""",
    "an ignore brings back no accept that the file has dropped": f"""
        {IN_FILE}; delete-lines main a; ignore a 2 --on=main; wait 2; run main; expect a new""",
    "the accept of a regression outlasts a visit to a branch whose file lacks the race": f"""
        use-local-data; {IN_FILE}; edit main a atomic; resolve a main; edit two a racy; run two
        accept-run --on=two; run main; run two; expect a known""",
    "an ignore until a day that has passed writes no accept into the file": f"""
        {IN_FILE}; delete-lines main a; ignore a -1 --on=main; run main; expect a new""",
    "a page's ignore that has ended brings no accept into the file": f"""
        {IN_FILE}; run main --miss=a; delete-lines main a; ignore a 1; wait 1; accept-run --on=main
        run main; expect a new""",
    "unaccept takes a regression out of the file": f"""
        {IN_FILE}; edit main a atomic; resolve a main; edit main a racy; run main; accept-run --on=main
        unaccept a --on=main; forget; run main; expect a new""",
    "unaccept says when it takes back only a regression": f"""
        {ADOPTED}; edit main a atomic; resolve a main; edit main a racy; run main; accept-run; unaccept a
        run main; expect a regressed""",
    "unaccept of a regression leaves alone a collision with another race": """
        edit main a racy; edit main l racy; edit two c racy; run two; accept a; resolve a main; split a; unaccept c
        run one; ignore c 5; accept-run; unaccept a; edit one c racy; run one; expect l regressed""",
    "code from before one part of a merged race has not had that part's fix": f"""
        {ADOPTED}; branch one; edit two b racy; run two; accept-run; merge a b2; pick one two
        edit two b atomic; resolve b2 two; run main; run one; expect b known""",
    "a fix that reaches one part of a merged race leaves the other to be found fixed": """
        edit main a racy; edit main s racy; run main; split s; resolve a main blank; merge a s; edit main a atomic
        run main --times=7""",
    "an accept of a branch's run covers a race that has reached the baseline since": """
        edit one b racy; run one; squash one; run main; accept-run 1; run main; expect b known""",
    "unaccept takes back what was accepted along with a regression": """
        edit main b racy; edit main c racy; run main; resolve c two; run two; merge b1 c; accept c; unaccept c
        run main; expect b new""",
    "an accept that is sent twice leaves alone the site that the baseline fails for": """
        edit main a racy; edit main l racy; run main; edit two c racy; run two; accept-run; run main; expect a new""",
    "a split gives back the ids, though the file has dropped one part": """
        use-local-data; edit main b racy; edit main c racy; run main; accept-run --on=main --file; merge b2 c
        edit one b atomic; resolve b1 one short; pick main one; accept-run --prune --on=main; split b1""",
}


class Model(unittest.TestCase):
    def setUp(self):
        self.host = self.enterContext(Host())

    def test_random_histories_break_no_promise(self):
        for seed in SEEDS:
            steps = history(seed)
            if broken := breach(self.host, steps):
                self.fail(describe(f"seed {seed}", *shrink(self.host, steps, broken)))

    def test_earlier_finds(self):
        for name, text in FINDS.items():
            with self.subTest(name):
                self.assertIsNone(breach(self.host, steps_of(text)))

    def test_a_race_that_passes_with_no_decision_is_noticed_and_its_history_shrunk(self):
        def accept_unseen(team, _):
            self.host.request(team.project, "triage", {"action": "accept", "branch": "main"})

        steps = steps_of("comment one m; edit main a racy; run main ci; wait 1; run main; run one")
        with mock.patch.object(Team, "wait", accept_unseen):
            steps, broken = shrink(self.host, steps, breach(self.host, steps))
        self.assertEqual((broken.promise, steps), (1, ["edit main a racy", "run main", "wait 1", "run main"]))
