#include "server/ingest/record.h"

#include "common/buffer.h"
#include "server/ingest/report_tests.h"
#include "server/store/project_rules.h"
#include "server/store/sample_sites.h"
#include "server/store/samples.h"
#include "server/store/seen_in.h"
#include "server/store/tests.h"
#include "server/tsan/writer.h"

enum { SAMPLE_KEY_LEN = 16 };

static struct str program_name(const struct recording *recording, const struct report *report) {
    int32_t program = recording->analysis->log->inputs.items[report->input].program;
    bool is_known = program >= 0 && (size_t)program < recording->programs->count;
    return is_known ? recording->programs->items[program].name : STR("");
}

// The first part tells the versions of the files at the sites, the second the test, and the third
// the whole tree.
static struct str sample_key(const struct recording *recording, const struct finding *finding,
                             struct buffer *scratch) {
    buffer_resize(scratch, 0);
    VEC_EACH (side, &finding->sides) {
        buffer_add(scratch, side->observed->key);
        buffer_add(scratch, side->observed->location.file_hash);
    }
    struct digest sites = digest_of(buffer_str(scratch)), test = {0};
    buffer_resize(scratch, 0);
    buffer_add(scratch, program_name(recording, finding->report));
    if (finding->report->test) {
        buffer_add(scratch, finding->report->test->program);
        test_write_cases(scratch, finding->report->test);
    }
    if (scratch->len > 0)
        test = digest_of(buffer_str(scratch));
    return arena_format(recording->analysis->arena, "%.*s%.8s:%lld", SAMPLE_KEY_LEN, sites.hex,
                        test.hex, (long long)recording->analysis->code.tree_id);
}

static bool is_of_same_tree(struct str key, struct str other) {
    return str_equal(str_after_last(key, ':'), str_after_last(other, ':'));
}

// Gives the findings whose reports have become samples, by index.
static id_vec store_samples(struct recording *recording) {
    SCOPED(samples_release) struct sample_batch batch = {.run = recording->saving.run};
    id_vec sampled = {0};
    const struct grouping *grouping = recording->grouping;
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(arena_release) struct arena scratch = {0};
    struct map chosen = {0};
    struct frame_texts texts = {
        &scratch, ARENA_NEW(&scratch, struct str, recording->analysis->log->frames.count)};
    VEC_EACH (each, &grouping->findings->all) {
        const struct finding *finding = *each;
        const struct ruling *ruling = &grouping->rulings[finding->index];
        struct pair *pair = ruling->pair;
        bool has_failed = status_fails(ruling->verdict.status);
        const void *kind_of_hit[] = {pair, has_failed ? pair : NULL};
        struct map_entry *entry = map_entry(&scratch, &chosen, MAP_KEY(kind_of_hit));
        int64_t *sample = &recording->samples[finding->index];
        if (entry->value) {
            *sample = *(int64_t *)entry->value;
            continue;
        }
        entry->value = sample;
        struct str key = sample_key(recording, finding, &text);
        // A failure is shown with this run's own callers; for the rest, the same lines will do.
        struct str needed = has_failed ? key : str_slice(key, 0, SAMPLE_KEY_LEN);
        *sample = pair->sample;
        if (pair->sample && str_starts(pair->sample_key, needed) && !recording->renews_samples)
            continue;
        buffer_resize(&text, 0);
        report_write_with(&text, finding->report, &texts);
        *sample = sample_add(recording->db, &batch, program_name(recording, finding->report),
                             buffer_str(&text));
        VEC_PUSH(recording->analysis->arena, &sampled, (int64_t)finding->index);
        if (recording->renews_samples
                ? !pair->sample || is_of_same_tree(pair->sample_key, key)
                : !pair->sample || grouping->is_baseline || !pair->race->is_known) {
            pair->sample = *sample;
            pair->sample_key = key;
            pair->is_changed = true;
        }
    }
    return sampled;
}

