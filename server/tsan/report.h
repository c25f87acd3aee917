// What a ThreadSanitizer log holds, once parsed. Everything lives in the parser's arena.
//
// Equal frames and equal stacks of one program are the same object, so later stages do their work
// once for each, and can keep results in an array by `index`.
#pragma once

#include "common/map.h"
#include "server/tsan/line_rows.h"

#define RULER "==================" // The line before and after a report.

struct frame {
    struct str symbol; // As printed: mangled for OCaml. Empty if unknown, like the other texts.
    struct str file;
    struct str module; // A base name or a full path.
    struct str build_id;
    uint64_t offset;               // The address in the module's ELF file, if `module` is set.
    uint32_t line, column;         // 0 if unknown.
    uint32_t index;                // In log.frames.
    int32_t program;               // Of the input that it came from; -1 if unknown.
    bool is_innermost;             // Of some stack, so it made an access itself and called nothing.
    const struct frame_rows *rows; // NULL unless its binary was read.
};

struct stack {
    VEC(struct frame *) frames; // Innermost first. Inlined frames share their caller's offset.
    uint32_t index;             // In log.stacks.
};

enum section_kind {
    SECTION_ACCESS,     // "Write of size 8 at ..." and "Modifying access of ...".
    SECTION_STACK,      // No header, "and:" or "Signal N handler invoked at:".
    SECTION_CYCLE,      // "Cycle in lock order graph: ...".
    SECTION_LOCK_TAKEN, // "Mutex M1 acquired here while holding mutex M0 ...".
    SECTION_LOCK_HELD,  // "Mutex M0 previously acquired by the same thread here:".
    SECTION_SLEEP,      // "As if synchronized via sleep:".
    SECTION_LOCATION,   // "Location is ...".
    SECTION_MUTEX,      // "Mutex M0 (...) created at:" and "... is already destroyed."
    SECTION_THREAD,     // "Thread T1 (...) created by ...".
    SECTION_OTHER,      // A hint, or a header that this parser does not know.
};

// The header's fields are read on demand (section.h): most reports only repeat an earlier one.
struct section {
    struct str header;   // Without indentation; empty for a headerless stack.
    struct stack *stack; // NULL if there are no frames.
    enum section_kind kind;
    bool stack_lost; // "[failed to restore the stack]".
};

struct report {
    struct str kind;    // "data race"; equal kinds share their bytes.
    struct str summary; // What follows "SUMMARY: ThreadSanitizer: "; may be empty.
    struct section *sections;
    const struct test *test; // What the log says of it (common/test.h), or NULL.
    uint32_t section_count;
    uint32_t pid;   // 0 if unknown.
    uint32_t input; // In log.inputs.
    uint32_t line;  // Of the WARNING in its input, from 1.
    bool cut_off;   // The text ended, or another report began, before this one did.
};

// One file of a run.
struct log_input {
    struct str name;
    int32_t program; // In the envelope's programs; -1 if unknown.
    uint32_t round;  // Which repetition of the command wrote it, from 0.
};

struct log {
    VEC(struct log_input) inputs;
    VEC(struct report) reports; // In the order of their WARNING lines.
    VEC(struct stack *) stacks;
    VEC(struct frame *) frames;
    struct map variables; // What binaries call the globals in it, as C strings (global.h).
    // Why the run proves nothing: each fatal error, crash, or mention of a report that yielded
    // none, as a sentence with the input's name, the line and, where one is known, the cure.
    str_vec problems;
    str_vec warnings;        // Such as a trailer that counts more reports than the text holds.
    bool has_tsan_text;      // A report, trailer, fatal error or other line that only TSan prints.
    bool lacks_reports;      // A report is cut off or missing, so the log cannot prove absence.
    bool has_hidden_reports; // ThreadSanitizer counted more than the log holds.
};
