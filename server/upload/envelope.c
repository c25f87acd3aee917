#include "server/upload/envelope.h"

#include "common/digest.h"
#include "common/json_fields.h"
#include "common/label.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/url.h"

#include <limits.h>

enum {
    LAST_FORMAT = 2, // It differs from 1 only in that its tree may be in parts.
    TEXT_MAX_BYTES = 8 << 10,
    ANCESTORS_MAX = 2000,
    ROUNDS_MAX = 100000,
};

static bool is_absent(const json_t *value) {
    return !value || json_is_null(value);
}

static bool read_text(struct arena *arena, const json_t *value, const char *name, struct str *text,
                      struct error *err) {
    if (!is_absent(value) && !json_is_string(value))
        return error_set(err, ERR_INVALID, "%s must be a text", name);
    *text = arena_copy(arena, json_str(value));
    return true;
}

static bool read_label(struct arena *arena, const json_t *value, const char *name,
                       struct str *label, struct error *err) {
    return read_text(arena, value, name, label, err) && label_check(name, *label, err);
}

// What only informs a person is cut to size: it is no reason to lose a run.
static bool read_remark(struct arena *arena, const json_t *value, const char *name,
                        struct str *text, struct error *err) {
    if (!read_text(arena, value, name, text, err))
        return false;
    if (text->len > TEXT_MAX_BYTES)
        *text = arena_copy(arena, text_cut(*text, TEXT_MAX_BYTES));
    return true;
}

// Pages link to it, so any other scheme could run code there.
static bool read_url(struct arena *arena, const json_t *value, const char *name, struct str *url,
                     struct error *err) {
    if (!read_text(arena, value, name, url, err))
        return false;
    if (url->len > TEXT_MAX_BYTES || !url_read(*url, &(struct url){0}))
        *url = STR("");
    return true;
}

static bool check_array(const json_t *value, const char *name, struct error *err) {
    return is_absent(value) || json_is_array(value) ||
           error_set(err, ERR_INVALID, "%s must be an array", name);
}

typedef bool text_reader(struct arena *arena, const json_t *value, const char *name,
                         struct str *text, struct error *err);

static bool read_list(struct arena *arena, const json_t *array, const char *name, text_reader *read,
                      str_vec *texts, struct error *err) {
    if (!check_array(array, name, err))
        return false;
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct str text;
        if (!read(arena, json_array_get(array, i), name, &text, err))
            return false;
        VEC_PUSH(arena, texts, text);
    }
    return true;
}

bool envelope_read_number(const json_t *object, const char *name, int64_t max, int64_t *number,
                          struct error *err) {
    const json_t *value = json_object_get(object, name);
    if (is_absent(value))
        return true;
    *number = json_integer_value(value);
    return (json_is_integer(value) && *number >= 0 && *number <= max) ||
           error_set(err, ERR_INVALID, "%s must be a whole number from 0 to %lld", name,
                     (long long)max);
}

static bool read_texts(struct arena *arena, const json_t *document, struct envelope *envelope,
                       struct error *err) {
    const struct {
        const char *name;
        struct str *text;
        text_reader *read;
    } fields[] = {
        {"key", &envelope->key, read_label},
        {"suite", &envelope->suite, read_label},
        {"branch", &envelope->branch, read_label},
        {"commit", &envelope->commit, read_label},
        {"previous_commit", &envelope->previous_commit, read_label},
        {"base", &envelope->base, read_label},
        {"job_url", &envelope->job_url, read_url},
        {"repository_url", &envelope->repository_url, read_url},
        {"command", &envelope->command, read_remark},
        {"root", &envelope->root, read_remark},
    };
    for (size_t i = 0; i < COUNT(fields); i++) {
        const json_t *value = json_object_get(document, fields[i].name);
        if (!fields[i].read(arena, value, fields[i].name, fields[i].text, err))
            return false;
    }
    return envelope->key.len == 0 || digest_is_valid(envelope->key) ||
           error_set(err, ERR_INVALID, "key must be %d hex digits in lower case", DIGEST_HEX_LEN);
}

static bool read_flags(const json_t *document, struct envelope *envelope, struct error *err) {
    const struct {
        const char *name;
        bool *flag;
    } fields[] = {
        {"pull_request", &envelope->is_pull_request}, {"merge_queue", &envelope->is_merge_queue},
        {"modified", &envelope->is_modified},         {"captured", &envelope->is_captured},
        {"allow_empty", &envelope->allow_empty},      {"no_source", &envelope->no_source},
        {"no_binaries", &envelope->no_binaries},      {"provoked", &envelope->is_provoked},
    };
    for (size_t i = 0; i < COUNT(fields); i++) {
        const json_t *value = json_object_get(document, fields[i].name);
        if (!is_absent(value) && !json_is_boolean(value))
            return error_set(err, ERR_INVALID, "%s must be true or false", fields[i].name);
        *fields[i].flag = json_is_true(value);
    }
    return true;
}

