#include "server/symbols/ocaml_rows.h"

#include "common/path.h"
#include "server/symbols/name.h"
#include "server/symbols/ocaml_name.h"

// Between the call and its access, the stack is switched back and a register or two reloaded.
// Another call takes more than this, on x86-64 and on arm64.
enum { ACCESS_MAX_DISTANCE_BYTES = 16, ARM64_INSTRUCTION_BYTES = 4 };

struct function_start {
    struct str symbol;
    uint32_t line;
};

typedef VEC(struct function_start) start_vec;

static const code_row_vec *rows_of(struct ocaml_rows *finder, const struct range *function) {
    struct map_entry *entry = map_entry(finder->arena, &finder->by_function, MAP_KEY(function));
    if (!entry->value) {
        entry->value = ARENA_NEW(finder->arena, code_row_vec, 1);
        *(code_row_vec *)entry->value =
            debug_info_rows(finder->info, function->start, function->end);
    }
    return entry->value;
}

// OCaml counts columns from 0.
static struct line_row line_row_of(const struct code_row *row) {
    return (struct line_row){row->place.file, row->place.line, row->place.column + 1};
}

static bool is_of_unit(struct str file, struct str unit) {
    return str_equal_fold(path_stem(file), str_after_last(unit, '.'));
}

// A module's initialisation has no row of its own at its start, and may begin with inlined code.
static const struct code_row *first_own_row(const code_row_vec *rows, struct str unit) {
    VEC_EACH (row, rows) {
        if (is_of_unit(row->place.file, unit))
            return row;
    }
    return rows->items;
}

static start_vec *find_starts(struct ocaml_rows *finder, struct str file) {
    start_vec *starts = ARENA_NEW(finder->arena, start_vec, 1);
    // A symbol has its unit's name with a capital.
    struct str clue = str_slice(path_stem(file), 1, SIZE_MAX);
    VEC_EACH (symbol, finder->symbols) {
        struct str text = str_from(symbol->value);
        if (!str_contains(text, clue) || !is_ocaml_symbol(text))
            continue;
        struct name name = name_parse(finder->arena, text);
        const code_row_vec *rows = is_of_unit(file, name.unit) ? rows_of(finder, symbol) : NULL;
        if (rows && rows->count > 0 && rows->items->address == symbol->start && !name.is_closure &&
            str_equal(str_after_last(rows->items->place.file, '/'), str_after_last(file, '/')))
            VEC_PUSH(finder->arena, starts, (struct function_start){text, rows->items->place.line});
    }
    return starts;
}

// The linker keeps a function that was inlined, so its own symbol tells its name.
static struct str find_inlined(struct ocaml_rows *finder, struct line_row row) {
    struct map_entry *entry = map_entry(finder->arena, &finder->by_file, row.file);
    if (!entry->value)
        entry->value = find_starts(finder, row.file);
    struct function_start nearest = {0};
    VEC_EACH (start, (const start_vec *)entry->value) {
        if (start->line <= row.line && start->line > nearest.line)
            nearest = *start;
    }
    return nearest.symbol;
}

static bool is_like(const struct code_row *row, struct line_row other) {
    return row->place.line == other.line && row->place.column + 1 == other.column &&
           str_equal(row->place.file, other.file);
}

// `next` is the access's row, or else the first after it.
static void find_bounds(const code_row_vec *rows, size_t next, struct frame_rows *found) {
    for (size_t i = next; i-- > 0 && found->before.line == 0;) {
        if (str_equal(rows->items[i].place.file, found->first.file))
            found->before = line_row_of(&rows->items[i]);
        else
            found->like_index += is_like(&rows->items[i], found->access);
    }
    found->like_count = found->like_index;
    for (size_t i = next; i < rows->count && found->after.line == 0; i++) {
        if (str_equal(rows->items[i].place.file, found->first.file))
            found->after = line_row_of(&rows->items[i]);
        else
            found->like_count += is_like(&rows->items[i], found->access);
    }
}

// TSan prints an address within the call.
static uint64_t return_address(uint16_t machine, uint64_t address) {
    return (machine == EM_AARCH64 ? address | (ARM64_INSTRUCTION_BYTES - 1) : address) + 1;
}

struct frame_rows ocaml_rows_find(struct ocaml_rows *finder, const struct range *function,
                                  uint64_t address, enum question_kind kind) {
    const code_row_vec *rows = rows_of(finder, function);
    if (rows->count == 0)
        return (struct frame_rows){0};
    struct name name = name_parse(finder->arena, str_from(function->value));
    struct frame_rows found = {.first = line_row_of(first_own_row(rows, name.unit))};
    size_t next = 0;
    while (next < rows->count && rows->items[next].address <= address)
        next++;
    if (kind == QUESTION_CALL && next > 0)
        found.access = line_row_of(&rows->items[--next]);
    else if (kind == QUESTION_ACCESS && next < rows->count &&
             rows->items[next].address <=
                 return_address(finder->machine, address) + ACCESS_MAX_DISTANCE_BYTES)
        found.access = line_row_of(&rows->items[next]);
    find_bounds(rows, next, &found);
    if (found.access.line > 0 && !str_equal(found.access.file, found.first.file))
        found.inlined = find_inlined(finder, found.access);
    return found;
}
