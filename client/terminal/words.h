// Small pieces of wording that the views share.
#pragma once

#include "common/json.h"

// A text field of a document as a C string; "" if it is missing.
static inline const char *field(const json_t *object, const char *key) {
    struct str text = json_get_str(object, key);
    return text.len ? text.ptr : "";
}

// A number field of a document, for "%lld".
static inline long long number(const json_t *object, const char *key) {
    return json_get_int(object, key);
}

// The ending of a noun that is counted.
static inline const char *plural(long long count) {
    return count == 1 ? "" : "s";
}
