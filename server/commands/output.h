// Printing the server's answers.
#pragma once

#include "common/json.h"
#include "server/commands/arguments.h"

// True if that was what the user asked for.
bool print_as_json(const struct arguments *arguments, const json_t *document);
// An array of strings on one line, or "-" for an empty one.
const char *texts_joined(struct arena *arena, const json_t *texts, const char *separator);
// "-" if there is no such text.
const char *text_at(const json_t *object, const char *key);
