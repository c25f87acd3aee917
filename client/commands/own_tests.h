// The tests that this checkout's own runs have recorded, for `racebook verify` with no command.
// What the server says of a race only picks among them, and is never run.
#pragma once

#include "client/capture/capture.h"
#include "client/session.h"

// Adds those that had reports in the capture.
void own_tests_save(struct session *session, const struct capture *capture);

struct own_tests {
    recorded_test_vec all; // That showed the race.
    bool is_widened;       // They run their whole programs.
};

// Fails if this checkout has recorded none of the race's tests. Warns in `run` if it lacks some.
MUST_USE bool own_tests_pick(struct session *session, const json_t *race, struct own_tests *tests,
                             struct run *run, struct error *err);
// Prints the tests, and gives the command that runs them from any folder.
char **own_tests_command(struct session *session, const struct own_tests *tests);
// False if there is nothing more to run than before.
bool own_tests_widen(struct own_tests *tests);
// Adds a problem for each case that the capture's last round has not run.
void own_tests_check_cases(const struct own_tests *tests, const struct capture *capture,
                           struct diagnosis *diagnosis);
// Names a program that was not built again after one of the race's files changed; or is empty.
struct str own_tests_stale(struct session *session, const struct own_tests *tests,
                           const json_t *race);
