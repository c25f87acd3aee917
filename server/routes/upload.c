// The two ways in which a run arrives: one request with a log, or a conversation about a bundle.
#include "common/json_fields.h"
#include "common/label.h"
#include "common/limits.h"
#include "common/test.h"
#include "server/documents/documents.h"
#include "server/documents/dumps.h"
#include "server/ingest/ingest.h"
#include "server/ingest/missing.h"
#include "server/routes/body_fields.h"
#include "server/routes/previewed_race.h"
#include "server/routes/reading.h"
#include "server/routes/run_reply.h"
#include "server/store/projects.h"
#include "server/triage/into_file.h"

#include "server/upload/bundle.h"
#include "server/upload/checkout.h"
#include "server/upload/source_batch.h"
#include <time.h>

#define BUNDLE_MAX_BYTES                                                                           \
    (LOG_MAX_BYTES + ENVELOPE_MAX_BYTES + TREE_BUNDLED_MAX_BYTES + BASELINE_MAX_BYTES)

static bool write_log(void *receiver, struct str bytes, struct error *err) {
    return receiver_add(receiver, bytes, err);
}

static void release_log(void *receiver) {
    receiver_release(receiver);
}

static bool read_labels(const struct request *request, struct envelope *envelope,
                        struct error *err) {
    const struct {
        const char *name;
        struct str *label;
    } fields[] = {{"suite", &envelope->suite},
                  {"branch", &envelope->branch},
                  {"commit", &envelope->commit},
                  {"base", &envelope->base}};
    for (size_t i = 0; i < COUNT(fields); i++) {
        *fields[i].label = request_query(request, fields[i].name);
        if (!label_check(fields[i].name, *fields[i].label, err))
            return false;
    }
    return true;
}

static bool runs_begin(struct request *request, struct error *err) {
    struct receiver *receiver = ARENA_NEW(request->arena, struct receiver, 1);
    receiver_init(receiver, request->engine, request->project_name);
    request->sink = (struct sink){receiver, write_log, release_log};
    struct envelope *envelope = &receiver->upload->envelope;
    return run_format_check(request, err) && read_labels(request, envelope, err) &&
           request_flag(request, "allow_empty", &envelope->allow_empty, err) &&
           receiver_begin_log(receiver, (struct log_input){.program = -1}, err);
}

static bool runs_post(struct request *request, struct error *err) {
    struct receiver *receiver = request->sink.state;
    struct missing missing = {0}; // Nobody is there to send it.
    int64_t run = 0;
    if (!receiver_end_log(receiver, err) || !receiver_finish(receiver, err) ||
        !ingest_missing(request->engine, receiver->upload, &missing, err) ||
        !ingest_finish(request->engine, receiver->upload, &run, err))
        return false;
    upload_release(&receiver->upload);
    return reply_run(request, run, err);
}

static bool is_anything(const struct missing *missing) {
    return missing->binaries.count > 0 || missing->tree_parts.count > 0 ||
           missing->sources.count > 0;
}

static json_t *missing_document(const struct missing *missing) {
    json_t *binaries = json_array();
    VEC_EACH (build_id, &missing->binaries)
        json_array_append_new(binaries, json_text(*build_id));
    json_t *sources = json_array();
    VEC_EACH (source, &missing->sources)
        json_array_append_new(sources, JSON_OBJECT_OF({"path", json_text(source->path)},
                                                      {"hash", json_text(source->hash)}));
    json_t *lists = JSON_OBJECT_OF({"binaries", binaries}, {"sources", sources});
    if (missing->tree_parts.count > 0)
        JSON_SET(lists, {"tree_parts", json_texts(missing->tree_parts)});
    return JSON_OBJECT_OF({"missing", lists});
}

static json_t *ask(struct upload *upload, const struct missing *missing) {
    upload->question = *missing;
    upload->question_count++;
    return missing_document(missing);
}

static bool write_bundle(void *bundle, struct str bytes, struct error *err) {
    return bundle_add(bundle, bytes, err);
}

static void release_bundle(void *state) {
    struct bundle *bundle = state;
    receiver_release(bundle->receiver);
    bundle_release(bundle);
}

static bool uploads_begin(struct request *request, struct error *err) {
    struct bundle *bundle = ARENA_NEW(request->arena, struct bundle, 1);
    bundle->receiver = ARENA_NEW(request->arena, struct receiver, 1);
    receiver_init(bundle->receiver, request->engine, request->project_name);
    request->sink = (struct sink){bundle, write_bundle, release_bundle};
    return receiver_claim(bundle->receiver, 0, err);
}

static bool uploads_post(struct request *request, struct error *err) {
    struct bundle *bundle = request->sink.state;
    struct receiver *receiver = bundle->receiver;
    struct missing missing = {0};
    if (!bundle_end(bundle, err) ||
        !ingest_missing(request->engine, receiver->upload, &missing, err))
        return false;
    json_t *document = ask(receiver->upload, &missing);
    struct digest id = conversation_open(receiver->upload, &receiver->claim);
    receiver->upload = NULL;
    json_object_set_new(document, "upload", json_text(digest_str(&id)));
    return reply_json(request, document);
}

