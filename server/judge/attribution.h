// Whose code each frame is, and which frame of a stack is its site.
#pragma once

#include "server/source/code.h"
#include "server/symbols/name.h"
#include "server/tsan/report.h"

enum owner {
    OWNER_PROJECT,
    OWNER_DEPENDENCY,
    OWNER_STDLIB,  // OCaml's standard library, libc, libstdc++.
    OWNER_RUNTIME, // OCaml's runtime, the sanitizer, and what starts programs and threads.
};

struct attribution {
    struct name name;
    enum owner owner;
    struct str library; // Whose it is, if that has a name: "Re", "Stdlib", "libz".
    // For the project's frames, the path in the checkout. That is the unit's own file, with no
    // line, where the frame's position is in a library's inlined code.
    struct str path;
    uint32_t line;
    const struct tree_file *file;      // NULL without a checkout, and for others' code.
    const struct tree_file *unit_file; // The symbol's, where that is another of the project's.
    bool is_untold;  // It is or may be the project's, and no file shows whether it has changed.
    bool is_inlined; // The symbol belongs to another file than the position does.
    bool is_skipped; // A helper that the project asked to look through.
    bool is_preprocessed; // The position is in a preprocessor's output for that file.
    // For the project's OCaml frames, the same of the row that the binary gives the access; or
    // NULL.
    const struct attribution *at_access;
};

// One attribution for each frame of the log, by the frame's index. `tree` is NULL without a
// checkout. `skips` names helper functions and modules, and may be NULL.
struct attribution *frames_attribute(struct arena *arena, const struct log *log,
                                     const struct tree *tree, const str_vec *skips);

// The position in `stack` of the frame that is its site. The stack has at least one frame.
size_t stack_site_frame(const struct attribution *attributions, const struct stack *stack);

// Whether the line can be believed: a preprocessor without line directives may have shifted it.
bool attribution_holds_line(struct code *code, const struct attribution *attribution);

// Whether OCaml's garbage collector made the stack's access, whatever code happened to allocate.
bool stack_is_collectors(const struct attribution *attributions, const struct stack *stack);
// The position of the innermost frame that is not the sanitizer's.
size_t stack_access_frame(const struct stack *stack);

// Whether the section's stack says which race the report is.
bool section_is_key(const struct report *report, const struct section *section);
// Whether reports of this kind are two accesses that connect their sites.
bool report_is_collision(const struct report *report);
