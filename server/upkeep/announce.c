#include "server/upkeep/announce.h"

#include "common/digest.h"
#include "common/http_client.h"
#include "server/store/webhooks.h"
#include "server/upkeep/announcement.h"
#include "server/upkeep/journal.h"

#include <inttypes.h>

enum {
    ATTEMPT_TIMEOUT_S = 10,
    FIRST_RETRY_S = 2,
    RETRY_GROWTH = 4,
    LONGEST_RETRY_S = 60 * 60,
    ATTEMPTS_MAX = 30, // About a day.
};

static bool discard(UNUSED void *context, UNUSED struct str bytes, UNUSED struct error *err) {
    return true;
}

// The answer's body is never kept or shown: the URL may lead to something that only the server can
// reach.
static bool post(const struct delivery *delivery, struct str body, struct error *err) {
    SCOPED(buffer_release) struct buffer signature = {0};
    buffer_format(&signature, "Racebook-Signature: sha256=%s",
                  signature_of(delivery->secret, body).hex);
    struct http_call call = {
        .method = "POST",
        .url = delivery->url.ptr,
        .headers = (const char *const[]){"Content-Type: application/json", signature.ptr, NULL},
        .pieces = &(struct http_piece){.bytes = body},
        .piece_count = 1,
        .timeout_s = ATTEMPT_TIMEOUT_S,
        .receive = discard,
    };
    SCOPED(http_client_release) struct http_client *client = http_client_create();
    SCOPED(http_answer_release) struct http_answer answer = {0};
    return http_client_send(client, &call, &answer, err) &&
           (answer.status / 100 == 2 ||
            error_set(err, ERR_BUSY, "the receiver answered %d", answer.status));
}

static int64_t retry_delay_s(int64_t earlier_attempts) {
    int64_t delay_s = FIRST_RETRY_S;
    for (int64_t i = 0; i < earlier_attempts && delay_s < LONGEST_RETRY_S; i++)
        delay_s *= RETRY_GROWTH;
    return delay_s < LONGEST_RETRY_S ? delay_s : LONGEST_RETRY_S;
}

static bool write_body(struct store *store, const struct delivery *delivery, struct str base_url,
                       struct buffer *body, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(store);
    SCOPED(json_release) json_t *document = announcement_document(db, delivery, base_url);
    json_write(body, document);
    return db_check(db, err);
}

static bool attempt(struct store *store, const struct delivery *delivery, struct str base_url,
                    struct error *err) {
    SCOPED(buffer_release) struct buffer body = {0};
    struct error problem = {0};
    bool is_sent = write_body(store, delivery, base_url, &body, &problem) &&
                   post(delivery, buffer_str(&body), &problem);
    bool is_last = delivery->attempts + 1 >= ATTEMPTS_MAX;
    journal_write("webhook of %s, attempt %" PRId64 ": %s%s", delivery->project_name.ptr,
                  delivery->attempts + 1, is_sent ? "delivered" : problem.text,
                  is_last && !is_sent ? "; giving up" : "");
    SCOPED(store_return) struct db *db = store_write(store);
    webhook_note_outcome(db, delivery->project, str_from(is_sent ? "" : problem.text));
    if (is_sent || is_last)
        delivery_remove(db, delivery->run);
    else
        delivery_postpone(db, delivery->run, retry_delay_s(delivery->attempts));
    return store_commit(db, err);
}

bool announce_due_runs(struct store *store, struct str base_url, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    delivery_vec due = {0};
    struct db *db = store_read(store);
    deliveries_due(db, &arena, &due);
    bool ok = db_check(db, err);
    store_return(&db);
    VEC_EACH (delivery, &due)
        ok = ok && attempt(store, delivery, base_url, err);
    return ok;
}