static struct conversation *take(const struct request *request, struct error *err) {
    return conversation_take(request->engine->pool, request->project_name,
                             request_path(request, "id"), err);
}

static json_t *finished_document(struct request *request, int64_t run, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    struct view *view =
        view_create(request->arena, db, project_find(db, request->project_name), request->base_url);
    SCOPED(json_release) json_t *brief = run_brief_document(view, run);
    if (!db_check(db, err))
        return NULL;
    return JSON_OBJECT_OF({"run", json_text(json_get_str(brief, "id"))},
                          {"verdict", json_text(json_get_str(brief, "verdict"))});
}

// What a conversation ends with, once nothing is missing. It replies, as a handler does.
typedef bool ending(struct request *request, struct conversation *conversation, struct error *err);

static bool converse(struct request *request, struct conversation *conversation, ending *end,
                     struct error *err) {
    if (conversation->run)
        return error_set(err, ERR_CONFLICT, "this upload is finished");
    struct upload *upload = conversation->upload;
    struct str count = request_query(request, "answered");
    uint64_t answered = upload->question_count;
    if (count.len > 0 && !str_to_u64(count, 10, &answered))
        return error_set(err, ERR_INVALID, "answered must be a whole number");
    // A lost reply must not pass for a client that has none of the files.
    if (answered < upload->question_count)
        return reply_json(request, missing_document(&upload->question));
    struct missing missing = {0};
    // After a failure, its client most likely starts over or gives up.
    conversation->is_spare = true;
    if (!ingest_missing(request->engine, upload, &missing, err))
        return false;
    if (!is_anything(&missing))
        return end(request, conversation, err);
    conversation->is_spare = false;
    return reply_json(request, ask(upload, &missing));
}

static bool end_with_run(struct request *request, struct conversation *conversation,
                         struct error *err) {
    int64_t run = 0;
    if (!ingest_finish(request->engine, conversation->upload, &run, err))
        return false;
    conversation->run = run;
    return reply_json(request, finished_document(request, run, err));
}

static bool finish_post(struct request *request, struct error *err) {
    SCOPED(conversation_return) struct conversation *conversation = take(request, err);
    if (conversation && conversation->run)
        return reply_json(request, finished_document(request, conversation->run, err));
    return conversation && converse(request, conversation, end_with_run, err);
}

// Takes the reference, and gives it back unless it fails.
static json_t *with_dumps(struct request *request, const struct upload *upload, json_t *document,
                          struct error *err) {
    SCOPED(json_release) json_t *preview = document;
    struct checkout checkout;
    if (!preview || upload->envelope.dumps.all.count == 0)
        return json_incref(preview);
    if (!checkout_read(request->arena, upload, &checkout, err))
        return NULL;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    struct view *view =
        view_create(request->arena, db, project_find(db, request->project_name), request->base_url);
    JSON_SET(preview, {"dumps", dumps_document(view, &upload->envelope.dumps, checkout.tree)});
    return db_check(db, err) ? json_incref(preview) : NULL;
}

static bool end_with_preview(struct request *request, struct conversation *conversation,
                             struct error *err) {
    json_t *preview = ingest_preview(request->engine, conversation->upload, err);
    if (preview && !preview_add_race(request, conversation->upload, preview, err))
        json_release(&preview);
    return reply_json(request, with_dumps(request, conversation->upload, preview, err));
}

static bool preview_post(struct request *request, struct error *err) {
    SCOPED(conversation_return) struct conversation *conversation = take(request, err);
    return conversation && converse(request, conversation, end_with_preview, err);
}

static bool read_file_action(const struct request *request, struct file_decision *decision,
                             struct error *err) {
    static const char *const names[] = {
        [FILE_ACCEPT] = "accept",   [FILE_UNACCEPT] = "unaccept", [FILE_IGNORE] = "ignore",
        [FILE_RESOLVE] = "resolve", [FILE_REOPEN] = "reopen",     [FILE_RULES] = "rules"};
    struct str name = json_get_str(request->json, "action");
    while (name.len > 0 && !str_equal(name, str_from(names[decision->action]))) {
        if (++decision->action == COUNT(names))
            return error_set(
                err, ERR_INVALID,
                "\"action\" must be accept, unaccept, ignore, resolve, reopen or rules");
    }
    if (decision->action == FILE_IGNORE && str_trim(json_get_str(request->json, "note")).len == 0)
        return error_set(err, ERR_INVALID, "to ignore a race, give the reason in \"note\"");
    size_t i;
    const json_t *rule;
    json_array_foreach (json_object_get(request->json, "dropped_rules"), i, rule)
        VEC_PUSH(request->arena, &decision->dropped_rules, json_str(rule));
    return decision->action == FILE_ACCEPT || decision->action == FILE_RULES ||
           decision->races.count > 0 ||
           error_set(err, ERR_INVALID, "\"races\" must name a race to %.*s", STR_ARG(name));
}

