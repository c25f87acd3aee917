#include "server/database/queue.h"

#include "common/buffer.h"
#include "server/database/connection.h"

#include <stdlib.h>

enum { BATCHES_MAX = 8, WAITING_MAX_BYTES = 512 << 10 };

// A value whose bytes are in the queue's own buffer.
struct cell {
    int64_t number; // Or where the bytes start.
    uint32_t len;
    uint32_t type;
};

// The waiting rows of one statement, one after another.
struct batch {
    const char *sql;
    size_t width;
    struct buffer cells;
};

// Its buffers are kept from one flush to the next, as fresh memory is slow to touch.
struct queue {
    struct batch batches[BATCHES_MAX];
    size_t batch_count;
    struct buffer bytes;
    const struct batch *running; // What the table shows.
};

struct table {
    sqlite3_vtab base;
    const struct queue *queue;
};

struct cursor {
    sqlite3_vtab_cursor base;
    const struct queue *queue;
    size_t row;
};

static int table_connect(sqlite3 *handle, void *queue, UNUSED int count,
                         UNUSED const char *const *arguments, sqlite3_vtab **out,
                         UNUSED char **error) {
    int code = sqlite3_declare_vtab(handle,
                                    "CREATE TABLE queue (c1, c2, c3, c4, c5, c6, c7, c8, c9, c10,"
                                    " c11, c12, c13, c14, c15, c16, c17, c18, c19, c20, c21, c22,"
                                    " c23, c24, c25, c26, c27, c28, c29, c30, c31, c32)");
    if (code != SQLITE_OK)
        return code;
    struct table *table = allocated(calloc(1, sizeof(*table)));
    table->queue = queue;
    *out = &table->base;
    return SQLITE_OK;
}

static int table_plan(UNUSED sqlite3_vtab *table, UNUSED sqlite3_index_info *plan) {
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table) {
    free(table);
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
    struct cursor *cursor = allocated(calloc(1, sizeof(*cursor)));
    cursor->queue = ((struct table *)table)->queue;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor) {
    free(cursor);
    return SQLITE_OK;
}

static int cursor_rewind(sqlite3_vtab_cursor *base, UNUSED int plan, UNUSED const char *plan_text,
                         UNUSED int count, UNUSED sqlite3_value **arguments) {
    ((struct cursor *)base)->row = 0;
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base) {
    ((struct cursor *)base)->row++;
    return SQLITE_OK;
}

static int cursor_has_ended(sqlite3_vtab_cursor *base) {
    const struct cursor *cursor = (struct cursor *)base;
    const struct batch *batch = cursor->queue->running;
    return !batch || cursor->row * batch->width * sizeof(struct cell) == batch->cells.len;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    const struct cursor *cursor = (struct cursor *)base;
    const struct batch *batch = cursor->queue->running;
    if ((size_t)column >= batch->width)
        return SQLITE_RANGE;
    const struct cell *cells = (const void *)batch->cells.ptr;
    struct cell cell = cells[cursor->row * batch->width + (size_t)column];
    const char *bytes = cursor->queue->bytes.ptr;
    if (cell.type == VALUE_INT)
        sqlite3_result_int64(result, cell.number);
    else if (cell.type == VALUE_TEXT)
        sqlite3_result_text(result, bytes + cell.number, (int)cell.len, SQLITE_STATIC);
    else if (cell.type == VALUE_BLOB)
        sqlite3_result_blob(result, bytes + cell.number, (int)cell.len, SQLITE_STATIC);
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((struct cursor *)base)->row;
    return SQLITE_OK;
}

// Without xCreate, the table is there by its name, and in no schema.
static const sqlite3_module table_module = {
    .xConnect = table_connect,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_rewind,
    .xNext = cursor_next,
    .xEof = cursor_has_ended,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

static struct batch *find_batch(struct db *db, const char *sql) {
    struct queue *queue = db->queue;
    for (size_t i = 0; i < queue->batch_count; i++) {
        if (queue->batches[i].sql == sql)
            return &queue->batches[i];
    }
    if (queue->batch_count == BATCHES_MAX)
        queue_flush(db);
    struct batch *batch = &queue->batches[queue->batch_count++];
    batch->sql = sql;
    buffer_resize(&batch->cells, 0);
    return batch;
}

void db_queue_with(struct db *db, const char *sql, const struct value *values) {
    if (!db->queue) {
        db->queue = allocated(calloc(1, sizeof(*db->queue)));
        // Should this fail, so does each statement that names the table.
        sqlite3_create_module(db->handle, "queue", &table_module, db->queue);
    }
    struct batch *batch = find_batch(db, sql);
    struct buffer *bytes = &db->queue->bytes;
    for (batch->width = 0; values[batch->width].type != VALUE_END; batch->width++) {
        const struct value *value = &values[batch->width];
        struct cell cell = {value->number, (uint32_t)value->bytes.len, value->type};
        if (value->type == VALUE_TEXT || value->type == VALUE_BLOB) {
            cell.number = (int64_t)bytes->len;
            buffer_add(bytes, value->bytes);
        }
        buffer_add(&batch->cells, (struct str){(const char *)&cell, sizeof(cell)});
    }
    if (batch->cells.len + bytes->len > WAITING_MAX_BYTES)
        queue_flush(db);
}

void queue_flush(struct db *db) {
    struct queue *queue = db->queue;
    if (!queue || queue->running)
        return;
    for (size_t i = 0; i < queue->batch_count; i++) {
        queue->running = &queue->batches[i];
        db_run(db, queue->running->sql);
    }
    queue->running = NULL;
    queue->batch_count = 0;
    buffer_resize(&queue->bytes, 0);
}

void queue_clear(struct queue *queue) {
    if (!queue)
        return;
    for (size_t i = 0; i < BATCHES_MAX; i++)
        buffer_release(&queue->batches[i].cells);
    buffer_release(&queue->bytes);
    *queue = (struct queue){0};
}
