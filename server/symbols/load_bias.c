#include "server/symbols/load_bias.h"

#include "server/symbols/demangle.h"
#include "server/symbols/name.h"

enum { PAGE_BYTES = 4096 };

static bool has_name(const struct range *symbol, struct str wanted) {
    SCOPED(arena_release) struct arena arena = {0};
    struct str text = demangle(&arena, symbol->value);
    struct name name = name_parse(&arena, text);
    struct name other = name_parse(&arena, wanted);
    // The stamp tells closures and local functions apart.
    if (name.is_ocaml && !str_equal(str_after_last(str_after_last(text, '.'), '_'),
                                    str_after_last(str_after_last(wanted, '.'), '_')))
        return false;
    return str_equal(str_from(symbol->value), wanted) || str_equal(name.bare, other.bare);
}

static bool fits(const range_vec *symbols, const struct range *symbol, uint64_t address,
                 const struct question *question) {
    if (!symbol ||
        (question->has_symbol_offset && address - symbol->start != question->symbol_offset))
        return false;
    // The profile may name an empty label that shares its address with the function.
    if (address >= symbol->end) {
        const struct range *function =
            symbol->end == symbol->start ? ranges_find(symbols, address) : NULL;
        if (!function || function->start != symbol->start)
            return false;
    }
    return has_name(symbol, question->symbol);
}

bool load_bias_find(const range_vec *symbols, const struct question *question, uint64_t *bias) {
    uint64_t address = question->address - *bias;
    if (fits(symbols, ranges_find(symbols, address), address, question))
        return true;
    VEC_EACH (symbol, symbols) {
        uint64_t least = symbol->start + question->symbol_offset;
        address = least + (question->address - least) % PAGE_BYTES;
        if (fits(symbols, symbol, address, question)) {
            *bias = question->address - address;
            return true;
        }
    }
    return false;
}
