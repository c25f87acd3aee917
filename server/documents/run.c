#include "server/documents/run.h"

#include "server/documents/dumps.h"
#include "server/documents/offers.h"
#include "server/documents/race.h"

enum {
    SUMMARY_RACES = 200,
    RACES_WITH_REPORT = 50,
    RACES_LOCATED = 1000, // The sites of any more keep the lines that the store has.
};

struct run_race {
    int64_t row;
    enum status status;
    shown_hit_vec hits;
    bool is_undecided; // Set for a summary alone.
};

struct run_reader {
    struct view *view;
    int64_t run;
    VEC(struct run_race) races;

    // What run_write_next keeps between its calls.
    enum { AT_HEAD, AT_RACES, AT_REPORTS, AT_END } stage;
    size_t position;
    id_vec reports;     // As the run table has them.
    struct map entries; // Each of them to its entry in "reports": JSON, or "" until it is made.
};

json_t *run_brief_document(struct view *view, int64_t row) {
    const struct viewed_run *viewed = view_run(view, row);
    const struct shown_run *run = &viewed->row;
    json_t *counts = json_object();
    for (enum status status = STATUS_NEW; status <= STATUS_KNOWN; status++)
        json_object_set_new(counts, status_name(status), json_integer(run->race_counts[status]));
    struct str url =
        arena_format(view->arena, "%.*s/runs/%s", STR_ARG(view->page_url), viewed->name.ptr);
    return JSON_OBJECT_OF(
        {"id", json_text(viewed->name)}, {"url", json_text(url)},
        {"project", json_text(view->project.name)}, {"verdict", json_text(run->verdict)},
        {"suite", json_text_or_null(run->suite)}, {"branch", json_text_or_null(run->branch)},
        {"commit", json_text_or_null(run->commit)}, {"base", json_text_or_null(run->base)},
        {"is_baseline", json_boolean(run->is_baseline)},
        {"modified", json_boolean(run->is_modified)}, {"complete", json_boolean(run->is_complete)},
        {"created_at", json_text_or_null(viewed->created_at)},
        {"rounds", json_integer(run->rounds)}, {"report_count", json_integer(run->report_count)},
        {"counts", counts}, {"job_url", json_web_url(run->job_url)},
        {"commit_url", forge_commit_url(&viewed->forge)},
        {"command", json_text_or_null(run->command)},
        {"exit_status", json_integer(run->exit_status)},
        {"used_baseline_file", json_boolean(run->used_baseline_file)},
        {"repeat_of",
         run->original != row ? json_text(view_run(view, run->original)->name) : json_null()});
}

json_t *recent_runs_document(struct view *view) {
    json_t *runs = json_array();
    VEC_EACH (row, &view->recent_runs)
        json_array_append_new(runs, run_brief_document(view, *row));
    return runs;
}

