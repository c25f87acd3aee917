#include "client/commands/own_tests.h"

#include "client/capture/inline_test.h"
#include "client/state.h"
#include "common/shell.h"
#include "common/test_label.h"

#include <sys/stat.h>

// A data folder that was copied from another checkout holds none of this one's.
static struct str state_name(struct session *session) {
    return arena_format(&session->arena, "tests in %s", session->context.home.ptr);
}

static recorded_test_vec load(struct session *session) {
    return recorded_tests_parse(&session->arena, state_read(session, state_name(session)));
}

void own_tests_save(struct session *session, const struct capture *capture) {
    if (capture->tests.reporting.count == 0)
        return;
    recorded_test_vec all = load(session), kept = {0};
    struct map renewed = {0};
    VEC_EACH (test, &capture->tests.reporting)
        map_add(&session->arena, &renewed, recorded_test_key(&session->arena, test));
    VEC_EACH (test, &all)
        if (!map_get(&renewed, recorded_test_key(&session->arena, test)))
            VEC_PUSH(&session->arena, &kept, *test);
    VEC_EACH (test, &capture->tests.reporting)
        VEC_PUSH(&session->arena, &kept, *test);
    state_write(session, state_name(session), recorded_tests_text(&session->arena, &kept));
}

static void add_once(struct arena *arena, recorded_test_vec *tests, struct recorded_test test) {
    VEC_EACH (other, tests)
        if (str_equal(other->command, test.command) && str_equal(other->name, test.name))
            return;
    VEC_PUSH(arena, tests, test);
}

// The very command if this checkout has it, and else the same case with its last seed here. Without
// a case, it could be any of the ways in which the program ran.
static bool pick_test(struct arena *arena, const recorded_test_vec *recorded, const json_t *wanted,
                      recorded_test_vec *picked) {
    bool is_frame = str_equal(json_get_str(wanted, "told_by"), STR("frame"));
    struct str name = is_frame ? STR("") : json_get_str(wanted, "case");
    recorded_test_vec alike = {0};
    VEC_EACH (test, recorded) {
        if (!str_equal(test->program, json_get_str(wanted, "program")) ||
            !str_equal(test->name, name))
            continue;
        if (str_equal(test->shown, json_get_str(wanted, "command"))) {
            add_once(arena, picked, *test);
            return true;
        }
        VEC_PUSH(arena, &alike, *test);
    }
    for (size_t i = name.len > 0 && alike.count > 0 ? alike.count - 1 : 0; i < alike.count; i++)
        add_once(arena, picked, alike.items[i]);
    return alike.count > 0;
}

// A fix often moves the inline tests of its file, and another might stand at the line now.
static void follow_inline_test(struct arena *arena, struct recorded_test *test) {
    struct str path = test->place, digits = str_after_last(path, ':');
    uint64_t line;
    if (!str_to_u64(digits, 10, &line))
        return;
    path.len -= digits.len + 1;
    // The name starts with the file's path below the workspace.
    struct str file = str_slice(test->name, 0, str_find(test->name, STR(":")));
    struct inline_sources sources = {.arena = arena, .root = path};
    struct test_case found;
    if (!str_eat_end(&sources.root, file) ||
        !inline_test_at(&sources, file, (uint32_t)line, &found) ||
        !str_equal(found.name, test->name) || !str_contains(test->name, STR(": ")))
        test->command = test->wider;
}

bool own_tests_pick(struct session *session, const json_t *race, struct own_tests *tests,
                    struct run *run, struct error *err) {
    struct arena *arena = &session->arena;
    recorded_test_vec recorded = load(session);
    *tests = (struct own_tests){0};
    size_t i;
    const json_t *test;
    json_array_foreach (json_object_get(race, "tests"), i, test) {
        if (!json_get_bool(test, "on_purpose") && !pick_test(arena, &recorded, test, &tests->all))
            VEC_PUSH(arena, &run->warnings,
                     arena_format(arena,
                                  "The race has also shown in %s. No run in this checkout has "
                                  "recorded that test, so it was left out.",
                                  test_label(arena, test).ptr));
    }
    VEC_EACH (picked, &tests->all)
        follow_inline_test(arena, picked);
    struct str id = json_get_str(race, "id");
    return tests->all.count > 0 ||
           error_set(err, ERR_INVALID,
                     "no run in this checkout has recorded a test that shows race %.*s other than "
                     "on purpose. Run the "
                     "tests with `racebook run` first, or name a command: racebook verify %.*s -- "
                     "COMMAND",
                     STR_ARG(id), STR_ARG(id));
}

