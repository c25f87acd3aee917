#include "server/symbolize_command/batch.h"

#include "server/symbolize_command/folded.h"
#include "server/symbolize_command/line.h"
#include "server/symbolize_command/names.h"
#include "server/symbols/frames.h"

#include <inttypes.h>

typedef VEC(struct input_line *) line_vec;

struct repeat {
    struct input_line *line;
    const struct input_line *first;
};

// The lines of one kind that are about one module.
struct group {
    line_vec distinct;
    VEC(struct repeat) repeats;
    struct map by_subject; // To the first line with that subject.
};

static struct str subject_of(const struct input_line *line) {
    return str_slice(line->text, line->before.len, line->text.len - line->after.len);
}

static struct str key_of(struct arena *arena, const struct input_line *line) {
    if (line->kind != LINE_SAMPLE && line->kind != LINE_UNKNOWN_SAMPLE)
        return subject_of(line);
    return arena_format(arena, "%d %" PRIx64 " %.*s", line->question.kind, line->question.address,
                        STR_ARG(subject_of(line)));
}

// Words such as "add" are hex too, so digits without "0x" count only among other addresses.
static bool are_all_addresses(const line_vec *lines) {
    VEC_EACH (line, lines)
        if ((*line)->kind != LINE_ADDRESS && str_trim((*line)->text).len > 0)
            return false;
    return true;
}

static struct map group_lines(struct arena *arena, const line_vec *lines) {
    struct map groups = {0};
    SCOPED(buffer_release) struct buffer key = {0};
    bool only_addresses = are_all_addresses(lines);
    VEC_EACH (each, lines) {
        struct input_line *line = *each;
        bool is_address = line->kind == LINE_ADDRESS &&
                          (only_addresses || str_starts(subject_of(line), STR("0x")));
        if (!is_address && line->frame.module.len == 0)
            continue;
        buffer_add_char(&key, (char)line->kind);
        buffer_add(&key, line->frame.module);
        buffer_add(&key, line->frame.build_id);
        struct map_entry *entry = map_entry(arena, &groups, buffer_str(&key));
        buffer_resize(&key, 0);
        if (!entry->value)
            entry->value = ARENA_NEW(arena, struct group, 1);
        struct group *group = entry->value;
        struct map_entry *first = map_entry(arena, &group->by_subject, key_of(arena, line));
        if (first->value) {
            VEC_PUSH(arena, &group->repeats, (struct repeat){line, first->value});
        } else {
            first->value = line;
            VEC_PUSH(arena, &group->distinct, line);
        }
    }
    return groups;
}

static bool needs_binary(struct arena *arena, const struct group *group) {
    VEC_EACH (line, &group->distinct)
        if ((*line)->kind != LINE_FRAME || frame_needs_binary(&(*line)->frame) ||
            symbol_is_closure(arena, (*line)->frame.symbol))
            return true;
    return false;
}

// A sample is checked by itself, as it is found by its function's name and offset.
static bool answers_fit(struct arena *arena, const struct group *group,
                        const struct answer *answers) {
    const struct input_line *first = group->distinct.items[0];
    bool knows_any = false;
    frame_vec frames = {0};
    for (size_t i = 0; i < group->distinct.count; i++) {
        knows_any |= answers[i].places.count > 0;
        VEC_PUSH(arena, &frames, &group->distinct.items[i]->frame);
    }
    if (first->kind == LINE_SAMPLE || first->kind == LINE_UNKNOWN_SAMPLE)
        return knows_any;
    return first->kind == LINE_ADDRESS || first->frame.build_id.len > 0 ||
           frames_fit(&frames, answers);
}

