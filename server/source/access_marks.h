// The words by which the anchor of an access remembers its neighbours (access_anchor.h).
#pragma once

#include "server/source/access.h"

struct access_mark {
    char text[8];
};

struct access_mark expression_mark(const struct source *source, const struct access *access);
struct access_mark function_mark(const struct definition *function);
struct access_mark data_mark(const struct access *access);
struct access_mark name_mark(struct str name, bool is_field);

// Whether the access can be a site: it has data, and is no part of another.
bool access_is_whole(const struct access *access);
// Whether a whole access that writes also reads its data.
bool access_reads_too(const struct source *source, const struct access *access);
bool access_writes(const struct source *source, const struct access *access);
// Overloads, and all of a file's `let () =`, count as one function.
bool definition_is(const struct definition *definition, struct str scope, struct str name);
