#include "server/upload/checkout.h"

bool checkout_read(struct arena *arena, const struct upload *upload, struct checkout *checkout,
                   struct error *err) {
    struct tree *tree = ARENA_NEW(arena, struct tree, 1);
    *checkout = (struct checkout){
        .tree = upload->tree.len > 0 ? tree : NULL,
        .file = upload->has_baseline ? ARENA_NEW(arena, struct baseline_file, 1) : NULL,
    };
    return tree_parse(arena, upload->tree, tree, err) &&
           (!checkout->file || baseline_file_read(arena, upload->baseline, checkout->file, err));
}
