#include "server/store/logs.h"

#include "common/file.h"
#include "common/packing.h"
#include "server/store/scratch.h"

#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 512 << 10 };

struct log_spool {
    const char *folder;
    struct packer *packer; // NULL before the first text and after the last.
    struct buffer packed;  // What follows the file's bytes.
    int fd;
    uint64_t file_bytes;
};

struct log_reader {
    int64_t run, position;
    struct buffer inputs, piece;
    struct unpacker *unpacker;
    struct str unread; // Of the piece.
};

struct log_spool *log_spool_create(const char *folder) {
    struct log_spool *spool = allocated(malloc(sizeof(*spool)));
    *spool = (struct log_spool){.folder = folder, .fd = -1};
    return spool;
}

void log_spool_release(struct log_spool **spool) {
    if (*spool) {
        packer_release(&(*spool)->packer);
        buffer_release(&(*spool)->packed);
        fd_release(&(*spool)->fd);
    }
    free(*spool);
    *spool = NULL;
}

static bool spill(struct log_spool *spool, struct error *err) {
    if (!scratch_append(spool->folder, &spool->fd, buffer_str(&spool->packed), err))
        return false;
    spool->file_bytes += spool->packed.len;
    buffer_resize(&spool->packed, 0);
    return true;
}

static bool add_part(struct log_spool *spool, struct str text, bool is_last, struct error *err) {
    if (!spool->packer)
        spool->packer = packer_create_stream(is_last ? PACK_TIGHTLY : PACK_QUICKLY);
    packer_add(spool->packer, text, is_last, &spool->packed);
    if (is_last)
        packer_release(&spool->packer);
    return spool->packed.len <= PIECE_BYTES || spill(spool, err);
}

bool log_spool_add(struct log_spool *spool, struct str text, struct error *err) {
    return add_part(spool, text, false, err);
}

bool log_spool_end(struct log_spool *spool, struct str text, struct error *err) {
    return add_part(spool, text, true, err);
}

size_t log_spool_memory_bytes(const struct log_spool *spool) {
    return packer_memory_bytes(spool->packer) + spool->packed.capacity;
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
    if (spool->packed.len > 0)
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
    reader->unpacker = unpacker_create();
    return reader;
}

void log_reader_release(struct log_reader **reader) {
    if (*reader) {
        unpacker_release(&(*reader)->unpacker);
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
    for (*len = 0; *len == 0 && !unpacker_is_at_end(reader->unpacker);) {
        if (!unpacker_read(reader->unpacker, &reader->unread, bytes, room, len, err)) {
            err->kind = ERR_SYSTEM;
            return error_wrap(err, "reading a stored log");
        }
        bool is_starved = *len == 0 && reader->unread.len == 0;
        if (is_starved && !unpacker_is_at_end(reader->unpacker) && !load_piece(reader, db, err))
            return false;
    }
    return true;
}
