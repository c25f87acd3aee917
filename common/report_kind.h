// The kinds of report that ThreadSanitizer writes. A kind is kept as TSan's text, since a library
// may add its own.
#pragma once

#include "common/str.h"

struct report_kind {
    const char *sign;        // What its text contains.
    const char *short_name;  // For a title, or NULL if TSan's text will do.
    const char *suppression; // The word of a suppressions file that hides it, or NULL.
    bool is_data_race;
    bool is_plain_race; // A data race on the program's own data, of which TSan says no more.
    bool is_deadlock;
    bool is_thread_leak;
};

// Never NULL: an unknown kind has none of these properties.
const struct report_kind *report_kind_of(struct str text);
