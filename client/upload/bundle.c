#include "client/upload/bundle.h"

#include "client/shell.h"
#include "common/digest.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "common/text.h"

#include <sys/stat.h>

enum { COMMAND_MAX_BYTES = 4000 };

struct parts {
    // The envelope's. A run may have thousands of logs, so each is written at once.
    struct buffer *line;
    VEC(struct http_piece) pieces;
};

struct str baseline_path(struct session *session) {
    if (session->options.baseline.len > 0)
        return session->options.baseline;
    struct str path =
        arena_format(&session->arena, "%s/racebook.baseline", session->context.home.ptr);
    struct stat status;
    return lstat(path.ptr, &status) == 0 ? path : STR("");
}

struct bundle bundle_of_checkout(struct session *session, const struct snapshot *snapshot) {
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
    return (struct bundle){
        .envelope = envelope, .has_tree = snapshot->has_tree, .tree = snapshot->tree};
}

static json_t *module_json(struct str path, struct str build_id) {
    return json_pack("{s:o,s:o}", "path", json_text(path), "build_id", json_text(build_id));
}

static json_t *programs_json(const struct submission *submission) {
    json_t *programs = json_array();
    VEC_EACH (program, &submission->evidence.programs) {
        json_t *modules = json_array();
        VEC_EACH (module, &program->modules)
            json_array_append_new(modules, module_json(module->path, module->build_id));
        json_array_append_new(
            programs, json_pack("{s:o,s:o}", "name", json_text(program->name), "modules", modules));
    }
    VEC_EACH (binary, &submission->named_binaries)
        json_array_append_new(programs,
                              json_pack("{s:o,s:[o]}", "name", json_text(binary->name), "modules",
                                        module_json(binary->file, binary->build_id)));
    return programs;
}

// A program that reported nothing is named by no frame.
static void add_loaded_binaries(struct arena *arena, const struct submission *submission,
                                struct bundle *bundle) {
    struct map reporters = {0}, seen = {0};
    VEC_EACH (log, &submission->evidence.logs)
        map_add(arena, &reporters, MAP_KEY(log->program));
    const int any = NO_PROGRAM;
    for (int i = 0; i < (int)submission->evidence.programs.count; i++) {
        if (!map_get(&reporters, MAP_KEY(i)) && !map_get(&reporters, MAP_KEY(any)))
            continue;
        VEC_EACH (module, &submission->evidence.programs.items[i].modules)
            if (module->file.len > 0 && module->build_id.len > 0 &&
                map_add(arena, &seen, module->build_id))
                VEC_PUSH(arena, &bundle->binaries,
                         (struct binary){module->file, str_after_last(module->path, '/'),
                                         module->build_id});
    }
}

static void describe_run(struct session *session, const struct submission *submission,
                         json_t *envelope) {
    const struct evidence *evidence = &submission->evidence;
    SCOPED(buffer_release) struct buffer command = {0};
    for (char **word = evidence->command; word && *word; word++)
        shell_add_word(&command, str_from(*word));
    api_body_set(envelope, "command", text_cut(buffer_str(&command), COMMAND_MAX_BYTES));
    // The server keys a plain upload by its contents, so that the same log counts once.
    if (evidence->command)
        api_body_set(envelope, "key", str_from(digest_random().hex));

    json_t *warnings = json_texts(evidence->warnings);
    const str_vec *others[] = {&session->context.warnings, &submission->snapshot->warnings};
    for (size_t i = 0; i < COUNT(others); i++)
        VEC_EACH (warning, others[i])
            json_array_append_new(warnings, json_text(*warning));
    JSON_SET(envelope, {"captured", json_boolean(evidence->command != NULL)},
             {"allow_empty", json_boolean(session->options.allow_empty)},
             {"exit_status", json_integer(evidence->exit_status)},
             {"rounds", json_integer(evidence->rounds ? evidence->rounds : 1)},
             {"problems", json_texts(evidence->problems)}, {"warnings", warnings},
             {"programs", programs_json(submission)});
}

