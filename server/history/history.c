#include "server/history/history.h"

#include "server/store/stored_code.h"

struct history history_open(struct db *db, int64_t project, struct str base, struct code *code) {
    return (struct history){
        .db = db,
        .arena = code->arena,
        .project = project,
        .code = code,
        .tip = run_code_of(db, code->arena, baseline_tip(db, project, base)),
        .commits = {.db = db, .arena = code->arena, .project = project},
    };
}

enum containment history_contains(struct history *history, struct str commit, struct str ancestor) {
    return commits_contain(&history->commits, commit, ancestor);
}

struct code *history_code(struct history *history, int64_t tree) {
    if (tree && tree == history->code->tree_id)
        return history->code;
    struct map_entry *entry = map_entry(history->arena, &history->codes, MAP_KEY(tree));
    if (!entry->value) {
        const struct tree *files = code_tree(history->code, tree);
        struct code *code = entry->value = ARENA_NEW(history->arena, struct code, 1);
        *code = code_open(history->arena, history->db, history->project, files, files ? tree : 0);
    }
    return entry->value;
}

struct region site_region(const struct site *site) {
    return (struct region){site->location.path, site->anchor.definition};
}
