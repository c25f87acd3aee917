#include "server/symbols/debug_info.h"

#include "common/map.h"
#include "server/symbols/scopes.h"
#include "server/symbols/variables.h"

#include <dwarf.h>

struct unit {
    Dwarf_Die die;
    bool is_read; // The rest is filled.
    struct str directory;
    bool is_clang;
    range_vec functions;
};

struct debug_info {
    struct arena *arena;
    const range_vec *code;
    Dwarf *dwarf;
    bool has_foreign_names; // dwz moved them to a file that the worker does not get.
    range_vec units;        // Built from the units themselves: clang writes no .debug_aranges.
    bool has_read_loose_lines;
    range_vec loose_lines; // To Dwarf_Line.
    bool has_read_variables;
    range_vec variables;
    bool has_read_files;
    str_vec files;
};

static struct str die_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return str_from(dwarf_formstring(dwarf_attr(die, name, &attribute)));
}

// 0 if it is absent.
static uint32_t die_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? (uint32_t)number : 0;
}

static bool read_units(struct debug_info *info) {
    Dwarf_Die die;
    uint8_t type = 0;
    int status = 0;
    for (Dwarf_CU *cu = NULL;
         (status = dwarf_get_units(info->dwarf, cu, &cu, NULL, &type, &die, NULL)) == 0;) {
        if (type == DW_UT_type || type == DW_UT_split_type)
            continue;
        if (!die.addr || dwarf_tag(&die) == DW_TAG_invalid)
            return false;
        struct unit *unit = ARENA_NEW(info->arena, struct unit, 1);
        unit->die = die;
        die_ranges(info->arena, &die, info->code, unit, &info->units);
    }
    return status > 0;
}

static bool has_section(const struct binary_facts *facts, struct str ending) {
    VEC_EACH (section, &facts->sections)
        if (str_ends(section->name, ending))
            return true;
    return false;
}

struct debug_info *debug_info_open(struct arena *arena, struct elf_file *file) {
    struct debug_info *info = ARENA_NEW(arena, struct debug_info, 1);
    struct binary_facts *facts = &file->facts;
    *info = (struct debug_info){.arena = arena, .code = &file->code};
    if (!has_section(facts, STR("debug_line")))
        return info;
    elf_file_unpack(arena, file);
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    info->has_foreign_names = has_section(facts, STR(".gnu_debugaltlink"));
    bool is_whole = info->dwarf && (!has_section(facts, STR("debug_info")) || read_units(info));
    ranges_sort(&info->units);
    if (!is_whole && facts->problem.len == 0)
        facts->problem = STR("its debug information is damaged");
    if (facts->problem.len == 0)
        facts->detail = info->units.count > 0 ? DETAIL_FULL : DETAIL_LINES;
    return info;
}

static void read_unit(struct debug_info *info, struct unit *unit) {
    unit->is_read = true;
    unit->directory = die_text(&unit->die, DW_AT_comp_dir);
    unit->is_clang = str_contains(die_text(&unit->die, DW_AT_producer), STR("clang"));
    // An assembler only repeats the symbol table.
    if (!info->has_foreign_names && dwarf_srclang(&unit->die) != DW_LANG_Mips_Assembler)
        scopes_read(info->arena, &unit->die, info->code, &unit->functions);
}

// clang's symbolizer makes a path absolute, and gcc's leaves it as the line table has it.
static struct code_place place_at(struct debug_info *info, const struct unit *unit,
                                  const char *path, uint32_t line, uint32_t column) {
    struct code_place place = {.file = str_from(path), .line = line, .column = column};
    if (!path)
        return (struct code_place){0};
    if (unit && path[0] != '/' && unit->directory.len > 0) {
        // libdw has joined the two already where the table names the unit's own folder.
        bool is_joined =
            str_starts(place.file, unit->directory) && path[unit->directory.len] == '/';
        if (!is_joined && unit->is_clang)
            place.file = arena_format(info->arena, "%.*s/%s", STR_ARG(unit->directory), path);
        else if (!is_joined)
            place.directory = unit->directory;
    }
    str_eat(&place.file, STR("./"));
    return place;
}

static struct code_place line_place(struct debug_info *info, const struct unit *unit,
                                    Dwarf_Line *row) {
    int line = 0;
    int column = 0;
    if (dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
        return (struct code_place){0};
    return place_at(info, unit, dwarf_linesrc(row, NULL, NULL), (uint32_t)line, (uint32_t)column);
}

static struct code_place call_place(struct debug_info *info, struct unit *unit, Dwarf_Die *call) {
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(&unit->die, &files, NULL) != 0 || !dwarf_hasattr(call, DW_AT_call_file))
        return (struct code_place){0};
    const char *path = dwarf_filesrc(files, die_number(call, DW_AT_call_file), NULL, NULL);
    return place_at(info, unit, path, die_number(call, DW_AT_call_line),
                    die_number(call, DW_AT_call_column));
}

static void add_loose_lines(struct debug_info *info, Dwarf_Lines *rows, size_t count) {
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        struct range range = {.value = row};
        bool ends_sequence = true;
        if (dwarf_lineendsequence(row, &ends_sequence) == 0 && !ends_sequence &&
            dwarf_lineaddr(row, &range.start) == 0 &&
            dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &range.end) == 0 &&
            range.start < range.end && ranges_find(info->code, range.start))
            VEC_PUSH(info->arena, &info->loose_lines, range);
    }
}

