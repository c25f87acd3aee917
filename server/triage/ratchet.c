#include "server/triage/ratchet.h"

#include "server/races/absence.h"
#include "server/store/races.h"
#include "server/store/seen_in.h"

enum { KEPT_HASH_LEN = 8 };

evidence_vec ratchet_evidence(struct db *db, struct code *code, int64_t race) {
    const struct tree *tree = code_tree(code, race_last_tree(db, race));
    str_vec paths = race_files(db, code->arena, race);
    version_vec files = {0};
    VEC_EACH (path, &paths) {
        const struct tree_file *file = tree_find(tree, *path);
        if (file)
            VEC_PUSH(code->arena, &files,
                     (struct version){*path, str_slice(file->hash, 0, KEPT_HASH_LEN)});
    }
    evidence_vec all = race_evidence(db, code->arena, race);
    VEC_EACH (evidence, &all)
        evidence->files = files;
    return all;
}

static struct str hash_in(const struct tree *tree, struct str path) {
    const struct tree_file *file = tree_find(tree, path);
    return file ? file->hash : STR("");
}

static bool has_changed(const struct tree *now, const struct evidence *evidence) {
    VEC_EACH (file, &evidence->files) {
        if (!str_starts(hash_in(now, file->path), file->hash))
            return true;
    }
    return false;
}

static bool is_of_checkout(const struct ratchet *ratchet, const struct counted_run *run,
                           const struct evidence *evidence) {
    const struct tree *then = code_tree(ratchet->code, run->tree);
    VEC_EACH (file, &evidence->files) {
        if (!str_equal(hash_in(then, file->path), hash_in(ratchet->code->tree, file->path)))
            return false;
    }
    return then;
}

// A run without a suite, as on a developer's machine, stands for any.
static bool could_show(const struct ratchet *ratchet, const struct counted_run *run,
                       const struct evidence *evidence) {
    if (run->suite.len > 0 && evidence->suite.len > 0 && !str_equal(run->suite, evidence->suite))
        return false;
    if (evidence->is_provoked && !run->is_provoked)
        return false;
    VEC_EACH (program, &evidence->programs) {
        if (run_ran_program(ratchet->db, run->id, *program) &&
            !(evidence->is_provoked && run_left_alone(ratchet->db, run->id, *program)))
            return true;
    }
    return evidence->programs.count == 0;
}

static int64_t rounds_left(const struct ratchet *ratchet, const struct evidence *evidence,
                           const id_vec *stored) {
    if (!has_changed(ratchet->code->tree, evidence))
        return RATCHET_NEVER;
    int64_t left = absence_misses_needed(evidence->hits, evidence->rounds);
    VEC_EACH (run, &ratchet->runs) {
        if (!is_of_checkout(ratchet, run, evidence))
            break;
        VEC_EACH (race, stored) {
            if (run_shows_race(ratchet->db, run->id, *race))
                return RATCHET_NEVER;
        }
        left -= could_show(ratchet, run, evidence) ? run->rounds : 0;
    }
    return left > 0 ? left : 0;
}

int64_t ratchet_rounds_left(const struct ratchet *ratchet, const struct race *listed,
                            const id_vec *stored) {
    // Format 1 kept no evidence but its sites' files.
    struct evidence of_sites = {0};
    bool has_evidence = false;
    int64_t most = 0;
    VEC_EACH (site, &listed->sites) {
        const struct location *location = &(*site)->location;
        if (location->file_hash.len > 0)
            VEC_PUSH(ratchet->code->arena, &of_sites.files,
                     (struct version){location->path, location->file_hash});
        // The reader gives all sites of a race the same.
        if (has_evidence)
            continue;
        VEC_EACH (evidence, &(*site)->listing->evidence) {
            int64_t left = rounds_left(ratchet, evidence, stored);
            most = left > most ? left : most;
            has_evidence = true;
        }
    }
    return has_evidence ? most : rounds_left(ratchet, &of_sites, stored);
}
