// jansson, with the one place where outside text is made fit for it.
#pragma once

#include "common/arena.h"
#include "common/buffer.h"
#include "common/error.h"

#include <jansson.h>

// Ubuntu 22.04's jansson, 2.13, lacks these.
#pragma GCC poison json_object_getn json_object_setn_new json_object_deln json_object_iter_key_len

// A guard for SCOPED. Accepts a pointer to NULL.
void json_release(json_t **value);

// Never NULL: jansson would refuse invalid UTF-8, and the field would vanish.
json_t *json_text(struct str text);
// JSON's null for the empty text.
json_t *json_text_or_null(struct str text);
// An array of strings.
json_t *json_texts(str_vec texts);

// These borrow from the value. Anything missing or of another type reads as empty, 0 or false.
struct str json_str(const json_t *value);
struct str json_get_str(const json_t *object, const char *key);
int64_t json_get_int(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

// Returns NULL and fills `err` if `text` is not one JSON object or array.
json_t *json_parse(struct str text, struct error *err);
// An upper bound on the memory that json_parse takes. It adds up over the pieces of a text.
size_t json_parse_max_bytes(struct str text);
// Appends `value` on one line.
void json_write(struct buffer *out, const json_t *value);
