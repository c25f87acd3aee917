// The global variable that a report is about.
#pragma once

#include "server/tsan/report.h"

struct global {
    struct str name; // Empty if the report is about other memory.
    struct str module;
    uint64_t offset; // Of the byte that was accessed, as the module's ELF file counts.
    int32_t program;
};

// The texts borrow from the report.
struct global report_global(const struct log *log, const struct report *report);
// Its key in log.variables.
struct str global_key(struct arena *arena, struct global global);
// With its members where the binary told them, as "totals.bytes". Empty for other memory.
struct str report_variable(const struct log *log, const struct report *report);