static bool read_ancestors(struct arena *arena, const json_t *array, struct envelope *envelope,
                           struct error *err) {
    if (!check_array(array, "ancestors", err))
        return false;
    if (json_array_size(array) > ANCESTORS_MAX)
        return error_set(err, ERR_TOO_LARGE, "the limit is %d ancestors", ANCESTORS_MAX);
    for (size_t i = 0; i < json_array_size(array); i++) {
        str_vec commits = {0};
        if (!read_list(arena, json_array_get(array, i), "an ancestor", read_label, &commits, err))
            return false;
        bool has_blank = commits.count == 0;
        VEC_EACH (commit, &commits)
            has_blank |= commit->len == 0;
        if (has_blank)
            return error_set(err, ERR_INVALID, "an ancestor must be a commit and its parents");
        str_vec parents = {commits.items + 1, commits.count - 1, commits.count - 1};
        VEC_PUSH(arena, &envelope->ancestors, (struct ancestor){commits.items[0], parents});
    }
    return true;
}

static bool read_module(struct arena *arena, const json_t *object, struct loaded_module *module,
                        struct error *err) {
    if (!json_is_object(object))
        return error_set(err, ERR_INVALID, "a module must be an object");
    if (!read_remark(arena, json_object_get(object, "path"), "a module's path", &module->path,
                     err) ||
        !read_text(arena, json_object_get(object, "build_id"), "build_id", &module->build_id, err))
        return false;
    if (module->build_id.len > BUILD_ID_MAX_LEN || !str_is_hex(module->build_id))
        return error_set(err, ERR_INVALID, "build_id must be up to %d hex digits in lower case",
                         BUILD_ID_MAX_LEN);
    return true;
}

bool programs_read(struct arena *arena, const json_t *array, program_vec *programs,
                   struct error *err) {
    if (!check_array(array, "programs", err))
        return false;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        const json_t *modules = json_object_get(object, "modules");
        struct program program = {0};
        if (!json_is_object(object))
            return error_set(err, ERR_INVALID, "a program must be an object");
        if (!read_remark(arena, json_object_get(object, "name"), "a program's name", &program.name,
                         err) ||
            !check_array(modules, "modules", err))
            return false;
        for (size_t j = 0; j < json_array_size(modules); j++) {
            struct loaded_module module;
            if (!read_module(arena, json_array_get(modules, j), &module, err))
                return false;
            VEC_PUSH(arena, &program.modules, module);
        }
        VEC_PUSH(arena, programs, program);
    }
    return true;
}

static void add_named_modules(struct arena *arena, struct map *named, const struct log *log) {
    VEC_EACH (frame, &log->frames) {
        map_add(arena, named, str_after_last((*frame)->module, '/'));
        map_add(arena, named, (*frame)->build_id);
    }
}

json_t *programs_to_json(const struct envelope *envelope, const struct log *log) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map named = {0}; // A set of base names and build ids.
    add_named_modules(&scratch, &named, log);
    add_named_modules(&scratch, &named, &envelope->dumps.log);
    json_t *array = allocated(json_array());
    VEC_EACH (program, &envelope->programs) {
        json_t *modules = json_array();
        VEC_EACH (module, &program->modules)
            if (module == program->modules.items || map_get(&named, module->build_id) ||
                map_get(&named, str_after_last(module->path, '/')))
                json_array_append_new(modules,
                                      JSON_OBJECT_OF({"path", json_text(module->path)},
                                                     {"build_id", json_text(module->build_id)}));
        json_array_append_new(
            array, JSON_OBJECT_OF({"name", json_text(program->name)}, {"modules", modules}));
    }
    return array;
}

bool envelope_read(struct arena *arena, const json_t *document, struct envelope *envelope,
                   struct error *err) {
    int64_t format = json_get_int(document, "format");
    if (format < 1 || format > LAST_FORMAT)
        return error_set(err, ERR_INVALID,
                         "this server reads format 1 to %d only; use a client of its version",
                         LAST_FORMAT);
    *envelope = (struct envelope){0};
    int64_t exit_status = 0;
    int64_t rounds = 1;
    if (!read_texts(arena, document, envelope, err) || !read_flags(document, envelope, err) ||
        !envelope_read_number(document, "exit_status", INT_MAX, &exit_status, err) ||
        !envelope_read_number(document, "rounds", ROUNDS_MAX, &rounds, err))
        return false;
    envelope->exit_status = (int)exit_status;
    envelope->rounds = rounds > 0 ? (uint32_t)rounds : 1;
    return read_ancestors(arena, json_object_get(document, "ancestors"), envelope, err) &&
           read_list(arena, json_object_get(document, "problems"), "problems", read_remark,
                     &envelope->problems, err) &&
           read_list(arena, json_object_get(document, "warnings"), "warnings", read_remark,
                     &envelope->warnings, err) &&
           read_list(arena, json_object_get(document, "unprovoked_programs"), "unprovoked_programs",
                     read_remark, &envelope->unprovoked_programs, err) &&
           dumps_read(arena, json_object_get(document, "dumps"), &envelope->dumps, err) &&
           programs_read(arena, json_object_get(document, "programs"), &envelope->programs, err);
}
