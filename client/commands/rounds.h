// What the commands that run tests share: a capture with its history, and counting rounds.
#pragma once

#include "client/capture/command_history.h"
#include "client/commands/on_purpose.h"
#include "client/upload/prepare.h"
#include "client/upload/submit.h"

struct rounds {
    struct session *session;
    struct run run;
    struct capture capture;
    struct command_history history;
    struct str history_name, history_before;
    struct on_purpose on_purpose;
};

// Reads --repeat as a number. `*count` is left alone if the option was not given.
MUST_USE bool rounds_parse_count(struct str text, uint32_t *count, struct error *err);

// Prepares to run the session's command. Call it before any call to the server, whose descriptors
// would pass for inherited ones. `*rounds` must stay where it is.
MUST_USE bool rounds_open(struct session *session, struct rounds *rounds, struct error *err);
// Runs the command once more, as capture_round does, and then any cases that it may have hidden.
MUST_USE bool rounds_run(struct rounds *rounds, struct round *round, struct error *err);
// `outcome` is NULL if the run was not judged.
void rounds_save_history(struct rounds *rounds, const struct outcome *outcome);

// Prints "round 3 of `planned`: ..." and then `detail`.
void rounds_print_progress(struct rounds *rounds, const struct round *round, struct str planned,
                           struct str detail);
// Whether one more round like `last` fits the limit on a run's logs.
bool rounds_have_room(const struct rounds *rounds, const struct round *last);
