"""Plays many random histories, or one that is given."""

import argparse
import sys
from collections import Counter

from model.histories import breach, describe, history, shrink, steps_of
from model.host import Host

HISTORIES_A_SERVER = 200


def main():
    parser = argparse.ArgumentParser(prog="python3 -m model", description=__doc__)
    parser.add_argument("first", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="the number of histories")
    parser.add_argument("--steps", help="play these steps, with semicolons between them")
    parser.add_argument("--no-shrink", action="store_true", help="only name the seeds that fail")
    options = parser.parse_args()
    seeds, tally, failed = range(options.first, options.first + options.count), Counter(), 0
    for start in range(0, len(seeds), HISTORIES_A_SERVER):
        with Host() as host:
            for seed in seeds[start : start + HISTORIES_A_SERVER]:
                name, steps = ("it", steps_of(options.steps)) if options.steps else (f"seed {seed}", history(seed))
                if broken := breach(host, steps, tally):
                    failed += 1
                    shown = ([], broken) if options.no_shrink else shrink(host, steps, broken)
                    print(describe(name, *shown), flush=True)
    verdicts = ", ".join(f"{count} {demand}" for demand, count in tally.most_common())
    print(f"{failed} of {len(seeds)} histories failed. Of the verdicts on reports, {verdicts}.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
