// Log text to reports, as a stream. Memory grows with what is different, not with what repeats.
// A parser belongs to one thread at a time.
#pragma once

#include "common/error.h"
#include "server/tsan/report.h"

// Adds to `*log`, which starts zeroed; all of it lives in `arena`.
struct parser *parser_create(struct arena *arena, struct log *log);
// Accepts a pointer to NULL. The log stays valid.
void parser_release(struct parser **parser);
// What it holds outside the arena, roughly.
size_t parser_memory_bytes(const struct parser *parser);

// Each input is one parser_begin, any number of parser_feed and one parser_end. The name is copied.
void parser_begin(struct parser *parser, struct log_input input);
// Takes UTF-8 text in pieces of any size. Both fail only with ERR_TOO_LARGE, at a run's limits.
MUST_USE bool parser_feed(struct parser *parser, struct str text, struct error *err);
MUST_USE bool parser_end(struct parser *parser, struct error *err);
// Call once, after the last input has ended: it adds what only the whole log can tell.
void parser_finish(struct parser *parser);

// All of the above for one text in memory.
MUST_USE bool log_parse(struct arena *arena, struct str text, struct log *log, struct error *err);
