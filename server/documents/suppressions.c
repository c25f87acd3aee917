// A suppression file for a project's ignored races. TSan knows functions and not lines, so a rule
// is held against the reports of the other races to tell what else it would hide.
#include "server/browse/list.h"
#include "server/documents/race.h"
#include "server/documents/suppression_pattern.h"
#include "server/documents/symbol_index.h"
#include "server/races/rules.h"

#include "common/report_kind.h"

#include <string.h>
#include <time.h>

enum { RACES_MAX = 2000, NAMED_RACES_MAX = 5 };

struct function {
    struct str symbol, name;
    bool is_closure;
};

// What a rule can see of one pair's report.
struct footprint {
    struct str race, title;
    const char *kind;
    VEC(struct function) targets; // To hide it by, one for each access.
    bool has_targets_on_top;
    bool is_hidden; // By a rule that has been written.
};

struct suppression {
    const char *kind;
    bool is_top_only;
    str_vec patterns;
};

struct footprints {
    VEC(struct footprint) all;
    symbol_index symbols; // Of their accesses' frames.
};

struct writer {
    struct view *view;
    struct arena *arena;
    struct rules rules;
    int64_t now;
    struct footprints unwanted, wanted;
    struct buffer text;
    str_vec warnings;
};

// The innermost frame that is not the runtime's or the standard library's, if a rule covers it.
static size_t inside_frame(const struct writer *writer, struct arena *arena,
                           const struct sample *sample, const struct stack *stack) {
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct attribution *attribution =
            &sample->attributions[stack->frames.items[i]->index];
        if (attribution->owner == OWNER_RUNTIME || attribution->owner == OWNER_STDLIB)
            continue;
        struct str library = attribution->library, unit = attribution->name.unit;
        if (library.len == 0 && !attribution->file)
            str_next(&unit, '.', &library);
        struct str inside = rules_inside_text(arena, library, attribution->name.stable);
        return rules_ignoring(&writer->rules, inside, inside, writer->now) ? i : STR_NOWHERE;
    }
    return STR_NOWHERE;
}

static struct str keep(struct writer *writer, struct str text) {
    return arena_copy(writer->arena, text);
}

static void add_sample(struct writer *writer, struct arena *scratch, const struct shown_race *race,
                       const struct sample *sample, bool is_ignored) {
    struct footprint footprint = {keep(writer, race->name), keep(writer, race->title),
                                  report_kind_of(race->kind)->suppression,
                                  .has_targets_on_top = true};
    bool is_unwanted = true;
    symbol_index symbols = {0};
    for (uint32_t i = 0; i < sample->report->section_count; i++) {
        const struct section *section = &sample->report->sections[i];
        if (!section_is_key(sample->report, section) || !section_has_frames(section))
            continue;
        const struct stack *stack = section->stack;
        VEC_EACH (frame, &stack->frames)
            VEC_PUSH(
                scratch, &symbols,
                (struct indexed_symbol){.symbol = keep(writer, symbol_as_printed((*frame)->symbol)),
                                        .is_top = frame == stack->frames.items});
        size_t at = is_ignored ? sample_site_of(sample, section).frame
                               : inside_frame(writer, scratch, sample, stack);
        is_unwanted &= at != STR_NOWHERE;
        if (at == STR_NOWHERE)
            continue;
        const struct frame *frame = stack->frames.items[at];
        const struct name *name = &sample->attributions[frame->index].name;
        footprint.has_targets_on_top &= at == 0;
        VEC_PUSH(writer->arena, &footprint.targets,
                 (struct function){keep(writer, symbol_as_printed(frame->symbol)),
                                   keep(writer, name->stable), name->is_closure});
    }
    is_unwanted &= is_ignored || footprint.targets.count > 1;
    struct footprints *footprints = is_unwanted ? &writer->unwanted : &writer->wanted;
    VEC_EACH (symbol, &symbols) {
        symbol->report = footprints->all.count;
        VEC_PUSH(writer->arena, &footprints->symbols, *symbol);
    }
    VEC_PUSH(writer->arena, &footprints->all, footprint);
}

