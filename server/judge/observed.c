#include "server/judge/observed.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "common/path.h"
#include "server/judge/c_access.h"
#include "server/judge/ocaml_access.h"
#include "server/judge/system_frames.h"
#include "server/source/path.h"
#include "server/tsan/global.h"
#include "server/tsan/section.h"

#include <inttypes.h>

struct observer observer_open(const struct log *log, const struct attribution *attributions,
                              struct code *code, const str_vec *skips) {
    struct observer observer = {code, log, attributions, skips, .has_columns = false};
    VEC_EACH (frame, &log->frames)
        observer.has_columns |= (*frame)->rows || (*frame)->column > 0;
    return observer;
}

static const struct attribution *attribution_of(const struct observer *observer,
                                                struct site_frame frame) {
    return &observer->attributions[frame.stack->frames.items[frame.position]->index];
}

// Of two frames at one line, the one that says more. Ties go by name, not by which came first.
static bool is_better(const struct observed_site *a, const struct observed_site *b) {
    if ((a->location.inlined_into.len == 0) != (b->location.inlined_into.len == 0))
        return a->location.inlined_into.len == 0;
    if ((a->location.column > 0) != (b->location.column > 0))
        return a->location.column > 0;
    if (a->location.column != b->location.column)
        return a->location.column < b->location.column;
    int order = str_compare(a->symbol, b->symbol);
    if (order == 0)
        order = str_compare(a->location.callee, b->location.callee);
    return order != 0 ? order < 0 : a->location.line < b->location.line;
}

