// The pieces of a baseline file's lines, which its reader and its writer share.
#pragma once

#include "server/baseline_file/format.h"

#define LAST_LINE "the end"
#define WHY_ACCEPTED "why accepted: "
#define WHY_IGNORED "why ignored: "

// In the order of a `site` line. Both formats start it with these four, which scripts may look for.
enum site_field {
    SITE_PATH,
    SITE_FUNCTION,
    SITE_LINE,
    SITE_RACE,
    SITE_COLUMN,
    SITE_KIND,
    SITE_FORM,
    SITE_EXPRESSION,
    SITE_DATA,
    SITE_OPERATION,
    SITE_DATA_KEY,
    SITE_REPORTED,
    SITE_TOKENS,
    SITE_DEFINITION,
    SITE_SCOPE,
    SITE_BEFORE,
    SITE_AFTER,
    SITE_TWINS,
    SITE_CALLEE,
    SITE_INLINED_INTO,
    SITE_LIBRARY,
    SITE_CALLERS,
    SITE_HASH,
    SITE_FIELD_COUNT,
};

// Appends text that stays on one line, and that field_read gives back.
void field_add(struct buffer *line, struct str text);
// False if it is empty or has a bad escape.
bool field_read(struct arena *arena, struct str field, struct str *text);

// Empty for FOR_EVER.
struct str until_write(struct arena *arena, int64_t until);
bool until_read(struct str text, int64_t *until);

void site_fields_write(struct arena *arena, const struct site *site, struct str *fields);
// Leaves the race and the state to the caller.
MUST_USE bool site_fields_read(struct arena *arena, const struct str *fields, struct site *site,
                               bool *is_set, struct error *err);

// What a reviewer reads of a site: "lib/stats.ml:6 in Stats.record: s.count <- n". By this text the
// reader finds the site's anchor, so it is part of the format.
struct str site_caption(struct arena *arena, const struct site *site);
// With one space for each run of blanks, which editors change.
struct str blanks_collapse(struct arena *arena, struct str text);
