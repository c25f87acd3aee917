// A race with all that its page shows.
#include "server/documents/commit_range.h"
#include "server/documents/cure.h"
#include "server/documents/offers.h"
#include "server/documents/race.h"
#include "server/store/splits.h"

#include "common/report_kind.h"

#include <inttypes.h>

enum { HITS_MAX = 60 };

static json_t *ids_document(id_vec ids) {
    json_t *array = json_array();
    VEC_EACH (id, &ids)
        json_array_append_new(array, json_id(*id));
    return array;
}

static json_t *pairs_document(const struct viewed_race *race, shown_pair_vec pairs) {
    bool is_data_race = report_kind_of(race->row.kind)->is_data_race;
    json_t *array = json_array();
    VEC_EACH (pair, &pairs) {
        json_array_append_new(
            array,
            JSON_OBJECT_OF({"id", json_id(pair->id)}, {"sites", ids_document(pair->sites)},
                           {"report_count", json_integer(pair->report_count)},
                           {"stack_lost", json_boolean(is_data_race && pair->sites.count == 1)},
                           {"accepted", json_boolean(pair->is_accepted)}));
    }
    return array;
}

static json_t *hits_document(struct view *view, struct arena *arena, struct viewed_race race) {
    json_t *array = json_array();
    run_share_vec shares = browse_shares(view->db, arena, race.row.id, 0, HITS_MAX);
    VEC_EACH (share, &shares) {
        const struct viewed_run *run = view_run(view, share->run);
        shown_hit_vec hits = browse_run_hits(view->db, arena, share->run, race.row.id);
        if (run->row.original != share->run || hits.count == 0)
            continue;
        race_in_run(view, arena, &race, share->run, hits);
        json_t *hit = JSON_OBJECT_OF({"run", json_text(run->name)},
                                     {"at", json_text_or_null(run->created_at)},
                                     {"commit", json_text_or_null(run->row.commit)},
                                     {"branch", json_text_or_null(run->row.branch)},
                                     {"suite", json_text_or_null(run->row.suite)},
                                     {"report_count", json_integer(share->report_count)});
        json_array_append_new(array, hit_explain(arena, &race, race.deciding, hit));
    }
    return array;
}

static json_t *history_document(struct view *view, shown_decision_vec history) {
    json_t *array = json_array();
    VEC_EACH (decision, &history)
        json_array_append_new(
            array,
            JSON_OBJECT_OF(
                {"action", json_text(decision->action)},
                {"actor", json_text_or_null(decision->actor)}, {"at", json_time(decision->at)},
                {"note", json_text_or_null(decision->note)}, {"until", json_time(decision->until)},
                {"commit", json_text_or_null(decision->commit)},
                {"run",
                 decision->run ? json_text(view_run(view, decision->run)->name) : json_null()}));
    return array;
}

static void explain_sites(struct buffer *text, struct arena *arena,
                          const struct viewed_race *race) {
    const shown_site_vec *sites = &race->sites;
    bool is_data_race = report_kind_of(race->row.kind)->is_data_race;
    if (sites->count == 1) {
        buffer_format(text, "Each of its reports has the one site %.*s%s.",
                      STR_ARG(site_label(arena, &sites->items[0])),
                      is_data_race ? ", which races with itself in another thread" : "");
    } else if (report_kind_of(race->row.kind)->is_deadlock) {
        buffer_format(text, "Its reports take their locks at the same %zu sites.", sites->count);
    } else if (sites->count == 2) {
        buffer_format(text, "Its reports connect the sites %.*s and %.*s.",
                      STR_ARG(site_label(arena, &sites->items[0])),
                      STR_ARG(site_label(arena, &sites->items[1])));
    } else {
        buffer_format(text,
                      "Its reports connect %zu sites: each collides with another of them, so they "
                      "most likely use the same data.",
                      sites->count);
    }
    buffer_add(text, STR(" A site is the innermost line of the project's own code in a stack. "
                         "Callers, threads, addresses and the order of the stacks play no part."));
}

