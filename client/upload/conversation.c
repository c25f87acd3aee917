#include "client/upload/conversation.h"

#include "client/context/git.h"
#include "client/context/snapshot.h"
#include "client/context/source.h"
#include "client/upload/binary.h"
#include "client/upload/bundle.h"
#include "common/digest.h"
#include "common/file_kind.h"
#include "common/limits.h"

#include <sys/stat.h>

enum {
    MAX_STARTS = 3,
    MAX_QUESTIONS = 32,
    SOURCE_BATCH_BYTES = 1 << 20,
    WHOLE_TREE_MAX_BYTES =
        64 << 10, // Sending this much takes less time than questions about parts.
};

struct sender {
    struct session *session;
    const struct run *run;
    struct last_request last;
    struct map answered; // Build ids and digests.
    struct buffer batch, text;
};

// The run is worth judging without a file that the server will not take.
static bool tolerate_refusal(struct session *session, const struct error *err) {
    if (err->kind != ERR_INVALID && err->kind != ERR_TOO_LARGE)
        return false;
    session_warn(session, "%s", err->text);
    return true;
}

static bool send_binary(struct sender *sender, struct str build_id, struct error *err) {
    // A stripped binary and its debug file have one id.
    VEC_EACH (binary, &sender->run->binaries) {
        if (!str_equal(binary->build_id, build_id))
            continue;
        SCOPED(json_release) json_t *answer = binary_send(sender->session, binary, err);
        if (!answer && !tolerate_refusal(sender->session, err))
            return false;
    }
    return true;
}

// Sends the batch, and after it `last`, for which it has the heading already.
static bool batch_flush(struct sender *sender, struct str last, struct error *err) {
    if (sender->batch.len == 0)
        return true;
    const struct http_piece pieces[] = {{.bytes = buffer_str(&sender->batch)}, {.bytes = last}};
    struct api_call call = {
        .method = "POST",
        .path = "sources",
        .pieces = pieces,
        .piece_count = COUNT(pieces),
        .is_repeatable = true,
    };
    SCOPED(json_release) json_t *answer = api_send(sender->session->api, &call, err);
    buffer_resize(&sender->batch, 0);
    return answer || tolerate_refusal(sender->session, err);
}

static bool batch_add(struct sender *sender, struct str hash, struct str text, struct error *err) {
    // A large file goes alone, so that its refusal costs no other.
    bool is_large = text.len > SOURCE_BATCH_BYTES;
    if (sender->batch.len + text.len > SOURCE_BATCH_BYTES && !batch_flush(sender, STR(""), err))
        return false;
    buffer_format(&sender->batch, "%.*s %zu\n", STR_ARG(hash), text.len);
    if (is_large)
        return batch_flush(sender, text, err);
    buffer_add(&sender->batch, text);
    return true;
}

static bool has_digest(struct str text, struct str hash) {
    struct digest digest = digest_of(text);
    return str_equal(digest_str(&digest), hash);
}

// A file may have been edited since the run, as when a run is uploaded days later. Its tracked
// contents are then still in the run's commit.
static bool read_committed(struct sender *sender, struct str path, struct str hash) {
    SCOPED(arena_release) struct arena arena = {0};
    const struct run *run = sender->run;
    struct str commit = json_get_str(run->envelope, "commit"), text;
    if (file_kind_of(path) == FILE_NOT_SOURCE || commit.len == 0 || commit.ptr[0] == '-' ||
        !str_contains(run->tree, arena_format(&arena, "file %.*s ", STR_ARG(hash))))
        return false;
    const char *object = arena_format(&arena, "%.*s:%.*s", STR_ARG(commit), STR_ARG(path)).ptr;
    if (!git_run(&arena, sender->session->context.root.ptr, GIT_ARGS("cat-file", "blob", object),
                 &text) ||
        !has_digest(text, hash))
        return false;
    buffer_resize(&sender->text, 0);
    buffer_add(&sender->text, text);
    return true;
}

static bool is_too_large(struct session *session, struct str path) {
    struct stat status;
    struct str whole =
        arena_format(&session->arena, "%s/%.*s", session->context.root.ptr, STR_ARG(path));
    return lstat(whole.ptr, &status) == 0 && status.st_size > SOURCE_MAX_BYTES;
}

// `present` is the file that has this digest now; empty if none has.
static bool send_source(struct sender *sender, struct str path, struct str hash, struct str present,
                        struct error *err) {
    struct session *session = sender->session;
    if (map_get(&sender->run->snapshot->untracked, present)) {
        session_warn(session,
                     "%.*s was not sent, as git does not track it; `git add` it to have its "
                     "lines shown and followed through edits",
                     STR_ARG(present));
        return true;
    }
    if (present.len > 0 && is_too_large(session, present)) {
        session_warn(session,
                     "%.*s was not sent, as it is over the limit of %d MiB; its sites are told "
                     "apart by their functions alone",
                     STR_ARG(present), SOURCE_MAX_BYTES >> 20);
        return true;
    }
    bool is_unchanged =
        present.len > 0 &&
        source_read(session->context.root.ptr, present, SOURCE_MAX_BYTES, &sender->text) &&
        has_digest(buffer_str(&sender->text), hash);
    return (!is_unchanged && !read_committed(sender, path, hash)) ||
           batch_add(sender, hash, buffer_str(&sender->text), err);
}

