#include "server/history/commits.h"

#include "server/store/ancestry.h"

// The bound keeps a vast history from stalling an upload.
enum { WALK_MAX_COMMITS = 200000 };

struct commit {
    struct str id;
    VEC(struct commit *) parents;
    bool is_loaded;
    bool is_gap;   // The known history breaks off here.
    uint64_t walk; // The last that reached it.
};

static struct commit *find_commit(struct commits *commits, struct str id) {
    struct map_entry *entry = map_entry(commits->arena, &commits->by_id, id);
    if (!entry->value) {
        struct commit *commit = entry->value = ARENA_NEW(commits->arena, struct commit, 1);
        commit->id = entry->key;
    }
    return entry->value;
}

static void load_parents(struct commits *commits, struct commit *commit) {
    if (commit->is_loaded)
        return;
    str_vec ids = ancestry_parents(commits->db, commits->arena, commits->project, commit->id);
    commit->is_loaded = true;
    commit->is_gap = ids.count == 0;
    VEC_EACH (id, &ids) {
        if (id->len > 0)
            VEC_PUSH(commits->arena, &commit->parents, find_commit(commits, *id));
    }
}

// Leaves the commits that it reached in the queue. True if it stopped at `goal`.
static bool walk(struct commits *commits, struct commit *start, const struct commit *goal) {
    start->walk = ++commits->walk;
    commits->queue.count = 0;
    VEC_PUSH(commits->arena, &commits->queue, start);
    for (size_t i = 0; i < commits->queue.count && i < WALK_MAX_COMMITS; i++) {
        struct commit *commit = commits->queue.items[i];
        if (commit == goal)
            return true;
        load_parents(commits, commit);
        VEC_EACH (parent, &commit->parents) {
            if ((*parent)->walk != commits->walk)
                VEC_PUSH(commits->arena, &commits->queue, *parent);
            (*parent)->walk = commits->walk;
        }
    }
    return false;
}

// Whether each place where the last walk broke off is in the history of `other`.
static bool are_gaps_before(struct commits *commits, struct commit *other) {
    SCOPED(arena_release) struct arena scratch = {0};
    VEC(struct commit *) gaps = {0};
    VEC_EACH (commit, &commits->queue) {
        if ((*commit)->is_gap)
            VEC_PUSH(&scratch, &gaps, *commit);
    }
    if (gaps.count > 0)
        walk(commits, other, NULL);
    VEC_EACH (gap, &gaps) {
        if ((*gap)->walk != commits->walk)
            return false;
    }
    return true;
}

enum containment commits_contain(struct commits *commits, struct str commit, struct str ancestor) {
    if (commit.len == 0 || ancestor.len == 0)
        return CONTAINS_UNTOLD;
    struct commit *both[] = {find_commit(commits, commit), find_commit(commits, ancestor)};
    struct map_entry *entry = map_entry(commits->arena, &commits->answers, MAP_KEY(both));
    if (!entry->value) {
        enum containment *answer = entry->value = ARENA_NEW(commits->arena, enum containment, 1);
        if (walk(commits, both[0], both[1]))
            *answer = CONTAINS_YES;
        else
            *answer = are_gaps_before(commits, both[1]) ? CONTAINS_NO : CONTAINS_UNTOLD;
    }
    return *(enum containment *)entry->value;
}

bool commits_are_told_since(struct commits *commits, struct str commit, struct str other) {
    enum containment answer = commits_contain(commits, commit, other);
    if (answer != CONTAINS_YES)
        return answer == CONTAINS_NO;
    walk(commits, find_commit(commits, commit), NULL);
    return are_gaps_before(commits, find_commit(commits, other));
}
