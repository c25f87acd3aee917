#include "server/dumps/dumps.h"

#include "common/json_fields.h"
#include "common/text.h"

#include <inttypes.h>

enum { TEXT_MAX_BYTES = 4096, FRAMES_MAX = 50000 };

static struct str read_text(struct arena *arena, const json_t *value) {
    return arena_copy(arena, text_cut(json_str(value), TEXT_MAX_BYTES));
}

static uint32_t read_position(const json_t *object, const char *key) {
    int64_t number = json_get_int(object, key);
    return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool read_frame(struct arena *arena, const json_t *object, struct frame *frame,
                       struct error *err) {
    struct str offset = json_get_str(object, "offset");
    frame->module = read_text(arena, json_object_get(object, "module"));
    frame->symbol = read_text(arena, json_object_get(object, "symbol"));
    frame->file = read_text(arena, json_object_get(object, "file"));
    frame->line = read_position(object, "line");
    frame->column = read_position(object, "column");
    return (str_eat(&offset, STR("0x")) && str_to_u64(offset, 16, &frame->offset)) ||
           error_set(err, ERR_INVALID, "a frame's offset must be a text such as \"0x4a10\"");
}

static bool read_stack(struct arena *arena, const json_t *object, struct dump *dump,
                       struct dumps *dumps, struct error *err) {
    struct log *log = &dumps->log;
    const json_t *frames = json_object_get(object, "frames"), *item;
    if (!json_is_array(frames))
        return error_set(err, ERR_INVALID, "a stack's frames must be an array");
    if (log->frames.count + json_array_size(frames) > FRAMES_MAX)
        return error_set(err, ERR_TOO_LARGE, "the limit is %d frames", FRAMES_MAX);
    struct dump_stack added = {.stack = ARENA_NEW(arena, struct stack, 1),
                               .is_cut_off = json_get_bool(object, "cut_off")};
    size_t i;
    json_array_foreach (json_object_get(object, "threads"), i, item)
        VEC_PUSH(arena, &added.threads, read_text(arena, item));
    json_array_foreach (frames, i, item) {
        struct frame *frame = ARENA_NEW(arena, struct frame, 1);
        *frame = (struct frame){.index = (uint32_t)log->frames.count, .program = dump->program};
        if (!read_frame(arena, item, frame, err))
            return false;
        // A recursive call must be the very same frame, or it would pass for an inlined one.
        struct frame *callee = i > 0 ? added.stack->frames.items[i - 1] : NULL;
        if (callee && json_equal(item, json_array_get(frames, i - 1)))
            frame = callee;
        else
            VEC_PUSH(arena, &log->frames, frame);
        VEC_PUSH(arena, &added.stack->frames, frame);
        if (json_get_bool(item, "approximate"))
            map_add(arena, &dumps->approximate, MAP_KEY(frame->index));
    }
    added.stack->index = (uint32_t)log->stacks.count;
    VEC_PUSH(arena, &log->stacks, added.stack);
    VEC_PUSH(arena, &dump->stacks, added);
    return true;
}

static bool read_dump(struct arena *arena, const json_t *object, struct dumps *dumps,
                      struct error *err) {
    const json_t *program = json_object_get(object, "program");
    const json_t *stacks = json_object_get(object, "stacks"), *stack;
    struct dump dump = {.program = (int32_t)json_integer_value(program),
                        .cause = read_text(arena, json_object_get(object, "cause")),
                        .title = read_text(arena, json_object_get(object, "title"))};
    if (!json_is_integer(program) || dump.program < 0 ||
        dump.program != json_integer_value(program))
        return error_set(err, ERR_INVALID, "program must be an index in the programs");
    if (!str_equal(dump.cause, STR("crash")) && !str_equal(dump.cause, STR("timeout")) &&
        !str_equal(dump.cause, STR("termination")))
        return error_set(err, ERR_INVALID, "cause must be crash, timeout or termination");
    if (!json_is_array(stacks))
        return error_set(err, ERR_INVALID, "stacks must be an array");
    size_t i;
    json_array_foreach (stacks, i, stack)
        if (!read_stack(arena, stack, &dump, dumps, err))
            return false;
    VEC_PUSH(arena, &dumps->all, dump);
    return true;
}

bool dumps_read(struct arena *arena, const json_t *array, struct dumps *dumps, struct error *err) {
    *dumps = (struct dumps){0};
    if (array && !json_is_null(array) && !json_is_array(array))
        return error_set(err, ERR_INVALID, "dumps must be an array");
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!read_dump(arena, json_array_get(array, i), dumps, err))
            return error_wrap(err, "dump %zu", i + 1);
    return true;
}