static bool end_with_baseline(struct request *request, struct conversation *conversation,
                              struct error *err) {
    struct file_decision wanted = {.actor = request->actor, .now = time(NULL)};
    if (!body_race_ids(request, &wanted.races, err) || !read_file_action(request, &wanted, err) ||
        !body_text(request, "run", LABEL_MAX_BYTES, &wanted.run, err) ||
        !body_text(request, "note", NOTE_MAX_BYTES, &wanted.note, err) ||
        !body_text(request, "commit", LABEL_MAX_BYTES, &wanted.commit, err) ||
        !body_text(request, "rule_type", LABEL_MAX_BYTES, &wanted.rule_type, err) ||
        !body_until(request, &wanted.until, err) ||
        !body_flag(request, "prune", &wanted.prune, err))
        return false;
    json_t *file = decide_into_file(request->engine, conversation->upload, &wanted, err);
    if (!file)
        return false;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return reply_races(request, db, &wanted.changed, JSON_SET(file, {"next", json_null()}), err);
}

static bool baseline_post(struct request *request, struct error *err) {
    SCOPED(conversation_return) struct conversation *conversation = take(request, err);
    return conversation && converse(request, conversation, end_with_baseline, err);
}

static bool end_with_mirror(struct request *request, struct conversation *conversation,
                            struct error *err) {
    return mirror_file(request->engine, conversation->upload, time(NULL), err) &&
           reply_json(request, JSON_OBJECT_OF({"mirrored", json_true()}));
}

static bool mirror_post(struct request *request, struct error *err) {
    SCOPED(conversation_return) struct conversation *conversation = take(request, err);
    return conversation && converse(request, conversation, end_with_mirror, err);
}

static bool result_get(struct request *request, struct error *err) {
    SCOPED(conversation_return) struct conversation *conversation = take(request, err);
    if (conversation && !conversation->run)
        return error_set(err, ERR_CONFLICT, "this upload is not finished");
    return conversation && reply_run(request, conversation->run, err);
}

static bool write_sources(void *batch, struct str bytes, struct error *err) {
    return source_batch_add(batch, bytes, err);
}

static void release_sources(void *batch) {
    source_batch_release(batch);
}

static bool sources_begin(struct request *request, struct error *err) {
    struct str hash = request_path(request, "hash");
    if (hash.len > 0 && !digest_is_valid(hash))
        return error_set(err, ERR_INVALID, "a source file's hash is what `b2sum -l 128` prints");
    struct source_batch *batch = ARENA_NEW(request->arena, struct source_batch, 1);
    *batch = source_batch_start(request->engine, request->project_name, hash);
    request->sink = (struct sink){batch, write_sources, release_sources};
    return true;
}

static bool sources_store(struct request *request, struct error *err) {
    struct source_batch *batch = request->sink.state;
    return source_batch_end(batch, err) &&
           reply_json(request, JSON_OBJECT_OF({"stored", json_integer(batch->count)}));
}

// Writing a baseline file is triage, and starts with an upload of the checkout's tree.
enum { UPLOAD_OR_TRIAGE = SCOPE_UPLOAD | SCOPE_TRIAGE };

const struct route upload_routes[] = {
    {"POST", PROJECT_PATH "/runs", SCOPE_UPLOAD, LOG_MAX_BYTES, runs_post, .begin = runs_begin},
    {"POST", PROJECT_PATH "/uploads", UPLOAD_OR_TRIAGE, BUNDLE_MAX_BYTES, uploads_post,
     .begin = uploads_begin},
    {"POST", PROJECT_PATH "/uploads/{id}/finish", SCOPE_UPLOAD, JSON_MAX_BYTES,
     .handle = finish_post},
    {"POST", PROJECT_PATH "/uploads/{id}/preview", SCOPE_UPLOAD, JSON_MAX_BYTES,
     .handle = preview_post},
    {"POST", PROJECT_PATH "/uploads/{id}/baseline", SCOPE_TRIAGE, JSON_MAX_BYTES,
     .handle = baseline_post},
    {"POST", PROJECT_PATH "/uploads/{id}/mirror", SCOPE_TRIAGE, JSON_MAX_BYTES,
     .handle = mirror_post},
    {"GET", PROJECT_PATH "/uploads/{id}/result", SCOPE_UPLOAD, .handle = result_get},
    {"PUT", PROJECT_PATH "/sources/{hash}", UPLOAD_OR_TRIAGE, SOURCE_MAX_BYTES, sources_store,
     .begin = sources_begin},
    {"POST", PROJECT_PATH "/sources", UPLOAD_OR_TRIAGE, SOURCES_MAX_BYTES, sources_store,
     .begin = sources_begin},
    {0},
};