static bool try_build(struct catalog *catalog, struct arena *arena, const struct group *group,
                      const struct local_build *build) {
    size_t count = group->distinct.count;
    struct question *questions = ARENA_NEW(arena, struct question, count);
    for (size_t i = 0; i < count; i++)
        questions[i] = group->distinct.items[i]->question;
    struct answer *answers = NULL;
    struct error err;
    if (!resolver_ask(catalog->resolver, arena, build->files, questions, count, &answers, &err)) {
        catalog_warn(catalog, str_from(build->files.debug), err.text);
        return false;
    }
    if (!answers_fit(arena, group, answers))
        return false;
    for (size_t i = 0; i < count; i++)
        group->distinct.items[i]->answer = &answers[i];
    VEC_EACH (repeat, &group->repeats)
        repeat->line->answer = repeat->first->answer;
    return true;
}

// Nothing in such a sample can show that a build fits, so only the user's word counts.
static void answer_unknown_samples(struct catalog *catalog, struct arena *arena,
                                   const struct group *group) {
    const struct input_line *first = group->distinct.items[0];
    struct str module = first->frame.module;
    if (!str_starts(module, STR("/"))) {
        if (catalog->named.count == 1)
            try_build(catalog, arena, group, catalog->named.items[0]);
        return;
    }
    const struct local_build *build = catalog_named_for(catalog, module);
    if (build && !try_build(catalog, arena, group, build) &&
        first->question.kind == QUESTION_LOADED)
        catalog_warn(catalog, module,
                     "the profile does not say where it was loaded; record with -g, or give "
                     "`perf script` --show-mmap-events");
}

static void answer_group(struct catalog *catalog, struct arena *arena, const struct group *group) {
    const struct input_line *first = group->distinct.items[0];
    if (first->kind == LINE_ADDRESS) {
        if (catalog->named.count == 1)
            try_build(catalog, arena, group, catalog->named.items[0]);
        else
            catalog_warn(catalog, STR("plain addresses"), "name exactly one build with --binary");
        return;
    }
    if (first->kind == LINE_UNKNOWN_SAMPLE) {
        answer_unknown_samples(catalog, arena, group);
        return;
    }
    local_build_vec candidates =
        catalog_candidates(catalog, arena, first->frame.module, first->frame.build_id);
    VEC_EACH (build, &candidates)
        if (try_build(catalog, arena, group, *build))
            return;
    if (first->kind == LINE_FRAME && candidates.count > 0)
        catalog_warn(
            catalog, first->frame.module,
            candidates.items[0]->has_code
                ? "the binary does not match the log, and was not used"
                : "a debug file alone cannot be checked against the log; name the binary too");
}

static void follow_mappings(struct mappings *mappings, struct input_line *line) {
    struct question *question = &line->question;
    if (line->kind == LINE_TEXT)
        mappings_read_line(mappings, line->text);
    else if (question->kind == QUESTION_LOADED &&
             mappings_find_offset(mappings, line->frame.module, question->address,
                                  &question->address))
        question->kind = QUESTION_FILE_OFFSET;
}

void symbolize_batch(struct catalog *catalog, struct str text, struct buffer *out) {
    SCOPED(arena_release) struct arena arena = {0};
    line_vec lines = {0};
    struct folded_frames folded = {0};
    for (const struct input_line *previous = NULL; text.len > 0;) {
        size_t end = str_find(text, STR("\n"));
        end = end == STR_NOWHERE ? text.len : end + 1;
        struct input_line *line = ARENA_NEW(&arena, struct input_line, 1);
        *line = input_line_read(&arena, str_slice(text, 0, end), previous);
        follow_mappings(&catalog->mappings, line);
        if (line->kind == LINE_FOLDED)
            folded_add(&arena, &folded, subject_of(line));
        VEC_PUSH(&arena, &lines, line);
        previous = line;
        text = str_slice(text, end, text.len);
    }
    struct map groups = group_lines(&arena, &lines);
    MAP_EACH (entry, &groups)
        if (needs_binary(&arena, entry->value))
            answer_group(catalog, &arena, entry->value);
    folded_resolve(catalog, &arena, &folded);
    struct numbering numbering = {0};
    VEC_EACH (line, &lines) {
        if ((*line)->kind == LINE_FOLDED) {
            folded_write(&folded, subject_of(*line), out);
            buffer_add(out, (*line)->after);
        } else {
            input_line_write(&arena, *line, &numbering, out);
        }
    }
}
