#include "server/judge/finding.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "common/path.h"
#include "server/races/rules.h"
#include "server/source/path.h"
#include "server/tsan/global.h"
#include "server/tsan/section.h"
#include "server/tsan/writer.h"

struct maker {
    struct arena *arena;
    const struct log *log;
    const struct attribution *attributions;
    struct observer observer;
    struct findings findings;
    struct arena scratch;
    struct map by_stacks;
    struct buffer key;
};

static const struct attribution *attribution_at(const struct maker *maker,
                                                const struct stack *stack, size_t position) {
    return &maker->attributions[stack->frames.items[position]->index];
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

static void add_file(struct maker *maker, struct finding *finding, const struct tree_file *file) {
    bool is_listed = !file;
    VEC_EACH (listed, &finding->files)
        is_listed |= *listed == file;
    if (!is_listed)
        VEC_PUSH(maker->arena, &finding->files, file);
}

// The stack and frame that stand for the section.
static struct site_frame find_site_frame(struct maker *maker, const struct report *report,
                                         const struct section *section) {
    struct site_frame own = {section->stack, stack_site_frame(maker->attributions, section->stack)};
    const struct attribution *attribution = attribution_at(maker, own.stack, own.position);
    if (attribution->owner != OWNER_STDLIB || !attribution->name.is_ocaml)
        return own;
    const struct stack *spawn = spawning_stack(maker, report, section);
    size_t spawner = spawn ? stack_site_frame(maker->attributions, spawn) : 0;
    bool is_own = spawn && attribution_at(maker, spawn, spawner)->owner == OWNER_PROJECT;
    return is_own ? (struct site_frame){spawn, spawner} : own;
}

static const struct attribution *find_caller(const struct maker *maker, const struct stack *stack,
                                             size_t first) {
    for (size_t i = first; i < stack->frames.count; i++) {
        const struct attribution *caller = attribution_at(maker, stack, i);
        if (caller->owner == OWNER_PROJECT && !caller->is_skipped)
            return caller;
    }
    return NULL;
}

// Gives the key of the data that the section's access touched, if that can be told.
static struct str add_side(struct maker *maker, struct finding *finding,
                           const struct section *section, struct str hint) {
    const struct report *report = finding->report;
    struct site_frame frame = find_site_frame(maker, report, section);
    struct observation observation = observe(&maker->observer, report, section, frame, hint);
    VEC_PUSH(maker->arena, &finding->observations, observation);
    add_file(maker, finding, observation.access.file);
    struct side side = {.observed = observation.observed};
    if (!observation.is_collectors) {
        side.inside = find_inside(maker, section->stack, observation.frame);
        side.caller =
            find_caller(maker, frame.stack, frame.position + !observation.access.is_in_tail_callee);
    }
    bool is_there = false;
    VEC_EACH (other, &finding->sides)
        is_there |= other->observed == side.observed;
    if (finding->is_collision || !is_there)
        VEC_PUSH(maker->arena, &finding->sides, side);
    return observation.access.access ? observation.access.access->key : STR("");
}

// A write always spells its data, so it goes first, and helps to tell what a read touched.
static void add_collision(struct maker *maker, struct finding *finding,
                          const struct section *const *accesses, size_t count) {
    struct str hint = {0};
    size_t first = 0;
    if (maker->observer.has_columns) {
        hint = report_variable(maker->log, finding->report);
        first = count == 2 && !section_writes(accesses[0]);
    }
    for (size_t i = 0; i < count; i++) {
        struct str key = add_side(maker, finding, accesses[(first + i) % count], hint);
        hint = hint.len > 0 ? hint : key;
    }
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
             (struct side){.observed = observed_intern(&maker->observer, observed)});
    finding->has_untold_files = true;
}

static void add_files(struct maker *maker, struct finding *finding, const struct stack *stack) {
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct attribution *attribution = attribution_at(maker, stack, i);
        finding->has_untold_files |= attribution->is_untold;
        if (attribution->owner != OWNER_PROJECT)
            continue;
        maker->findings.has_inlining |= attribution->unit_file != NULL;
        add_file(maker, finding, attribution->file);
        add_file(maker, finding, attribution->unit_file);
    }
}

static struct finding *make_finding(struct maker *maker, const struct report *report) {
    struct finding *finding = ARENA_NEW(maker->arena, struct finding, 1);
    finding->report = report;
    finding->is_collision = report_is_collision(report);
    finding->has_untold_files = report->cut_off;
    const struct section *accesses[2];
    size_t access_count = 0;
    for (size_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        bool is_key = section_is_key(report, section);
        bool has_frames = section->stack && section->stack->frames.count > 0;
        if (has_frames && (is_key || section->kind == SECTION_THREAD))
            add_files(maker, finding, section->stack);
        if (has_frames && is_key && !finding->is_collision)
            add_side(maker, finding, section, STR(""));
        else if (has_frames && is_key && access_count < COUNT(accesses))
            accesses[access_count++] = section;
        finding->is_partial |= is_key && !has_frames;
    }
    add_collision(maker, finding, accesses, access_count);
    finding->is_partial |= finding->is_collision ? finding->sides.count < 2 : report->cut_off;
    if (finding->sides.count == 0)
        add_stackless_side(maker, finding);
    VEC_PUSH(maker->arena, &maker->findings.all, finding);
    return finding;
}

static struct finding *find_finding(struct maker *maker, const struct report *report,
                                    int64_t excused_until) {
    bool has_key_stack = false;
    buffer_resize(&maker->key, 0);
    buffer_add(&maker->key, report->kind);
    buffer_add_char(&maker->key, (char)report->cut_off);
    buffer_add(&maker->key, MAP_KEY(excused_until));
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
    struct finding *finding = entry->value;
    finding->excused_until = excused_until;
    return finding;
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
                              const struct attribution *attributions, struct code *code,
                              const str_vec *skips, const int64_t *excused_until) {
    struct maker maker = {.arena = arena,
                          .log = log,
                          .attributions = attributions,
                          .observer = observer_open(log, attributions, code, skips)};
    struct findings *findings = &maker.findings;
    findings->of_report = ARENA_NEW(arena, struct finding *, log->reports.count);
    for (size_t i = 0; i < log->reports.count; i++) {
        findings->of_report[i] =
            find_finding(&maker, &log->reports.items[i], excused_until ? excused_until[i] : 0);
        findings->of_report[i]->report_count++;
    }
    buffer_release(&maker.key);
    arena_release(&maker.scratch);
    observer_finish(&maker.observer, &findings->observed_sites, &findings->reported_sites);
    VEC_EACH (finding, &findings->all)
        VEC_SORT(&(*finding)->sides, compare_sides);
    VEC_SORT(&findings->all, compare_findings);
    for (size_t i = 0; i < findings->all.count; i++)
        findings->all.items[i]->index = i;
    return *findings;
}
