#include "server/symbolize_command/catalog.h"

#include "server/symbols/frames.h"

#include <ctype.h>
#include <stdio.h>

void catalog_release(struct catalog *catalog) {
    resolver_release(&catalog->resolver);
    arena_release(&catalog->arena);
    arena_release(&catalog->mappings.arena);
}

void catalog_warn(struct catalog *catalog, struct str subject, const char *text) {
    if (!map_add(&catalog->arena, &catalog->warned, subject))
        return;
    fputs("warning: ", stderr);
    for (size_t i = 0; i < subject.len; i++)
        fputc(iscntrl((unsigned char)subject.ptr[i]) ? '?' : subject.ptr[i], stderr);
    fprintf(stderr, ": %s\n", text);
}

static struct local_build *inspect(struct catalog *catalog, const char *path, struct error *err) {
    struct binary_facts facts;
    if (!resolver_inspect(catalog->resolver, &catalog->arena, path, &facts, err))
        return NULL;
    if (facts.problem.len > 0)
        catalog_warn(catalog, str_from(path), facts.problem.ptr);
    struct local_build *build = ARENA_NEW(&catalog->arena, struct local_build, 1);
    *build = (struct local_build){.files = {path, path},
                                  .build_id = facts.build_id,
                                  .detail = facts.detail,
                                  .has_code = facts.has_code};
    return build;
}

static void merge(struct local_build *build, const struct local_build *other) {
    if (other->detail > build->detail) {
        build->files.debug = other->files.debug;
        build->detail = other->detail;
    }
    if (other->has_code && !build->has_code) {
        build->files.code = other->files.code;
        build->has_code = true;
    }
}

static struct local_build *find_named(const struct catalog *catalog, struct str build_id) {
    VEC_EACH (build, &catalog->named)
        if (build_id.len > 0 && str_equal_fold((*build)->build_id, build_id))
            return *build;
    return NULL;
}

bool catalog_add(struct catalog *catalog, const char *path, struct error *err) {
    struct local_build *added = inspect(catalog, path, err);
    if (!added)
        return error_wrap(err, "%s", path);
    struct local_build *build = find_named(catalog, added->build_id);
    if (build) {
        merge(build, added);
    } else {
        build = added;
        VEC_PUSH(&catalog->arena, &catalog->named, build);
    }
    VEC_PUSH(&catalog->arena, &build->stems, module_stem(str_from(path)));
    return true;
}

// A log from another machine names files that are not here, which is no error.
static struct local_build *find_on_disk(struct catalog *catalog, struct str path) {
    if (!str_starts(path, STR("/")))
        return NULL;
    if (map_add(&catalog->arena, &catalog->on_disk, path)) {
        struct error ignored;
        struct local_build *build =
            inspect(catalog, arena_copy(&catalog->arena, path).ptr, &ignored);
        const struct local_build *named = build ? find_named(catalog, build->build_id) : NULL;
        if (named)
            merge(build, named);
        map_entry(&catalog->arena, &catalog->on_disk, path)->value = build;
    }
    return map_get(&catalog->on_disk, path);
}

bool build_has_name(const struct local_build *build, struct str module) {
    VEC_EACH (each, &build->stems)
        if (str_equal(*each, module_stem(module)))
            return true;
    return false;
}

local_build_vec catalog_candidates(struct catalog *catalog, struct arena *arena, struct str module,
                                   struct str build_id) {
    local_build_vec candidates = {0};
    struct local_build *same = find_named(catalog, build_id);
    if (same) {
        VEC_PUSH(arena, &candidates, same);
        return candidates;
    }
    VEC_EACH (build, &catalog->named) {
        // An executable may have been renamed; a library is always loaded by its name.
        bool is_renamed = catalog->named.count == 1 && !str_contains(module, STR(".so"));
        if (build_id.len > 0 && build_has_name(*build, module))
            catalog_warn(catalog, module, "the binary of that name has another build id");
        else if (build_id.len == 0 && (is_renamed || build_has_name(*build, module)))
            VEC_PUSH(arena, &candidates, *build);
    }
    struct local_build *on_disk = find_on_disk(catalog, module);
    if (on_disk && (build_id.len == 0 || str_equal_fold(on_disk->build_id, build_id)))
        VEC_PUSH(arena, &candidates, on_disk);
    return candidates;
}

const struct local_build *catalog_named_for(struct catalog *catalog, struct str module) {
    const struct local_build *on_disk = catalog->named.count ? find_on_disk(catalog, module) : NULL;
    if (on_disk && find_named(catalog, on_disk->build_id))
        return on_disk;
    VEC_EACH (build, &catalog->named) {
        if (!build_has_name(*build, module))
            continue;
        if (!on_disk || on_disk->build_id.len == 0)
            return *build;
        catalog_warn(catalog, module, "the binary of that name has another build id");
    }
    return NULL;
}
