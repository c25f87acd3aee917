#include "server/store/logs.h"

#include "common/buffer.h"
#include "common/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

enum {
    PIECE_BYTES = 512 << 10,
    SMALL_LOG_LEVEL = 5,
    LARGE_LOG_LEVEL = 1,
};

struct log_spool {
    const char *folder;
    ZSTD_CCtx *context;   // NULL before the first text and after the last.
    struct buffer packed; // What follows the file's bytes.
    int fd;
    uint64_t file_bytes;
};

struct log_reader {
    int64_t run, position;
    struct buffer inputs, piece;
    ZSTD_DCtx *context;
    ZSTD_inBuffer unread;
    bool has_ended;
};

struct log_spool *log_spool_create(const char *folder) {
    struct log_spool *spool = allocated(malloc(sizeof(*spool)));
    *spool = (struct log_spool){.folder = folder, .fd = -1};
    return spool;
}

void log_spool_release(struct log_spool **spool) {
    if (*spool) {
        ZSTD_freeCCtx((*spool)->context);
        buffer_release(&(*spool)->packed);
        fd_release(&(*spool)->fd);
    }
    free(*spool);
    *spool = NULL;
}

static bool spill(struct log_spool *spool, struct error *err) {
    if (spool->fd < 0) {
        SCOPED(buffer_release) struct buffer path = {0};
        buffer_format(&path, "%s/tmp/log-XXXXXX", spool->folder);
        spool->fd = mkostemp(path.ptr, O_CLOEXEC);
        if (spool->fd < 0 || unlink(path.ptr) != 0)
            return error_errno(err, "making a temporary file for the log");
    }
    if (!fd_write(spool->fd, buffer_str(&spool->packed), "the log's temporary file", err))
        return false;
    spool->file_bytes += spool->packed.len;
    buffer_resize(&spool->packed, 0);
    return true;
}

static bool compress(struct log_spool *spool, struct str text, ZSTD_EndDirective directive,
                     struct error *err) {
    enum { STEP_BYTES = 32 << 10 };
    ZSTD_inBuffer in = {text.ptr, text.len, 0};
    size_t pending = 0;
    do {
        if (spool->packed.len + STEP_BYTES > PIECE_BYTES && !spill(spool, err))
            return false;
        ZSTD_outBuffer out = {buffer_reserve(&spool->packed, STEP_BYTES), STEP_BYTES, 0};
        pending = ZSTD_compressStream2(spool->context, &out, &in, directive);
        if (ZSTD_isError(pending))
            return error_set(err, ERR_SYSTEM, "compressing the log: %s",
                             ZSTD_getErrorName(pending));
        buffer_resize(&spool->packed, spool->packed.len + out.pos);
    } while (in.pos < in.size || (directive == ZSTD_e_end && pending > 0));
    return true;
}

static void start_compressing(struct log_spool *spool, int level) {
    spool->context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(spool->context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(spool->context, ZSTD_c_checksumFlag, 1);
    // Reports are few long matches, so a small table finds as much and is quicker to clear.
    ZSTD_CCtx_setParameter(spool->context, ZSTD_c_hashLog, 15);
}

bool log_spool_add(struct log_spool *spool, struct str text, struct error *err) {
    if (!spool->context)
        start_compressing(spool, LARGE_LOG_LEVEL);
    return compress(spool, text, ZSTD_e_continue, err);
}

bool log_spool_end(struct log_spool *spool, struct str text, struct error *err) {
    if (!spool->context)
        start_compressing(spool, SMALL_LOG_LEVEL);
    bool ok = compress(spool, text, ZSTD_e_end, err);
    ZSTD_freeCCtx(spool->context);
    spool->context = NULL;
    return ok;
}

size_t log_spool_memory_bytes(const struct log_spool *spool) {
    return ZSTD_sizeof_CCtx(spool->context) + spool->packed.capacity;
}

static void store_piece(struct db *db, int64_t run, int64_t position, struct str packed) {
    db_run(db, "INSERT INTO log_piece (run, position, packed) VALUES (?1, ?2, ?3)", SQL_INT(run),
           SQL_INT(position), SQL_BLOB(packed));
}

void log_store(struct db *db, int64_t run, struct str inputs, const struct log_spool *spool) {
    db_run(db, "INSERT INTO log (run, inputs) VALUES (?1, ?2)", SQL_INT(run), SQL_TEXT(inputs));
    SCOPED(buffer_release) struct buffer piece = {0};
    int64_t position = 0;
    for (uint64_t at = 0; at < spool->file_bytes;) {
        ssize_t got = pread(spool->fd, buffer_reserve(&piece, PIECE_BYTES), PIECE_BYTES, (off_t)at);
        if (got <= 0) {
            struct error err;
            error_fill_errno(&err, "reading the log's temporary file");
            db_fail(db, &err);
            return;
        }
        store_piece(db, run, position++, (struct str){piece.ptr, (size_t)got});
        at += (uint64_t)got;
    }
    store_piece(db, run, position, buffer_str(&spool->packed));
}

struct log_reader *log_reader_create(struct db *db, int64_t run, struct error *err) {
    SCOPED(query_release)
    struct query query = db_query(db,
                                  "SELECT log.run, inputs FROM run JOIN log"
                                  " ON log.run = coalesce(repeat_of, run.id) WHERE run.id = ?1",
                                  SQL_INT(run));
    if (!query_next(&query)) {
        if (db_check(db, err))
            error_fill(err, ERR_NOT_FOUND, "this run's log is no longer kept");
        return NULL;
    }
    struct log_reader *reader = allocated(calloc(1, sizeof(*reader)));
    reader->run = query_int(&query, 0);
    buffer_add(&reader->inputs, query_bytes(&query, 1));
    reader->context = allocated(ZSTD_createDCtx());
    return reader;
}

void log_reader_release(struct log_reader **reader) {
    if (*reader) {
        ZSTD_freeDCtx((*reader)->context);
        buffer_release(&(*reader)->inputs);
        buffer_release(&(*reader)->piece);
    }
    free(*reader);
    *reader = NULL;
}

struct str log_reader_inputs(const struct log_reader *reader) {
    return buffer_str(&reader->inputs);
}

static bool load_piece(struct log_reader *reader, struct db *db, struct error *err) {
    SCOPED(query_release)
    struct query query =
        db_query(db, "SELECT packed FROM log_piece WHERE run = ?1 AND position = ?2",
                 SQL_INT(reader->run), SQL_INT(reader->position));
    if (!query_next(&query))
        return db_check(db, err) && error_set(err, ERR_SYSTEM, "a part of a stored log is missing");
    reader->position++;
    buffer_resize(&reader->piece, 0);
    buffer_add(&reader->piece, query_bytes(&query, 0));
    reader->unread = (ZSTD_inBuffer){reader->piece.ptr, reader->piece.len, 0};
    return true;
}

bool log_reader_read(struct log_reader *reader, struct db *db, char *bytes, size_t room,
                     size_t *len, struct error *err) {
    ZSTD_outBuffer out = {.size = room};
    out.dst = bytes;
    while (out.pos == 0 && !reader->has_ended) {
        size_t wanted = ZSTD_decompressStream(reader->context, &out, &reader->unread);
        if (ZSTD_isError(wanted))
            return error_set(err, ERR_SYSTEM, "a stored log is damaged: %s",
                             ZSTD_getErrorName(wanted));
        reader->has_ended = wanted == 0;
        bool is_starved = out.pos == 0 && reader->unread.pos == reader->unread.size;
        if (is_starved && !reader->has_ended && !load_piece(reader, db, err))
            return false;
    }
    *len = out.pos;
    return true;
}
