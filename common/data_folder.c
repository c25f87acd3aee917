#include "common/data_folder.h"

#include "common/file.h"

#include <unistd.h>

static bool is_data(struct str name) {
    static const char *const names[] = {"binaries",   "clients.lock", "outbox", "server.lock",
                                        "server.log", "server.sock",  "state",  "tmp"};
    for (size_t i = 0; i < COUNT(names); i++) {
        if (str_equal(name, str_from(names[i])))
            return true;
    }
    return str_starts(name, STR("racebook.db"));
}

// A backup has no .gitignore, and a copy may have lost it.
static bool holds_only_data(const str_vec *names) {
    bool is_ours = names->count == 0;
    VEC_EACH (name, names) {
        if (!is_data(*name))
            return false;
        is_ours |= str_equal(*name, STR("racebook.db")) || str_equal(*name, STR("state"));
    }
    return is_ours;
}

bool data_folder_create(const char *folder, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    const char *ignore_path = arena_format(&arena, "%s/.gitignore", folder).ptr;
    if (access(ignore_path, F_OK) == 0)
        return true;
    str_vec names = {0};
    return folder_create(folder, 0700, err) && folder_list(&arena, folder, &names, err) &&
           (!holds_only_data(&names) || file_replace(ignore_path, STR("*\n"), 0644, err));
}

bool data_folder_create_state(const char *folder, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    return data_folder_create(folder, err) &&
           folder_create(arena_format(&arena, "%s/state", folder).ptr, 0700, err);
}
