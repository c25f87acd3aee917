#include "server/races/finding.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "server/races/path.h"
#include "server/races/rules.h"
#include "server/tsan/section.h"
#include "server/tsan/writer.h"

#include <ctype.h>
#include <inttypes.h>

struct maker {
    struct arena *arena;
    const struct origin *origins;
    struct findings findings;
    struct arena scratch;
    struct map by_stacks, by_key;
    struct buffer key;
};

static const struct origin *origin_at(const struct maker *maker, const struct stack *stack,
                                      size_t position) {
    return &maker->origins[stack->frames.items[position]->index];
}

// Of two frames at one line, the one that says more. Ties go by name, not by which came first.
static bool is_better(const struct place *a, const struct place *b) {
    if ((a->spot.inlined_into.len == 0) != (b->spot.inlined_into.len == 0))
        return a->spot.inlined_into.len == 0;
    int order = str_compare(a->symbol, b->symbol);
    if (order == 0)
        order = str_compare(a->spot.callee, b->spot.callee);
    return order != 0 ? order < 0 : a->spot.line < b->spot.line;
}

static struct place *intern_place(struct maker *maker, struct place place) {
    const struct spot *spot = &place.spot;
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_format(&key, "%.*s\t%.*s\t", STR_ARG(spot->kind), STR_ARG(spot->path));
    if (spot->precision == PRECISION_LINE)
        buffer_format(&key, "%010u\t", spot->line);
    // Without the file, one path can be several programs' main.ml.
    if (spot->precision != PRECISION_LINE || !place.file)
        buffer_add(&key, spot->precision == PRECISION_LINE ? spot->function : place.symbol);
    struct map_entry *entry = map_entry(maker->arena, &maker->by_key, buffer_str(&key));
    place.key = entry->key;
    if (!entry->value) {
        entry->value = ARENA_NEW(maker->arena, struct place, 1);
        VEC_PUSH(maker->arena, &maker->findings.places, entry->value);
    } else if (!is_better(&place, entry->value)) {
        return entry->value;
    }
    *(struct place *)entry->value = place;
    return entry->value;
}

// A bare address may be in the runtime or an interceptor, where all races would be one and the
// first would vouch for the rest. So its callers in the same binary are part of its name.
static struct str name_by_address(struct arena *arena, const struct stack *stack, size_t position) {
    const struct frame *frame = stack->frames.items[position];
    struct str name = arena_format(arena, "%.*s+0x%" PRIx64,
                                   STR_ARG(str_after_last(frame->module, '/')), frame->offset);
    SCOPED(buffer_release) struct buffer callers = {0};
    for (size_t i = position + 1; i < stack->frames.count && frame->line == 0; i++) {
        if (str_equal(stack->frames.items[i]->module, frame->module))
            buffer_format(&callers, "%" PRIx64 " ", stack->frames.items[i]->offset);
    }
    if (callers.len == 0)
        return name;
    return arena_format(arena, "%.*s (stack %.8s)", STR_ARG(name),
                        digest_of(buffer_str(&callers)).hex);
}

static struct place place_at(struct maker *maker, const struct stack *stack, size_t position) {
    const struct frame *frame = stack->frames.items[position];
    const struct origin *origin = origin_at(maker, stack, position);
    const struct name *name = &origin->name;
    struct place place = {
        .spot = {.function = name->stable, .path = origin->path, .line = origin->line},
        .symbol = name->is_ocaml ? frame->symbol : name->stable,
        .bare = name->is_closure ? STR("") : name->bare,
        .file = origin->file,
    };
    if (position > 0)
        place.spot.callee = origin_at(maker, stack, position - 1)->name.stable;
    if (frame->symbol.len == 0)
        place.symbol = place.spot.function = name_by_address(maker->arena, stack, position);
    if (origin->file)
        place.spot.file_hash = origin->file->hash;
    if (origin->owner != OWNER_PROJECT) {
        place.spot.library = origin->library.len > 0 ? origin->library : STR("runtime");
        place.spot.path = frame->file;
        place.spot.line = frame->line;
        place.spot.precision = PRECISION_FUNCTION;
    } else if (origin->line == 0) {
        place.spot.precision = origin->is_inlined ? PRECISION_INLINED : PRECISION_FUNCTION;
        place.inlined_module = origin->is_inlined ? path_stem(frame->file) : STR("");
    } else if (origin->is_inlined) {
        // The function's own name comes from the source, when the site is made.
        struct str module = path_stem(origin->path);
        place.spot.inlined_into = name->stable;
        place.spot.function =
            arena_format(maker->arena, "%c%.*s", module.len ? toupper(module.ptr[0]) : '_',
                         STR_ARG(str_slice(module, 1, module.len)));
    }
    return place;
}

