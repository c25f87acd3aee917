// Dumps: the stacks of test programs that crashed or hung. Clients send them, and the store keeps
// them, as the JSON that schema/openapi.yaml calls SentDump. No I/O.
#pragma once

#include "common/json.h"
#include "server/tsan/report.h"

struct dump_stack {
    str_vec threads; // The names of all that had this stack.
    struct stack *stack;
    bool is_cut_off;
};

struct dump {
    int32_t program; // In the envelope's programs.
    struct str cause, title;
    VEC(struct dump_stack) stacks;
};

struct dumps {
    VEC(struct dump) all;
    struct log
        log; // Holds their stacks and frames, for symbolizing and attributing, and no report.
    struct map approximate; // A set of frames, by index, whose call is only near their line.
};

// Checks types and limits. `array` may be NULL. `*dumps` lives in `arena`.
MUST_USE bool dumps_read(struct arena *arena, const json_t *array, struct dumps *dumps,
                         struct error *err);
json_t *dumps_to_json(const struct dumps *dumps);

// Call after symbolizing. An OCaml frame whose position is in another file's inlined code becomes
// two: the inlined function, and its own at the last line of its own before that code.
void dumps_split_inlined(struct arena *arena, struct dumps *dumps);
bool dumps_is_approximate(const struct dumps *dumps, const struct frame *frame);
