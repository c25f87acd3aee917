#include "server/ingest/ingest.h"

#include "common/json_fields.h"
#include "common/limits.h"
#include "server/ingest/dumps.h"
#include "server/ingest/lifecycle.h"
#include "server/ingest/missing.h"
#include "server/ingest/record.h"
#include "server/ingest/warnings.h"
#include "server/store/ancestry.h"
#include "server/store/graph_load.h"
#include "server/store/projects.h"
#include "server/store/races.h"
#include "server/store/webhooks.h"
#include "server/triage/triage.h"

#include <time.h>

struct ingest {
    struct arena *arena;
    struct db *db;
    const struct upload *upload;
    struct judgement judgement;
    struct lifecycle lifecycle;
    struct new_run run;
};

// Takes the reference.
static struct str json_column(struct arena *arena, json_t *value) {
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, value);
    json_decref(value);
    return arena_copy(arena, buffer_str(&text));
}

static str_vec join_texts(struct arena *arena, const str_vec *first, const str_vec *second) {
    str_vec all = {0};
    VEC_EACH (text, first)
        VEC_PUSH(arena, &all, *text);
    VEC_EACH (text, second)
        VEC_PUSH(arena, &all, *text);
    return all;
}

static void add_hidden_reports(struct arena *arena, const struct log *log, str_vec *problems) {
    if (log->has_hidden_reports && problems->count == 0)
        VEC_PUSH(arena, problems,
                 STR("ThreadSanitizer counted reports that the log lacks, and they may be new. "
                     "Upload the whole log, or use `racebook run`."));
}

static str_vec find_problems(struct arena *arena, const struct upload *upload, bool has_failed) {
    const struct envelope *envelope = &upload->envelope;
    str_vec problems = join_texts(arena, &envelope->problems, &upload->log.problems);
    if (!upload->log.has_tsan_text && !envelope->is_captured && !envelope->allow_empty &&
        problems.count == 0)
        VEC_PUSH(arena, &problems,
                 STR("The log holds no ThreadSanitizer text, so nothing shows that instrumented "
                     "tests ran. If they ran and were clean, pass --allow-empty (allow_empty=1)."));
    if (!has_failed)
        add_hidden_reports(arena, &upload->log, &problems);
    return problems;
}

static struct str find_key(struct arena *arena, const struct upload *upload) {
    const struct envelope *envelope = &upload->envelope;
    if (envelope->key.len > 0)
        return envelope->key;
    struct digest key =
        digest_of(arena_format(arena, "%s %zu %zu %.*s%.*s%.*s", upload->log_digest.hex,
                               envelope->suite.len, envelope->branch.len, STR_ARG(envelope->suite),
                               STR_ARG(envelope->branch), STR_ARG(envelope->commit)));
    return arena_copy(arena, digest_str(&key));
}

static void describe_run(struct ingest *ingest) {
    const struct upload *upload = ingest->upload;
    const struct envelope *envelope = &upload->envelope;
    const struct judgement *judgement = &ingest->judgement;
    str_vec problems = find_problems(ingest->arena, upload, judgement->has_failed);
    if (judgement->analysis.code.has_unread_sources && !judgement->has_failed)
        VEC_PUSH(ingest->arena, &problems,
                 arena_format(ingest->arena,
                              "The source files that this run's reports need pass the limit of %d "
                              "MiB of memory, so a new race could pass. Upload it in parts.",
                              RUN_MAX_SOURCE_BYTES >> 20));
    bool is_conclusive = problems.count == 0 && envelope->exit_status == 0;
    struct str key = find_key(ingest->arena, upload);
    ingest->run = (struct new_run){
        .project = judgement->project,
        .repeat_of = run_by_key(ingest->db, judgement->project, key),
        .tree = judgement->analysis.code.tree_id,
        .key = key,
        .suite = envelope->suite,
        .branch = envelope->branch,
        .commit = envelope->commit,
        .base = judgement->base,
        .command = envelope->command,
        .job_url = envelope->job_url,
        .is_baseline = judgement->is_baseline,
        .is_pull_request = envelope->is_pull_request || envelope->is_merge_queue,
        .is_modified = envelope->is_modified,
        .is_complete = is_conclusive && !upload->log.lacks_reports,
        .used_baseline_file = upload->has_baseline,
        .verdict = !is_conclusive          ? "inconclusive"
                   : judgement->has_failed ? "fail"
                                           : "pass",
        .exit_status = envelope->exit_status,
        .rounds = envelope->rounds,
        .report_count = upload->log.reports.count,
        .problems = json_column(ingest->arena, json_texts(problems)),
        .programs = json_column(ingest->arena, programs_to_json(envelope, &upload->log)),
        .modules =
            upload->modules ? json_column(ingest->arena, json_incref(upload->modules)) : STR("[]"),
        .unprovoked = envelope->is_provoked
                          ? json_column(ingest->arena, json_texts(envelope->unprovoked_programs))
                          : STR(""),
    };
}