// The innermost frame in a dependency, unless the project's code is further in.
static struct str find_inside(struct maker *maker, const struct stack *stack, size_t site) {
    for (size_t i = 0; i <= site; i++) {
        const struct origin *origin = origin_at(maker, stack, i);
        // Without a checkout, any OCaml library may be a dependency.
        bool may_be = origin->owner == OWNER_PROJECT && !origin->file && origin->name.is_ocaml &&
                      !origin->name.in_executable;
        struct str library = may_be ? path_stem(origin->name.unit) : origin->library;
        if (origin->owner == OWNER_DEPENDENCY || may_be)
            return rules_inside_text(maker->arena, library, origin->name.stable);
        if (origin->owner == OWNER_PROJECT)
            break;
    }
    return STR("");
}

// A domain whose function ends in a call to the standard library leaves no frame of its own. Its
// site is where it was spawned, or all such races of a project would be one.
static const struct stack *spawning_stack(struct maker *maker, const struct report *report,
                                          const struct section *access) {
    struct str thread = section_read(maker->arena, access).thread;
    for (size_t i = 0; thread.len > 0 && i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        if (section->kind == SECTION_THREAD && section->stack &&
            str_equal(section_read(maker->arena, section).thread, thread))
            return section->stack;
    }
    return NULL;
}

static void add_side(struct maker *maker, struct finding *finding, const struct section *section) {
    const struct stack *stack = section->stack;
    size_t site = origin_site(maker->origins, stack);
    struct side side = {.inside = find_inside(maker, stack, site)};
    const struct origin *origin = origin_at(maker, stack, site);
    if (origin->owner == OWNER_STDLIB && origin->name.is_ocaml) {
        const struct stack *spawn = spawning_stack(maker, finding->report, section);
        size_t spawner = spawn ? origin_site(maker->origins, spawn) : 0;
        if (spawn && origin_at(maker, spawn, spawner)->owner == OWNER_PROJECT) {
            stack = spawn;
            site = spawner;
        }
    }
    struct place place = place_at(maker, stack, site);
    place.spot.kind = finding->report->kind;
    place.is_collision = finding->is_collision;
    side.place = intern_place(maker, place);
    for (size_t i = site + 1; i < stack->frames.count && !side.caller; i++) {
        const struct origin *caller = origin_at(maker, stack, i);
        side.caller = caller->owner == OWNER_PROJECT && !caller->is_skipped ? caller : NULL;
    }
    VEC_EACH (other, &finding->sides) {
        if (other->place == side.place && !finding->is_collision)
            return;
    }
    VEC_PUSH(maker->arena, &finding->sides, side);
}

// Accepting a report without stacks must not make all such reports known, so its text is its name.
static void add_stackless_side(struct maker *maker, struct finding *finding) {
    SCOPED(buffer_release) struct buffer text = {0};
    report_write(&text, finding->report);
    struct str name =
        arena_format(maker->arena, "(no stack %.8s)", digest_of(buffer_str(&text)).hex);
    struct place place = {
        .spot = {.kind = finding->report->kind, .function = name, .precision = PRECISION_FUNCTION},
        .symbol = name,
        .is_collision = finding->is_collision,
    };
    VEC_PUSH(maker->arena, &finding->sides, (struct side){.place = intern_place(maker, place)});
    finding->has_untold_files = true;
}

