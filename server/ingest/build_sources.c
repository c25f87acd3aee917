#include "server/ingest/build_sources.h"

#include "common/limits.h"
#include "server/source/tree.h"
#include "server/store/binaries.h"
#include "server/store/content.h"
#include "server/symbolize/symbolize.h"
#include "server/symbols/resolver.h"

#include <inttypes.h>

enum { PAGES_MAX = 128 };

static bool ask_for_files(struct engine *engine, struct arena *arena, int64_t project,
                          struct str build_id, struct answer **pages, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(engine->store);
    struct build build = build_find(db, arena, project, build_id);
    if (!db_check(db, err))
        return false;
    store_return(&db);
    if (!build.debug.id)
        return error_set(err, ERR_NOT_FOUND, "the project has no binary with that build id");
    const char *path = binary_path(arena, engine->store, build.debug.id);
    struct question questions[PAGES_MAX];
    for (size_t i = 0; i < PAGES_MAX; i++)
        questions[i] = (struct question){.kind = QUESTION_FILES, .address = i * STACK_MAX_FRAMES};
    return resolver_ask(symbolizer_resolver(engine->symbolizer), arena,
                        (struct binary_files){path, path}, questions, PAGES_MAX, pages, err);
}

// A checkout may well have a "time.h" or a "list.ml" of its own.
static bool is_systems(struct str path) {
    return str_starts(path, STR("/usr/include/")) || str_starts(path, STR("/usr/lib/"));
}

bool build_sources_tie(struct engine *engine, struct arena *arena, int64_t project,
                       struct str build_id, struct str tree_text, struct build_sources *sources,
                       struct error *err) {
    struct tree tree;
    struct answer *pages = NULL;
    if (!tree_parse(arena, tree_text, &tree, err))
        return false;
    if (tree.parts)
        return error_set(err, ERR_INVALID, "this list of files may have no parts");
    if (!ask_for_files(engine, arena, project, build_id, &pages, err))
        return false;
    struct map named = {0};
    for (size_t i = 0; i < PAGES_MAX; i++)
        VEC_EACH (place, &pages[i].places) {
            const struct tree_file *file =
                is_systems(place->file) ? NULL : tree_resolve(&tree, place->file);
            if (file)
                map_entry(arena, &named, file->path)->value = (void *)file;
        }
    *sources = (struct build_sources){.count = named.entries.count};
    if (named.entries.count == 0)
        return true;
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(store_return) struct db *db = store_write(engine->store);
    MAP_EACH (entry, &named) {
        const struct tree_file *file = entry->value;
        buffer_format(&text, "file %.*s %" PRIu32 " %.*s\n", STR_ARG(file->hash), file->line_count,
                      STR_ARG(file->path));
        if (!content_find(db, project, file->hash))
            VEC_PUSH(arena, &sources->missing.sources,
                     (struct missing_source){file->path, file->hash});
    }
    build_set_sources(db, project, build_id, content_put(db, project, buffer_str(&text)));
    return store_commit(db, err);
}