static bool send_sources(struct sender *sender, const json_t *sources, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct map wanted = {0};
    const json_t *item;
    size_t i;
    json_array_foreach (sources, i, item)
        map_entry(&arena, &wanted, json_get_str(item, "hash"))->value =
            ARENA_NEW(&arena, struct tree_line, 1);
    snapshot_find_files(sender->run->snapshot, &wanted);
    json_array_foreach (sources, i, item) {
        struct str hash = json_get_str(item, "hash");
        const struct tree_line *present = map_get(&wanted, hash);
        if (digest_is_valid(hash) && map_add(&sender->session->arena, &sender->answered, hash) &&
            !send_source(sender, json_get_str(item, "path"), hash, present->path, err))
            return false;
    }
    return true;
}

static bool send_tree_parts(struct sender *sender, const json_t *hashes, struct error *err) {
    const json_t *hash;
    size_t i;
    json_array_foreach (hashes, i, hash) {
        const struct str *text = map_get(&sender->run->sent_tree.parts, json_str(hash));
        if (text && !batch_add(sender, json_str(hash), *text, err))
            return false;
    }
    return true;
}

static bool send_missing(struct sender *sender, const json_t *missing, struct error *err) {
    struct session *session = sender->session;
    const json_t *envelope = sender->run->envelope, *item;
    size_t i;
    json_array_foreach (json_object_get(missing, "binaries"), i, item)
        if (!session->options.no_binaries &&
            map_add(&session->arena, &sender->answered, json_str(item)) &&
            !send_binary(sender, json_str(item), err))
            return false;
    bool may_send_sources = !session->options.no_source && !json_get_bool(envelope, "no_source") &&
                            session->context.root.len > 0;
    return send_tree_parts(sender, json_object_get(missing, "tree_parts"), err) &&
           (!may_send_sources || send_sources(sender, json_object_get(missing, "sources"), err)) &&
           batch_flush(sender, STR(""), err);
}

bool conversation_send_missing(struct session *session, const struct run *run,
                               const json_t *missing, struct error *err) {
    struct sender sender = {.session = session, .run = run};
    bool ok = send_missing(&sender, missing, err);
    buffer_release(&sender.batch);
    buffer_release(&sender.text);
    return ok;
}

static json_t *ask(struct sender *sender, const struct api_call *call, struct error *err) {
    struct race_list *list = sender->last.list;
    if (!list)
        return api_send(sender->session->api, call, err);
    return race_list_fetch(sender->session, call, list, err) ? json_incref(list->document) : NULL;
}

static json_t *answer_questions(struct sender *sender, const json_t *first, struct error *err) {
    struct session *session = sender->session;
    struct api_call call = {
        .method = "POST",
        .body = sender->last.body,
        .is_repeatable = true,
        .is_slow = true,
    };
    if (!send_missing(sender, json_object_get(first, "missing"), err))
        return NULL;
    for (int answered = 1; answered <= MAX_QUESTIONS; answered++) {
        call.path = arena_format(&session->arena, "%s/%s?answered=%d", sender->run->upload_path.ptr,
                                 sender->last.route, answered)
                        .ptr;
        SCOPED(json_release) json_t *answer = ask(sender, &call, err);
        const json_t *missing = json_object_get(answer, "missing");
        if (!json_is_object(missing))
            return json_incref(answer);
        if (!send_missing(sender, missing, err))
            return NULL;
    }
    error_fill(err, ERR_SYSTEM, "the server never stopped asking for more files");
    return NULL;
}

static json_t *begin(struct session *session, struct run *run, struct error *err) {
    if (!run->sent_tree.top.ptr)
        run->sent_tree = run->tree.len > WHOLE_TREE_MAX_BYTES
                             ? tree_split(&session->arena, run->tree)
                             : (struct split_tree){.top = run->tree};
    json_t *answer = bundle_send(session, run, err);
    bool wants_whole_tree = !answer && err->kind == ERR_INVALID &&
                            str_contains(str_from(err->text), STR("reads format 1 only"));
    if (!wants_whole_tree || run->tree.len > TREE_BUNDLED_MAX_BYTES)
        return answer;
    run->sent_tree = (struct split_tree){.top = run->tree};
    return bundle_send(session, run, err);
}

static json_t *hold_once(struct session *session, struct run *run, struct last_request last,
                         struct error *err) {
    SCOPED(json_release) json_t *first = begin(session, run, err);
    if (!first)
        return NULL;
    if (json_get_str(first, "upload").len == 0) {
        api_reject_answer(session->api, err);
        return NULL;
    }
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("uploads/"));
    url_add_encoded(&path, json_get_str(first, "upload"));
    run->upload_path = arena_copy(&session->arena, buffer_str(&path));

    struct sender sender = {.session = session, .run = run, .last = last};
    json_t *answer = answer_questions(&sender, first, err);
    buffer_release(&sender.batch);
    buffer_release(&sender.text);
    return answer;
}

json_t *conversation_hold(struct session *session, struct run *run, struct last_request last,
                          struct error *err) {
    // A server that has restarted has forgotten the upload.
    for (int start = 1;; start++) {
        json_t *answer = hold_once(session, run, last, err);
        if (answer || err->kind != ERR_NOT_FOUND || start == MAX_STARTS)
            return answer;
    }
}
