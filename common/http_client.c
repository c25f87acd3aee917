#include "common/http_client.h"

#include "common/file.h"
#include "common/url.h"

#define CURL_DISABLE_DEPRECATION // libcurl 7.81 lacks what replaces CURLOPT_PROTOCOLS.
#include <curl/curl.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECT_TIMEOUT_S = 10,
    USUAL_STALL_S = 600,
    ANSWER_MAX_BYTES = 64 << 20,
    ASK_FIRST_BYTES = 64 << 10, // A smaller body is not worth waiting for "100 Continue".
    SEND_BUFFER_BYTES = 256 << 10,
};

struct transfer {
    CURL *curl;
    const struct http_call *call;
    struct http_answer *answer;
    struct error *err;
    bool has_failed; // A callback has filled `err`.
    size_t piece;
    uint64_t offset; // Within that piece.
    int fd;          // Of that piece, once it is open.
};

struct http_client *http_client_create(void) {
    return allocated(curl_easy_init());
}

void http_client_release(struct http_client **client) {
    curl_easy_cleanup(*client);
    *client = NULL;
}

void http_answer_release(struct http_answer *answer) {
    buffer_release(&answer->body);
}

void url_add_encoded(struct buffer *url, struct str text) {
    if (text.len == 0)
        return;
    char *encoded = allocated(curl_easy_escape(NULL, text.ptr, (int)text.len));
    buffer_add(url, str_from(encoded));
    curl_free(encoded);
}

static uint64_t piece_size(const struct http_piece *piece) {
    return piece->path ? piece->size : piece->bytes.len;
}

static uint64_t body_size(const struct http_call *call) {
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < call->piece_count; i++)
        total_bytes += piece_size(&call->pieces[i]);
    return total_bytes;
}

static void transfer_move_to(struct transfer *transfer, size_t piece) {
    fd_release(&transfer->fd);
    transfer->piece = piece;
    transfer->offset = 0;
}

// Reads at least one byte, and lowers `*len` to the number read.
static bool piece_read(struct transfer *transfer, char *out, size_t *len) {
    const struct http_piece *piece = &transfer->call->pieces[transfer->piece];
    if (!piece->path) {
        memcpy(out, piece->bytes.ptr + transfer->offset, *len);
        return true;
    }
    if (transfer->fd < 0)
        transfer->fd = open(piece->path, O_RDONLY | O_CLOEXEC);
    ssize_t got = transfer->fd < 0 ? -1 : pread(transfer->fd, out, *len, (off_t)transfer->offset);
    if (got < 0)
        return error_errno(transfer->err, "reading %s", piece->path);
    if (got == 0)
        return error_set(transfer->err, ERR_SYSTEM, "%s shrank while it was sent", piece->path);
    *len = (size_t)got;
    return true;
}

static size_t on_send(char *out, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    size_t room = size * count, filled = 0;
    while (filled < room && transfer->piece < transfer->call->piece_count) {
        uint64_t left = piece_size(&transfer->call->pieces[transfer->piece]) - transfer->offset;
        if (left == 0) {
            transfer_move_to(transfer, transfer->piece + 1);
            continue;
        }
        size_t len = left < room - filled ? (size_t)left : room - filled;
        if (!piece_read(transfer, out + filled, &len)) {
            transfer->has_failed = true;
            return CURL_READFUNC_ABORT;
        }
        transfer->offset += len;
        filled += len;
    }
    return filled;
}

// libcurl sends the body again when a connection that it reused turns out to be dead.
static int on_rewind(void *context, curl_off_t offset, int origin) {
    if (offset != 0 || origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    transfer_move_to(context, 0);
    return CURL_SEEKFUNC_OK;
}

static bool answer_take(struct transfer *transfer, struct str bytes) {
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    if (transfer->call->receive && status / 100 == 2)
        return transfer->call->receive(transfer->call->context, bytes, transfer->err);
    if (transfer->answer->body.len + bytes.len > ANSWER_MAX_BYTES)
        return error_set(transfer->err, ERR_TOO_LARGE, "the answer is longer than %d MiB",
                         ANSWER_MAX_BYTES >> 20);
    buffer_add(&transfer->answer->body, bytes);
    return true;
}

static size_t on_receive(char *bytes, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    transfer->has_failed = !answer_take(transfer, (struct str){bytes, size * count});
    return transfer->has_failed ? 0 : size * count;
}

static int on_progress(void *context, UNUSED curl_off_t receive_total, UNUSED curl_off_t received,
                       curl_off_t send_total, curl_off_t sent) {
    const struct http_call *call = context;
    call->progress(call->context, (uint64_t)sent, (uint64_t)send_total);
    return 0;
}

static void set_connection(CURL *curl, const struct http_call *call) {
    curl_easy_setopt(curl, CURLOPT_URL, call->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, call->socket_path);
    struct url url;
    if (call->socket_path || (url_read(str_from(call->url), &url) && url.is_loopback))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (call->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, call->ca_file);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "racebook/" RACEBOOK_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, call->timeout_s);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, call->stall_s ? call->stall_s : USUAL_STALL_S);
}

static void set_bodies(struct transfer *transfer) {
    CURL *curl = transfer->curl;
    const struct http_call *call = transfer->call;
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    if (strcmp(call->method, "GET") == 0)
        return;
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)body_size(call));
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)SEND_BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_send);
    curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, on_rewind);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, transfer);
    if (call->progress) {
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, call);
    }
}

static enum error_kind failure_kind(CURLcode code) {
    switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return ERR_SYSTEM;
    default:
        return ERR_BUSY;
    }
}

bool http_client_send(struct http_client *client, const struct http_call *call,
                      struct http_answer *answer, struct error *err) {
    CURL *curl = client;
    struct transfer transfer = {.curl = curl, .call = call, .answer = answer, .err = err, .fd = -1};
    http_answer_release(answer);
    *answer = (struct http_answer){0};
    struct curl_slist *headers = NULL;
    for (const char *const *header = call->headers; header && *header; header++)
        headers = allocated(curl_slist_append(headers, *header));
    if (body_size(call) < ASK_FIRST_BYTES)
        headers = allocated(curl_slist_append(headers, "Expect:"));
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    set_connection(curl, call);
    set_bodies(&transfer);

    CURLcode code = curl_easy_perform(curl);
    long status = 0;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after_s);
    answer->status = (int)status;
    answer->retry_after_s = (long)retry_after_s;
    curl_easy_reset(curl);
    curl_slist_free_all(headers);
    fd_release(&transfer.fd);

    if (transfer.has_failed)
        return false;
    // A server may refuse a body and hang up while it is still being sent.
    if (code == CURLE_OK || status >= 400)
        return true;
    return error_set(err, failure_kind(code), "%s", *detail ? detail : curl_easy_strerror(code));
}
