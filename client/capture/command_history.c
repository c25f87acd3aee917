#include "client/capture/command_history.h"

#include "client/capture/build_id.h"
#include "client/capture/paths.h"
#include "common/buffer.h"

#include <sys/stat.h>

// Empty if the file is gone.
static struct str version_of(struct arena *arena, struct str file) {
    struct str build_id = build_id_of_file(arena, file.ptr);
    struct stat status;
    if (build_id.len > 0 || stat(file.ptr, &status) != 0)
        return build_id;
    return arena_format(arena, "%jd bytes at %jd.%09ld", (intmax_t)status.st_size,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Paths are any bytes but NUL, so that is what parts the fields.
static void add_entry(struct buffer *out, const char *type, struct str path, struct str name,
                      struct str version) {
    const struct str fields[] = {str_from(type), path, name, version};
    for (size_t i = 0; i < COUNT(fields); i++) {
        buffer_add(out, fields[i]);
        buffer_add_char(out, '\0');
    }
}

struct command_history command_history_parse(struct capture *capture, struct str text) {
    struct arena *arena = capture->arena;
    struct command_history history = {0};
    struct str type, path, name, version;
    while (str_next(&text, '\0', &type) && str_next(&text, '\0', &path) &&
           str_next(&text, '\0', &name) && str_next(&text, '\0', &version)) {
        struct program_name program = {arena_copy(arena, name), arena_copy(arena, path)};
        if (str_equal(type, STR("failed")))
            VEC_PUSH(arena, &history.failed,
                     (struct failed_program){program, arena_copy(arena, version)});
        else if (str_equal(type, STR("folder")))
            texts_add_once(arena, &capture->dune_folders, path);
    }
    return history;
}

void command_history_check(struct command_history *history, struct capture *capture) {
    struct run *run = capture->run;
    struct diagnosis diagnosis = capture_diagnosis(capture);
    size_t kept = 0;
    VEC_EACH (failed, &history->failed) {
        const struct program_name *program = &failed->program;
        if (capture_has_run(capture, program->name, 1) ||
            !str_equal(version_of(capture->arena, program->file), failed->version))
            continue;
        history->failed.items[kept++] = *failed;
        // A command that failed has a better reason for stopping early.
        if (run->exit_status == 0)
            diagnosis_problem(&diagnosis,
                              "%s failed the gate last time, is unchanged, and did not run.\n"
                              "The build tool probably remembers it as passed: with dune, use "
                              "--fresh. If it is no longer a test, delete %s.",
                              program->name.ptr, program->file.ptr);
    }
    history->failed.count = kept;
}

void command_history_add_outcome(struct command_history *history, const struct capture *capture,
                                 const str_vec *failed_names) {
    MAP_EACH (entry, &capture->programs) {
        const struct captured_program *ran = entry->value;
        // The server names every program that has ever shown a race that fails this run.
        bool has_failed =
            ran->has_reports && (!failed_names || texts_contain(failed_names, ran->program.name));
        if (!has_failed)
            continue;
        struct str version =
            ran->build_id.len > 0 ? ran->build_id : version_of(capture->arena, ran->program.file);
        if (version.len > 0)
            VEC_PUSH(capture->arena, &history->failed,
                     (struct failed_program){ran->program, version});
    }
}

struct str command_history_text(const struct command_history *history,
                                const struct capture *capture) {
    SCOPED(buffer_release) struct buffer out = {0};
    VEC_EACH (failed, &history->failed)
        add_entry(&out, "failed", failed->program.file, failed->program.name, failed->version);
    VEC_EACH (folder, &capture->dune_folders)
        if (path_has(*folder, "."))
            add_entry(&out, "folder", *folder, STR(""), STR(""));
    return arena_copy(capture->arena, buffer_str(&out));
}