struct observed_site *observed_intern(struct observer *observer, struct observed_site observed) {
    struct arena *arena = observer->code->arena;
    const struct location *location = &observed.location;
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_format(&key, "%.*s\t%.*s\t", STR_ARG(location->kind), STR_ARG(location->path));
    if (location->precision == PRECISION_LINE)
        buffer_format(&key, "%010u\t", location->line);
    if (observed.access)
        buffer_format(&key, "%010u\t%.*s", location->column, STR_ARG(observed.access->key));
    // Without the file, one path can be several programs' main.ml.
    if (location->precision != PRECISION_LINE || !observed.file)
        buffer_add(&key,
                   location->precision == PRECISION_LINE ? location->function : observed.symbol);
    struct map_entry *entry = map_entry(
        arena, observed.is_reported ? &observer->reported : &observer->observed, buffer_str(&key));
    struct observed_site *kept = entry->value;
    observed.key = entry->key;
    if (!kept) {
        kept = entry->value = ARENA_NEW(arena, struct observed_site, 1);
        *kept = observed;
    }
    observed.reported = kept->reported;
    observed.location.writes = kept->location.writes |= observed.location.writes;
    if (is_better(&observed, kept))
        *kept = observed;
    return kept;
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

static struct str find_callee(const struct observer *observer, struct site_frame frame) {
    struct str callee = {0};
    while (frame.position-- > 0 && (callee.len == 0 || function_is_glue(callee)))
        callee = attribution_of(observer, frame)->name.stable;
    return callee;
}

// The function that holds the line, in a module whose code was inlined or has left no frame.
static void name_by_source(struct code *code, struct observed_site *observed, struct str module) {
    const struct source *source = code_source(code, observed->file);
    const struct definition *around =
        source ? source_definition_at(source, observed->location.line) : NULL;
    observed->bare = around ? around->name : STR("");
    struct str name = observed->bare.len > 0 ? observed->bare : STR("(inlined)");
    observed->location.function =
        arena_format(code->arena, "%.*s.%.*s", STR_ARG(module), STR_ARG(name));
}

// At ThreadSanitizer's own line.
static struct observed_site observe_frame(const struct observer *observer, struct site_frame at) {
    struct code *code = observer->code;
    const struct frame *frame = at.stack->frames.items[at.position];
    const struct attribution *attribution = attribution_of(observer, at);
    const struct name *name = &attribution->name;
    struct observed_site observed = {
        .location = {.function = name_of_function(name),
                     .callee = find_callee(observer, at),
                     .path = attribution->path,
                     .line = attribution_holds_line(code, attribution) ? attribution->line : 0},
        .symbol = name->is_ocaml ? frame->symbol : name->stable,
        .bare = name->is_closure ? STR("") : name->bare,
        .file = attribution->file,
    };
    struct location *location = &observed.location;
    if (frame->symbol.len == 0)
        observed.symbol = location->function = name_by_address(code->arena, at.stack, at.position);
    if (attribution->file)
        location->file_hash = attribution->file->hash;
    if (attribution->owner != OWNER_PROJECT) {
        location->library = attribution->library.len > 0 ? attribution->library : STR("runtime");
        location->path = frame->file;
        location->line = frame->line;
        location->precision = PRECISION_FUNCTION;
    } else if (location->line == 0) {
        location->precision = attribution->is_inlined ? PRECISION_INLINED : PRECISION_FUNCTION;
        observed.inlined_module = attribution->is_inlined ? path_stem(frame->file) : STR("");
    } else if (attribution->is_inlined) {
        location->inlined_into = name->stable;
        name_by_source(code, &observed, path_module(code->arena, attribution->path));
    }
    return observed;
}

// OCaml records no inlining, so only the source shows that the access is another function's.
static void name_ocaml_function(struct code *code, const struct frame *frame,
                                const struct attribution *attribution,
                                const struct true_access *access, struct observed_site *observed) {
    const struct source *source = code_source(code, access->file);
    const struct tree_file *own =
        attribution->unit_file ? attribution->unit_file : attribution->file;
    bool is_in_own_file =
        access->file ? access->file == own
                     : str_equal_fold(path_stem(access->path), path_stem(frame->rows->first.file));
    const struct definition *around =
        source ? source_definition_at(source, access->extent.line) : NULL;
    // A module's initialisation runs all its definitions, and is best called by the one at hand.
    bool is_elsewhere =
        !is_in_own_file || (around && around->name.len > 0 && !attribution->is_preprocessed &&
                            (around != source_definition_at(source, frame->rows->first.line) ||
                             str_equal(attribution->name.bare, STR("entry"))));
    if (!is_elsewhere && !access->is_in_tail_callee)
        return;
    if (!access->is_in_tail_callee)
        observed->location.inlined_into = attribution->name.stable;
    name_by_source(code, observed,
                   is_in_own_file ? attribution->name.unit
                                  : path_module(code->arena, access->path));
}

static struct observed_site observe_access(const struct observer *observer, struct site_frame at,
                                           const struct observed_site *reported,
                                           const struct observation *observation) {
    const struct true_access *access = &observation->access;
    const struct attribution *attribution = attribution_of(observer, at);
    struct observed_site observed = {
        .location = {.kind = reported->location.kind,
                     .function = attribution->name.stable.len > 0
                                     ? name_of_function(&attribution->name)
                                     : reported->location.function,
                     .callee = reported->location.callee,
                     .path = access->path,
                     .file_hash = access->file ? access->file->hash : STR(""),
                     .line = access->extent.line,
                     .column = access->extent.column,
                     .expression = observation->expression,
                     .data = observation->data},
        .symbol = reported->symbol,
        .bare = attribution->name.is_closure ? STR("") : attribution->name.bare,
        .file = access->file,
        .access = access->access,
        .is_collision = true,
    };
    if (attribution->name.is_ocaml)
        name_ocaml_function(observer->code, at.stack->frames.items[at.position], attribution,
                            access, &observed);
    return observed;
}

static void find_access(const struct observer *observer, const struct report *report,
                        const struct access_query *query, struct observation *observation) {
    struct code *code = observer->code;
    bool is_ocaml =
        attribution_of(observer, (struct site_frame){query->stack, query->site})->name.is_ocaml;
    struct true_access *access = &observation->access;
    *access = is_ocaml ? ocaml_access_find(query) : c_access_find(query);
    const struct source *source = code_source(code, access->file);
    if (access->expression.end > access->expression.first)
        observation->expression = span_spelling(code->arena, source, access->expression);
    if (access->access)
        observation->data = span_spelling(code->arena, source, access->access->data);
    else if (!is_ocaml && access->extent.line > 0)
        observation->data = arena_copy(code->arena, report_variable(observer->log, report));
}

static void add_reported(struct observer *observer, struct observed_site *observed,
                         struct observed_site reported) {
    reported.is_reported = true;
    struct observed_site *kept = observed_intern(observer, reported);
    VEC_EACH (other, &observed->reported) {
        if (*other == kept)
            return;
    }
    VEC_PUSH(observer->code->arena, &observed->reported, kept);
}

static struct observed_site of_report(struct observed_site observed, const struct report *report) {
    observed.location.kind = report->kind;
    observed.is_collision = report_is_collision(report);
    return observed;
}

struct observation observe(struct observer *observer, const struct report *report,
                           const struct section *section, struct site_frame frame,
                           struct str hint) {
    const struct stack *stack = section->stack;
    struct observation observation = {
        .section = (uint32_t)(section - report->sections),
        .is_collectors =
            section->kind == SECTION_ACCESS && stack_is_collectors(observer->attributions, stack),
    };
    struct observed_site reported = of_report(observe_frame(observer, frame), report);
    if (observation.is_collectors) {
        observation.frame = stack_access_frame(stack);
        struct observed_site own =
            observe_frame(observer, (struct site_frame){stack, observation.frame});
        observation.observed = observed_intern(observer, of_report(own, report));
        reported.is_allocation = true;
        if (!str_equal(reported.location.function, own.location.function))
            add_reported(observer, observation.observed, reported);
        return observation;
    }
    observation.is_spawner = frame.stack != stack;
    observation.frame =
        observation.is_spawner ? stack_site_frame(observer->attributions, stack) : frame.position;
    bool has_access = observer->has_columns && section->kind == SECTION_ACCESS &&
                      !observation.is_spawner &&
                      attribution_of(observer, frame)->owner == OWNER_PROJECT;
    struct access_query query = {observer->code,
                                 observer->attributions,
                                 observer->skips,
                                 stack,
                                 frame.position,
                                 has_access && section_writes(section),
                                 hint};
    if (has_access)
        find_access(observer, report, &query, &observation);
    if (observation.access.extent.line == 0) {
        observation.observed = observed_intern(observer, reported);
        observation.is_inlined = reported.location.inlined_into.len > 0;
        return observation;
    }
    struct observed_site observed = observe_access(observer, frame, &reported, &observation);
    observed.location.writes =
        query.is_write || (observed.access && observed.access->form == ACCESS_WRITE);
    observation.observed = observed_intern(observer, observed);
    observation.is_inlined = observed.location.inlined_into.len > 0;
    if (observed.access || reported.location.line != observed.location.line ||
        reported.location.precision != PRECISION_LINE ||
        !str_equal(reported.location.path, observed.location.path))
        add_reported(observer, observation.observed, reported);
    return observation;
}

static int compare_observed(const void *a, const void *b) {
    return str_compare((*(struct observed_site *const *)a)->key,
                       (*(struct observed_site *const *)b)->key);
}

static observed_vec list_sorted(struct arena *arena, const struct map *by_key) {
    observed_vec list = {0};
    MAP_EACH (entry, by_key)
        VEC_PUSH(arena, &list, entry->value);
    VEC_SORT(&list, compare_observed);
    for (size_t i = 0; i < list.count; i++) {
        list.items[i]->index = i;
        VEC_SORT(&list.items[i]->reported, compare_observed);
    }
    return list;
}

void observer_finish(struct observer *observer, observed_vec *observed, observed_vec *reported) {
    *observed = list_sorted(observer->code->arena, &observer->observed);
    *reported = list_sorted(observer->code->arena, &observer->reported);
}
