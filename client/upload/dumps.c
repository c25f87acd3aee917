#include "client/upload/dumps.h"

#include "common/json_fields.h"
#include "common/limits.h"
#include "common/text.h"

#include <inttypes.h>

enum { DUMPS_MAX_BYTES = ENVELOPE_MAX_BYTES / 2, SYMBOL_MAX_BYTES = 500 };

static json_t *stack_json(const struct dump_stack *stack) {
    json_t *frames = json_array();
    VEC_EACH (frame, &stack->frames)
        json_array_append_new(
            frames,
            JSON_OBJECT_OF({"module", json_text(frame->module)},
                           {"offset", json_sprintf("0x%" PRIx64, frame->offset)},
                           {"symbol", json_text(text_cut(frame->symbol, SYMBOL_MAX_BYTES))}));
    return JSON_OBJECT_OF({"threads", json_texts(stack->threads)},
                          {"cut_off", json_boolean(stack->is_cut_off)}, {"frames", frames});
}

static json_t *dump_json(const struct dump *dump, size_t max_bytes) {
    static const char *const causes[] = {
        [DUMP_CRASH] = "crash", [DUMP_TIMEOUT] = "timeout", [DUMP_TERMINATION] = "termination"};
    json_t *stacks = json_array();
    size_t bytes = 0;
    VEC_EACH (stack, &dump->stacks) {
        SCOPED(json_release) json_t *added = stack_json(stack);
        bytes += json_dumpb(added, NULL, 0, JSON_COMPACT);
        if (bytes <= max_bytes)
            json_array_append(stacks, added);
    }
    size_t kept = json_array_size(stacks);
    json_t *title = json_text(dump->title);
    if (kept < dump->stacks.count) {
        SCOPED(json_release) json_t *whole = title;
        title = json_sprintf("%s (%zu of its %zu stacks are kept)", json_string_value(whole), kept,
                             dump->stacks.count);
    }
    return JSON_OBJECT_OF({"program", json_integer(dump->program)},
                          {"cause", json_string(causes[dump->cause])}, {"title", title},
                          {"stacks", stacks});
}

json_t *dumps_json(const struct run *run) {
    json_t *dumps = run->dumps.count > 0 ? json_array() : NULL;
    VEC_EACH (dump, &run->dumps)
        json_array_append_new(dumps, dump_json(dump, DUMPS_MAX_BYTES / run->dumps.count));
    return dumps;
}
