#include "client/capture/program.h"

#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "client/probe/protocol.h"
#include "common/path.h"

struct program_name program_name(struct arena *arena, struct str executable, struct str root) {
    struct dune_file built;
    if (!dune_locate(arena, executable, &built)) {
        // Outside the checkout, the folder is often a temporary one.
        struct str name = path_below(executable, root);
        return (struct program_name){
            arena_copy(arena, name.len > 0 ? name : str_after_last(executable, '/')),
            arena_copy(arena, executable)};
    }
    struct str project = path_below(path_parent(built.folder), root);
    if (project.len > 0 && str_ends(built.folder, STR("/_build")))
        built.name = arena_format(arena, "%.*s/%s", STR_ARG(project), built.name.ptr);
    return (struct program_name){built.name, built.path};
}

// Whole names only: a test may well be called ocaml_something.exe.
static bool is_toolchain(struct str executable) {
    static const char *const tools[] = {PROBE_COMPILERS, PROBE_OTHER_TOOLS};
    struct str name = str_after_last(executable, '/');
    if (!str_eat_end(&name, STR(".opt")))
        str_eat_end(&name, STR(".byte"));
    for (size_t i = 0; i < COUNT(tools); i++)
        if (str_equal(name, str_from(tools[i])))
            return true;
    // dune builds the packages of `dune pkg`, and its own tools, in a context called _private.
    return str_contains(executable, STR(PROBE_PPX_FOLDER)) ||
           (str_contains(executable, STR("/_private/")) &&
            (str_contains(executable, STR("/.pkg/")) ||
             str_contains(executable, STR("/.dev-tool/"))));
}

static bool is_source(struct str path) {
    static const char *const endings[] = {".ml", ".mli", ".mll", ".mly", ".c", ".h", ".inc"};
    for (size_t i = 0; i < COUNT(endings); i++)
        if (str_ends(path, str_from(endings[i])))
            return true;
    return false;
}

// On a TSan switch, all that opam has installed beside the compiler is instrumented.
static bool is_installed_in_switch(struct str executable) {
    struct str prefix = path_parent(executable);
    return str_eat_end(&prefix, STR("/bin")) && path_has(prefix, ".opam-switch");
}

enum role program_role(struct str executable, struct str output, bool has_plain_ocaml) {
    if (is_toolchain(executable))
        return ROLE_TOOLCHAIN;
    // discover.exe is the usual name of a dune-configurator script.
    bool is_generator = is_source(output) || str_ends(executable, STR("/discover.exe"));
    if (is_generator || has_plain_ocaml || is_installed_in_switch(executable))
        return ROLE_AUXILIARY;
    return ROLE_TEST;
}
