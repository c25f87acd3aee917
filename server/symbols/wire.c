#include "server/symbols/wire.h"

#include "common/limits.h"
#include "common/text.h"

#include <ctype.h>

enum { FIELD_MAX_BYTES = 8 << 10 };

static void put_text(struct buffer *out, struct str text) {
    buffer_add(out, text_cut(text, FIELD_MAX_BYTES));
    buffer_add_char(out, '\0');
}

static void put_number(struct buffer *out, uint64_t number) {
    // Lowest digit first, which needs no reversing. Zero has no digits.
    char field[2 * sizeof(number) + 1] = {0};
    size_t len = 0;
    for (; number > 0; number /= 16)
        field[len++] = (char)('a' + number % 16);
    buffer_add(out, (struct str){field, len + 1});
}

struct reader {
    struct arena *arena;
    struct str *in;
    bool is_valid;
};

static struct str get_field(struct reader *reader) {
    struct str field = {0};
    size_t before = reader->in->len;
    if (!str_next(reader->in, '\0', &field) || field.len == before || field.len > FIELD_MAX_BYTES)
        reader->is_valid = false;
    return reader->is_valid ? field : (struct str){0};
}

static struct str get_text(struct reader *reader) {
    struct str field = get_field(reader);
    char *text = ARENA_NEW(reader->arena, char, field.len + 1);
    for (size_t i = 0; i < field.len; i++)
        text[i] = iscntrl((unsigned char)field.ptr[i]) ? '?' : field.ptr[i];
    return (struct str){text, field.len};
}

static uint64_t get_number(struct reader *reader, uint64_t max) {
    struct str field = get_field(reader);
    uint64_t number = 0;
    for (size_t i = field.len; i > 0; i--) {
        unsigned digit = (unsigned)(field.ptr[i - 1] - 'a');
        reader->is_valid &= digit < 16;
        number = number << 4 | digit;
    }
    if (field.len > 2 * sizeof(number) || number > max)
        reader->is_valid = false;
    return reader->is_valid ? number : 0;
}

void wire_put_question(struct buffer *out, const struct question *question) {
    put_number(out, question->kind);
    put_number(out, question->address);
    put_text(out, question->symbol);
    put_number(out, question->has_symbol_offset);
    put_number(out, question->symbol_offset);
}

bool wire_get_question(struct arena *arena, struct str *in, struct question *question) {
    struct reader reader = {arena, in, true};
    question->kind = (enum question_kind)get_number(&reader, QUESTION_VARIABLE);
    question->address = get_number(&reader, UINT64_MAX);
    question->symbol = get_text(&reader);
    question->has_symbol_offset = get_number(&reader, 1);
    question->symbol_offset = get_number(&reader, UINT64_MAX);
    return reader.is_valid;
}

static void put_rows(struct buffer *out, const struct frame_rows *rows) {
    put_number(out, rows->first.line > 0);
    if (rows->first.line == 0)
        return;
    const struct line_row each[] = {rows->access, rows->first, rows->before, rows->after};
    for (size_t i = 0; i < COUNT(each); i++) {
        put_text(out, each[i].file);
        put_number(out, each[i].line);
        put_number(out, each[i].column);
    }
    put_text(out, rows->inlined);
    put_number(out, rows->like_count);
    put_number(out, rows->like_index);
}

static void get_rows(struct reader *reader, struct frame_rows *rows) {
    *rows = (struct frame_rows){0};
    if (!get_number(reader, 1))
        return;
    struct line_row *each[] = {&rows->access, &rows->first, &rows->before, &rows->after};
    for (size_t i = 0; i < COUNT(each); i++) {
        each[i]->file = get_text(reader);
        each[i]->line = (uint32_t)get_number(reader, UINT32_MAX);
        each[i]->column = (uint32_t)get_number(reader, UINT32_MAX);
    }
    rows->inlined = get_text(reader);
    rows->like_count = (uint32_t)get_number(reader, UINT32_MAX);
    rows->like_index = (uint32_t)get_number(reader, UINT32_MAX);
}

void wire_put_answer(struct buffer *out, const struct answer *answer) {
    put_rows(out, &answer->rows);
    put_text(out, answer->variable);
    put_number(out, answer->follows_call);
    put_text(out, answer->full_name);
    put_number(out, answer->places.count);
    VEC_EACH (place, &answer->places) {
        put_text(out, place->symbol);
        put_text(out, place->file);
        put_text(out, place->directory);
        put_number(out, place->line);
        put_number(out, place->column);
    }
}

bool wire_get_answer(struct arena *arena, struct str *in, struct answer *answer) {
    struct reader reader = {arena, in, true};
    get_rows(&reader, &answer->rows);
    answer->variable = get_text(&reader);
    answer->follows_call = get_number(&reader, 1);
    answer->full_name = get_text(&reader);
    answer->places.count = answer->places.capacity = get_number(&reader, STACK_MAX_FRAMES);
    answer->places.items = ARENA_NEW(arena, struct code_place, answer->places.count);
    VEC_EACH (place, &answer->places) {
        place->symbol = get_text(&reader);
        place->file = get_text(&reader);
        place->directory = get_text(&reader);
        place->line = (uint32_t)get_number(&reader, UINT32_MAX);
        place->column = (uint32_t)get_number(&reader, UINT32_MAX);
    }
    return reader.is_valid;
}

void wire_put_refusal(struct buffer *out, struct str reason) {
    put_text(out, reason);
}

void wire_put_facts(struct buffer *out, const struct binary_facts *facts) {
    wire_put_refusal(out, STR(""));
    put_text(out, facts->build_id);
    put_number(out, facts->has_code);
    put_number(out, facts->detail);
    put_text(out, facts->problem);
    put_number(out, facts->sections.count);
    VEC_EACH (section, &facts->sections) {
        put_text(out, section->name);
        put_number(out, section->offset);
        put_number(out, section->size);
    }
}

bool wire_get_facts(struct arena *arena, struct str *in, struct binary_facts *facts,
                    struct str *refusal) {
    struct reader reader = {arena, in, true};
    *facts = (struct binary_facts){0};
    *refusal = get_text(&reader);
    if (refusal->len > 0)
        return true;
    facts->build_id = get_text(&reader);
    facts->has_code = get_number(&reader, 1);
    facts->detail = (enum detail)get_number(&reader, DETAIL_FULL);
    facts->problem = get_text(&reader);
    facts->sections.count = facts->sections.capacity = get_number(&reader, WIRE_MAX_SECTIONS);
    facts->sections.items = ARENA_NEW(arena, struct file_section, facts->sections.count);
    VEC_EACH (section, &facts->sections) {
        section->name = get_text(&reader);
        section->offset = get_number(&reader, INT64_MAX);
        section->size = get_number(&reader, INT64_MAX);
    }
    return reader.is_valid;
}
