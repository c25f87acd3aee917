// One SQLite connection. It belongs to one thread at a time (store.h lends them).
//
// A connection remembers its first failure, and after one every query does nothing and has no
// rows. So a series of queries needs one check, at db_check or store_commit.
#pragma once

#include "common/arena.h"
#include "common/error.h"

struct db;

struct query {
    struct db *db;
    struct statement *statement; // NULL once it has ended or failed.
};

// A value for a placeholder. Texts and blobs are borrowed until the query is released.
struct value {
    enum { VALUE_END, VALUE_NULL, VALUE_INT, VALUE_TEXT, VALUE_BLOB } type;
    int64_t number;
    struct str bytes;
};

#define SQL_INT(n) ((struct value){.type = VALUE_INT, .number = (int64_t)(n)})
// A reference to a row: 0 is NULL.
#define SQL_ID(id) ((struct value){.type = (id) ? VALUE_INT : VALUE_NULL, .number = (id)})
// An empty slice is '', never NULL.
#define SQL_TEXT(s) ((struct value){.type = VALUE_TEXT, .bytes = (s)})
#define SQL_BLOB(s) ((struct value){.type = VALUE_BLOB, .bytes = (s)})
#define SQL_VALUES(...) ((const struct value[]){__VA_ARGS__ __VA_OPT__(, ){0}})

// `sql` is constant text, and its statement is cached by its address. The values fill ?1, ?2...
// Guard the result with SCOPED(query_release).
#define db_query(db, sql, ...) db_query_with(db, sql, SQL_VALUES(__VA_ARGS__))
// Runs a statement to its end. Gives the first column of its first row, or 0 without one.
#define db_run(db, sql, ...) db_run_with(db, sql, SQL_VALUES(__VA_ARGS__))

struct query db_query_with(struct db *db, const char *sql, const struct value *values);
int64_t db_run_with(struct db *db, const char *sql, const struct value *values);
// The rowid of the last insert, and how many rows the last statement changed.
int64_t db_last_id(struct db *db);
int64_t db_changes(struct db *db);
// Makes `err` the connection's failure, unless it has one.
void db_fail(struct db *db, const struct error *err);
// The same, for a stored text that cannot be decompressed.
void db_fail_damaged(struct db *db);
// False, with the first failure, if there was one.
MUST_USE bool db_check(struct db *db, struct error *err);

bool query_next(struct query *query);
// Columns count from 0. NULL reads as 0 or as empty.
int64_t query_int(struct query *query, int column);
// A text or blob, valid until the next row.
struct str query_bytes(struct query *query, int column);
// The same, copied to `arena`.
struct str query_str(struct query *query, int column, struct arena *arena);
// Resets the statement, which lets checkpoints proceed.
void query_release(struct query *query);
