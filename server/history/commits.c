#include "server/history/commits.h"

#include "server/store/ancestry.h"

// The bound keeps a vast history from stalling an upload.
enum { WALK_MAX_COMMITS = 200000 };

struct commit {
    struct str id;
    VEC(struct commit *) parents;
    bool is_loaded;
    bool is_gap; // The known history breaks off here.
    // The last walk in which it was: reached from our commit; reached, with its parents still to
    // come; found in the history of their commit.
    uint64_t reached, open, marked;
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

static void reach(struct commits *commits, struct commit *commit) {
    if (commit->reached == commits->walk)
        return;
    commit->reached = commits->walk;
    if (commit->marked == commits->walk)
        return;
    commit->open = commits->walk;
    commits->open_count++;
    VEC_PUSH(commits->arena, &commits->ours, commit);
}

static void close_commit(struct commits *commits, struct commit *commit) {
    commits->open_count -= commit->open == commits->walk;
    commit->open = 0;
}

static void follow_ours(struct commits *commits, struct commit *commit) {
    if (commit->open != commits->walk)
        return;
    load_parents(commits, commit);
    if (!commit->is_gap)
        close_commit(commits, commit);
    VEC_EACH (parent, &commit->parents)
        reach(commits, *parent);
}

// Marks run through all that is loaded at once, and so catch up with our side.
static void follow_theirs(struct commits *commits, struct commit *start) {
    load_parents(commits, start);
    VEC_PUSH(commits->arena, &commits->to_mark, start);
    while (commits->to_mark.count > 0) {
        struct commit *commit = commits->to_mark.items[--commits->to_mark.count];
        close_commit(commits, commit);
        if (!commit->is_loaded)
            VEC_PUSH(commits->arena, &commits->theirs, commit);
        VEC_EACH (parent, &commit->parents) {
            if ((*parent)->marked != commits->walk)
                VEC_PUSH(commits->arena, &commits->to_mark, *parent);
            (*parent)->marked = commits->walk;
        }
    }
}

// Walks back from both by turns, and from ours never into their history, which cannot lead to their
// commit. True if that has covered all of our own history, with no gap in it. Either way,
// `theirs->reached` then tells whether it was met.
static bool walk(struct commits *commits, struct commit *ours, struct commit *theirs,
                 bool stops_at_theirs) {
    theirs->marked = ++commits->walk;
    commits->ours.count = commits->theirs.count = commits->open_count = 0;
    VEC_PUSH(commits->arena, &commits->theirs, theirs);
    reach(commits, ours);
    size_t our_next = 0, their_next = 0;
    while (commits->open_count > 0 && !(stops_at_theirs && theirs->reached == commits->walk)) {
        bool has_ours = our_next < commits->ours.count && our_next < WALK_MAX_COMMITS;
        bool has_theirs = their_next < commits->theirs.count && their_next < WALK_MAX_COMMITS;
        if (!has_ours && !has_theirs)
            break;
        if (has_ours)
            follow_ours(commits, commits->ours.items[our_next++]);
        if (has_theirs)
            follow_theirs(commits, commits->theirs.items[their_next++]);
    }
    return commits->open_count == 0;
}

enum containment commits_contain(struct commits *commits, struct str commit, struct str ancestor) {
    if (commit.len == 0 || ancestor.len == 0)
        return CONTAINS_UNTOLD;
    struct commit *both[] = {find_commit(commits, commit), find_commit(commits, ancestor)};
    struct map_entry *entry = map_entry(commits->arena, &commits->answers, MAP_KEY(both));
    if (!entry->value) {
        enum containment *answer = entry->value = ARENA_NEW(commits->arena, enum containment, 1);
        bool is_told = walk(commits, both[0], both[1], true);
        *answer = both[1]->reached == commits->walk ? CONTAINS_YES
                  : is_told                         ? CONTAINS_NO
                                                    : CONTAINS_UNTOLD;
    }
    return *(enum containment *)entry->value;
}

bool commits_are_told_since(struct commits *commits, struct str commit, struct str other) {
    enum containment answer = commits_contain(commits, commit, other);
    if (answer != CONTAINS_YES)
        return answer == CONTAINS_NO;
    return walk(commits, find_commit(commits, commit), find_commit(commits, other), false);
}