// A race that the baseline file knows keeps its id, also if this run shows it in several parts.
static void name_after_file(const struct judgement *judgement) {
    struct race_graph *graph = judgement->grouping.graph;
    struct map by_id = {0};
    for (size_t i = 0; judgement->file_rulings && i < judgement->analysis.findings.all.count; i++) {
        struct race *race = judgement->grouping.rulings[i].pair->race;
        const struct ruling *by_file = &judgement->file_rulings[i];
        const struct site *listed =
            by_file->sites[0]
                ? by_file->sites[0]
                : by_file->sites[judgement->analysis.findings.all.items[i]->sides.count - 1];
        if (!listed || race->id || race->name.len > 0)
            continue;
        struct str id = baseline_file_race_id(listed->race);
        struct map_entry *entry = map_entry(graph->arena, &by_id, id);
        if (!entry->value)
            entry->value = graph_load_race(
                graph,
                race_current(judgement->db, race_find(judgement->db, judgement->project, id)));
        if (entry->value)
            race = graph_merge(graph, race_survivor(entry->value), race);
        race->name = race->id ? race->name : id;
        entry->value = race;
    }
}

// Counts the findings into the graph. True if the baseline shows a failure for the first time.
static bool count_findings(const struct ingest *ingest) {
    const struct judgement *judgement = &ingest->judgement;
    bool is_news = false;
    VEC_EACH (finding, &judgement->analysis.findings.all) {
        const struct ruling *ruling = &judgement->grouping.rulings[(*finding)->index];
        struct pair *pair = ruling->pair;
        if (!ingest->run.repeat_of || pair->id == 0)
            pair->added_reports += (*finding)->report_count;
        if (!ingest->run.repeat_of || pair->race->id == 0)
            pair->race->added_reports += (*finding)->report_count;
        if (!judgement->is_baseline || reason_is_rule(ruling->verdict.reason))
            continue;
        bool is_first =
            pair->showing.commit.len == 0 || (ingest->lifecycle.is_tip && !pair->state.is_shown);
        is_news |= is_first && ruling->verdict.status == STATUS_NEW &&
                   (!ruling->sites[ruling->deciding]->state.is_shown ||
                    ruling->verdict.reason == REASON_UNKNOWN_CONNECTION);
        lifecycle_show(&ingest->lifecycle, pair);
    }
    return is_news;
}

static struct digest digest_verdicts(const struct ingest *ingest, const hit_vec *hits) {
    const struct new_run *run = &ingest->run;
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%s %d %d %lld %.*s", run->verdict, run->is_baseline,
                  run->used_baseline_file, (long long)run->tree, STR_ARG(run->base));
    VEC_EACH (hit, hits) {
        const int64_t fields[] = {hit->pair, hit->verdict.status, (int64_t)hit->report_count};
        buffer_add(&text, MAP_KEY(fields));
    }
    return digest_of(buffer_str(&text));
}

// Gives the new run, or an earlier one that says the same; then nothing should be committed.
static int64_t store_run(struct ingest *ingest, bool *is_new) {
    struct judgement *judgement = &ingest->judgement;
    struct lifecycle *lifecycle = &ingest->lifecycle;
    describe_run(ingest);
    *lifecycle = (struct lifecycle){.judgement = judgement,
                                    .is_repeat = ingest->run.repeat_of,
                                    .is_complete = ingest->run.is_complete,
                                    .unprovoked = ingest->run.unprovoked};
    lifecycle_begin(lifecycle);
    ingest->run.series = lifecycle->series.id;
    ingest->run.counted_rounds = lifecycle->counted_rounds;
    ingest->run.rounds_before = lifecycle->series.rounds_before_tip;
    int64_t run = run_insert(ingest->db, &ingest->run);

    if (!lifecycle->is_stale)
        group_refresh(&judgement->grouping);
    group_findings(&judgement->grouping);
    name_after_file(judgement);
    bool is_news = count_findings(ingest);
    struct recording recording = {
        .db = ingest->db,
        .analysis = &judgement->analysis,
        .grouping = &judgement->grouping,
        .programs = &judgement->envelope->programs,
        .saving = {judgement->project, run, judgement->base},
    };
    record_graph(&recording);
    hit_vec hits = record_hits(&recording, run, NULL);
    bool moves_tip =
        lifecycle->is_tip && !str_equal(judgement->history.tip.commit, ingest->run.commit);
    is_news |= lifecycle_finish(lifecycle, run, &hits, ingest->run.programs);

    struct digest verdicts_digest = digest_verdicts(ingest, &hits);
    int64_t alike = moves_tip ? 0
                              : run_judged_alike(ingest->db, judgement->project, ingest->run.key,
                                                 digest_str(&verdicts_digest), run);
    *is_new = !alike;
    if (alike)
        return alike;
    str_vec warnings =
        join_texts(ingest->arena, &judgement->envelope->warnings, &ingest->upload->log.warnings);
    run_warnings_add(judgement, &warnings);
    run_finish(ingest->db, run, digest_str(&verdicts_digest),
               json_column(ingest->arena, json_texts(warnings)));
    if (!ingest->run.repeat_of)
        upload_store_log(ingest->upload, ingest->db, run);
    dumps_store(ingest->db, run, &ingest->upload->envelope.dumps);
    if (is_news && judgement->is_baseline)
        webhook_enqueue(ingest->db, judgement->project, run);
    return run;
}

