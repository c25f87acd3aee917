#include "common/data_folder.h"

#include "common/file.h"

#include <unistd.h>

// What a backup holds, as one may be restored into a checkout.
static bool holds_only_data(const str_vec *names) {
    VEC_EACH (name, names) {
        if (!str_equal(*name, STR("racebook.db")) && !str_equal(*name, STR("binaries")))
            return false;
    }
    return names->count != 1 || str_equal(names->items[0], STR("racebook.db"));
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
