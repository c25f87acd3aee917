#include "client/capture/test_command.h"

#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "client/capture/test_arguments.h"
#include "common/path.h"
#include "common/shell.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// The starts of the variables that a command sets again.
static const char *const repeated[] = {PROBE_TEST_VARIABLES, NULL};

// Relative to `folder` if it is within that.
static struct str seen_from(struct str folder, struct str path) {
    struct str below = path_below(path, folder);
    return str_equal(path, folder) ? STR(".") : below.len > 0 ? below : path;
}

// Where the program ran, outside any sandbox.
static struct str folder_of(const struct test_origin *origin) {
    struct str folder = origin->process->working_folder;
    struct dune_file file;
    return dune_locate(origin->arena, arena_format(origin->arena, "%s/x", folder.ptr), &file)
               ? arena_copy(origin->arena, path_parent(file.path))
               : folder;
}

static void add_launcher(struct buffer *out, const struct test_origin *origin) {
    struct dune_command dune = dune_command_read(origin->run_command);
    for (size_t i = 0; i < dune.launcher_count; i++)
        shell_add_word(out, str_from(dune.words[i]));
}

// Repeats each `option VALUE` and `option=VALUE` of the run's command.
static void add_run_option(struct buffer *out, const struct test_origin *origin, const char *option,
                           bool has_value) {
    for (char *const *word = origin->run_command; *word; word++) {
        struct str rest = str_from(*word);
        if (!str_eat(&rest, str_from(option)) || (rest.len > 0 && rest.ptr[0] != '='))
            continue;
        shell_add_word(out, str_from(*word));
        if (has_value && rest.len == 0 && word[1])
            shell_add_word(out, str_from(word[1]));
    }
}

// All but its target.
static void add_dune_build(struct buffer *out, const struct test_origin *origin,
                           struct str build_folder, bool names_folder) {
    struct str workspace = launch_variable(origin->launch, "DUNE_SOURCEROOT=");
    workspace = workspace.len > 0 ? workspace : path_parent(build_folder);
    add_launcher(out, origin);
    shell_add_word(out, STR("dune"));
    shell_add_word(out, STR("build"));
    if (!str_equal(workspace, origin->root))
        shell_add_option(out, "--root", seen_from(origin->root, workspace));
    if (names_folder && !str_equal(path_below(build_folder, workspace), STR(DUNE_BUILD_NAME)))
        shell_add_option(out, "--build-dir", build_folder);
    if (!dune_command_read(origin->run_command).is_dune)
        return;
    add_run_option(out, origin, "--release", false);
    static const char *const options[] = {"--profile", "--workspace", "-p"};
    for (size_t i = 0; i < COUNT(options); i++)
        add_run_option(out, origin, options[i], true);
}

static bool starts_with_any(struct str text, const char *const *starts) {
    while (*starts && !str_starts(text, str_from(*starts)))
        starts++;
    return *starts;
}

static void add_variable(struct buffer *out, struct str name, struct str value) {
    SCOPED(buffer_release) struct buffer quoted = {0};
    shell_add_word(&quoted, value);
    buffer_format(out, "%s%.*s=%s", out->len > 0 ? " " : "", STR_ARG(name), quoted.ptr);
}

static bool is_variable_name(struct str name) {
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] != '_' && (name.ptr[i] < 'A' || name.ptr[i] > 'Z'))
            return false;
    return true;
}

static void add_variables(struct buffer *out, const struct test_origin *origin,
                          const struct test *picked) {
    static const char *const picking[] = {"GTEST_FILTER=", "GTEST_SHARD_",
                                          "GTEST_TOTAL_SHARDS=", "GTEST_OUTPUT=", NULL};
    bool has_seed = picked->seed.len > 0 && picked->seed_told_by == TOLD_BY_ALCOTEST;
    VEC_EACH (variable, &origin->launch->variables) {
        struct str value = *variable, name;
        if (starts_with_any(value, repeated) &&
            !(picked->cases.count > 0 && starts_with_any(value, picking)) &&
            !(has_seed && str_starts(value, STR("QCHECK_SEED="))) && str_next(&value, '=', &name) &&
            is_variable_name(name))
            add_variable(out, name, value);
    }
    if (has_seed)
        add_variable(out, STR("QCHECK_SEED"), picked->seed);
}

