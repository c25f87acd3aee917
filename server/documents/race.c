#include "server/documents/race.h"

enum { RATES_MAX = 12 };

struct viewed_race race_load(struct view *view, struct arena *arena, int64_t race) {
    struct shown_race row = browse_race(view->db, arena, race);
    return (struct viewed_race){.row = row, .sites = browse_sites(view->db, arena, row.id)};
}

struct str site_label(struct arena *arena, const struct shown_site *site) {
    if (site->path.len == 0)
        return site->function.len > 0 ? site->function : STR("an unknown place");
    if (site->line == 0)
        return site->path;
    return arena_format(arena, "%.*s:%u", STR_ARG(site->path), site->line);
}

static json_t *site_document(struct view *view, struct arena *arena,
                             const struct shown_site *site) {
    bool has_link = site->tree != 0 && site->file_hash.len > 0 && site->library.len == 0;
    struct str function = name_with_place(arena, site->function, site->path, site->line);
    return JSON_OBJECT_OF(
        {"id", json_id(site->id)}, {"function", json_text_or_null(function)},
        {"file", json_text_or_null(site->path)}, {"line", json_count_or_null(site->line)},
        {"column", json_count_or_null(site->column)},
        {"expression", json_text_or_null(site->expression)},
        {"data", json_text_or_null(site->data)},
        {"approximate", json_boolean(site->is_approximate)},
        {"library", json_text_or_null(site->library)},
        {"accepted", json_boolean(site->is_accepted)},
        {"url", has_link ? forge_source_url(&view_run_of_tree(view, site->tree)->forge, site->path,
                                            site->line)
                         : json_null()});
}

static json_t *seen_document(struct view *view, int64_t row) {
    const struct viewed_run *run = view_run(view, row);
    if (run->row.id == 0)
        return json_null();
    return JSON_OBJECT_OF(
        {"run", json_text(run->name)}, {"commit", json_text_or_null(run->row.commit)},
        {"commit_url", forge_commit_url(&run->forge)},
        {"branch", json_text_or_null(run->row.branch)}, {"at", json_text_or_null(run->created_at)});
}

static json_t *rates_document(struct view *view, struct arena *arena, int64_t race) {
    json_t *array = json_array();
    shown_rate_vec rates = browse_rates(view->db, arena, race, RATES_MAX);
    VEC_EACH (rate, &rates)
        json_array_append_new(array,
                              JSON_OBJECT_OF({"suite", json_text_or_null(rate->suite)},
                                             {"branch", json_text_or_null(rate->branch)},
                                             {"hits", json_integer(rate->hits)},
                                             {"runs", json_integer(rate->rounds)},
                                             {"provoked_hits", json_integer(rate->provoked_hits)}));
    return array;
}

static json_t *recent_document(struct view *view, struct arena *arena, int64_t race) {
    json_t *counts = json_array();
    if (view->recent_runs.count == 0)
        return counts;
    run_share_vec shares =
        browse_shares(view->db, arena, race, view->recent_runs.items[0], INT32_MAX);
    size_t left = shares.count;
    VEC_EACH (run, &view->recent_runs) {
        while (left > 0 && shares.items[left - 1].run < *run)
            left--;
        bool showed = left > 0 && shares.items[left - 1].run == *run;
        json_array_append_new(counts,
                              json_integer(showed ? shares.items[left - 1].report_count : 0));
    }
    return counts;
}

static json_t *ignored_document(const struct shown_race *race) {
    // An `inside` rule sets the state and the reason, and no time.
    if (race->ignored_until == 0 && !str_equal(race->state, STR("ignored")))
        return json_null();
    return JSON_OBJECT_OF({"reason", json_text(race->ignore_reason)},
                          {"until", json_time(race->ignored_until)});
}

json_t *race_document(struct view *view, struct arena *arena, const struct viewed_race *race) {
    const struct shown_race *row = &race->row;
    json_t *sites = json_array();
    VEC_EACH (site, &race->sites)
        json_array_append_new(sites, site_document(view, arena, site));
    struct str url =
        arena_format(arena, "%.*s/races/%.*s%s%s", STR_ARG(view->page_url), STR_ARG(row->name),
                     race->run ? "?run=" : "", race->run ? race->run->name.ptr : "");
    return JSON_OBJECT_OF(
        {"id", json_text(row->name)}, {"url", json_text(url)}, {"kind", json_text(row->kind)},
        {"title", json_text(row->title)}, {"state", json_text(row->state)},
        {"accepted", json_boolean(row->is_accepted)}, {"quiet", json_boolean(row->is_quiet)},
        {"regressed", json_boolean(row->is_regressed)},
        {"report_count", json_integer(row->report_count)}, {"sites", sites},
        {"tests", race_tests_document(view, arena, race)},
        {"first_seen", seen_document(view, row->first_run)},
        {"last_seen", seen_document(view, row->last_run)},
        {"rates", rates_document(view, arena, row->id)},
        {"recent", recent_document(view, arena, row->id)}, {"ignored", ignored_document(row)},
        {"ignored_by_rule",
         json_boolean(row->ignored_until == 0 && str_equal(row->state, STR("ignored")))},
        {"fixed_commit", json_text_or_null(row->fixed_commit)});
}

// NULL if the race is in the set `listed` already, or is gone.
static json_t *document_once(struct view *view, struct map *listed, int64_t row) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct viewed_race race = {.row = browse_race(view->db, &scratch, row)};
    if (race.row.id == 0 || !map_add(view->arena, listed, MAP_KEY(race.row.id)))
        return NULL;
    race.sites = browse_sites(view->db, &scratch, race.row.id);
    return race_document(view, &scratch, &race);
}

json_t *race_list_document(struct view *view, const id_vec *races) {
    json_t *array = json_array();
    struct map listed = {0};
    VEC_EACH (row, races) {
        json_t *race = document_once(view, &listed, *row);
        if (race)
            json_array_append_new(array, race);
    }
    return JSON_OBJECT_OF({"races", array}, {"next", json_null()});
}

void race_list_write(struct buffer *out, struct view *view, const id_vec *races,
                     const json_t *head) {
    json_write_up_to_array(out, head, "races");
    struct map listed = {0};
    VEC_EACH (row, races) {
        SCOPED(json_release) json_t *race = document_once(view, &listed, *row);
        if (race && listed.entries.count > 1)
            buffer_add_char(out, ',');
        if (race)
            json_write(out, race);
    }
    buffer_add(out, STR("]}\n"));
}
