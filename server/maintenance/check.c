#include "server/maintenance/check.h"

#include "common/compression.h"
#include "common/digest.h"
#include "server/database/column.h"
#include "server/database/connection.h"
#include "server/database/schema.h"
#include "server/database/store.h"
#include "server/store/samples.h"
#include "server/store/trees.h"
#include "server/symbols/resolver.h"

#include <sys/stat.h>

enum { PIECE_BYTES = 64 << 10 };

// Each gives one sentence for each fault.
static const char *const rules[] = {
    "SELECT 'the database: ' || integrity_check FROM pragma_integrity_check"
    " WHERE integrity_check != 'ok'",
    "SELECT printf('a row of %s refers to a missing %s', \"table\", parent)"
    " FROM pragma_foreign_key_check",
    "SELECT printf('run row %d has %d reports, and its hits do not add up to that', id,"
    " report_count) FROM run"
    " WHERE report_count != (SELECT coalesce(sum(report_count), 0) FROM hit WHERE run = run.id)",
    "SELECT printf('race %s leads to a race that is merged itself', race.name) FROM race"
    " JOIN race AS survivor ON survivor.id = race.merged_into"
    " WHERE survivor.merged_into IS NOT NULL",
    "SELECT printf('race %s has lost a sample report', name) FROM pair"
    " JOIN race ON race.id = pair.race"
    " WHERE sample IS NOT NULL AND sample NOT IN (SELECT id FROM sample)",
};

// Each gives the pieces of zstd streams in order: what the stream is, a piece, and the digest of
// the stream's contents if one is stored.
static const char *const streams[] = {
    "SELECT 'the source or tree ' || hash || ' in project row ' || project, packed, hash"
    " FROM content",
    "SELECT 'the log of run row ' || run, packed, '' FROM log_piece ORDER BY run, position",
};

struct checker {
    struct arena *arena;
    struct db *db;
    str_vec *problems;
};

static void apply_rule(const struct checker *checker, const char *rule) {
    SCOPED(query_release) struct query rows = db_query(checker->db, rule);
    while (query_next(&rows))
        VEC_PUSH(checker->arena, checker->problems, query_str(&rows, 0, checker->arena));
}

static bool hash_piece(struct decompressor *decompressor, struct str piece, struct hasher *hasher) {
    char bytes[PIECE_BYTES];
    struct error err;
    for (size_t len = 0; piece.len > 0 || len == sizeof(bytes);) {
        if (!decompressor_read(decompressor, &piece, bytes, sizeof(bytes), &len, &err))
            return false;
        hasher_add(hasher, (struct str){bytes, len});
    }
    return true;
}

// Reads all the rows of the stream that `rows` stands at. False if no row follows them.
static bool check_stream(const struct checker *checker, struct query *rows) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str name = query_str(rows, 0, &scratch), stored = query_str(rows, 2, &scratch);
    SCOPED(hasher_release) struct hasher *hasher = hasher_create();
    SCOPED(decompressor_release) struct decompressor *decompressor = decompressor_create();
    bool is_sound = true, has_row = true;
    for (; has_row && str_equal(query_bytes(rows, 0), name); has_row = query_next(rows))
        is_sound = is_sound && hash_piece(decompressor, query_bytes(rows, 1), hasher);
    struct digest digest = hasher_finish(hasher);
    if (!is_sound || !decompressor_is_at_end(decompressor) ||
        (stored.len > 0 && !str_equal(stored, digest_str(&digest))))
        VEC_PUSH(checker->arena, checker->problems,
                 arena_format(checker->arena, "%s is damaged", name.ptr));
    return has_row;
}

static void check_streams(const struct checker *checker, const char *sql) {
    SCOPED(query_release) struct query rows = db_query(checker->db, sql);
    for (bool has_row = query_next(&rows); has_row;)
        has_row = check_stream(checker, &rows);
}

static void check_samples(const struct checker *checker) {
    id_vec damaged = samples_damaged(checker->db, checker->arena);
    VEC_EACH (id, &damaged)
        VEC_PUSH(checker->arena, checker->problems,
                 arena_format(checker->arena, "sample row %lld is damaged", (long long)*id));
}

