// The expressions of a source file that can read or write shared data, found from its tokens.
#pragma once

#include "server/source/source.h"

enum access_form {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_PATTERN, // A field of an OCaml record pattern.
    ACCESS_CALL,
};

// An access stays in its class through edits. One that leaves it has most likely been fixed.
enum access_class { CLASS_MEMORY = 'm', CLASS_LIBRARY = 'l', CLASS_ATOMIC = 'a' };

struct access {
    enum access_form form;
    enum access_class class;
    struct span expression;
    struct span data; // Empty if the source does not tell.
    // The data's names with dots between, and no indexes or local aliases: "t.slots.count".
    // Empty for what cannot race, such as an immutable field.
    struct str key;
    uint32_t root;         // The token of the key's first name that is no module's.
    bool starts_at_field;  // That name is a field's, as a record pattern does not name its record.
    bool is_root_computed; // It is a local whose value is no path.
    struct str module;     // Of an OCaml call's function (ocaml_aliases.h).
    // The token that says what it does: the operator, the last field or index, or the function.
    uint32_t sign;
    bool is_source; // Of a call that copies: this is the argument that it reads.
    // The access that it is one site with, as the read of `n := !n + 1` is the write's; or itself.
    const struct access *whole;
};

typedef VEC(struct access) access_vec;

struct accesses {
    access_vec all; // By their first token, and the longest first.
    // For each token that opens or closes a bracket or block, the other one; else its own position.
    uint32_t *partners;
};

// The accesses that start in `span`.
struct access_range {
    const struct access *items;
    size_t count;
};

struct access_range accesses_in(const struct accesses *accesses, struct span span);
bool span_holds(struct span span, uint32_t position);
// Whether its key starts otherwise than its data is spelled.
bool access_is_through_alias(const struct access *access);
// The last name of a key.
struct str key_last(struct str key);
