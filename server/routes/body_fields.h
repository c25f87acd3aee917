// The fields of a request's JSON body. One that is absent or null is empty or false. One of another
// type is ERR_INVALID: read as absent, it could turn a decision about one race into one about all.
#pragma once

#include "server/http/route.h"

enum { NOTE_MAX_BYTES = 16 << 10 };

// `*text` is trimmed, and borrows from the request.
MUST_USE bool body_text(const struct request *request, const char *key, size_t max_bytes,
                        struct str *text, struct error *err);
// "until", as a day. FOR_EVER without one.
MUST_USE bool body_until(const struct request *request, int64_t *until, struct error *err);
MUST_USE bool body_flag(const struct request *request, const char *key, bool *value,
                        struct error *err);
// Adds the ids of "races", which may not be null. None may be empty, as that starts every id.
MUST_USE bool body_race_ids(const struct request *request, str_vec *ids, struct error *err);
