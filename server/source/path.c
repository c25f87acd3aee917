#include "server/source/path.h"

#include "common/path.h"
#include "server/source/words.h"

#include <ctype.h>

struct str path_without_build_folder(struct str path) {
    size_t build = str_find_last(path, STR("_build/"));
    if (build != STR_NOWHERE && (build == 0 || path.ptr[build - 1] == '/')) {
        struct str rest = str_slice(path, build + STR("_build/").len, path.len);
        struct str skipped;
        if (str_eat(&rest, STR(".sandbox/")))
            str_next(&rest, '/', &skipped);
        if (str_next(&rest, '/', &skipped) && rest.len > 0) // dune's context, such as "default".
            path = rest;
    }
    str_eat(&path, STR("/workspace_root/"));
    while (str_eat(&path, STR("./")) || str_eat(&path, STR("../"))) {
    }
    return path;
}

struct str path_module(struct arena *arena, struct str path) {
    struct str stem = path_stem(path);
    return arena_format(arena, "%c%.*s", stem.len ? toupper(stem.ptr[0]) : '_',
                        STR_ARG(str_slice(stem, 1, stem.len)));
}

bool path_is_preprocessed(struct str path) {
    return str_ends(path, STR(".pp.ml"));
}

static bool has_folder(struct str path, const char *folders) {
    for (struct str name; str_next(&path, '/', &name);) {
        if (words_have(folders, name))
            return true;
    }
    return false;
}

bool path_is_installed(struct str path) {
    // Only folders count, and a relative path's first is the project's to name.
    struct str folders = str_slice(path, str_find(path, STR("/")), str_find_last(path, STR("/")));
    return str_starts(path, STR("_opam/")) ||
           (str_starts(path, STR("/")) && words_start("/usr/include/ /usr/lib/ /usr/local/include/ "
                                                      "/usr/local/lib/ /usr/bin/../ /nix/store/",
                                                      path)) ||
           has_folder(folders,
                      ".opam _opam .opam-switch .cargo .conan .conan2 vcpkg vcpkg_installed _deps");
}

bool path_looks_vendored(struct str path) {
    return has_folder(path, "duniverse vendor vendored third_party thirdparty");
}