char **own_tests_command(struct session *session, const struct own_tests *tests) {
    struct arena *arena = &session->arena;
    SCOPED(buffer_release) struct buffer script = {0};
    shell_add_option(&script, "cd", session->context.home);
    str_vec commands = {0};
    VEC_EACH (test, &tests->all)
        texts_add_once(arena, &commands, tests->is_widened ? test->wider : test->command);
    VEC_EACH (command, &commands) {
        terminal_print(&session->log, STYLE_FAINT, "racebook: running %s\n", command->ptr);
        buffer_format(&script, " && %s", command->ptr);
    }
    char **words = ARENA_NEW(arena, char *, 4);
    words[0] = "sh";
    words[1] = "-c";
    words[2] = (char *)arena_copy(arena, buffer_str(&script)).ptr;
    return words;
}

bool own_tests_widen(struct own_tests *tests) {
    bool has_wider = false;
    VEC_EACH (test, &tests->all)
        has_wider |= !tests->is_widened && !str_equal(test->command, test->wider);
    tests->is_widened = true;
    return has_wider;
}

// Alcotest cuts a description to the width of the terminal, which may differ from run to run.
static bool is_same_case(struct str a, struct str b) {
    bool is_a_cut = str_eat_end(&a, STR("...")), is_b_cut = str_eat_end(&b, STR("..."));
    return str_equal(a, b) || (is_a_cut && str_starts(b, a)) || (is_b_cut && str_starts(a, b));
}

void own_tests_check_cases(const struct own_tests *tests, const struct capture *capture,
                           struct diagnosis *diagnosis) {
    SCOPED(arena_release) struct arena scratch = {0};
    VEC_EACH (test, &tests->all) {
        struct str key = arena_format(&scratch, "%s\n%s", test->program.ptr, test->name.ptr);
        bool has_run = test->is_announced.len == 0;
        MAP_EACH (entry, &capture->tests.cases)
            has_run |= is_same_case(entry->key, key);
        if (!has_run)
            diagnosis_problem(diagnosis, "The case \"%s\" of %s did not run.", test->name.ptr,
                              test->program.ptr);
        else if (!capture_has_run(capture, test->program, capture->run->rounds))
            diagnosis_problem(diagnosis, "%s did not run.", test->program.ptr);
    }
}

static bool is_newer(const char *path, const char *than) {
    struct stat status, other;
    if (stat(path, &status) != 0 || stat(than, &other) != 0)
        return false;
    return status.st_mtim.tv_sec != other.st_mtim.tv_sec
               ? status.st_mtim.tv_sec > other.st_mtim.tv_sec
               : status.st_mtim.tv_nsec > other.st_mtim.tv_nsec;
}

static str_vec files_of(struct arena *arena, const json_t *race) {
    str_vec files = {0};
    size_t i, j;
    const json_t *item, *frame;
    json_array_foreach (json_object_get(race, "sites"), i, item)
        texts_add_once(arena, &files, json_get_str(item, "file"));
    json_array_foreach (json_object_get(json_object_get(race, "report"), "accesses"), i, item)
        json_array_foreach (json_object_get(item, "frames"), j, frame)
            if (str_equal(json_get_str(frame, "owner"), STR("project")))
                texts_add_once(arena, &files, json_get_str(frame, "file"));
    return files;
}

struct str own_tests_stale(struct session *session, const struct own_tests *tests,
                           const json_t *race) {
    struct arena *arena = &session->arena;
    str_vec files = files_of(arena, race);
    VEC_EACH (test, &tests->all) {
        VEC_EACH (file, &files) {
            struct str path = arena_format(arena, "%s/%s", session->context.home.ptr, file->ptr);
            if (test->file.len > 0 && file->len > 0 && is_newer(path.ptr, test->file.ptr))
                return arena_format(arena,
                                    "%s is older than %s, and racebook knows no way to build it. "
                                    "Build it first, or name a command that does.",
                                    test->program.ptr, file->ptr);
        }
    }
    return STR("");
}