static void add_files(struct maker *maker, struct finding *finding, const struct stack *stack) {
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct origin *origin = origin_at(maker, stack, i);
        finding->has_untold_files |= origin->is_untold;
        if (origin->owner != OWNER_PROJECT)
            continue;
        maker->findings.has_inlining |= origin->unit_file != NULL;
        const struct tree_file *files[] = {origin->file, origin->unit_file};
        for (size_t f = 0; f < COUNT(files); f++) {
            bool is_listed = !files[f];
            VEC_EACH (listed, &finding->files)
                is_listed |= *listed == files[f];
            if (!is_listed)
                VEC_PUSH(maker->arena, &finding->files, files[f]);
        }
    }
}

static struct finding *make_finding(struct maker *maker, const struct report *report) {
    struct finding *finding = ARENA_NEW(maker->arena, struct finding, 1);
    finding->report = report;
    finding->is_collision = report_is_collision(report);
    finding->has_untold_files = report->cut_off;
    for (size_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        bool is_key = section_is_key(report, section);
        bool has_frames = section->stack && section->stack->frames.count > 0;
        if (has_frames && (is_key || section->kind == SECTION_THREAD))
            add_files(maker, finding, section->stack);
        if (has_frames && is_key && !(finding->is_collision && finding->sides.count == 2))
            add_side(maker, finding, section);
        finding->is_partial |= is_key && !has_frames;
    }
    finding->is_partial |= finding->is_collision ? finding->sides.count < 2 : report->cut_off;
    if (finding->sides.count == 0)
        add_stackless_side(maker, finding);
    VEC_PUSH(maker->arena, &maker->findings.all, finding);
    return finding;
}

static struct finding *find_finding(struct maker *maker, const struct report *report) {
    bool has_key_stack = false;
    buffer_resize(&maker->key, 0);
    buffer_add(&maker->key, report->kind);
    buffer_add_char(&maker->key, (char)report->cut_off);
    for (size_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        bool is_key = section_is_key(report, section);
        uint32_t entry[] = {section->kind, section->stack ? section->stack->index : UINT32_MAX};
        if (is_key || section->kind == SECTION_THREAD)
            buffer_add(&maker->key, MAP_KEY(entry));
        has_key_stack |= is_key && section->stack;
    }
    struct map_entry *entry =
        map_entry(&maker->scratch, &maker->by_stacks, buffer_str(&maker->key));
    if (!entry->value || !has_key_stack)
        entry->value = make_finding(maker, report);
    return entry->value;
}

static int compare_places(const void *a, const void *b) {
    return str_compare((*(struct place *const *)a)->key, (*(struct place *const *)b)->key);
}

static int compare_sides(const void *a, const void *b) {
    size_t left = ((const struct side *)a)->place->index;
    size_t right = ((const struct side *)b)->place->index;
    return (left > right) - (left < right);
}

// Whole reports come first, so that they are the ones kept as samples.
static int compare_findings(const void *a, const void *b) {
    const struct finding *left = *(struct finding *const *)a;
    const struct finding *right = *(struct finding *const *)b;
    int order = left->is_partial - right->is_partial;
    for (size_t i = 0; order == 0 && i < left->sides.count && i < right->sides.count; i++)
        order = compare_sides(&left->sides.items[i], &right->sides.items[i]);
    if (order == 0)
        order = (int)left->sides.count - (int)right->sides.count;
    if (order == 0)
        order = left->report->cut_off - right->report->cut_off;
    return order != 0 ? order : (left->report > right->report) - (left->report < right->report);
}

struct findings findings_make(struct arena *arena, const struct log *log,
                              const struct origin *origins) {
    struct maker maker = {.arena = arena, .origins = origins};
    struct findings *findings = &maker.findings;
    findings->of_report = ARENA_NEW(arena, struct finding *, log->reports.count);
    for (size_t i = 0; i < log->reports.count; i++) {
        findings->of_report[i] = find_finding(&maker, &log->reports.items[i]);
        findings->of_report[i]->report_count++;
    }
    buffer_release(&maker.key);
    arena_release(&maker.scratch);
    VEC_SORT(&findings->places, compare_places);
    for (size_t i = 0; i < findings->places.count; i++)
        findings->places.items[i]->index = i;
    VEC_EACH (finding, &findings->all)
        VEC_SORT(&(*finding)->sides, compare_sides);
    VEC_SORT(&findings->all, compare_findings);
    for (size_t i = 0; i < findings->all.count; i++)
        findings->all.items[i]->index = i;
    return *findings;
}