// False if there are more than it reads.
static bool read_races(struct writer *writer, enum list_state state) {
    struct view *view = writer->view;
    struct race_filter filter = {.state = state, .below_rank = INT64_MAX, .limit = RACES_MAX};
    struct race_page page = browse_race_page(view->db, writer->arena, view->project.id, &filter);
    VEC_EACH (row, &page.races) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct shown_race race = browse_race(view->db, &scratch, *row);
        shown_pair_vec pairs = browse_pairs(view->db, &scratch, *row);
        VEC_EACH (pair, &pairs) {
            const struct sample *sample = sample_load(view, &scratch, pair->sample);
            // A pair that came after its race was ignored is new, and must not be hidden.
            if (sample)
                add_sample(writer, &scratch, &race, sample, pair->ignored_until > writer->now);
        }
    }
    return page.next_rank == 0;
}

typedef VEC(struct footprint *) footprint_vec;

static footprint_vec hidden_by(struct arena *arena, const struct suppression *rule,
                               const struct footprints *among) {
    footprint_vec hidden = {0};
    report_numbers matched =
        symbol_index_find(arena, &among->symbols, &rule->patterns, rule->is_top_only);
    VEC_EACH (number, &matched) {
        struct footprint *footprint = &among->all.items[*number];
        if (footprint->kind && strcmp(footprint->kind, rule->kind) == 0)
            VEC_PUSH(arena, &hidden, footprint);
    }
    return hidden;
}

// The ids of the races that are not ignored and that the rule would hide a report of.
static str_vec bystanders(const struct writer *writer, struct arena *arena,
                          const struct suppression *rule) {
    str_vec races = {0};
    footprint_vec hidden = hidden_by(arena, rule, &writer->wanted);
    VEC_EACH (footprint, &hidden) {
        if (races.count == 0 || !str_equal(races.items[races.count - 1], (*footprint)->race))
            VEC_PUSH(arena, &races, (*footprint)->race);
    }
    return races;
}

static void add_comment(struct writer *writer, struct str text) {
    buffer_add(&writer->text, STR("# "));
    for (size_t i = 0; i < text.len; i++)
        buffer_add_char(&writer->text, (unsigned char)text.ptr[i] < ' ' ? ' ' : text.ptr[i]);
    buffer_add_char(&writer->text, '\n');
}

static void warn(struct writer *writer, struct str warning) {
    VEC_PUSH(writer->arena, &writer->warnings, warning);
    add_comment(writer, arena_format(writer->arena, "Warning: %s", warning.ptr));
}

static void add_rule(struct writer *writer, struct suppression rule, struct str subject) {
    SCOPED(arena_release) struct arena scratch = {0};
    str_vec others = bystanders(writer, &scratch, &rule);
    SCOPED(buffer_release) struct buffer named = {0};
    for (size_t i = 0; i < others.count && i < NAMED_RACES_MAX; i++)
        buffer_format(&named, "%s%s", i > 0 ? ", " : "", others.items[i].ptr);
    if (others.count > NAMED_RACES_MAX)
        buffer_format(&named, " and %zu more", others.count - NAMED_RACES_MAX);
    if (others.count > 0)
        warn(writer,
             arena_format(writer->arena, "The rule for %.*s also hides %s not ignored: %s.",
                          STR_ARG(subject), others.count == 1 ? "a race that is" : "races that are",
                          named.ptr));
    VEC_EACH (pattern, &rule.patterns)
        buffer_format(&writer->text, "%s%s:%s\n", rule.kind, rule.is_top_only ? "_top" : "",
                      pattern->ptr);
    footprint_vec hidden = hidden_by(&scratch, &rule, &writer->unwanted);
    VEC_EACH (footprint, &hidden)
        (*footprint)->is_hidden = true;
}

// `race` would also hide all that the library calls back, which is often the project's code.
static void add_library(struct writer *writer, struct str library) {
    buffer_add_char(&writer->text, '\n');
    add_comment(writer, arena_format(writer->arena, "Inside %.*s", STR_ARG(library)));
    warn(writer, arena_format(writer->arena,
                              "The rule for %.*s hides a race with one access inside it, where "
                              "racebook asks for both.",
                              STR_ARG(library)));
    add_rule(
        writer,
        (struct suppression){"race", true, suppression_library_patterns(writer->arena, library)},
        library);
}

