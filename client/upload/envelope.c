#include "client/upload/envelope.h"

#include "client/context/snapshot.h"
#include "client/upload/dumps.h"
#include "common/digest.h"
#include "common/json_fields.h"
#include "common/shell.h"
#include "common/text.h"

enum { COMMAND_MAX_BYTES = 4000 };

void envelope_of_checkout(struct session *session, struct run *run) {
    const struct snapshot *snapshot = run->snapshot;
    const struct context *context = &session->context;
    json_t *ancestors = json_array();
    VEC_EACH (family, &snapshot->ancestors)
        json_array_append_new(ancestors, json_texts(*family));
    json_t *envelope = allocated(
        json_pack("{s:i,s:b,s:b,s:b,s:b,s:b,s:o}", "format", 1, "pull_request",
                  context->is_pull_request, "merge_queue", context->is_merge_queue, "modified",
                  snapshot->is_modified, "no_source", session->options.no_source, "no_binaries",
                  session->options.no_binaries, "ancestors", ancestors));
    api_body_set(envelope, "suite", context->suite);
    api_body_set(envelope, "branch", context->branch);
    api_body_set(envelope, "commit", context->commit);
    api_body_set(envelope, "base", context->base);
    api_body_set(envelope, "job_url", context->job_url);
    api_body_set(envelope, "repository_url", context->repository_url);
    api_body_set(envelope, "root", context->root);
    run->envelope = envelope;
    run->has_tree = snapshot->has_tree;
    run->tree = snapshot->tree;
}

static json_t *module_json(struct str path, struct str build_id) {
    return json_pack("{s:o,s:o}", "path", json_text(path), "build_id", json_text(build_id));
}

static json_t *programs_json(const struct run *run) {
    json_t *programs = json_array();
    VEC_EACH (program, &run->programs) {
        json_t *modules = json_array();
        VEC_EACH (module, &program->modules)
            json_array_append_new(modules, module_json(module->path, module->build_id));
        json_array_append_new(
            programs, json_pack("{s:o,s:o}", "name", json_text(program->name), "modules", modules));
    }
    VEC_EACH (binary, &run->named_binaries)
        json_array_append_new(programs,
                              json_pack("{s:o,s:[o]}", "name", json_text(binary->name), "modules",
                                        module_json(binary->file, binary->build_id)));
    return programs;
}

// A program that has neither reports nor a dump is named by no frame.
static void add_loaded_binaries(struct arena *arena, struct run *run) {
    struct map reporters = {0}, seen = {0};
    VEC_EACH (log, &run->logs)
        map_add(arena, &reporters, MAP_KEY(log->program));
    VEC_EACH (dump, &run->dumps)
        map_add(arena, &reporters, MAP_KEY(dump->program));
    const int any = NO_PROGRAM;
    for (int i = 0; i < (int)run->programs.count; i++) {
        if (!map_get(&reporters, MAP_KEY(i)) && !map_get(&reporters, MAP_KEY(any)))
            continue;
        VEC_EACH (module, &run->programs.items[i].modules)
            if (module->file.len > 0 && module->build_id.len > 0 &&
                map_add(arena, &seen, module->build_id))
                VEC_PUSH(arena, &run->binaries,
                         (struct binary){module->file, str_after_last(module->path, '/'),
                                         module->build_id});
    }
}

static void describe_run(struct session *session, const struct run *run, json_t *envelope) {
    SCOPED(buffer_release) struct buffer command = {0};
    for (char **word = run->command; word && *word; word++)
        shell_add_word(&command, str_from(*word));
    api_body_set(envelope, "command", text_cut(buffer_str(&command), COMMAND_MAX_BYTES));
    // The server keys a plain upload by its contents, so that the same log counts once.
    if (run->command)
        api_body_set(envelope, "key", str_from(digest_random().hex));

    json_t *warnings = json_texts(run->warnings);
    const str_vec *others[] = {&session->context.warnings, &run->snapshot->warnings};
    for (size_t i = 0; i < COUNT(others); i++)
        VEC_EACH (warning, others[i])
            json_array_append_new(warnings, json_text(*warning));
    JSON_SET(envelope, {"captured", json_boolean(run->command != NULL)},
             {"allow_empty", json_boolean(session->options.allow_empty)},
             {"exit_status", json_integer(run->exit_status)},
             {"rounds", json_integer(run->rounds ? run->rounds : 1)},
             {"problems", json_texts(run->problems)}, {"warnings", warnings},
             {"programs", programs_json(run)}, {"dumps", dumps_json(run)});
}

static void describe_provoking(const struct run *run, json_t *envelope) {
    json_t *unprovoked = json_array();
    bool is_provoked = false;
    VEC_EACH (program, &run->programs) {
        is_provoked |= program->was_provoked;
        if (program->was_left_alone)
            json_array_append_new(unprovoked, json_text(program->name));
    }
    JSON_SET(envelope, {"provoked", json_boolean(is_provoked)},
             {"unprovoked_programs", unprovoked});
}

static void describe_baseline(const struct session *session, struct baseline_branch branch,
                              json_t *envelope) {
    const struct context *context = &session->context;
    api_body_set(envelope, "previous_commit", branch.previous_commit);
    // Others on a shared server must not be told that the baseline has a race.
    if (branch.lacks_commit && !context->is_branch_named && session->options.server.len > 0)
        json_object_set_new(envelope, "pull_request", json_true());
}

void envelope_of_run(struct session *session, struct run *run) {
    envelope_of_checkout(session, run);
    describe_run(session, run, run->envelope);
    describe_provoking(run, run->envelope);
    describe_baseline(session, run->snapshot->baseline_branch, run->envelope);
    if (session->options.no_binaries)
        return;
    add_loaded_binaries(&session->arena, run);
    VEC_EACH (binary, &run->named_binaries)
        VEC_PUSH(&session->arena, &run->binaries, *binary);
}
