#include "server/symbols/profile_address.h"

#include "server/symbols/load_bias.h"
#include "server/symbols/ocaml_name.h"

#include <ctype.h>

// Empty for other functions. Profilers spell a symbol in several ways, and all keep its stamp.
static struct str closure_key(struct arena *arena, struct str symbol) {
    struct name name;
    if (!ocaml_name_parse(arena, symbol, &name) || !name.is_closure)
        return STR("");
    str_eat_end(&symbol, STR("_code"));
    size_t start = symbol.len;
    while (start > 0 &&
           (isdigit((unsigned char)symbol.ptr[start - 1]) || symbol.ptr[start - 1] == '_'))
        start--;
    return arena_format(arena, "%.*s%.*s", STR_ARG(name.text),
                        STR_ARG(str_slice(symbol, start, symbol.len)));
}

static bool find_closure(struct profile_finder *finder, struct str wanted, uint64_t *address) {
    if (!finder->has_closures)
        VEC_EACH (symbol, finder->symbols)
            map_entry(finder->arena, &finder->closures,
                      closure_key(finder->arena, str_from(symbol->value)))
                ->value = symbol;
    finder->has_closures = true;
    struct str key = closure_key(finder->arena, wanted);
    const struct range *symbol = key.len > 0 ? map_get(&finder->closures, key) : NULL;
    *address = symbol ? symbol->start : 0;
    return symbol != NULL;
}

// A debug file has lost its segments' offsets. A linker gives each the first that suits its
// address.
static bool find_offset(const struct elf_file *file, uint64_t offset, uint64_t *address) {
    GElf_Phdr segment;
    uint64_t start = 0;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        if (file->facts.has_code)
            start = segment.p_offset;
        else if (segment.p_align > 0)
            start += (segment.p_vaddr - start) % segment.p_align;
        *address = segment.p_vaddr + (offset - start);
        if (offset - start < segment.p_memsz && ranges_find(&file->code, *address))
            return true;
        start += segment.p_memsz;
    }
    return false;
}

static bool is_fixed_code(const struct elf_file *file, uint64_t address) {
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_type == ET_EXEC &&
           ranges_find(&file->code, address);
}

bool profile_address_find(struct profile_finder *finder, const struct question *question,
                          uint64_t *address) {
    if (question->kind == QUESTION_CLOSURE)
        return find_closure(finder, question->symbol, address);
    if (question->kind == QUESTION_FILE_OFFSET &&
        find_offset(finder->code, question->address, address))
        return true;
    *address = question->address;
    // Some versions of perf print a loaded address where others print an offset.
    if (question->kind == QUESTION_FILE_OFFSET || question->kind == QUESTION_LOADED)
        return is_fixed_code(finder->code, *address);
    if (question->symbol.len == 0)
        return true;
    if (!load_bias_find(finder->symbols, question, &finder->bias))
        return false;
    *address -= finder->bias;
    return true;
}