// The first row that was not discarded speaks for its table.
static bool is_in_a_unit(const struct debug_info *info, Dwarf_Lines *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr address = 0;
        if (dwarf_lineaddr(dwarf_onesrcline(rows, i), &address) == 0 &&
            ranges_find(info->code, address))
            return ranges_find(&info->units, address) != NULL;
    }
    return false;
}

// clang's assembler gives OCaml's code a line table and no unit that points to it. Symbolizers
// start from the units, so they never see it.
static void read_loose_lines(struct debug_info *info) {
    info->has_read_loose_lines = true;
    Dwarf_CU *cu = NULL;
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    for (Dwarf_Off at = 0;
         dwarf_next_lines(info->dwarf, at, &at, &cu, NULL, NULL, &rows, &count) == 0;) {
        if (!is_in_a_unit(info, rows, count))
            add_loose_lines(info, rows, count);
    }
    ranges_sort(&info->loose_lines);
}

static const struct range *find_loose_line(struct debug_info *info, uint64_t address) {
    if (!info->dwarf || !ranges_find(info->code, address))
        return NULL;
    if (!info->has_read_loose_lines)
        read_loose_lines(info);
    return ranges_find(&info->loose_lines, address);
}

static void resolve_in_unit(struct debug_info *info, struct unit *unit, uint64_t address,
                            struct answer *answer) {
    if (!unit->is_read)
        read_unit(info, unit);
    struct code_place place = line_place(info, unit, dwarf_getsrc_die(&unit->die, address));
    struct code_scope *scope = scopes_find(info->arena, &unit->functions, info->code, address);
    for (; scope && scope->caller; scope = scope->caller) {
        place.symbol = scope_name(info->arena, scope);
        if (place.symbol.len > 0)
            VEC_PUSH(info->arena, &answer->places, place);
        place = call_place(info, unit, &scope->die);
    }
    if (scope)
        place.symbol = scope_name(info->arena, scope);
    VEC_PUSH(info->arena, &answer->places, place);
}

void debug_info_resolve(struct debug_info *info, uint64_t address, struct answer *answer) {
    const struct range *found = ranges_find(&info->units, address);
    if (found) {
        resolve_in_unit(info, found->value, address, answer);
        return;
    }
    found = find_loose_line(info, address);
    if (found)
        VEC_PUSH(info->arena, &answer->places, line_place(info, NULL, found->value));
}

static uint64_t row_address(Dwarf_Lines *lines, size_t index) {
    Dwarf_Addr address = 0;
    return dwarf_lineaddr(dwarf_onesrcline(lines, index), &address) == 0 ? address : UINT64_MAX;
}

static void add_unit_rows(struct debug_info *info, struct unit *unit, uint64_t start, uint64_t end,
                          code_row_vec *rows) {
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    if (!unit->is_read)
        read_unit(info, unit);
    if (dwarf_getsrclines(&unit->die, &lines, &count) != 0)
        return;
    size_t at = 0;
    for (size_t high = count; at < high;) {
        size_t middle = (at + high) / 2;
        if (row_address(lines, middle) < start)
            at = middle + 1;
        else
            high = middle;
    }
    for (uint64_t address; (address = row_address(lines, at)) < end; at++) {
        if (address != row_address(lines, at + 1))
            VEC_PUSH(
                info->arena, rows,
                (struct code_row){address, line_place(info, unit, dwarf_onesrcline(lines, at))});
    }
}

code_row_vec debug_info_rows(struct debug_info *info, uint64_t start, uint64_t end) {
    code_row_vec rows = {0};
    const struct range *unit = ranges_find(&info->units, start);
    if (unit) {
        add_unit_rows(info, unit->value, start, end, &rows);
        return rows;
    }
    const struct range *line = find_loose_line(info, start);
    const range_vec *all = &info->loose_lines;
    for (; line && line < all->items + all->count && line->start < end; line++) {
        if (line->start >= start)
            VEC_PUSH(info->arena, &rows,
                     (struct code_row){line->start, line_place(info, NULL, line->value)});
    }
    return rows;
}

const str_vec *debug_info_files(struct debug_info *info) {
    struct map seen = {0};
    Dwarf_CU *cu = NULL;
    Dwarf_Files *files = NULL;
    size_t count = 0;
    for (Dwarf_Off at = 0;
         info->dwarf && !info->has_read_files &&
         dwarf_next_lines(info->dwarf, at, &at, &cu, &files, &count, NULL, NULL) == 0;) {
        for (size_t i = 0; i < count; i++) {
            struct str path = str_from(dwarf_filesrc(files, i, NULL, NULL));
            if (map_add(info->arena, &seen, path))
                VEC_PUSH(info->arena, &info->files, path);
        }
    }
    info->has_read_files = true;
    return &info->files;
}

struct str debug_info_variable(struct debug_info *info, uint64_t address) {
    if (!info->has_read_variables && info->dwarf && !info->has_foreign_names)
        variables_read(info->arena, info->dwarf, &info->variables);
    info->has_read_variables = true;
    return variable_name(info->arena, &info->variables, address);
}
