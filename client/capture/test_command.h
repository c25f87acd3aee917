// The shell commands that run a test again. Each is for the root of the checkout.
#pragma once

#include "client/capture/runner.h"

struct test_origin {
    struct arena *arena; // Of all results.
    struct str root;     // The checkout's, or else the working folder; absolute.
    char *const *run_command;
    const struct process *process;
    const struct launch *launch;
    struct runner runner;
};

enum command_use {
    COMMAND_TO_SHOW,    // It builds the program if it can, and runs it.
    COMMAND_TO_CAPTURE, // The same under racebook, which makes dune forget what has passed.
    COMMAND_TO_REPEAT,  // It only runs the program that has just run.
};

// Runs `picked`'s cases alone where their framework can, and else the whole program.
struct str test_command(const struct test_origin *origin, const struct test *picked,
                        enum command_use use);
// Whether those commands build the program.
bool test_command_builds(const struct test_origin *origin);
// Whether they give the program all that it had: its folder, input and variables.
bool test_command_is_faithful(const struct test_origin *origin, const struct test *picked);
// The run's own command.
struct str test_command_of_run(const struct test_origin *origin);
