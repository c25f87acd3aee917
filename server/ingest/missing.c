#include "server/ingest/missing.h"

#include "server/ingest/dumps.h"
#include "server/ingest/judgement.h"
#include "server/judge/foreign_rename.h"
#include "server/judge/move_targets.h"
#include "server/store/content.h"
#include "server/store/graph_load.h"
#include "server/store/projects.h"
#include "server/store/runs.h"
#include "server/store/seen_in.h"
#include "server/store/stored_code.h"
#include "server/symbolize/symbolize.h"

enum { MOVE_TARGETS_MAX = 500, QUESTIONS_MAX = 6 };

static bool prepare_job(struct engine *engine, struct upload *upload, struct symbolize_job *job,
                        struct error *err) {
    SCOPED(store_return) struct db *db = store_read(engine->store);
    *job = (struct symbolize_job){.arena = &upload->arena,
                                  .log = &upload->log,
                                  .programs = &upload->envelope.programs,
                                  .project = project_find(db, upload->project)};
    return db_check(db, err);
}

bool ingest_symbolize(struct engine *engine, struct upload *upload, struct error *err) {
    if (upload->is_symbolized)
        return true;
    struct symbolize_job job;
    if (!prepare_job(engine, upload, &job, err))
        return false;
    if (!symbolize_log(engine, &job, err)) {
        json_release(&job.modules);
        return false;
    }
    upload->is_symbolized = true;
    upload->modules = job.modules;
    VEC_EACH (warning, &job.warnings)
        VEC_PUSH(&upload->arena, &upload->log.warnings, *warning);
    return dumps_symbolize(engine, upload, job.project, err);
}

static bool find_binaries(struct engine *engine, struct upload *upload, struct missing *missing,
                          struct error *err) {
    if (upload->envelope.no_binaries || upload->has_asked_for_binaries)
        return true;
    struct symbolize_job job;
    upload->has_asked_for_binaries =
        prepare_job(engine, upload, &job, err) &&
        symbolize_find_missing(engine, &job, &missing->binaries, err) &&
        dumps_find_missing(engine, upload, job.project, &missing->binaries, err);
    return upload->has_asked_for_binaries;
}

struct wishes {
    struct db *db;
    int64_t project;
    struct upload *upload;
    struct missing *missing;
};

static void wish_for(struct wishes *wishes, const struct tree_file *file) {
    struct arena *arena = &wishes->upload->arena;
    if (file && map_add(arena, &wishes->upload->asked_sources, file->hash) &&
        !content_find(wishes->db, wishes->project, file->hash))
        VEC_PUSH(
            arena, &wishes->missing->sources,
            (struct missing_source){arena_copy(arena, file->path), arena_copy(arena, file->hash)});
}

// The files in races' stacks. Those that have not changed since the last run were asked for then.
static void wish_for_holders(struct wishes *wishes, struct code *code) {
    int64_t last = run_last(wishes->db, wishes->project, STR(""));
    if (!last)
        return;
    str_vec paths =
        tree_paths_not_in(code->arena, code->tree, code_tree(code, run_tree(wishes->db, last)));
    VEC_EACH (path, &paths) {
        if (site_path_is_stored(wishes->db, wishes->project, *path) ||
            race_file_is_stored(wishes->db, wishes->project, *path))
            wish_for(wishes, tree_find(code->tree, *path));
    }
}

// Where a site's file has changed, the files that changed with it tell a rename from other data.
static void wish_for_declarations(struct wishes *wishes, struct code *code,
                                  struct baseline_file *file) {
    int64_t last = file ? 0 : run_last(wishes->db, wishes->project, STR(""));
    const struct tree *before = file   ? &file->sources
                                : last ? code_tree(code, run_tree(wishes->db, last))
                                       : NULL;
    str_vec paths = before ? tree_paths_not_in(code->arena, before, code->tree) : (str_vec){0};
    if (paths.count > FOREIGN_RENAME_MAX_FILES)
        return;
    bool has_site = false;
    VEC_EACH (path, &paths)
        has_site |= file ? graph_find(&file->graph, BY_PATH, *path)->count > 0
                         : site_path_is_stored(wishes->db, wishes->project, *path);
    for (size_t i = 0; has_site && i < paths.count; i++) {
        if (!str_ends(paths.items[i], STR(".mli")))
            wish_for(wishes, tree_find(code->tree, paths.items[i]));
    }
}

