#include "server/symbolize/symbolize.h"

#include "common/map.h"
#include "server/symbolize/mangled_names.h"
#include "server/symbolize/module_lookup.h"

enum { MAX_LISTED_MODULES = 2000, MAX_WARNINGS = 20 };

// One call of symbolize_log.
struct symbolizing {
    struct engine *engine;
    struct symbolize_job *job;
    struct arena scratch;
    frame_vec *replacements; // By a frame's index; empty for one that stays.
    size_t replacement_count;
};

// What a module's frames still lack after its binary has answered.
struct lack {
    bool names, lines;
    bool only_generated_lines;
};

bool symbolize_find_missing(struct engine *engine, const struct symbolize_job *job,
                            str_vec *build_ids, struct error *err) {
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(store_return) struct db *db = store_read(engine->store);
    module_vec modules = modules_collect(&scratch, job->log, job->programs);
    struct map seen = {0};
    VEC_EACH (each, &modules) {
        const struct module *module = *each;
        if (module->is_listed && !module->is_system && map_add(&scratch, &seen, module->build_id) &&
            !build_find(db, &scratch, job->project, module->build_id).code.id)
            VEC_PUSH(job->arena, build_ids, module->build_id);
    }
    return db_check(db, err);
}

static void replace_frame(struct symbolizing *state, const struct frame *frame,
                          const struct answer *answer) {
    struct arena *arena = state->job->arena;
    struct log *log = state->job->log;
    VEC_EACH (place, &answer->places) {
        struct frame *added = ARENA_NEW(arena, struct frame, 1);
        *added = frame_at(frame, place);
        added->symbol = arena_copy(arena, added->symbol);
        added->file = arena_copy(arena, added->file);
        added->is_innermost &= place == answer->places.items;
        added->rows = frame_rows_of(arena, added, answer);
        added->index = (uint32_t)log->frames.count;
        VEC_PUSH(arena, &log->frames, added);
        VEC_PUSH(&state->scratch, &state->replacements[frame->index], added);
    }
    state->replacement_count++;
}

// `answers` may be NULL.
static struct lack apply_answers(struct symbolizing *state, const struct module *module,
                                 const struct answer *answers) {
    struct lack lack = {0};
    for (size_t i = 0; i < module->frames.count; i++) {
        struct frame *frame = module->frames.items[i];
        if (answers && frame_gains(frame, &answers[i])) {
            replace_frame(state, frame, &answers[i]);
            frame = state->replacements[frame->index].items[0];
        } else if (answers) {
            frame->rows = frame_rows_of(state->job->arena, frame, &answers[i]);
        }
        lack.names |= frame->symbol.len == 0;
        lack.lines |= frame_needs_binary(frame);
        lack.only_generated_lines |= frame->file.len == 0;
    }
    lack.only_generated_lines &= !lack.lines;
    return lack;
}

static void name_globals(struct symbolizing *state, const struct module *module,
                         const struct answer *answers) {
    struct arena *arena = state->job->arena;
    for (size_t i = 0; i < module->globals.count; i++) {
        struct str name = answers[module->frames.count + i].variable;
        struct str key = global_key(&state->scratch, module->globals.items[i]);
        if (name.len > 0)
            map_entry(arena, &state->job->log->variables, key)->value =
                (void *)arena_copy(arena, name).ptr;
    }
}

static struct str explain_answered(struct arena *arena, struct str name,
                                   const struct binary *binary) {
    if (binary->problem.len > 0)
        return arena_format(arena,
                            "The stored %.*s cannot be read in full: %.*s. Upload a good copy with "
                            "`racebook symbols`.",
                            STR_ARG(name), STR_ARG(binary->problem));
    if (binary->detail >= DETAIL_LINES)
        return arena_format(arena,
                            "%.*s has no line for this code. Build it, and what it links, with -g.",
                            STR_ARG(name));
    return arena_format(arena,
                        "%.*s %s. Upload the unstripped binary or its debug file with `racebook "
                        "symbols`, or build it with -g.",
                        STR_ARG(name),
                        binary->detail == DETAIL_NONE ? "is stripped" : "has no debug information");
}

static struct str explain(struct arena *arena, const struct module *module,
                          const struct module_lookup *lookup) {
    struct str name = str_after_last(module->name, '/');
    const char *advice = "has not been uploaded. Send it with `racebook symbols`";
    if (lookup->outcome == LOOKUP_ANSWERED)
        return explain_answered(arena, name, &lookup->binary);
    if (lookup->outcome == LOOKUP_UNREADABLE)
        return arena_format(arena,
                            "The stored %.*s cannot be used: %.*s. Upload it again with `racebook "
                            "symbols`.",
                            STR_ARG(name), STR_ARG(lookup->reason));
    if (lookup->outcome == LOOKUP_NO_WORKER)
        return arena_format(arena,
                            "The server could not read %.*s: %.*s. Once that is mended, run "
                            "`racebook-server regroup`.",
                            STR_ARG(name), STR_ARG(lookup->reason));
    if (lookup->outcome == LOOKUP_MISFIT)
        advice =
            "does not match the stored binary of that name, which was not used. Send the "
            "build that wrote this log with `racebook symbols`";
    else if (lookup->outcome == LOOKUP_NO_CODE)
        advice =
            "has no build id in this log, and a debug file alone cannot be checked against "
            "it. Send the binary itself too with `racebook symbols`";
    else if (module->is_system)
        advice =
            "is part of the system or the sanitizer. To see its names, install its debug "
            "package where the tests run";
    else if (module->lacks_build_id)
        advice =
            "has no build id or was gone after the tests, so it was not uploaded. Link it with "
            "-Wl,--build-id";
    return arena_format(arena, "%.*s %s.", STR_ARG(name), advice);
}

