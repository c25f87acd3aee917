// From the ways in which a profile points at code to an address in the ELF file. For the worker.
#pragma once

#include "common/map.h"
#include "server/symbols/elf_file.h"

struct profile_finder {
    struct arena *arena;
    const struct elf_file *code;
    const range_vec *symbols;
    uint64_t bias;       // As for load_bias_find.
    struct map closures; // From a name and its stamp to the symbol; filled at the first need.
    bool has_closures;
};

// Other questions keep their address. False if the file has no such code.
bool profile_address_find(struct profile_finder *finder, const struct question *question,
                          uint64_t *address);