// To rewrite the file, its sites are followed into whatever files are new or changed.
static void wish_for_listed(struct wishes *wishes, struct code *code,
                            const struct baseline_file *file) {
    site_vec lost = {0};
    VEC_EACH (site, &file->graph.sites) {
        const struct tree_file *now = tree_find(code->tree, (*site)->location.path);
        wish_for(wishes, now);
        if (!now && (*site)->location.library.len == 0)
            VEC_PUSH(code->arena, &lost, *site);
    }
    if (wishes->upload->log.inputs.count > 0 || wishes->upload->envelope.is_captured ||
        file->graph.sites.count == 0)
        return;
    struct move_targets targets = {
        .code = code, .paths = tree_paths_not_in(code->arena, code->tree, &file->sources)};
    for (size_t i = 0; i < targets.paths.count && i < MOVE_TARGETS_MAX; i++)
        wish_for(wishes, tree_find(code->tree, targets.paths.items[i]));
    VEC_EACH (site, &lost) {
        str_vec paths = move_targets_of_file(&targets, &(*site)->location);
        VEC_EACH (path, &paths)
            wish_for(wishes, tree_find(code->tree, *path));
    }
}

// An OCaml function that ends in a call leaves no frame, so only its caller's source names it.
static void wish_for_callees(struct wishes *wishes, struct code code) {
    struct analysis analysis;
    analysis_make(&analysis, &wishes->upload->log, code, &(struct rules){0}, NULL);
    VEC_EACH (file, &analysis.code.lacking)
        wish_for(wishes, *file);
}

static bool find_sources(struct engine *engine, struct upload *upload, struct missing *missing,
                         struct error *err) {
    if (upload->envelope.no_source || upload->has_asked_for_sources)
        return true;
    SCOPED(arena_release) struct arena arena = {0};
    struct checkout checkout;
    if (!checkout_read(&arena, upload, &checkout, err))
        return false;
    if (!checkout.tree)
        return true;
    SCOPED(store_return) struct db *db = store_read(engine->store);
    struct wishes wishes = {.db = db,
                            .project = project_find(db, upload->project),
                            .upload = upload,
                            .missing = missing};
    struct code code = code_open(&arena, db, wishes.project, checkout.tree, 0);
    const struct attribution *attributions =
        frames_attribute(&arena, &upload->log, checkout.tree, NULL);
    bool has_ocaml_rows = false;
    for (size_t i = 0; i < upload->log.frames.count; i++) {
        const struct attribution *at_access = attributions[i].at_access;
        has_ocaml_rows |= at_access != NULL;
        wish_for(&wishes, at_access ? at_access->file : NULL);
        wish_for(&wishes, attributions[i].file);
        wish_for(&wishes, attributions[i].unit_file);
    }
    wish_for_holders(&wishes, &code);
    wish_for_declarations(&wishes, &code, checkout.file);
    if (checkout.file)
        wish_for_listed(&wishes, &code, checkout.file);
    if (has_ocaml_rows && missing->sources.count == 0)
        wish_for_callees(&wishes, code);
    upload->has_asked_for_sources = !has_ocaml_rows || missing->sources.count == 0 ||
                                    ++upload->source_question_count >= QUESTIONS_MAX;
    if (db_check(db, err))
        return true;
    upload->has_asked_for_sources = false;
    upload->asked_sources = (struct map){0};
    return false;
}

static bool find_tree_parts(struct engine *engine, struct upload *upload, struct missing *missing,
                            struct error *err) {
    SCOPED(store_return) struct db *db = store_read(engine->store);
    return upload_tree_check(&upload->tree, db, project_find(db, upload->project),
                             &missing->tree_parts, err);
}

bool ingest_missing(struct engine *engine, struct upload *upload, struct missing *missing,
                    struct error *err) {
    *missing = (struct missing){0};
    if (!find_tree_parts(engine, upload, missing, err) ||
        !find_binaries(engine, upload, missing, err))
        return false;
    // Which sources matter is only known once the binaries have named them.
    return missing->binaries.count > 0 || missing->tree_parts.count > 0 ||
           (ingest_symbolize(engine, upload, err) && find_sources(engine, upload, missing, err));
}
