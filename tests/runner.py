"""Runs one module of Python tests for ctest, and prints a line for each skip, which scripts/test collects."""

import argparse
import os
import sys
import unittest

ALL_SKIPPED = 77

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", help="what ctest calls the module")
parser.add_argument("module")
parser.add_argument("--skip", metavar="REASON", help="skip the whole module")
parser.add_argument("--unless", metavar="VARIABLE", help="but run it if this variable is set")
options = parser.parse_args()

if options.skip and not (options.unless and os.environ.get(options.unless)):
    print(f"Skipped {options.name}: {options.skip}")
    sys.exit(ALL_SKIPPED)

sys.path[:0] = [os.getcwd(), os.path.join(os.path.dirname(os.path.abspath(__file__)), "e2e")]
result = unittest.main(module=None, argv=[options.name, options.module], exit=False).result
for test, reason in result.skipped:
    print(f"Skipped {options.name}, {test.id().removeprefix(options.module + '.')}: {reason}")
if not result.testsRun and not result.skipped:
    sys.exit(f"{options.module} has no tests")
sys.exit(not result.wasSuccessful())
