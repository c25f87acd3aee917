#include "server/symbolize_command/folded.h"

#include "server/symbolize_command/names.h"

#include <ctype.h>

// Its text is `before`, `name` and `after`.
struct folded_frame {
    struct str before, name, after;
    bool has_question;
    struct question question;
    struct str module;   // The file's name, for an offset in it.
    struct str resolved; // The name that a build gives it.
    bool is_ambiguous;   // Two builds give different ones.
};

typedef VEC(struct folded_frame *) folded_frame_vec;

static bool eat_count(struct str *text) {
    size_t end = text->len;
    while (end > 0 && (isdigit((unsigned char)text->ptr[end - 1]) || text->ptr[end - 1] == '.'))
        end--;
    if (end == text->len || end < 2 || text->ptr[end - 1] != ' ')
        return false;
    text->len = end - 1;
    return true;
}

struct str folded_stack_of(struct str line) {
    struct str stack = str_trim(line);
    if (stack.ptr != line.ptr || !eat_count(&stack))
        return STR("");
    eat_count(&stack); // A difference of two profiles has two.
    return str_contains(stack, STR(";")) || !str_contains(stack, STR(" ")) ? stack : STR("");
}

// "[hot <19d2b>]" and "[unknown <401112>]" from `stackcollapse-perf.pl --addrs`, or "0x401112".
static bool read_address(struct folded_frame *frame, bool is_inner) {
    struct str text = frame->name;
    if (str_eat(&text, STR("[")) && str_eat_end(&text, STR(">]"))) {
        size_t end = str_find_last(text, STR(" <"));
        frame->module = str_slice(text, 0, end);
        text = str_after_last(text, '<');
    } else if (!str_eat(&text, STR("0x"))) {
        return false;
    }
    if (str_equal(frame->module, STR("unknown")))
        frame->module = STR("");
    frame->question.kind = frame->module.len > 0 ? QUESTION_FILE_OFFSET : QUESTION_LOADED;
    bool is_address = str_to_u64(text, 16, &frame->question.address);
    // A return address may be in the next function.
    frame->question.address -= !is_inner;
    return is_address;
}

// Tools put "module`" before a name, and "+0x2b" or a mark such as "_[k]" after it.
static struct folded_frame read_frame(struct arena *arena, struct str text, bool is_inner) {
    struct str rest = str_after_last(text, '`');
    struct str name = str_slice(rest, 0, str_find_last(rest, STR("_[")));
    name = str_slice(name, 0, str_find_last(name, STR("+0x")));
    struct folded_frame frame = {.before = str_slice(text, 0, text.len - rest.len),
                                 .name = name,
                                 .after = str_slice(rest, name.len, rest.len)};
    struct str symbol = symbol_from_perf(arena, name);
    // Without its line, a closure keeps its stamp, or all of a module's would be drawn as one.
    if (symbol_is_closure(arena, symbol)) {
        frame.question = (struct question){.kind = QUESTION_CLOSURE, .symbol = symbol};
        frame.has_question = true;
    } else {
        frame.has_question = read_address(&frame, is_inner);
        struct str readable = name_for_profile(arena, symbol, NULL);
        frame.name = str_equal(readable, symbol) ? name : readable;
    }
    return frame;
}

void folded_add(struct arena *arena, struct folded_frames *frames, struct str stack) {
    for (struct str text; str_next(&stack, ';', &text);) {
        bool is_inner = stack.len == 0;
        struct map_entry *entry =
            map_entry(arena, is_inner ? &frames->inner : &frames->outer, text);
        if (entry->value)
            continue;
        entry->value = ARENA_NEW(arena, struct folded_frame, 1);
        *(struct folded_frame *)entry->value = read_frame(arena, entry->key, is_inner);
    }
}

static void add_askers(struct arena *arena, const struct map *frames,
                       const struct local_build *build, folded_frame_vec *askers) {
    MAP_EACH (entry, frames) {
        struct folded_frame *frame = entry->value;
        if (frame->has_question && (frame->module.len == 0 || build_has_name(build, frame->module)))
            VEC_PUSH(arena, askers, frame);
    }
}

static void take_answer(struct arena *arena, struct folded_frame *frame,
                        const struct answer *answer) {
    if (answer->places.count == 0 ||
        (frame->question.kind == QUESTION_CLOSURE && answer->rows.first.line == 0))
        return;
    struct str name =
        name_for_profile(arena, answer->places.items[answer->places.count - 1].symbol, answer);
    frame->is_ambiguous |= frame->resolved.len > 0 && !str_equal(name, frame->resolved);
    frame->resolved = name;
}

void folded_resolve(struct catalog *catalog, struct arena *arena, struct folded_frames *frames) {
    VEC_EACH (build, &catalog->named) {
        folded_frame_vec askers = {0};
        add_askers(arena, &frames->inner, *build, &askers);
        add_askers(arena, &frames->outer, *build, &askers);
        struct question *questions = ARENA_NEW(arena, struct question, askers.count);
        for (size_t i = 0; i < askers.count; i++)
            questions[i] = askers.items[i]->question;
        struct answer *answers = NULL;
        struct error err;
        if (!resolver_ask(catalog->resolver, arena, (*build)->files, questions, askers.count,
                          &answers, &err)) {
            catalog_warn(catalog, str_from((*build)->files.debug), err.text);
            continue;
        }
        for (size_t i = 0; i < askers.count; i++)
            take_answer(arena, askers.items[i], &answers[i]);
    }
}

void folded_write(const struct folded_frames *frames, struct str stack, struct buffer *out) {
    const char *end = stack.ptr + stack.len;
    for (struct str text; str_next(&stack, ';', &text);) {
        const struct folded_frame *frame =
            map_get(stack.len == 0 ? &frames->inner : &frames->outer, text);
        buffer_add(out, frame->before);
        buffer_add(out,
                   frame->resolved.len > 0 && !frame->is_ambiguous ? frame->resolved : frame->name);
        buffer_add(out, frame->after);
        if (text.ptr + text.len < end)
            buffer_add_char(out, ';');
    }
}
