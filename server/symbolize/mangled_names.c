#include "server/symbolize/mangled_names.h"

#include "common/limits.h"
#include "server/symbols/name.h"

bool log_demangle(struct resolver *resolver, struct arena *arena, struct log *log,
                  struct error *err) {
    SCOPED(arena_release) struct arena scratch = {0};
    VEC(struct frame *) frames = {0};
    VEC(struct question) questions = {0};
    VEC_EACH (frame, &log->frames) {
        struct str symbol = (*frame)->symbol;
        if (str_starts(symbol, STR("__Z"))) // As macOS has it.
            str_eat(&symbol, STR("_"));
        if (!str_starts(symbol, STR("_Z")) || str_contains(symbol, STR(" ")))
            continue;
        VEC_PUSH(&scratch, &frames, *frame);
        VEC_PUSH(&scratch, &questions, (struct question){.kind = QUESTION_NAME, .symbol = symbol});
    }
    struct answer *answers = NULL;
    if (!resolver_ask(resolver, &scratch, (struct binary_files){"", ""}, questions.items,
                      questions.count, &answers, err))
        return err->kind != ERR_BUSY;
    for (size_t i = 0; i < frames.count && arena->total_bytes < PARSED_MAX_BYTES; i++) {
        if (!str_starts(answers[i].full_name, STR("_Z")))
            frames.items[i]->symbol =
                symbol_demangled(arena, answers[i].full_name, frames.items[i]->symbol);
    }
    return true;
}
