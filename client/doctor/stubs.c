// The check for C stubs without instrumentation. dune gives them the flags of bytecode, which has
// no -fsanitize=thread even on a TSan switch, and races in them then go unseen.
#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "client/doctor/checks.h"
#include "common/file.h"
#include "common/limits.h"
#include "common/path.h"

enum { DEPTH_MAX = 16, OBJECT_MAX_BYTES = 8 << 20 };

struct search {
    struct str root;
    size_t with_stubs;
    struct buffer lacking; // The dune files whose stubs are not instrumented.
};

static bool file_contains(struct str path, size_t max_bytes, struct str needle) {
    SCOPED(arena_release) struct arena arena = {0};
    struct str bytes;
    struct error unreadable;
    return file_read(&arena, path.ptr, max_bytes, &bytes, &unreadable) &&
           str_contains(bytes, needle);
}

static struct str read_without_comments(struct arena *arena, struct str folder, const char *name) {
    struct str text = {0}, code;
    struct error unreadable;
    SCOPED(buffer_release) struct buffer out = {0};
    if (file_read(arena, arena_format(arena, "%s/%s", folder.ptr, name).ptr, SOURCE_MAX_BYTES,
                  &text, &unreadable))
        for (struct str line; str_next(&text, '\n', &line);)
            if (str_next(&line, ';', &code))
                buffer_format(&out, "%.*s\n", STR_ARG(code));
    return arena_copy(arena, buffer_str(&out));
}

// False unless there are objects, and all call TSan.
static bool are_objects_instrumented(struct arena *arena, struct str built) {
    SCOPED(dir_release) DIR *dir = opendir(built.ptr);
    bool has_objects = false;
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        if (!str_ends(str_from(entry->d_name), STR(".o")))
            continue;
        has_objects = true;
        if (!file_contains(arena_format(arena, "%s/%s", built.ptr, entry->d_name), OBJECT_MAX_BYTES,
                           STR("__tsan_")))
            return false;
    }
    return has_objects;
}

// For flags that a rule computes. A workspace may have any contexts, and TSan in only one.
static bool has_instrumented_objects(struct arena *arena, struct str root, struct str folder) {
    struct str build = arena_format(arena, "%s/" DUNE_BUILD_NAME, root.ptr);
    str_vec contexts = {0};
    struct error unbuilt;
    if (!folder_list(arena, build.ptr, &contexts, &unbuilt))
        return false;
    VEC_EACH (context, &contexts)
        if (are_objects_instrumented(arena,
                                     arena_format(arena, "%s/%s/%.*s", build.ptr, context->ptr,
                                                  STR_ARG(path_below(folder, root)))))
            return true;
    return false;
}

// `has_flag`: an env stanza above gives it.
static void search_folder(struct search *search, struct str folder, bool has_flag, int depth) {
    SCOPED(arena_release) struct arena arena = {0};
    struct str dune = read_without_comments(&arena, folder, "dune");
    bool names_flag = str_contains(dune, STR("-fsanitize=thread"));
    has_flag |= (names_flag && str_contains(dune, STR("(env"))) ||
                str_contains(read_without_comments(&arena, folder, "dune-workspace"),
                             STR("-fsanitize=thread"));
    if (str_contains(dune, STR("(foreign_stubs")) || str_contains(dune, STR("(foreign_library")) ||
        str_contains(dune, STR("(c_names"))) {
        search->with_stubs++;
        struct str path = path_below(arena_format(&arena, "%s/dune", folder.ptr), search->root);
        if (!has_flag && !names_flag && !has_instrumented_objects(&arena, search->root, folder))
            buffer_format(&search->lacking, "%s%.*s", search->lacking.len > 0 ? ", " : "",
                          STR_ARG(path));
    }
    SCOPED(dir_release) DIR *dir = depth > 0 ? opendir(folder.ptr) : NULL;
    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (entry->d_name[0] != '.' && entry->d_name[0] != '_' && dir_entry_is_folder(dir, entry))
            search_folder(search, arena_format(&arena, "%s/%s", folder.ptr, entry->d_name),
                          has_flag, depth - 1);
}

void check_stubs(struct doctor *doctor) {
    struct search search = {.root = doctor->root};
    // Outside a project, the working folder may be a whole home.
    if (doctor->session->context.root.len > 0 || path_has(doctor->root, "dune-project"))
        search_folder(&search, doctor->root, false, DEPTH_MAX);
    if (search.with_stubs == 0)
        doctor_add_result(doctor, "stubs", HEALTH_SKIPPED, NULL, "no dune file has C stubs");
    else if (search.lacking.len == 0)
        doctor_add_result(doctor, "stubs", HEALTH_OK, NULL, "the C stubs are instrumented");
    else
        doctor_add_result(
            doctor, "stubs", HEALTH_FAILED,
            "Add (flags (:standard -fsanitize=thread)) to their foreign_stubs, or, for one "
            "profile,\n(env (tsan (c_flags (:standard -fsanitize=thread)))) to the root's "
            "dune file.",
            "races in the C stubs of %s would go unseen: they are not instrumented",
            search.lacking.ptr);
    buffer_release(&search.lacking);
}