// A part that is there has been checked as a stream. Trees share most, and each is read once.
static void check_parts(const struct checker *checker, const struct tree *tree, struct map *seen) {
    for (size_t slot = 0; tree && tree->parts && slot < TREE_SLOTS; slot++) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct error err;
        if (!map_add(checker->arena, seen, tree->parts[slot].hash))
            continue;
        const struct tree *part = tree_read_part(tree, slot, &scratch, &err);
        if (!part)
            VEC_PUSH(checker->arena, checker->problems,
                     arena_format(checker->arena, "%s", err.text));
        check_parts(checker, part, seen);
    }
}

static void check_trees(const struct checker *checker) {
    struct map seen = {0};
    int64_t project = 0;
    SCOPED(query_release)
    struct query rows =
        db_query(checker->db, "SELECT DISTINCT project, tree FROM run ORDER BY project");
    while (query_next(&rows)) {
        SCOPED(arena_release) struct arena scratch = {0};
        if (project != query_int(&rows, 0))
            seen = (struct map){0};
        project = query_int(&rows, 0);
        check_parts(checker, tree_load(checker->db, &scratch, project, query_int(&rows, 1)), &seen);
    }
}

// Empty if the file is what its row says. A worker's own trouble is the connection's failure.
static struct str binary_fault(const struct checker *checker, struct resolver *resolver,
                               const char *path, struct query *row) {
    struct stat status;
    if (stat(path, &status) != 0)
        return STR("is missing");
    if (status.st_size != query_int(row, 0))
        return STR("has the wrong size");
    SCOPED(arena_release) struct arena scratch = {0};
    struct binary_facts facts;
    struct error err;
    if (!resolver_inspect(resolver, &scratch, path, &facts, &err)) {
        if (err.kind != ERR_INVALID && err.kind != ERR_NOT_FOUND)
            db_fail(checker->db, &err);
        return arena_format(checker->arena, "cannot be read: %s", err.text);
    }
    if (!str_equal(facts.build_id, query_bytes(row, 1)))
        return STR("has the wrong build id");
    if (facts.problem.len > 0 && query_bytes(row, 2).len == 0)
        return arena_format(checker->arena, "is damaged: %.*s", STR_ARG(facts.problem));
    return STR("");
}

static void check_binaries(const struct checker *checker, const char *folder) {
    SCOPED(resolver_release) struct resolver *resolver = resolver_create();
    id_vec binaries = query_ids(db_query(checker->db, "SELECT id FROM binary"), checker->arena);
    VEC_EACH (id, &binaries) {
        const char *path = binary_path_in(checker->arena, folder, *id);
        SCOPED(query_release)
        struct query row = db_query(
            checker->db, "SELECT size, build_id, problem FROM binary WHERE id = ?1", SQL_INT(*id));
        struct str fault = query_next(&row) ? binary_fault(checker, resolver, path, &row) : STR("");
        query_release(&row);
        // Asking again afterwards excuses a file that retention has just taken.
        if (fault.len > 0 &&
            db_run(checker->db, "SELECT 1 FROM binary WHERE id = ?1", SQL_INT(*id)))
            VEC_PUSH(checker->arena, checker->problems,
                     arena_format(checker->arena, "the binary %s %s", path, fault.ptr));
    }
}

bool check_folder(struct arena *arena, const char *folder, str_vec *problems, struct error *err) {
    SCOPED(db_release) struct db *db = schema_open_to_read(folder);
    struct checker checker = {arena, db, problems};
    for (size_t i = 0; i < COUNT(rules); i++)
        apply_rule(&checker, rules[i]);
    for (size_t i = 0; i < COUNT(streams); i++)
        check_streams(&checker, streams[i]);
    if (problems->count == 0) // Reading a damaged row would end the check.
        check_trees(&checker);
    check_samples(&checker);
    check_binaries(&checker, folder);
    return db_check(db, err);
}
