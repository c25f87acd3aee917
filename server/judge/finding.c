#include "server/judge/finding.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "server/races/rules.h"
#include "server/source/path.h"
#include "server/tsan/section.h"
#include "server/tsan/writer.h"

#include <ctype.h>
#include <inttypes.h>

struct maker {
    struct arena *arena;
    const struct attribution *attributions;
    struct findings findings;
    struct arena scratch;
    struct map by_stacks, by_key;
    struct buffer key;
};

static const struct attribution *attribution_at(const struct maker *maker,
                                                const struct stack *stack, size_t position) {
    return &maker->attributions[stack->frames.items[position]->index];
}

// Of two frames at one line, the one that says more. Ties go by name, not by which came first.
static bool is_better(const struct observed_site *a, const struct observed_site *b) {
    if ((a->location.inlined_into.len == 0) != (b->location.inlined_into.len == 0))
        return a->location.inlined_into.len == 0;
    int order = str_compare(a->symbol, b->symbol);
    if (order == 0)
        order = str_compare(a->location.callee, b->location.callee);
    return order != 0 ? order < 0 : a->location.line < b->location.line;
}

static struct observed_site *intern_observed(struct maker *maker, struct observed_site observed) {
    const struct location *location = &observed.location;
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_format(&key, "%.*s\t%.*s\t", STR_ARG(location->kind), STR_ARG(location->path));
    if (location->precision == PRECISION_LINE)
        buffer_format(&key, "%010u\t", location->line);
    // Without the file, one path can be several programs' main.ml.
    if (location->precision != PRECISION_LINE || !observed.file)
        buffer_add(&key,
                   location->precision == PRECISION_LINE ? location->function : observed.symbol);
    struct map_entry *entry = map_entry(maker->arena, &maker->by_key, buffer_str(&key));
    observed.key = entry->key;
    if (!entry->value) {
        entry->value = ARENA_NEW(maker->arena, struct observed_site, 1);
        VEC_PUSH(maker->arena, &maker->findings.observed_sites, entry->value);
    } else if (!is_better(&observed, entry->value)) {
        return entry->value;
    }
    *(struct observed_site *)entry->value = observed;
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

static struct observed_site place_at(struct maker *maker, const struct stack *stack,
                                     size_t position) {
    const struct frame *frame = stack->frames.items[position];
    const struct attribution *attribution = attribution_at(maker, stack, position);
    const struct name *name = &attribution->name;
    struct observed_site observed = {
        .location = {.function = name->stable,
                     .path = attribution->path,
                     .line = attribution->line},
        .symbol = name->is_ocaml ? frame->symbol : name->stable,
        .bare = name->is_closure ? STR("") : name->bare,
        .file = attribution->file,
    };
    if (position > 0)
        observed.location.callee = attribution_at(maker, stack, position - 1)->name.stable;
    if (frame->symbol.len == 0)
        observed.symbol = observed.location.function =
            name_by_address(maker->arena, stack, position);
    if (attribution->file)
        observed.location.file_hash = attribution->file->hash;
    if (attribution->owner != OWNER_PROJECT) {
        observed.location.library =
            attribution->library.len > 0 ? attribution->library : STR("runtime");
        observed.location.path = frame->file;
        observed.location.line = frame->line;
        observed.location.precision = PRECISION_FUNCTION;
    } else if (attribution->line == 0) {
        observed.location.precision =
            attribution->is_inlined ? PRECISION_INLINED : PRECISION_FUNCTION;
        observed.inlined_module = attribution->is_inlined ? path_stem(frame->file) : STR("");
    } else if (attribution->is_inlined) {
        // The function's own name comes from the source, when the site is made.
        struct str module = path_stem(attribution->path);
        observed.location.inlined_into = name->stable;
        observed.location.function =
            arena_format(maker->arena, "%c%.*s", module.len ? toupper(module.ptr[0]) : '_',
                         STR_ARG(str_slice(module, 1, module.len)));
    }
    return observed;
}

// The innermost frame in a dependency, unless the project's code is further in.
static struct str find_inside(struct maker *maker, const struct stack *stack, size_t site) {
    for (size_t i = 0; i <= site; i++) {
        const struct attribution *attribution = attribution_at(maker, stack, i);
        // Without a checkout, any OCaml library may be a dependency.
        bool may_be = attribution->owner == OWNER_PROJECT && !attribution->file &&
                      attribution->name.is_ocaml && !attribution->name.in_executable;
        struct str library = may_be ? path_stem(attribution->name.unit) : attribution->library;
        if (attribution->owner == OWNER_DEPENDENCY || may_be)
            return rules_inside_text(maker->arena, library, attribution->name.stable);
        if (attribution->owner == OWNER_PROJECT)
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
    size_t site = stack_site_frame(maker->attributions, stack);
    struct side side = {.inside = find_inside(maker, stack, site)};
    const struct attribution *attribution = attribution_at(maker, stack, site);
    if (attribution->owner == OWNER_STDLIB && attribution->name.is_ocaml) {
        const struct stack *spawn = spawning_stack(maker, finding->report, section);
        size_t spawner = spawn ? stack_site_frame(maker->attributions, spawn) : 0;
        if (spawn && attribution_at(maker, spawn, spawner)->owner == OWNER_PROJECT) {
            stack = spawn;
            site = spawner;
        }
    }
    struct observed_site observed = place_at(maker, stack, site);
    observed.location.kind = finding->report->kind;
    observed.is_collision = finding->is_collision;
    side.observed = intern_observed(maker, observed);
    for (size_t i = site + 1; i < stack->frames.count && !side.caller; i++) {
        const struct attribution *caller = attribution_at(maker, stack, i);
        side.caller = caller->owner == OWNER_PROJECT && !caller->is_skipped ? caller : NULL;
    }
    VEC_EACH (other, &finding->sides) {
        if (other->observed == side.observed && !finding->is_collision)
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
    struct observed_site observed = {
        .location = {.kind = finding->report->kind,
                     .function = name,
                     .precision = PRECISION_FUNCTION},
        .symbol = name,
        .is_collision = finding->is_collision,
    };
    VEC_PUSH(maker->arena, &finding->sides,
             (struct side){.observed = intern_observed(maker, observed)});
    finding->has_untold_files = true;
}

static void add_files(struct maker *maker, struct finding *finding, const struct stack *stack) {
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct attribution *attribution = attribution_at(maker, stack, i);
        finding->has_untold_files |= attribution->is_untold;
        if (attribution->owner != OWNER_PROJECT)
            continue;
        maker->findings.has_inlining |= attribution->unit_file != NULL;
        const struct tree_file *files[] = {attribution->file, attribution->unit_file};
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

static int compare_observed(const void *a, const void *b) {
    return str_compare((*(struct observed_site *const *)a)->key,
                       (*(struct observed_site *const *)b)->key);
}

static int compare_sides(const void *a, const void *b) {
    size_t left = ((const struct side *)a)->observed->index;
    size_t right = ((const struct side *)b)->observed->index;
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
                              const struct attribution *attributions) {
    struct maker maker = {.arena = arena, .attributions = attributions};
    struct findings *findings = &maker.findings;
    findings->of_report = ARENA_NEW(arena, struct finding *, log->reports.count);
    for (size_t i = 0; i < log->reports.count; i++) {
        findings->of_report[i] = find_finding(&maker, &log->reports.items[i]);
        findings->of_report[i]->report_count++;
    }
    buffer_release(&maker.key);
    arena_release(&maker.scratch);
    VEC_SORT(&findings->observed_sites, compare_observed);
    for (size_t i = 0; i < findings->observed_sites.count; i++)
        findings->observed_sites.items[i]->index = i;
    VEC_EACH (finding, &findings->all)
        VEC_SORT(&(*finding)->sides, compare_sides);
    VEC_SORT(&findings->all, compare_findings);
    for (size_t i = 0; i < findings->all.count; i++)
        findings->all.items[i]->index = i;
    return *findings;
}
