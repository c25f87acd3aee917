#include "server/symbols/scopes.h"

#include "server/symbols/demangle.h"

#include <dwarf.h>

enum { MAX_DEPTH = 256 };

struct walk {
    struct arena *arena;
    const range_vec *code;
    range_vec *found;
};

void die_ranges(struct arena *arena, Dwarf_Die *die, const range_vec *code, void *value,
                range_vec *ranges) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start < end && ranges_find(code, start))
            VEC_PUSH(arena, ranges, (struct range){.start = start, .end = end, .value = value});
}

static struct code_scope *add_scope(struct walk *walk, Dwarf_Die *die, struct code_scope *caller) {
    struct code_scope *scope = ARENA_NEW(walk->arena, struct code_scope, 1);
    *scope = (struct code_scope){.die = *die, .caller = caller};
    die_ranges(walk->arena, die, walk->code, scope, walk->found);
    return scope;
}

// gcc defines the methods of a lambda or local class inside its type, inside the function.
static void find_functions(struct walk *walk, Dwarf_Die *parent, bool is_local, unsigned depth) {
    Dwarf_Die die;
    if (depth > MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration)) {
            if (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))
                add_scope(walk, &die, NULL);
            find_functions(walk, &die, true, depth + 1);
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block ||
                   (is_local && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                                 tag == DW_TAG_union_type))) {
            find_functions(walk, &die, is_local, depth + 1);
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void find_inlined(struct walk *walk, Dwarf_Die *parent, struct code_scope *caller,
                         unsigned depth) {
    Dwarf_Die die;
    if (depth > MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine)
            find_inlined(walk, &die, add_scope(walk, &die, caller), depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block)
            find_inlined(walk, &die, caller, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

void scopes_read(struct arena *arena, Dwarf_Die *unit, const range_vec *code,
                 range_vec *functions) {
    find_functions(&(struct walk){arena, code, functions}, unit, false, 0);
    ranges_sort(functions);
}

struct code_scope *scopes_find(struct arena *arena, const range_vec *functions,
                               const range_vec *code, uint64_t address) {
    const struct range *found = ranges_find(functions, address);
    if (!found)
        return NULL;
    struct code_scope *function = found->value;
    if (!function->is_read)
        find_inlined(&(struct walk){arena, code, &function->inlined}, &function->die, function, 0);
    function->is_read = true;
    struct code_scope *innermost = function;
    VEC_EACH (range, &function->inlined)
        if (range->start <= address && address < range->end)
            innermost = range->value;
    return innermost;
}

struct str scope_name(struct arena *arena, struct code_scope *scope) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT(names) && scope->name.len == 0; i++) {
        Dwarf_Attribute name;
        scope->name =
            demangle(arena, dwarf_formstring(dwarf_attr_integrate(&scope->die, names[i], &name)));
    }
    return scope->name;
}
