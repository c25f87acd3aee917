#include "server/upload/checkout.h"

bool checkout_read(struct arena *arena, const struct upload *upload, struct checkout *checkout,
                   struct error *err) {
    *checkout = (struct checkout){
        .tree = upload->tree.parsed,
        .file = upload->has_baseline ? ARENA_NEW(arena, struct baseline_file, 1) : NULL,
    };
    return !checkout->file || baseline_file_read(arena, upload->baseline, checkout->file, err);
}
