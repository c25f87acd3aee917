"""Whole project histories: one race for each bug, no old race blamed, no planted race missed."""

from stories import LiveStory, StoredStory, replay, replay_with_baseline_file
from support import Case


class Stories(Case):
    def assert_no(self, faults):
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_shop(self):
        self.assert_no(replay(StoredStory("shop"), self.checkout("shop", self.server())))

    def test_relay(self):
        self.assert_no(replay(StoredStory("relay"), self.checkout("relay", self.server())))

    def test_studio_compiled_live(self):
        self.assert_no(replay(LiveStory("studio", self.scratch), self.checkout("studio")))

    def test_shop_with_only_a_baseline_file(self):
        self.assert_no(replay_with_baseline_file(StoredStory("shop"), self.checkout("shop")))

    def test_relay_with_only_a_baseline_file(self):
        # The copied file and its original are both younger than the baseline file.
        twins = {"alarm": "waited"}
        self.assert_no(replay_with_baseline_file(StoredStory("relay"), self.checkout("relay"), twins))
