#include "server/ingest/file_advice.h"

#include "server/judge/follow.h"
#include "server/store/races.h"
#include "server/triage/ratchet.h"

// A race that takes more rounds than this is too rare for one miss to be worth a word.
enum { NAMED_MAX = 5, ADVISED_ROUNDS_MAX = 10 };

static struct map races_shown(const struct judgement *judgement) {
    struct map shown = {0};
    VEC_EACH (finding, &judgement->analysis.findings.all) {
        for (size_t side = 0; side < (*finding)->sides.count; side++) {
            const struct site *site = judgement->file_rulings[(*finding)->index].sites[side];
            if (site)
                map_entry(judgement->analysis.arena, &shown, MAP_KEY(site->race))->value =
                    site->race;
        }
    }
    return shown;
}

static bool has_left_the_code(struct code *code, const struct race *race) {
    VEC_EACH (site, &race->sites) {
        if (!site_is_lost(code, *site))
            return false;
    }
    return true;
}

static struct str list_races(struct arena *arena, const str_vec *ids) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, ids->count == 1 ? STR("race") : STR("races"));
    for (size_t i = 0; i < ids->count && i < NAMED_MAX; i++)
        buffer_format(&text, "%s %.*s", i > 0 ? "," : "", STR_ARG(ids->items[i]));
    if (ids->count > NAMED_MAX)
        buffer_format(&text, " and %zu more", ids->count - NAMED_MAX);
    return arena_copy(arena, buffer_str(&text));
}

static void advise_pruning(struct judgement *judgement, str_vec *warnings) {
    struct arena *arena = judgement->analysis.arena;
    struct db *db = judgement->db;
    struct ratchet ratchet = {
        db, &judgement->analysis.code,
        runs_counted(db, arena, judgement->project, judgement->envelope->branch)};
    struct map shown = races_shown(judgement);
    str_vec fixed = {0};
    str_vec quiet = {0};
    int64_t most_left = 0;
    VEC_EACH (race, &judgement->checkout.file->graph.races) {
        if (map_get(&shown, MAP_KEY(*race)))
            continue;
        int64_t row =
            race_current(db, race_find(db, judgement->project, baseline_file_race_id(*race)));
        int64_t left = has_left_the_code(ratchet.code, *race)
                           ? 0
                           : ratchet_rounds_left(&ratchet, *race, &(id_vec){&row, 1, 1});
        if (left > ADVISED_ROUNDS_MAX)
            continue;
        VEC_PUSH(arena, left == 0 ? &fixed : &quiet, (*race)->name);
        most_left = left > most_left ? left : most_left;
    }
    if (fixed.count > 0)
        VEC_PUSH(arena, warnings,
                 arena_format(arena,
                              "The baseline file could be tightened, as it still allows the fixed "
                              "%s. Run `racebook accept --prune`, and a return will fail.",
                              list_races(arena, &fixed).ptr));
    if (quiet.count > 0)
        VEC_PUSH(arena, warnings,
                 arena_format(arena,
                              "The baseline file could perhaps be tightened, as changed code did "
                              "not show its %s. To find out, run the tests with `--repeat %lld`, "
                              "and then `racebook accept --prune`.",
                              list_races(arena, &quiet).ptr,
                              (long long)(most_left + judgement->envelope->rounds)));
}

void file_advice_add(struct judgement *judgement, str_vec *warnings) {
    const struct baseline_file *file = judgement->checkout.file;
    if (!file)
        return;
    VEC_EACH (warning, &file->warnings)
        VEC_PUSH(judgement->analysis.arena, warnings, *warning);
    if (judgement->is_baseline && judgement->analysis.code.tree &&
        judgement->envelope->exit_status == 0)
        advise_pruning(judgement, warnings);
}
