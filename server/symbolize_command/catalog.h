// The files that the command may use: those that the user named, and those that its input names.
#pragma once

#include "common/map.h"
#include "server/symbolize_command/mappings.h"
#include "server/symbols/resolver.h"

// One build, in one or two files.
struct local_build {
    struct binary_files files;
    struct str build_id;
    enum detail detail;
    bool has_code;
    str_vec stems; // Of the names that it was given by.
};

typedef VEC(struct local_build *) local_build_vec;

// Zero it, then set `resolver`.
struct catalog {
    struct resolver *resolver;
    struct arena arena;
    local_build_vec named;
    struct map on_disk; // From a path to a struct local_build, or NULL if it is no binary.
    struct map warned;
    struct mappings mappings;
};

void catalog_release(struct catalog *catalog);
// Files with one build id become one build.
MUST_USE bool catalog_add(struct catalog *catalog, const char *path, struct error *err);
// The builds that `module` may be, best first. With a build id, only those that have it.
local_build_vec catalog_candidates(struct catalog *catalog, struct arena *arena, struct str module,
                                   struct str build_id);
// The build that the user named for `module`: by the build id of the file at that path, or else by
// its name. NULL if there is none.
const struct local_build *catalog_named_for(struct catalog *catalog, struct str module);
bool build_has_name(const struct local_build *build, struct str module);
// Prints "SUBJECT: TEXT" on standard error, once for each subject.
void catalog_warn(struct catalog *catalog, struct str subject, const char *text);
