// An ELF file in the worker's memory. Like all of the worker's data, it is never released.
#pragma once

#include "common/error.h"
#include "server/symbols/answer.h"
#include "server/symbols/ranges.h"

#include <gelf.h>

struct elf_file {
    Elf *elf;
    uint16_t machine;
    struct binary_facts facts; // `detail` goes no further than the symbols.
    range_vec code;            // To each executable section's bytes; to NULL in a debug file.
};

// `bytes` must be writable. Fails on what is not a whole executable, library or debug file.
MUST_USE bool elf_file_open(struct arena *arena, char *bytes, size_t size, struct elf_file *file,
                            struct error *err);
// Unpacks the compressed debug sections that symbolizing reads. A failure is the facts' problem.
void elf_file_unpack(struct arena *arena, struct elf_file *file);
// Fills an empty table with its functions, each with its name as the value.
void elf_file_symbols(struct arena *arena, const struct elf_file *file, range_vec *symbols);