static void warn(struct symbolize_job *job, struct str text) {
    if (job->warnings.count < MAX_WARNINGS)
        VEC_PUSH(job->arena, &job->warnings, arena_copy(job->arena, text));
}

static void record_module(struct symbolizing *state, const struct module *module,
                          const struct module_lookup *lookup, struct lack lack) {
    struct arena *arena = &state->scratch;
    bool is_answered = lookup->outcome == LOOKUP_ANSWERED;
    bool is_best = is_answered && lookup->binary.detail >= DETAIL_LINES;
    struct str build_id = is_answered ? lookup->binary.build_id : module->build_id;
    struct str problem = {0};
    if (lack.lines)
        problem = explain(arena, module, lookup);
    else if (lack.only_generated_lines)
        problem = STR("OCaml's generated and assembly code has no source line. Nothing is wrong.");
    bool is_plain = lookup->outcome == LOOKUP_NO_BINARY && !module->lacks_build_id;
    if (lack.lines && !module->is_system && !is_best && (lack.names || !is_plain))
        warn(state->job, problem);
    if (json_array_size(state->job->modules) >= MAX_LISTED_MODULES)
        return;
    json_t *entry = json_pack("{s:o, s:o, s:o}", "name", json_text(module->name), "build_id",
                              json_text_or_null(build_id), "problem", json_text_or_null(problem));
    struct str stem = arena_format(arena, "/%.*s", STR_ARG(module_stem(module->name)));
    // For its accesses alone, a run does not wait for every later binary of the same name.
    if ((lack.lines || module->is_certain) && !is_best && !module->is_system &&
        !module->lacks_build_id)
        json_object_set_new(entry, "awaits", json_text(module->is_certain ? build_id : stem));
    json_array_append_new(state->job->modules, entry);
}

static bool symbolize_module(struct symbolizing *state, const struct module *module,
                             struct error *err) {
    int64_t project = state->job->project;
    bool needs_binary = !module->is_system; // For its accesses.
    VEC_EACH (frame, &module->frames)
        needs_binary |= frame_needs_binary(*frame);
    struct module_lookup lookup = {.outcome = LOOKUP_NO_BINARY};
    if (needs_binary &&
        !module_look_up(state->engine, &state->scratch, project, module, &lookup, err))
        return false;
    bool is_answered = lookup.outcome == LOOKUP_ANSWERED;
    if (is_answered)
        name_globals(state, module, lookup.answers);
    record_module(state, module, &lookup,
                  apply_answers(state, module, is_answered ? lookup.answers : NULL));
    struct str build_id = is_answered ? lookup.binary.build_id : module->build_id;
    return build_id.len == 0 || build_touch(state->engine, &state->scratch, project, build_id, err);
}

static bool is_same_address(const struct frame *a, const struct frame *b) {
    return a->offset == b->offset && str_equal(a->module, b->module);
}

// TSan has listed the calls inlined there already. Recursion repeats the very same frame instead.
static bool is_among_inlined(const struct stack *stack, size_t at) {
    struct frame *const *frames = stack->frames.items;
    return (at > 0 && frames[at - 1] != frames[at] &&
            is_same_address(frames[at - 1], frames[at])) ||
           (at + 1 < stack->frames.count && frames[at + 1] != frames[at] &&
            is_same_address(frames[at + 1], frames[at]));
}

// TSan drops the last frame where it can tell by name that the program has not yet begun there.
static bool ends_in_startup(const struct frame *last, const struct frame *before) {
    return str_equal(before->symbol, STR("main")) ||
           str_equal(last->symbol, STR("__tsan_thread_start_func")) ||
           str_equal(last->symbol, STR("__libc_csu_init")) ||
           str_equal(last->symbol, STR("__do_global_ctors_aux"));
}

static void rewrite_stack(struct symbolizing *state, struct stack *stack) {
    size_t count = stack->frames.count;
    bool changes = false;
    VEC_EACH (frame, &stack->frames)
        changes |= state->replacements[(*frame)->index].count > 0;
    if (!changes)
        return;
    struct stack rewritten = {.index = stack->index};
    for (size_t i = 0; i < count; i++) {
        const frame_vec *replacement = &state->replacements[stack->frames.items[i]->index];
        if (replacement->count == 0 || is_among_inlined(stack, i))
            VEC_PUSH(state->job->arena, &rewritten.frames, stack->frames.items[i]);
        else
            VEC_EACH (frame, replacement)
                VEC_PUSH(state->job->arena, &rewritten.frames, *frame);
    }
    struct frame **end = rewritten.frames.items + rewritten.frames.count;
    if (rewritten.frames.count > 1 && ends_in_startup(end[-1], end[-2]))
        rewritten.frames.count--;
    *stack = rewritten;
}

static void symbolizing_release(struct symbolizing *state) {
    arena_release(&state->scratch);
}

bool symbolize_log(struct engine *engine, struct symbolize_job *job, struct error *err) {
    SCOPED(symbolizing_release) struct symbolizing state = {.engine = engine, .job = job};
    job->modules = json_array();
    state.replacements = ARENA_NEW(&state.scratch, frame_vec, job->log->frames.count);
    module_vec modules = modules_collect(&state.scratch, job->log, job->programs);
    VEC_EACH (module, &modules)
        if (!symbolize_module(&state, *module, err))
            return error_wrap(err, "symbolizing %.*s", STR_ARG((*module)->name));
    if (state.replacement_count > 0)
        VEC_EACH (stack, &job->log->stacks)
            rewrite_stack(&state, *stack);
    return log_demangle(symbolizer_resolver(engine->symbolizer), job->arena, job->log, err);
}
