// A dump: the stacks of a test program that crashed, or that racebook found still running.
#pragma once

#include "common/arena.h"

enum { DUMP_MAX_FRAMES = 100 }; // Of one stack.

enum dump_cause { DUMP_CRASH, DUMP_TIMEOUT, DUMP_TERMINATION };

struct dump_frame {
    struct str module; // A path as the process saw it; empty if the address is in no file.
    uint64_t offset;   // As the ELF file counts. A caller's is within its call, as TSan's are.
    struct str symbol; // From the file's symbol table; may be empty.
};

struct dump_stack {
    str_vec threads;               // The names of all that have this stack.
    VEC(struct dump_frame) frames; // Innermost first.
    bool is_cut_off;               // It has more than DUMP_MAX_FRAMES.
};
typedef VEC(struct dump_stack) dump_stack_vec;

struct dump {
    int program; // An index into the run's programs.
    enum dump_cause cause;
    struct str title;
    dump_stack_vec stacks;
};