// One line can access memory itself and through the runtime, so `race_top` is safe only if no
// report of the race has done the second.
static bool is_always_on_top(const struct writer *writer, const struct footprint *footprint) {
    VEC_EACH (other, &writer->unwanted.all) {
        if (!other->has_targets_on_top && str_equal(other->race, footprint->race))
            return false;
    }
    return strcmp(footprint->kind, "race") == 0;
}

// A rule for either access hides a report, so this takes the one that hides the least else.
static const struct function *choose_target(const struct writer *writer,
                                            const struct footprint *footprint,
                                            struct suppression *chosen) {
    const struct function *best = NULL;
    size_t least_harm = SIZE_MAX;
    SCOPED(arena_release) struct arena scratch = {0};
    VEC_EACH (target, &footprint->targets) {
        struct suppression rule = {footprint->kind, is_always_on_top(writer, footprint),
                                   suppression_function_patterns(writer->arena, target->symbol)};
        size_t harm = 2 * bystanders(writer, &scratch, &rule).count + target->is_closure;
        if (rule.patterns.count > 0 && harm < least_harm) {
            least_harm = harm;
            best = target;
            *chosen = rule;
        }
    }
    return best;
}

static void add_unwanted(struct writer *writer, const struct footprint *footprint) {
    buffer_add_char(&writer->text, '\n');
    add_comment(writer,
                arena_format(writer->arena, "%s %s", footprint->race.ptr, footprint->title.ptr));
    struct suppression rule = {0};
    const struct function *target =
        footprint->kind ? choose_target(writer, footprint, &rule) : NULL;
    if (!target) {
        warn(writer, arena_format(writer->arena, "No rule can hide %s, as %s.", footprint->race.ptr,
                                  footprint->kind ? "its frames have no function names"
                                                  : "TSan has none for its kind"));
        return;
    }
    struct str subject =
        arena_format(writer->arena, "%s (%s)", footprint->race.ptr, target->name.ptr);
    if (target->is_closure)
        warn(writer, arena_format(writer->arena,
                                  "The rule for %s also hides races in the other anonymous "
                                  "functions that share its name.",
                                  subject.ptr));
    add_rule(writer, rule, subject);
}

json_t *suppressions_document(struct view *view) {
    SCOPED(arena_release) struct arena arena = {0};
    struct writer writer = {.view = view, .arena = &arena, .now = time(NULL)};
    VEC_EACH (rule, &view->rules) {
        if (str_equal(rule->type, STR("inside")) && rule->until > writer.now)
            VEC_PUSH(&arena, &writer.rules.insides,
                     (struct inside_rule){rule->name, rule->reason, rule->until});
    }
    buffer_add(
        &writer.text,
        STR("# What racebook ignores, for TSAN_OPTIONS=suppressions=FILE.\n"
            "# A rule hides every race in its function, later ones too, and a `race` rule also\n"
            "# those in all that it calls. OCaml's names end in a number that changes, so they\n"
            "# have a line for each first digit.\n"));
    bool has_all = read_races(&writer, LIST_IGNORED);
    if (writer.unwanted.all.count > 0 || writer.rules.insides.count > 0) {
        has_all &= read_races(&writer, LIST_OPEN);
        has_all &= read_races(&writer, LIST_FIXED);
    }
    if (!has_all)
        warn(&writer, arena_format(&arena,
                                   "Only the %d races of each state that were seen last "
                                   "were looked at.",
                                   RACES_MAX));
    symbol_index_sort(&writer.unwanted.symbols);
    symbol_index_sort(&writer.wanted.symbols);
    VEC_EACH (rule, &writer.rules.insides) {
        if (!str_contains(rule->name, STR(".")))
            add_library(&writer, rule->name);
    }
    VEC_EACH (footprint, &writer.unwanted.all) {
        if (!footprint->is_hidden)
            add_unwanted(&writer, footprint);
    }
    json_t *document = JSON_OBJECT_OF({"text", json_text(buffer_str(&writer.text))},
                                      {"warnings", json_texts(writer.warnings)});
    buffer_release(&writer.text);
    return document;
}