bool dumps_is_approximate(const struct dumps *dumps, const struct frame *frame) {
    return map_get(&dumps->approximate, MAP_KEY(frame->index)) != NULL;
}

static struct frame *add_copy(struct arena *arena, struct log *log, const struct frame *frame) {
    struct frame *copy = ARENA_NEW(arena, struct frame, 1);
    *copy = *frame;
    copy->rows = NULL;
    copy->index = (uint32_t)log->frames.count;
    VEC_PUSH(arena, &log->frames, copy);
    return copy;
}

void dumps_split_inlined(struct arena *arena, struct dumps *dumps) {
    VEC_EACH (stack, &dumps->log.stacks) {
        struct stack split = {.index = (*stack)->index};
        VEC_EACH (each, &(*stack)->frames) {
            struct frame *frame = *each;
            const struct frame_rows *rows = frame->rows;
            // Stored dumps are symbolized again when a binary comes.
            bool was_split = each + 1 < (*stack)->frames.items + (*stack)->frames.count &&
                             each[1]->offset == frame->offset &&
                             dumps_is_approximate(dumps, each[1]);
            if (!was_split && rows && rows->first.line > 0 && frame->line > 0 &&
                !str_equal(frame->file, rows->first.file)) {
                struct frame *inlined = add_copy(arena, &dumps->log, frame);
                inlined->symbol = rows->inlined;
                if (inlined->symbol.len > 0)
                    VEC_PUSH(arena, &split.frames, inlined);
                frame = add_copy(arena, &dumps->log, frame);
                frame->file = rows->first.file;
                frame->line = rows->before.line > 0 ? rows->before.line : rows->first.line;
                frame->column = 0;
                map_add(arena, &dumps->approximate, MAP_KEY(frame->index));
            }
            VEC_PUSH(arena, &split.frames, frame);
        }
        **stack = split;
    }
}

static json_t *stack_to_json(const struct dumps *dumps, const struct dump_stack *stack) {
    json_t *frames = json_array();
    VEC_EACH (each, &stack->stack->frames) {
        const struct frame *frame = *each;
        json_array_append_new(
            frames,
            JSON_OBJECT_OF(
                {"module", json_text(frame->module)},
                {"offset", json_sprintf("0x%" PRIx64, frame->offset)},
                {"symbol", json_text(frame->symbol)}, {"file", json_text(frame->file)},
                {"line", json_integer(frame->line)}, {"column", json_integer(frame->column)},
                {"approximate", dumps_is_approximate(dumps, frame) ? json_true() : NULL}));
    }
    return JSON_OBJECT_OF({"threads", json_texts(stack->threads)},
                          {"cut_off", json_boolean(stack->is_cut_off)}, {"frames", frames});
}

json_t *dumps_to_json(const struct dumps *dumps) {
    json_t *array = allocated(json_array());
    VEC_EACH (dump, &dumps->all) {
        json_t *stacks = json_array();
        VEC_EACH (stack, &dump->stacks)
            json_array_append_new(stacks, stack_to_json(dumps, stack));
        json_array_append_new(array, JSON_OBJECT_OF({"program", json_integer(dump->program)},
                                                    {"cause", json_text(dump->cause)},
                                                    {"title", json_text(dump->title)},
                                                    {"stacks", stacks}));
    }
    return array;
}
