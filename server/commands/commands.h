// The commands of racebook-server. Each prints its result, or fills `err`. ERR_INVALID stands for
// wrong usage.
#pragma once

#include "server/commands/arguments.h"

MUST_USE bool command_serve(const struct arguments *arguments, struct error *err);

// These ask the folder's server, which they start if none runs.
MUST_USE bool command_token_create(const struct arguments *arguments, struct error *err);
MUST_USE bool command_token_list(const struct arguments *arguments, struct error *err);
MUST_USE bool command_token_revoke(const struct arguments *arguments, struct error *err);
MUST_USE bool command_project(const struct arguments *arguments, struct error *err);
MUST_USE bool command_rename_project(const struct arguments *arguments, struct error *err);
MUST_USE bool command_delete_project(const struct arguments *arguments, struct error *err);
MUST_USE bool command_delete_run(const struct arguments *arguments, struct error *err);
MUST_USE bool command_retention(const struct arguments *arguments, struct error *err);
MUST_USE bool command_regroup(const struct arguments *arguments, struct error *err);

// These only read, so they need no server and disturb none.
MUST_USE bool command_backup(const struct arguments *arguments, struct error *err);
MUST_USE bool command_check(const struct arguments *arguments, struct error *err);
MUST_USE bool command_routes(const struct arguments *arguments, struct error *err);