static struct str run_directly(const struct test_origin *origin, const struct test *picked,
                               enum command_use use) {
    struct arena *arena = origin->arena;
    struct str folder = folder_of(origin), file = seen_from(folder, origin->process->program.file);
    SCOPED(buffer_release) struct buffer out = {0}, words = {0};
    add_variables(&words, origin, picked);
    add_launcher(&words, origin);
    struct str below_root = path_below(file, origin->root), up = path_below(folder, origin->root);
    if (below_root.len > 0 && up.len > 0) {
        file = below_root;
        for (struct str part; str_next(&up, '/', &part);)
            file = arena_format(arena, "../%.*s", STR_ARG(file));
    } else if (!str_starts(file, STR("/"))) {
        file = arena_format(arena, "./%.*s", STR_ARG(file));
    }
    shell_add_word(&words, file);
    const str_vec *all = &origin->launch->arguments;
    str_vec arguments = test_arguments(arena, (str_vec){all->items + 1, all->count - 1, 0}, picked);
    VEC_EACH (argument, &arguments)
        shell_add_word(&words, *argument);
    // Otherwise Alcotest hides the report in a file.
    if (use == COMMAND_TO_SHOW && picked->told_by == TOLD_BY_ALCOTEST &&
        !texts_contain(&arguments, STR("-v")) && !texts_contain(&arguments, STR("--verbose")))
        shell_add_word(&words, STR("--verbose"));
    if (str_equal(folder, origin->root))
        return arena_copy(arena, buffer_str(&words));
    shell_add_option(&out, "cd", seen_from(origin->root, folder));
    return arena_format(arena, "(%s && %s)", out.ptr, words.ptr);
}

static bool has_googletest_filter(const struct launch *launch, struct str other_than) {
    VEC_EACH (argument, &launch->arguments) {
        struct str filter = *argument;
        if (str_eat(&filter, STR("--gtest_filter=")) && !str_equal(filter, other_than))
            return true;
    }
    return launch_variable(launch, "GTEST_FILTER=").len > 0;
}

// ctest gives the test its variables and fixtures, but takes no arguments for it.
static bool suits_ctest(const struct test_origin *origin, const struct test *picked) {
    if (origin->runner.test.told_by != TOLD_BY_CTEST)
        return false;
    if (picked->told_by != TOLD_BY_GOOGLETEST || picked->cases.count == 0)
        return picked->seed.len == 0 &&
               (picked->cases.count == 0 || picked->told_by == TOLD_BY_CTEST);
    return !has_googletest_filter(origin->launch, test_case_name(picked));
}

static struct str run_by_ctest(const struct test_origin *origin, const struct test *picked) {
    SCOPED(buffer_release) struct buffer out = {0}, names = {0}, filter = {0};
    VEC_EACH (each, &picked->cases)
        buffer_format(&filter, "%s%s", filter.len > 0 ? ":" : "", each->name.ptr);
    if (picked->told_by == TOLD_BY_GOOGLETEST && filter.len > 0 &&
        !has_googletest_filter(origin->launch, STR("")))
        add_variable(&out, STR("GTEST_FILTER"), buffer_str(&filter));
    VEC_EACH (each, &origin->runner.test.cases)
        buffer_format(&names, "%s%s", names.len > 0 ? "|" : "",
                      test_pattern(origin->arena, each->name, false).ptr);
    add_launcher(&out, origin);
    shell_add_word(&out, STR("ctest"));
    shell_add_option(&out, "--test-dir", seen_from(origin->root, origin->runner.folder));
    if (str_equal(str_after_last(str_from(origin->run_command[0]), '/'), STR("ctest")))
        add_run_option(&out, origin, "-C", true);
    shell_add_option(&out, "-R", buffer_str(&names));
    shell_add_word(&out, STR("--output-on-failure"));
    return arena_copy(origin->arena, buffer_str(&out));
}

// dune remembers a cram test that passed under racebook, and --force does not run it again.
static struct str run_by_cram(const struct test_origin *origin, enum command_use use) {
    SCOPED(buffer_release) struct buffer out = {0};
    add_dune_build(&out, origin, origin->runner.folder, use != COMMAND_TO_SHOW);
    if (use == COMMAND_TO_SHOW)
        buffer_add(&out, STR(" --build-dir \"$(mktemp -d)\""));
    VEC_EACH (each, &origin->runner.test.cases) {
        struct str alias = each->name;
        str_eat_end(&alias, STR(".t"));
        shell_add_word(&out, arena_format(origin->arena, "@@%.*s", STR_ARG(alias)));
    }
    return arena_copy(origin->arena, buffer_str(&out));
}