static json_t *grouping_document(struct arena *arena, const struct viewed_race *race,
                                 shown_pair_vec pairs, size_t merged_count) {
    SCOPED(buffer_release) struct buffer text = {0};
    explain_sites(&text, arena, race);
    bool has_foreign = false, has_split = false, has_unfollowed = false;
    VEC_EACH (site, &race->sites) {
        has_foreign |= site->library.len > 0;
        has_split |= site->is_split;
        has_unfollowed |= site->library.len == 0 && (site->is_vague || site->file_hash.len == 0);
    }
    int64_t one_sided = 0;
    VEC_EACH (pair, &pairs)
        one_sided += pair->sites.count == 1 ? pair->report_count : 0;
    if (has_foreign)
        buffer_add(&text,
                   STR(" A stack with none of the project's code has its site in a library."));
    if (one_sided > 0 && report_kind_of(race->row.kind)->is_data_race)
        buffer_format(&text,
                      " %" PRId64 " of the reports lost one stack, and %s here by the other.",
                      one_sided, one_sided == 1 ? "belongs" : "belong");
    if (merged_count > 0)
        buffer_format(&text, " %zu other %s merged into it; the history says why.", merged_count,
                      merged_count == 1 ? "race was" : "races were");
    if (has_split)
        buffer_add(&text, STR(" A person split a site off, so it joins no other race."));
    if (has_unfollowed)
        buffer_add(&text, STR(" A site with no source or no line is told by its function alone."));
    return json_text(buffer_str(&text));
}

// Two stacks say more than one, and what nobody has accepted is the news.
static int pair_interest(const struct shown_pair *pair) {
    return (pair->sample != 0) * 4 + (pair->sites.count > 1) * 2 + !pair->is_accepted;
}

// `*pair` is the one that was asked for or 0, and becomes the one that is shown.
static const struct sample *sample_choose(struct view *view, struct arena *arena,
                                          const struct viewed_race *race, shown_pair_vec pairs,
                                          int64_t *pair) {
    const struct shown_pair *best = NULL;
    VEC_EACH (each, &pairs) {
        if (each->id == *pair) {
            best = each;
            break;
        }
        if (!best || pair_interest(each) > pair_interest(best))
            best = each;
    }
    bool is_asked = best && best->id == *pair;
    VEC_EACH (hit, &race->hits) {
        if (is_asked ? hit->pair == *pair : hit == race->deciding) {
            *pair = hit->pair;
            return hit_sample(view, arena, hit);
        }
    }
    *pair = best ? best->id : 0;
    return best ? sample_load(view, arena, best->sample) : NULL;
}

json_t *race_details_document(struct view *view, int64_t row, int64_t pair, int64_t run) {
    SCOPED(arena_release) struct arena arena = {0};
    struct viewed_race race = race_load(view, &arena, row);
    json_t *hits = hits_document(view, &arena, race);
    shown_hit_vec run_hits = browse_run_hits(view->db, &arena, run, race.row.id);
    if (run_hits.count > 0) {
        race_in_run(view, &arena, &race, run, run_hits);
        race_locate_sites(view, &arena, &race);
    }
    json_t *document = race_document(view, &arena, &race);
    if (race.run)
        JSON_SET(hit_explain(&arena, &race, race.deciding, document),
                 {"undecided",
                  json_boolean(
                      browse_undecided(view->db, &arena, run, race.row.id, view->now).count > 0)});

    shown_pair_vec pairs = browse_pairs(view->db, &arena, race.row.id);
    const struct sample *sample = sample_choose(view, &arena, &race, pairs, &pair);
    json_t *report = report_document(view, &arena, sample, false);
    str_vec merged = browse_merged(view->db, &arena, race.row.id);
    struct str command = (race.run ? race.run : view_run(view, race.row.last_run))->row.command;
    if (command.len == 0 && sample)
        command = sample->run->row.command;
    return JSON_SET(
        document, {"run", race.run ? run_brief_document(view, run) : json_null()},
        {"report", report}, {"pair", sample ? json_id(pair) : json_null()},
        {"pairs", pairs_document(&race, pairs)},
        {"programs", json_texts(browse_programs(view->db, &arena, race.row.id))}, {"hits", hits},
        {"splittable",
         ids_document(race_splittable_sites(view->db, &arena, view->project.id, race.row.id))},
        {"history", history_document(view, browse_history(view->db, &arena, race.row.id))},
        {"merged", json_texts(merged)},
        {"grouping", grouping_document(&arena, &race, pairs, merged.count)},
        {"command", json_text_or_null(command)}, {"offers", offers_document(view, &arena, sample)},
        {"commit_range", commit_range_document(view, &arena, race.row.id)},
        {"cure", json_text_or_null(str_from(cure_for(report)))});
}
