#include "server/store/logs.h"

#include "common/compression.h"
#include "common/file.h"
#include "server/database/scratch.h"

#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 512 << 10 };

struct log_spool {
    const char *folder;
    struct compressor *compressor; // NULL before the first text and after the last.
    struct buffer compressed;      // What follows the file's bytes.
    int fd;
    uint64_t file_bytes;
};

struct log_reader {
    int64_t run, position;
    struct buffer inputs, piece;
    struct decompressor *decompressor;
    struct str unread; // Of the piece.
};

struct log_spool *log_spool_create(const char *folder) {
    struct log_spool *spool = allocated(malloc(sizeof(*spool)));
    *spool = (struct log_spool){.folder = folder, .fd = -1};
    return spool;
}

void log_spool_release(struct log_spool **spool) {
    if (*spool) {
        compressor_release(&(*spool)->compressor);
        buffer_release(&(*spool)->compressed);
        fd_release(&(*spool)->fd);
    }
    free(*spool);
    *spool = NULL;
}

static bool spill(struct log_spool *spool, struct error *err) {
    if (!scratch_append(spool->folder, &spool->fd, buffer_str(&spool->compressed), err))
        return false;
    spool->file_bytes += spool->compressed.len;
    buffer_resize(&spool->compressed, 0);
    return true;
}

static bool add_part(struct log_spool *spool, struct str text, bool is_last, struct error *err) {
    if (!spool->compressor)
        spool->compressor = compressor_create_stream(is_last ? COMPRESS_TIGHTLY : COMPRESS_QUICKLY);
    compressor_add(spool->compressor, text, is_last, &spool->compressed);
    if (is_last)
        compressor_release(&spool->compressor);
    return spool->compressed.len <= PIECE_BYTES || spill(spool, err);
}

bool log_spool_add(struct log_spool *spool, struct str text, struct error *err) {
    return add_part(spool, text, false, err);
}

bool log_spool_end(struct log_spool *spool, struct str text, struct error *err) {
    return add_part(spool, text, true, err);
}

size_t log_spool_memory_bytes(const struct log_spool *spool) {
    return compressor_memory_bytes(spool->compressor) + spool->compressed.capacity;
}

static void store_piece(struct db *db, int64_t run, int64_t position, struct str compressed) {
    db_run(db, "INSERT INTO log_piece (run, position, packed) VALUES (?1, ?2, ?3)", SQL_INT(run),
           SQL_INT(position), SQL_BLOB(compressed));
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
    if (spool->compressed.len > 0)
        store_piece(db, run, position, buffer_str(&spool->compressed));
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
    reader->decompressor = decompressor_create();
    return reader;
}

void log_reader_release(struct log_reader **reader) {
    if (*reader) {
        decompressor_release(&(*reader)->decompressor);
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
    reader->unread = buffer_str(&reader->piece);
    return true;
}

bool log_reader_read(struct log_reader *reader, struct db *db, char *bytes, size_t room,
                     size_t *len, struct error *err) {
    for (*len = 0; *len == 0 && !decompressor_is_at_end(reader->decompressor);) {
        if (!decompressor_read(reader->decompressor, &reader->unread, bytes, room, len, err)) {
            err->kind = ERR_SYSTEM;
            return error_wrap(err, "reading a stored log");
        }
        bool is_starved = *len == 0 && reader->unread.len == 0;
        if (is_starved && !decompressor_is_at_end(reader->decompressor) &&
            !load_piece(reader, db, err))
            return false;
    }
    return true;
}