static enum placement placement_of(const struct observation *observation) {
    if (observation->is_collectors || observation->is_spawner)
        return observation->is_collectors ? PLACED_IN_COLLECTOR : PLACED_AT_SPAWN;
    if (observation->access.is_in_tail_callee)
        return PLACED_IN_TAIL_CALLEE;
    return observation->is_inlined ? PLACED_IN_INLINED : PLACED_IN_FRAME;
}

static void store_sample_sites(const struct recording *recording, const struct finding *finding) {
    const struct ruling *ruling = &recording->grouping->rulings[finding->index];
    VEC_EACH (observation, &finding->observations) {
        const struct location *location = &observation->observed->location;
        size_t side = 0;
        while (finding->sides.items[side].observed != observation->observed)
            side++;
        struct sample_site site = {
            .section = observation->section,
            .frame = (uint32_t)observation->frame,
            .site = ruling->sites[side]->id,
            .placement = placement_of(observation),
            .function = location->function,
            .path = location->library.len == 0 ? location->path : STR(""),
            .extent = observation->access.extent,
            .is_approximate = location_is_approximate(location) || observation->is_spawner,
            .expression = observation->expression,
            .data = observation->data,
            .inlined_symbol = observation->access.inlined_symbol,
        };
        site.extent.line = location->line;
        sample_site_add(recording->db, recording->samples[finding->index], &site);
    }
}

static void remember(const struct recording *recording, const struct observed_site *observed,
                     const site_vec *sites) {
    if (!observed_is_in_file(observed) || observed->is_allocation)
        return;
    struct digest key = position_key(observed);
    VEC_EACH (site, sites)
        site_remember_position(recording->db, digest_str(&key), (*site)->id);
}

static void remember_positions(const struct recording *recording) {
    const struct grouping *grouping = recording->grouping;
    VEC_EACH (each, &grouping->findings->observed_sites) {
        const struct observed_site *observed = *each;
        const struct match *match = &grouping->matches[observed->index];
        if (!observed->is_collision || match->is_remembered || match->method >= MATCH_INLINED ||
            match->by_reported_line.count > 0)
            continue;
        remember(recording, observed, &match->sites);
        VEC_EACH (reported, &observed->reported)
            remember(recording, *reported, &match->sites);
    }
}

static void note_findings(const struct recording *recording) {
    const struct grouping *grouping = recording->grouping;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map noted = {0};
    VEC_EACH (each, &grouping->findings->all) {
        const struct finding *finding = *each;
        const struct pair *pair = grouping->rulings[finding->index].pair;
        pair_note_inside(recording->db, pair->id, finding->sides.items[0].inside,
                         finding->sides.items[finding->sides.count - 1].inside);
        VEC_EACH (file, &finding->files) {
            const void *key[] = {pair->race, *file};
            if (map_add(&scratch, &noted, MAP_KEY(key)))
                race_note_file(recording->db, recording->saving.project, pair->race->id,
                               (*file)->path);
        }
        struct str program = program_name(recording, finding->report);
        const void *key[] = {pair->race, program.ptr};
        if (program.len > 0 && map_add(&scratch, &noted, MAP_KEY(key)))
            race_note_program(recording->db, pair->race->id, program);
    }
}

void record_graph(struct recording *recording) {
    recording->samples =
        ARENA_NEW(recording->analysis->arena, int64_t, recording->grouping->findings->all.count);
    id_vec sampled = store_samples(recording);
    graph_save(recording->db, recording->grouping->graph, &recording->saving);
    remember_positions(recording);
    note_findings(recording);
    VEC_EACH (finding, &sampled)
        store_sample_sites(recording, recording->grouping->findings->all.items[*finding]);
}

struct tally {
    struct arena *arena;
    hit_vec hits;
    struct map numbers; // A pair and a verdict to the number of their hit.
    struct map rounds;  // A set of races and rounds.
    struct map races;   // A race to the count of its rounds.
    hit_test_vec tests;
    struct map listed_tests; // A set of hits and tests.
};

