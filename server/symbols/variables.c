#include "server/symbols/variables.h"

#include "common/buffer.h"

#include <dwarf.h>
#include <inttypes.h>

enum { MAX_DEPTH = 32 };

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static bool address_of(Dwarf_Die *variable, Dwarf_Addr *address) {
    Dwarf_Attribute location;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1)
        return false;
    *address = steps->number;
    Dwarf_Attribute indexed;
    return steps->atom == DW_OP_addr ||
           (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
            dwarf_formaddr(&indexed, address) == 0);
}

static void add_variables(struct arena *arena, Dwarf_Die *parent, unsigned depth,
                          range_vec *variables) {
    Dwarf_Die die;
    if (depth > MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        Dwarf_Addr address = 0;
        Dwarf_Word size = 0;
        Dwarf_Die type;
        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) {
            add_variables(arena, &die, depth + 1, variables);
        } else if (tag == DW_TAG_variable && address_of(&die, &address) && type_of(&die, &type) &&
                   dwarf_aggregate_size(&type, &size) == 0) {
            Dwarf_Die *kept = ARENA_NEW(arena, Dwarf_Die, 1);
            *kept = die;
            VEC_PUSH(arena, variables, (struct range){address, address + size, kept, 0});
        }
    } while (dwarf_siblingof(&die, &die) == 0);
}

void variables_read(struct arena *arena, Dwarf *dwarf, range_vec *variables) {
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
        if (unit.addr)
            add_variables(arena, &unit, 0, variables);
    }
    ranges_sort(variables);
}

// Moves `*type` and `*offset` into the member or base class that holds the offset.
static bool enter_member(Dwarf_Die *type, Dwarf_Word *offset, struct str *name) {
    Dwarf_Die member;
    for (int more = dwarf_child(type, &member); more == 0;
         more = dwarf_siblingof(&member, &member)) {
        Dwarf_Attribute attribute;
        Dwarf_Word start = 0;
        Dwarf_Word size = 0;
        Dwarf_Die inner;
        // Bit-fields share their bytes, so none of them can be named.
        if (dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &start) ||
            dwarf_hasattr(&member, DW_AT_bit_size) || !type_of(&member, &inner) ||
            dwarf_aggregate_size(&inner, &size) != 0 || *offset < start || *offset - start >= size)
            continue;
        *name = str_from(dwarf_diename(&member));
        *type = inner;
        *offset -= start;
        return true;
    }
    return false;
}

struct str variable_name(struct arena *arena, const range_vec *variables, uint64_t address) {
    const struct range *found = ranges_find(variables, address);
    Dwarf_Die type;
    if (!found || !type_of(found->value, &type))
        return STR("");
    SCOPED(buffer_release) struct buffer name = {0};
    buffer_add(&name, str_from(dwarf_diename(found->value)));
    size_t named_len = name.len;
    Dwarf_Word offset = address - found->start;
    for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
        int tag = dwarf_tag(&type);
        Dwarf_Word size = 0;
        struct str member;
        if (tag == DW_TAG_array_type && type_of(&type, &type) &&
            dwarf_aggregate_size(&type, &size) == 0 && size > 0) {
            buffer_format(&name, "[%" PRIu64 "]", offset / size);
            offset %= size;
            continue;
        }
        // What starts with an underscore is the inside of a library's type.
        if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type) ||
            !enter_member(&type, &offset, &member) || str_starts(member, STR("_")))
            break;
        if (member.len > 0) {
            buffer_format(&name, ".%.*s", STR_ARG(member));
            named_len = name.len;
        }
    }
    return arena_copy(arena, str_slice(buffer_str(&name), 0, named_len));
}