// Empty if racebook knows no way to build the program.
static struct str build_command(const struct test_origin *origin) {
    SCOPED(buffer_release) struct buffer out = {0};
    struct dune_file built;
    if (dune_locate(origin->arena, origin->process->executable, &built)) {
        add_dune_build(&out, origin, built.folder, true);
        shell_add_word(&out, arena_format(origin->arena, "./%s", built.name.ptr));
    } else if (origin->runner.test.told_by == TOLD_BY_CTEST &&
               path_has(origin->runner.folder, "CMakeCache.txt")) {
        shell_add_word(&out, STR("cmake"));
        shell_add_option(&out, "--build", seen_from(origin->root, origin->runner.folder));
    }
    return arena_copy(origin->arena, buffer_str(&out));
}

bool test_command_builds(const struct test_origin *origin) {
    return origin->runner.test.told_by == TOLD_BY_CRAM || build_command(origin).len > 0;
}

static bool can_run_directly(const struct test_origin *origin) {
    return origin->launch->arguments.count > 0 &&
           access(origin->process->program.file.ptr, X_OK) == 0 &&
           access(folder_of(origin).ptr, X_OK) == 0;
}

struct str test_command_of_run(const struct test_origin *origin) {
    SCOPED(buffer_release) struct buffer out = {0}, words = {0};
    for (char *const *word = origin->run_command; *word; word++)
        shell_add_word(&words, str_from(*word));
    struct str folder = path_resolve(origin->arena, ".");
    if (str_equal(folder, origin->root))
        return arena_copy(origin->arena, buffer_str(&words));
    shell_add_option(&out, "cd", seen_from(origin->root, folder));
    return arena_format(origin->arena, "(%s && %s)", out.ptr, words.ptr);
}

struct str test_command(const struct test_origin *origin, const struct test *picked,
                        enum command_use use) {
    if (origin->runner.test.told_by == TOLD_BY_CRAM)
        return run_by_cram(origin, use);
    bool is_by_ctest = suits_ctest(origin, picked);
    if (!is_by_ctest && !can_run_directly(origin))
        return test_command_of_run(origin);
    struct str build = use == COMMAND_TO_REPEAT ? STR("") : build_command(origin);
    struct str run = is_by_ctest ? run_by_ctest(origin, picked) : run_directly(origin, picked, use);
    return build.len > 0 ? arena_format(origin->arena, "%s && %s", build.ptr, run.ptr) : run;
}

// Set by racebook, shells and build tools, or repeated by the command.
static bool is_accounted_for(struct str variable) {
    static const char *const starts[] = {
        "TSAN_OPTIONS",
        "ASAN_OPTIONS",
        "LD_PRELOAD",
        "DUNE_",
        "INSIDE_DUNE",
        "BUILD_PATH_PREFIX_MAP",
        "OCAML",
        "CAML_",
        "OPAM",
        "MANPATH",
        "PKG_CONFIG_PATH",
        "TMPDIR",
        "CLICOLOR",
        "MAKE",
        "MFLAGS",
        "CTEST_",
        "DART_",
        "PWD",
        "OLDPWD",
        "SHLVL",
        NULL,
    };
    return starts_with_any(variable, repeated) || starts_with_any(variable, starts) ||
           str_equal(variable, STR("_")) || getenv(variable.ptr);
}

bool test_command_is_faithful(const struct test_origin *origin, const struct test *picked) {
    const struct launch *launch = origin->launch;
    if (origin->runner.test.told_by == TOLD_BY_CRAM || suits_ctest(origin, picked))
        return true;
    char input[PATH_MAX];
    ssize_t length = readlink("/proc/self/fd/0", input, sizeof input);
    bool is_faithful =
        can_run_directly(origin) &&
        (launch->input.len == 0 || str_equal(launch->input, STR("/dev/null")) ||
         (length > 0 && str_equal(launch->input, (struct str){input, (size_t)length})));
    VEC_EACH (variable, &launch->variables)
        is_faithful &= is_accounted_for(*variable);
    VEC_EACH (argument, &launch->arguments)
        is_faithful &=
            argument == launch->arguments.items || !str_contains(*argument, STR("/.sandbox/"));
    return is_faithful;
}