// In a dry run, nothing is committed.
static bool ingest_run(struct engine *engine, struct upload *upload, const struct dry_run *dry_run,
                       int64_t *run, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct ingest ingest = {.arena = &arena, .upload = upload};
    if (!ingest_symbolize(engine, upload, err) ||
        !judgement_prepare(&ingest.judgement, &arena, engine->store, upload, err))
        return false;
    SCOPED(store_return) struct db *db = ingest.db = store_write(engine->store);
    int64_t project = project_ensure(db, upload->project);
    int64_t now = time(NULL);
    triage_expire(db, now);
    VEC_EACH (ancestor, &upload->envelope.ancestors)
        ancestry_add(db, project, ancestor->commit, &ancestor->parents);
    judge_upload(&ingest.judgement, db, project, upload_tree_store(&upload->tree, db, project),
                 now);
    project_note(db, project, ingest.judgement.is_baseline ? ingest.judgement.base : STR(""),
                 upload->envelope.repository_url);
    bool is_new = false;
    *run = store_run(&ingest, &is_new);
    if (dry_run)
        dry_run->read(dry_run->state, db, *run);
    return is_new && !dry_run ? store_commit(db, err) : db_check(db, err);
}

bool ingest_finish(struct engine *engine, struct upload *upload, int64_t *run, struct error *err) {
    return ingest_run(engine, upload, NULL, run, err);
}

bool ingest_dry_run(struct engine *engine, struct upload *upload, struct dry_run dry_run,
                    struct error *err) {
    int64_t run;
    return ingest_run(engine, upload, &dry_run, &run, err);
}

json_t *ingest_preview(struct engine *engine, struct upload *upload, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct judgement judgement;
    if (!ingest_symbolize(engine, upload, err) ||
        !judgement_prepare(&judgement, &arena, engine->store, upload, err))
        return NULL;
    SCOPED(store_return) struct db *db = store_read(engine->store);
    judge_upload(&judgement, db, project_find(db, upload->project), 0, time(NULL));
    if (!db_check(db, err))
        return NULL;
    str_vec problems = join_texts(&arena, &upload->log.problems, &(str_vec){0});
    add_hidden_reports(&arena, &upload->log, &problems);
    // By whether the test races on purpose.
    json_t *races[] = {json_array(), json_array()}, *in_test = json_array();
    struct map listed[2] = {0};
    VEC_EACH (rule, &judgement.in_force->tests) {
        if (rule->until > judgement.gate.now)
            json_array_append_new(in_test, json_text(rule->name));
    }
    VEC_EACH (finding, &judgement.analysis.findings.all) {
        bool is_excused = (*finding)->excused_until > judgement.gate.now;
        for (size_t side = 0; side < (*finding)->sides.count; side++) {
            const struct site *site = judgement.grouping.rulings[(*finding)->index].sites[side];
            if (site && map_add(&arena, &listed[is_excused], site->race->name))
                json_array_append_new(races[is_excused], json_text(site->race->name));
        }
    }
    return JSON_OBJECT_OF(
        {"site_count", json_integer((json_int_t)judgement.analysis.findings.observed_sites.count)},
        {"report_count", json_integer((json_int_t)upload->log.reports.count)},
        {"races", races[false]}, {"on_purpose", races[true]}, {"in_test", in_test},
        {"problems", json_texts(problems)});
}
