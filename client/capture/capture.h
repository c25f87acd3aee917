// Capture: runs a test command, once or in rounds, and puts what its processes reported into the
// run. docs/capture.md describes the mechanism and its limits.
#pragma once

#include "client/capture/diagnosis.h"
#include "client/capture/later_cases.h"
#include "client/capture/recorded_tests.h"
#include "client/run.h"
#include "common/map.h"

struct captured_program {
    struct program_name program;
    struct str build_id;
    int index; // Among the run's programs.
    enum role role;
    uint32_t last_round, round_count;
    bool has_reports;
    struct map module_paths; // Of those that the run has.
};

struct capture {
    // Set by the caller, who zeroes the rest.
    struct arena *arena;
    struct run *run; // With its folder and command.
    struct str root; // The checkout's, or empty.
    bool is_fresh;
    bool leaves_timing;       // No test is provoked.
    int64_t timeout_ms;       // For one program; 0 for no limit.
    int stdout_fd, stderr_fd; // The command's.
    id_vec passed_fds;        // Further ones that it gets.

    struct map programs; // Of struct captured_program, by name and build id.
    str_vec dune_folders;
    struct recorded_tests tests;
    struct case_sequences sequences; // The caller releases them after each round.
    uint64_t log_bytes;
};

struct round {
    int status; // The command's.
    bool is_interrupted;
    bool has_tests, has_problems, has_dumps;
    size_t first_log; // Its logs are the run's from here on.
    uint64_t test_count, report_count, log_bytes;
};

// Runs the command once more. Fails only if it cannot capture, and then the command has not run.
MUST_USE bool capture_round(struct capture *capture, struct round *round, struct error *err);
// Runs another command as part of the last round, with `output_fd` for all its output. Its status
// is not the run's.
MUST_USE bool capture_more(struct capture *capture, char **command, int output_fd,
                           struct round *round, struct error *err);
// For adding problems and warnings to the run.
struct diagnosis capture_diagnosis(const struct capture *capture);
// Whether a program of this name ran in round `number` or later.
bool capture_has_run(const struct capture *capture, struct str name, uint32_t number);
