// What the server asks about a binary, and what the worker answers.
#pragma once

#include "common/arena.h"
#include "server/tsan/line_rows.h"

// How much a file can tell. Each level is better than those before it.
enum detail {
    DETAIL_NONE,
    DETAIL_SYMBOLS,
    DETAIL_LINES, // Line tables alone, as clang's assembler leaves OCaml.
    DETAIL_FULL,
};

// Where a section's bytes are in its file.
struct file_section {
    struct str name;
    uint64_t offset, size;
};

struct binary_facts {
    struct str build_id; // Lower-case hex; empty if it has none.
    bool has_code;       // A separate debug file has not.
    enum detail detail;
    struct str problem; // Why a part of it cannot be read; empty if all can.
    VEC(struct file_section) sections;
};

enum question_kind {
    QUESTION_POSITION,
    // These two also ask for an OCaml frame's rows.
    QUESTION_CALL,
    QUESTION_ACCESS, // The call at the address is the one that tells TSan of a load or store.
    QUESTION_NAME,   // The symbol, demangled into `full_name`. It needs no binary.
    // These three are for profiles, and otherwise like QUESTION_POSITION.
    QUESTION_CLOSURE,     // The start of the OCaml closure that `symbol` names.
    QUESTION_FILE_OFFSET, // The address counts the bytes of the file.
    QUESTION_LOADED, // The address is in a process, and tells only if the file has a fixed one.
    QUESTION_FILES,  // The source files that the binary names, as places, from number `address` on.
    QUESTION_VARIABLE, // The address is of data.
};

struct question {
    enum question_kind kind;
    uint64_t address; // As the ELF file counts, unless `symbol` is set.
    // For an address in a running process: the function that a profiler says it is in.
    struct str symbol;
    bool has_symbol_offset;
    uint64_t symbol_offset;
};

// Texts are empty, and numbers 0, where the binary does not say.
struct code_place {
    struct str symbol;    // As TSan prints it: C++ demangled, OCaml mangled.
    struct str file;      // As TSan prints it with that compiler.
    struct str directory; // What a relative `file` is below.
    uint32_t line, column;
};

struct answer {
    // Innermost first: all but the last are inlined. Empty if unknown.
    VEC(struct code_place) places;
    // The last place's whole C++ name, where gcc's debug information has only an identifier.
    struct str full_name;
    bool follows_call;      // The address is the one that TSan prints for a call there.
    struct frame_rows rows; // A closure has its `first` for any question.
    struct str variable;    // With its members: "totals.bytes".
};