static int compare_hits(const void *a, const void *b) {
    const struct shown_hit *x = a, *y = b;
    if (x->race != y->race)
        return x->race < y->race ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

// The undecided first, then by status, and then as the log had them.
static int compare_races(const void *a, const void *b) {
    const struct run_race *x = a, *y = b;
    if (x->is_undecided != y->is_undecided)
        return x->is_undecided ? -1 : 1;
    if (x->status != y->status)
        return x->status < y->status ? -1 : 1;
    int64_t first = x->hits.items[0].number, second = y->hits.items[0].number;
    return (first > second) - (first < second);
}

struct run_reader *run_reader_create(struct view *view, int64_t run) {
    struct run_reader *reader = ARENA_NEW(view->arena, struct run_reader, 1);
    *reader = (struct run_reader){.view = view, .run = run};
    shown_hit_vec hits = browse_run_hits(view->db, view->arena, run, 0);
    VEC_SORT(&hits, compare_hits);
    VEC_EACH (hit, &hits) {
        if (hit == hits.items || hit->race != hit[-1].race)
            VEC_PUSH(view->arena, &reader->races,
                     (struct run_race){hit->race, hit->verdict.status, .hits.items = hit});
        struct run_race *race = &reader->races.items[reader->races.count - 1];
        race->hits.count++;
        if (hit->verdict.status < race->status)
            race->status = hit->verdict.status;
    }
    VEC_SORT(&reader->races, compare_races);
    return reader;
}

size_t run_race_count(const struct run_reader *reader) {
    return reader->races.count;
}

int64_t run_race_row(const struct run_reader *reader, size_t index) {
    return reader->races.items[index].row;
}

// The run's programs, and those of them that have shown one of its failing races.
static json_t *add_programs(struct run_reader *reader, json_t *run) {
    struct view *view = reader->view;
    SCOPED(json_release) json_t *programs = view_run_column(view, reader->run, RUN_PROGRAMS);
    SCOPED(arena_release) struct arena scratch = {0};
    struct map showing = {0};
    VEC_EACH (race, &reader->races) {
        if (!status_fails(race->status) || json_array_size(programs) == 0)
            break;
        str_vec names = browse_programs(view->db, &scratch, race->row);
        VEC_EACH (name, &names)
            map_entry(&scratch, &showing, *name)->value = race;
    }
    json_t *all = json_array(), *failed = json_array(), *program;
    size_t i;
    json_array_foreach (programs, i, program) {
        struct str name = json_get_str(program, "name");
        json_array_append_new(all, json_text(name));
        if (map_get(&showing, name))
            json_array_append_new(failed, json_text(name));
    }
    return JSON_SET(run, {"programs", all}, {"failed_programs", failed});
}

json_t *run_head_document(struct run_reader *reader) {
    struct view *view = reader->view;
    const struct shown_run *run = &view_run(view, reader->run)->row;
    bool is_first = !run->used_baseline_file && !browse_has_accepted(view->db, view->project.id);
    return JSON_SET(add_programs(reader, run_brief_document(view, run->id)),
                    {"race_count", json_integer((json_int_t)reader->races.count)},
                    {"warnings", view_run_column(view, run->id, RUN_WARNINGS)},
                    {"problems", view_run_column(view, run->id, RUN_PROBLEMS)},
                    {"dumps", run_dumps_document(view, run->id)},
                    {"has_log", json_boolean(browse_run_has_log(view->db, run->original))},
                    {"is_first", json_boolean(is_first)});
}

static struct viewed_race race_read(struct run_reader *reader, struct arena *arena, size_t index) {
    const struct run_race *listed = &reader->races.items[index];
    struct viewed_race race = race_load(reader->view, arena, listed->row);
    race_in_run(reader->view, arena, &race, reader->run, listed->hits);
    if (index < RACES_LOCATED)
        race_locate_sites(reader->view, arena, &race);
    return race;
}

static json_t *race_with_status(struct view *view, struct arena *arena,
                                const struct viewed_race *race, enum report_detail detail) {
    int64_t report_count = 0, rounds_hit = 0;
    VEC_EACH (hit, &race->hits) {
        report_count += hit->report_count;
        rounds_hit = hit->race_rounds > rounds_hit ? hit->race_rounds : rounds_hit;
    }
    json_t *report = NULL, *offers = NULL;
    if (detail != REPORT_NONE) {
        const struct sample *sample = hit_sample(view, arena, race->deciding);
        report = report_document(view, arena, sample, detail == REPORT_BRIEF);
        offers = offers_document(view, arena, sample);
    }
    return JSON_SET(hit_explain(arena, race, race->deciding, race_document(view, arena, race)),
                    {"run_report_count", json_integer(report_count)},
                    {"rounds_hit", json_integer(rounds_hit)}, {"report", report},
                    {"offers", offers});
}

json_t *run_race_document(struct run_reader *reader, size_t index, enum report_detail detail) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct viewed_race race = race_read(reader, &scratch, index);
    return race_with_status(reader->view, &scratch, &race, detail);
}

static bool gets_report(const struct run_reader *reader, size_t index) {
    return index < RACES_WITH_REPORT && status_fails(reader->races.items[index].status);
}

// A summary is cut short, and the races that still need a decision must not fall off its end.
static size_t put_undecided_first(struct run_reader *reader) {
    SCOPED(arena_release) struct arena scratch = {0};
    id_vec rows = browse_undecided(reader->view->db, &scratch, reader->run, 0, reader->view->now);
    struct map undecided = {0};
    VEC_EACH (row, &rows)
        map_entry(&scratch, &undecided, MAP_KEY(*row))->value = row;
    VEC_EACH (race, &reader->races)
        race->is_undecided = map_get(&undecided, MAP_KEY(race->row)) != NULL;
    if (reader->races.count > SUMMARY_RACES)
        VEC_SORT(&reader->races, compare_races);
    return rows.count;
}

