#include "server/ingest/dumps.h"

#include "server/database/store.h"
#include "server/store/run_dumps.h"
#include "server/store/runs.h"
#include "server/symbolize/symbolize.h"

static struct symbolize_job job_of(struct upload *upload, int64_t project) {
    return (struct symbolize_job){.arena = &upload->arena,
                                  .log = &upload->envelope.dumps.log,
                                  .programs = &upload->envelope.programs,
                                  .project = project};
}

static void add_new(struct arena *arena, str_vec *texts, const str_vec *more) {
    VEC_EACH (text, more)
        if (!texts_contain(texts, *text))
            VEC_PUSH(arena, texts, *text);
}

bool dumps_find_missing(struct engine *engine, struct upload *upload, int64_t project,
                        str_vec *build_ids, struct error *err) {
    struct symbolize_job job = job_of(upload, project);
    str_vec missing = {0};
    bool ok = job.log->frames.count == 0 || symbolize_find_missing(engine, &job, &missing, err);
    add_new(&upload->arena, build_ids, &missing);
    return ok;
}

bool dumps_symbolize(struct engine *engine, struct upload *upload, int64_t project,
                     struct error *err) {
    struct symbolize_job job = job_of(upload, project);
    bool ok = symbolize_log(engine, &job, err);
    json_release(&job.modules);
    dumps_split_inlined(&upload->arena, &upload->envelope.dumps);
    add_new(&upload->arena, &upload->log.warnings, &job.warnings);
    return ok;
}

void dumps_store(struct db *db, int64_t run, const struct dumps *dumps) {
    if (dumps->all.count == 0)
        return;
    SCOPED(json_release) json_t *array = dumps_to_json(dumps);
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, array);
    run_dumps_put(db, run, buffer_str(&text));
}

static bool update_run(struct engine *engine, int64_t project, int64_t run, struct error *err) {
    SCOPED(upload_release) struct upload *upload = upload_create(STR(""));
    struct envelope *envelope = &upload->envelope;
    SCOPED(store_return) struct db *db = store_read(engine->store);
    struct str stored = run_dumps_get(db, &upload->arena, run);
    struct str stored_programs = run_load(db, &upload->arena, run).programs;
    if (!db_check(db, err))
        return false;
    store_return(&db);
    if (stored.len == 0)
        return true;
    SCOPED(json_release) json_t *dumps = json_parse(stored, err);
    SCOPED(json_release) json_t *programs = json_parse(stored_programs, err);
    if (!dumps || !programs || !dumps_read(&upload->arena, dumps, &envelope->dumps, err) ||
        !programs_read(&upload->arena, programs, &envelope->programs, err) ||
        !dumps_symbolize(engine, upload, project, err))
        return false;
    db = store_write(engine->store);
    dumps_store(db, run, &envelope->dumps);
    return store_commit(db, err);
}

bool dumps_update(struct engine *engine, int64_t project, struct str build_id, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_read(engine->store);
    id_vec runs = runs_with_dumps_of(db, &arena, project, build_id);
    bool ok = db_check(db, err);
    store_return(&db);
    VEC_EACH (run, &runs)
        ok = ok && update_run(engine, project, *run, err);
    return ok || error_wrap(err, "the binary is stored, but earlier dumps were not updated");
}
