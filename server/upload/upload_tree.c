#include "server/upload/upload_tree.h"

#include "server/source/tree_changes.h"
#include "server/store/content.h"
#include "server/store/runs.h"
#include "server/store/trees.h"

bool upload_tree_read(struct arena *arena, struct str text, struct str root,
                      struct upload_tree *tree, struct error *err) {
    if (text.len == 0)
        return true;
    tree->text = tree_split(arena, text);
    tree->text.top = tree_text_with_root(arena, tree->text.top, root);
    tree->parsed = ARENA_NEW(arena, struct tree, 1);
    if (!tree_parse(arena, tree->text.top, tree->parsed, err))
        return false;
    tree_add_reader(tree->parsed, &tree->text.parts);
    return true;
}

struct checker {
    struct arena *arena; // The upload's.
    struct upload_tree *tree;
    str_vec *lacking;
};

// `trusted` is what a complete tree has at the same place, or NULL.
static bool check_parts(const struct checker *checker, const struct tree *tree,
                        const struct tree *trusted, struct error *err) {
    struct arena *arena = checker->arena;
    for (size_t slot = 0; tree->parts && slot < TREE_SLOTS; slot++) {
        const struct tree_part *part = &tree->parts[slot];
        if (part->hash.len == 0 || tree_shares_part(tree, trusted, slot) ||
            map_get(&checker->tree->checked, part->prefix))
            continue;
        SCOPED(arena_release) struct arena scratch = {0};
        const struct tree *read = tree_read_part(tree, slot, &scratch, err);
        if (!read && (err->kind != ERR_NOT_FOUND || map_get(&checker->tree->asked, part->hash)))
            return false;
        if (!read) {
            VEC_PUSH(arena, checker->lacking, arena_copy(arena, part->hash));
            continue;
        }
        size_t lacking_count = checker->lacking->count;
        bool goes_on = read->parts && trusted && trusted->parts;
        if (!check_parts(checker, read, goes_on ? tree_part(trusted, slot, &scratch) : NULL, err))
            return false;
        if (checker->lacking->count == lacking_count) {
            const char *hash = arena_copy(arena, part->hash).ptr;
            map_entry(arena, &checker->tree->checked, part->prefix)->value = (void *)hash;
        }
    }
    return true;
}

bool upload_tree_check(struct upload_tree *tree, struct db *db, int64_t project, str_vec *lacking,
                       struct error *err) {
    if (tree->is_complete || !tree->parsed || !tree->parsed->parts)
        return true;
    SCOPED(arena_release) struct arena scratch = {0};
    int64_t id = tree->trusted ? tree->trusted : run_tree(db, run_last(db, project, STR("")));
    const struct tree *trusted = tree_load(db, &scratch, project, id);
    if (trusted)
        tree->trusted = id;
    tree_read_through(tree->parsed, db, project);
    const struct checker checker = {tree->parsed->arena, tree, lacking};
    bool is_sound = check_parts(&checker, tree->parsed, trusted, err);
    if (!db_check(db, err) || !is_sound)
        return false;
    VEC_EACH (hash, lacking)
        map_add(checker.arena, &tree->asked, *hash);
    tree->is_complete = lacking->count == 0;
    return true;
}

int64_t upload_tree_store(const struct upload_tree *tree, struct db *db, int64_t project) {
    if (!tree->parsed)
        return 0;
    bool is_whole = !tree->trusted || content_exists(db, tree->trusted);
    MAP_EACH (entry, &tree->checked) {
        const struct str *text = map_get(&tree->text.parts, str_from(entry->value));
        is_whole &= (text ? content_put(db, project, *text)
                          : content_find(db, project, str_from(entry->value))) != 0;
    }
    // The client starts over after this answer.
    if (!is_whole)
        db_fail(db, &(struct error){ERR_NOT_FOUND,
                                    "retention has just taken a part of this "
                                    "upload's list of files; send it again"});
    return content_put(db, project, tree->text.top);
}