json_t *run_summary_document(struct run_reader *reader) {
    size_t undecided_count = put_undecided_first(reader);
    json_t *races = json_array();
    for (size_t i = 0; i < reader->races.count && i < SUMMARY_RACES; i++) {
        json_t *race =
            run_race_document(reader, i, gets_report(reader, i) ? REPORT_BRIEF : REPORT_NONE);
        json_array_append_new(
            races,
            JSON_SET(race, {"undecided", json_boolean(reader->races.items[i].is_undecided)}));
    }
    return JSON_SET(run_head_document(reader),
                    {"undecided_count", json_integer((json_int_t)undecided_count)},
                    {"recent_runs", recent_runs_document(reader->view)}, {"races", races});
}

static void write_head(struct run_reader *reader, struct buffer *out) {
    struct view *view = reader->view;
    SCOPED(json_release) json_t *head = run_head_document(reader);
    json_write_up_to_array(out, head, "races");
    SCOPED(json_release) json_t *reports = view_run_column(view, reader->run, RUN_REPORTS);
    size_t i;
    json_t *value;
    json_array_foreach (reports, i, value) {
        int64_t report = json_integer_value(value);
        VEC_PUSH(view->arena, &reader->reports, report);
        map_entry(view->arena, &reader->entries, MAP_KEY(report))->value = "";
    }
}

// Reports of one hit have the same entry, which is put together while its race is at hand.
static void keep_entries(struct run_reader *reader, struct arena *arena,
                         const struct viewed_race *race) {
    SCOPED(buffer_release) struct buffer text = {0};
    VEC_EACH (hit, &race->hits) {
        for (int cut_off = 0; cut_off <= 1; cut_off++) {
            int64_t report = cut_off ? -hit->number - 1 : hit->number;
            if (!map_get(&reader->entries, MAP_KEY(report)))
                continue;
            SCOPED(json_release)
            json_t *entry =
                hit_explain(arena, race, hit, JSON_OBJECT_OF({"race", json_text(race->row.name)}));
            json_write(&text, JSON_SET(entry, {"cut_off", json_boolean(cut_off)}));
            map_entry(reader->view->arena, &reader->entries, MAP_KEY(report))->value =
                (void *)arena_copy(reader->view->arena, buffer_str(&text)).ptr;
            buffer_resize(&text, 0);
        }
    }
}

static void write_race(struct run_reader *reader, size_t index, struct buffer *out) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct viewed_race race = race_read(reader, &scratch, index);
    SCOPED(json_release)
    json_t *document = race_with_status(reader->view, &scratch, &race,
                                        gets_report(reader, index) ? REPORT_FULL : REPORT_NONE);
    json_write(out, document);
    keep_entries(reader, &scratch, &race);
}

static void write_report(struct run_reader *reader, size_t index, struct buffer *out) {
    const char *entry = map_get(&reader->entries, MAP_KEY(reader->reports.items[index]));
    if (entry && *entry) {
        buffer_add(out, str_from(entry));
        return;
    }
    struct error err;
    error_fill(&err, ERR_SYSTEM, "the store has no verdict for report %zu of the run", index + 1);
    db_fail(reader->view->db, &err);
}

bool run_write_next(struct run_reader *reader, struct buffer *out) {
    if (reader->stage == AT_END)
        return false;
    bool at_races = reader->stage == AT_RACES;
    if (reader->stage == AT_HEAD) {
        write_head(reader, out);
        reader->stage = AT_RACES;
    } else if (reader->position < (at_races ? reader->races.count : reader->reports.count)) {
        if (reader->position > 0)
            buffer_add_char(out, ',');
        (at_races ? write_race : write_report)(reader, reader->position++, out);
    } else {
        buffer_add(out, at_races ? STR("],\"reports\":[") : STR("]}\n"));
        reader->stage = at_races ? AT_REPORTS : AT_END;
        reader->position = 0;
    }
    return true;
}
