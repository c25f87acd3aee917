// The exit statuses that are racebook's own. docs/commands.md says which one wins.
#pragma once

enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1, // Of a command that gives no verdict.
    STATUS_USAGE = 2,  // Wrong usage, or an input that cannot be read.
    STATUS_RACES = 66,
    STATUS_NO_VERDICT = 69,
    STATUS_INCONCLUSIVE = 70,
    // With --bisect, in place of those that `git bisect run` would take for a bad commit.
    STATUS_BISECT_SKIP = 125,
    STATUS_BISECT_STOP = 255,
};
