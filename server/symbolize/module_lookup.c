#include "server/symbolize/module_lookup.h"

#include "server/symbolize/symbolizer.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum { TOUCH_SECONDS = 3600 };

struct attempt {
    struct engine *engine;
    struct arena *arena;
    int64_t project;
    const struct module *module;
};

static bool find_build(const struct attempt *attempt, struct str build_id, struct build *build,
                       struct error *err) {
    SCOPED(store_return) struct db *db = store_read(attempt->engine->store);
    *build = build_find(db, attempt->arena, attempt->project, build_id);
    return db_check(db, err);
}

bool build_touch(struct engine *engine, struct arena *arena, int64_t project, struct str build_id,
                 struct error *err) {
    struct build build;
    if (!find_build(&(struct attempt){engine, arena, project, NULL}, build_id, &build, err))
        return false;
    if (!build.debug.id || time(NULL) - build.debug.used_at < TOUCH_SECONDS)
        return true;
    SCOPED(store_return) struct db *db = store_write(engine->store);
    build_mark_used(db, project, build_id);
    return store_commit(db, err);
}

// A row whose file is gone is dropped, so that the next run is asked for the binary again.
static bool record_failure(const struct attempt *attempt, const struct build *build,
                           const struct error *failure, struct error *err) {
    struct store *store = attempt->engine->store;
    SCOPED(store_return) struct db *db = store_write(store);
    const int64_t ids[] = {build->debug.id, build->code.id};
    for (size_t i = 0; i < COUNT(ids); i++)
        if (access(binary_path(attempt->arena, store, ids[i]), F_OK) != 0 && errno == ENOENT)
            binary_delete(db, ids[i]);
    if (failure->kind == ERR_INVALID)
        binary_mark_failed(db, build->debug.id, str_from(failure->text));
    return store_commit(db, err);
}

static bool ask_build(const struct attempt *attempt, const struct build *build,
                      struct module_lookup *lookup, struct error *err) {
    struct engine *engine = attempt->engine;
    struct arena *arena = attempt->arena;
    const frame_vec *frames = &attempt->module->frames;
    struct binary_files files = {
        .debug = binary_path(arena, engine->store, build->debug.id),
        .code =
            binary_path(arena, engine->store, build->code.id ? build->code.id : build->debug.id),
    };
    if (frames_ask(symbolizer_resolver(engine->symbolizer), arena, files, frames,
                   &attempt->module->globals, &lookup->answers, err)) {
        bool fits = attempt->module->is_certain || frames_fit(frames, lookup->answers);
        lookup->outcome = fits ? LOOKUP_ANSWERED : LOOKUP_MISFIT;
        return true;
    }
    struct error failure = *err;
    lookup->outcome = failure.kind == ERR_SYSTEM ? LOOKUP_NO_WORKER : LOOKUP_UNREADABLE;
    lookup->reason = arena_copy(arena, str_from(failure.text));
    // ERR_BUSY: the server is stopping, and the client will try again.
    if (failure.kind == ERR_BUSY || !record_failure(attempt, build, &failure, err))
        return false;
    if (failure.kind == ERR_NOT_FOUND)
        lookup->outcome = LOOKUP_NO_BINARY;
    return true;
}

static bool try_build(const struct attempt *attempt, struct str build_id,
                      struct module_lookup *lookup, struct error *err) {
    int64_t tried = 0;
    for (;;) {
        struct build build;
        if (!find_build(attempt, build_id, &build, err))
            return false;
        // There is another file to try if an upload replaced the first, or it was given up.
        if (!build.debug.id || build.debug.id == tried)
            return true;
        bool is_last = tried != 0;
        tried = build.debug.id;
        *lookup = (struct module_lookup){.binary = build.debug, .reason = build.debug.problem};
        if (build.debug.failures >= BINARY_MAX_FAILURES)
            lookup->outcome = LOOKUP_UNREADABLE;
        else if (!attempt->module->is_certain && !build.code.id)
            lookup->outcome = LOOKUP_NO_CODE;
        else if (!ask_build(attempt, &build, lookup, err))
            return false;
        if (is_last || lookup->outcome == LOOKUP_ANSWERED)
            return true;
    }
}

bool module_look_up(struct engine *engine, struct arena *arena, int64_t project,
                    const struct module *module, struct module_lookup *lookup, struct error *err) {
    const struct attempt attempt = {engine, arena, project, module};
    *lookup = (struct module_lookup){.outcome = LOOKUP_NO_BINARY};
    str_vec candidates = {0};
    if (module->build_id.len > 0)
        VEC_PUSH(arena, &candidates, module->build_id);
    // A file without a build id is none of the stored ones, which all have one.
    if (!module->is_certain && !module->lacks_build_id) {
        SCOPED(store_return) struct db *db = store_read(engine->store);
        builds_named(db, arena, project, module_stem(module->name), &candidates);
        if (!db_check(db, err))
            return false;
    }
    for (size_t i = 0; i < candidates.count && lookup->outcome != LOOKUP_ANSWERED; i++)
        if (!try_build(&attempt, candidates.items[i], lookup, err))
            return false;
    return true;
}