struct bundle bundle_of_run(struct session *session, const struct submission *submission) {
    struct arena *arena = &session->arena;
    struct bundle bundle = bundle_of_checkout(session, submission->snapshot);
    describe_run(session, submission, bundle.envelope);
    bundle.has_baseline = submission->baseline_name.len > 0;
    bundle.baseline.bytes = submission->baseline;
    bundle.baseline_name = submission->baseline_name;
    VEC_EACH (log, &submission->evidence.logs) {
        struct evidence_log named = *log;
        named.name = log->name.len ? log->name : str_after_last(log->path, '/');
        VEC_PUSH(arena, &bundle.logs, named);
    }
    if (session->options.no_binaries)
        return bundle;
    add_loaded_binaries(arena, submission, &bundle);
    VEC_EACH (binary, &submission->named_binaries)
        VEC_PUSH(arena, &bundle.binaries, *binary);
    return bundle;
}

void bundle_release(struct bundle *bundle) {
    json_release(&bundle->envelope);
}

// Takes the reference to `part`, which gains its size.
static void add_part(struct arena *arena, struct parts *parts, json_t *part,
                     struct http_piece piece) {
    json_int_t size = (json_int_t)(piece.path ? piece.size : piece.bytes.len);
    if (parts->pieces.count > 1)
        buffer_add_char(parts->line, ',');
    json_write(parts->line, JSON_SET(part, {"size", json_integer(size)}));
    json_decref(part);
    VEC_PUSH(arena, &parts->pieces, piece);
}

static json_t *part_json(const char *type, struct str name) {
    return JSON_OBJECT_OF({"type", json_string(type)}, {"name", json_text(name)});
}

static bool add_logs(struct arena *arena, const struct bundle *bundle, struct parts *parts,
                     struct error *err) {
    uint64_t total_bytes = 0;
    VEC_EACH (log, &bundle->logs) {
        struct stat status;
        if (stat(log->path.ptr, &status) != 0) {
            error_fill_errno(err, "reading %s", log->path.ptr);
            err->kind = ERR_INVALID;
            return false;
        }
        struct http_piece piece = {.path = log->path.ptr, .size = (uint64_t)status.st_size};
        json_t *program = log->program == NO_PROGRAM ? json_null() : json_integer(log->program);
        add_part(arena, parts,
                 JSON_SET(part_json("log", log->name), {"round", json_integer(log->round)},
                          {"program", program}),
                 piece);
        total_bytes += piece.size;
    }
    return total_bytes <= LOG_MAX_BYTES ||
           error_set(err, ERR_TOO_LARGE, "the logs are over the limit of %d MiB a run",
                     (int)(LOG_MAX_BYTES >> 20));
}

json_t *bundle_send(struct session *session, const struct bundle *bundle, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer line = {0};
    struct parts parts = {.line = &line};
    json_write_up_to_array(&line, bundle->envelope, "parts");
    VEC_PUSH(&arena, &parts.pieces, (struct http_piece){0}); // For that line.
    if (bundle->has_tree)
        add_part(&arena, &parts, part_json("tree", STR("tree")),
                 (struct http_piece){.bytes = bundle->tree});
    if (bundle->has_baseline)
        add_part(&arena, &parts, part_json("baseline", bundle->baseline_name), bundle->baseline);
    if (!add_logs(&arena, bundle, &parts, err))
        return NULL;
    buffer_add(&line, STR("]}\n"));
    parts.pieces.items[0].bytes = buffer_str(&line);
    struct api_call call = {
        .method = "POST",
        .path = "uploads",
        .pieces = parts.pieces.items,
        .piece_count = parts.pieces.count,
        .is_repeatable = true,
        .progress_label = "the logs",
    };
    return api_send(session->api, &call, err);
}