static size_t find_hit(struct tally *tally, const struct ruling *ruling, struct verdict verdict,
                       int64_t sample) {
    const int64_t key[] = {ruling->pair->id, verdict.status, verdict.reason};
    struct map_entry *entry = map_entry(tally->arena, &tally->numbers, MAP_KEY(key));
    if (!entry->value) {
        size_t *number = entry->value = ARENA_NEW(tally->arena, size_t, 1);
        *number = tally->hits.count;
        VEC_PUSH(tally->arena, &tally->hits,
                 (struct hit){.pair = ruling->pair->id,
                              .race = ruling->pair->race->id,
                              .site = ruling->sites[ruling->deciding]->id,
                              .sample = sample,
                              .verdict = verdict});
    }
    return *(size_t *)entry->value;
}

// The rounds of tests that race on purpose are counted apart, under the negated id.
static void count_round(struct tally *tally, int64_t race, uint32_t round) {
    const int64_t key[] = {race, round};
    if (!map_add(tally->arena, &tally->rounds, MAP_KEY(key)))
        return;
    struct map_entry *entry = map_entry(tally->arena, &tally->races, MAP_KEY(race));
    if (!entry->value)
        entry->value = ARENA_NEW(tally->arena, uint32_t, 1);
    ++*(uint32_t *)entry->value;
}

static void note_test(struct tally *tally, size_t hit, const struct test *test) {
    const uintptr_t key[] = {hit, (uintptr_t)test};
    if (test && map_add(tally->arena, &tally->listed_tests, MAP_KEY(key)))
        VEC_PUSH(tally->arena, &tally->tests,
                 (struct hit_test){hit, tally->hits.items[hit].pair, test,
                                   tally->hits.items[hit].verdict.reason == REASON_IN_TEST});
}

hit_vec record_hits(const struct recording *recording, int64_t run,
                    const struct verdict *verdicts) {
    const struct log *log = recording->analysis->log;
    SCOPED(arena_release) struct arena scratch = {0};
    struct tally tally = {.arena = &scratch};
    // The hits outlive the scratch arena, so they get all the room that they can need.
    tally.hits.capacity = verdicts ? log->reports.count : recording->grouping->findings->all.count;
    tally.hits.items = ARENA_NEW(recording->analysis->arena, struct hit, tally.hits.capacity);
    const struct test **tests =
        report_tests_find(&scratch, log, recording->analysis->attributions, recording->programs);
    SCOPED(buffer_release) struct buffer reports = {0};
    buffer_add_char(&reports, '[');
    for (size_t i = 0; i < log->reports.count; i++) {
        const struct report *report = &log->reports.items[i];
        size_t finding = recording->grouping->findings->of_report[i]->index;
        const struct ruling *ruling = &recording->grouping->rulings[finding];
        size_t number = find_hit(&tally, ruling, verdicts ? verdicts[i] : ruling->verdict,
                                 recording->samples[finding]);
        tally.hits.items[number].report_count++;
        note_test(&tally, number, tests[i]);
        const struct hit *hit = &tally.hits.items[number];
        count_round(&tally, hit->verdict.reason == REASON_IN_TEST ? -hit->race : hit->race,
                    log->inputs.items[report->input].round);
        buffer_format(&reports, "%s%lld", i > 0 ? "," : "",
                      report->cut_off ? -1 - (long long)number : (long long)number);
    }
    buffer_add_char(&reports, ']');
    VEC_EACH (hit, &tally.hits) {
        const int64_t excused = -hit->race;
        const uint32_t *rounds = map_get(&tally.races, MAP_KEY(hit->race));
        hit->race_rounds = rounds ? *rounds : *(uint32_t *)map_get(&tally.races, MAP_KEY(excused));
    }
    run_put_hits(recording->db, run, &tally.hits, buffer_str(&reports));
    run_put_tests(recording->db, run, &tally.tests);
    return tally.hits;
}
