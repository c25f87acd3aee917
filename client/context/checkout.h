// The git checkout around the working folder. Every text is a C string, and empty if unknown.
#pragma once

#include "common/arena.h"

struct reference {
    struct str name, commit;
    struct str target; // Of a symbolic one.
};

typedef VEC(struct reference) reference_vec;

struct checkout {
    struct str root;           // Empty outside a checkout.
    struct str unreadable;     // The folder of a checkout that git would not read.
    struct str head, branch;   // A detached head has no branch.
    struct str default_branch; // What origin/HEAD names, else main or master if there is one.
    struct str remote;         // The address of origin, else of the first remote.
    struct str user;
    reference_vec usual_branches; // origin/HEAD, and main and master here and on every remote.
};

// `folder` is absolute. The result lives in `arena`.
struct checkout checkout_read(struct arena *arena, struct str folder);
// The address of the remote of the repository in `folder`; empty if it has none.
struct str checkout_remote(struct arena *arena, const char *folder);
// The branch on origin, else on the first remote that has it, else the local one. Zeroed if none.
struct reference checkout_find_branch(struct arena *arena, const struct checkout *checkout,
                                      struct str branch);
// Whether `commit` is in the history of the reference, which is given in full.
bool checkout_contains(struct arena *arena, const struct checkout *checkout, struct str reference,
                       struct str commit);
