// The commands about one project.
#include "server/commands/commands.h"

#include "server/commands/ask.h"
#include "server/commands/output.h"

#include <inttypes.h>
#include <stdio.h>

static const char *project_path(const struct arguments *arguments, const char *rest) {
    return arena_format(arguments->arena, "/api/v1/projects/%s%s",
                        url_encoded(arguments, arguments->values[OPTION_PROJECT]), rest)
        .ptr;
}

static void print_settings(const json_t *settings) {
    const json_t *webhook = json_object_get(settings, "webhook");
    printf("public:     %s\n", json_get_bool(settings, "public") ? "yes" : "no");
    printf("webhook:    %s\n", text_at(webhook, "url"));
    if (json_is_object(webhook))
        printf("secret:     %s\npending:    %" PRId64 "\nlast error: %s\n",
               text_at(webhook, "secret"), json_get_int(webhook, "pending"),
               text_at(webhook, "last_error"));
}

bool command_project(const struct arguments *arguments, struct error *err) {
    const char *const *given = arguments->values;
    if (given[OPTION_PUBLIC] && given[OPTION_PRIVATE])
        return error_set(err, ERR_INVALID, "--public does not go with --private");
    if (given[OPTION_WEBHOOK] && given[OPTION_NO_WEBHOOK])
        return error_set(err, ERR_INVALID, "--webhook does not go with --no-webhook");
    SCOPED(json_release) json_t *body = json_object();
    if (given[OPTION_PUBLIC] || given[OPTION_PRIVATE])
        json_object_set_new(body, "public", json_boolean(given[OPTION_PUBLIC]));
    if (given[OPTION_NO_WEBHOOK])
        json_object_set_new(body, "webhook", json_null());
    if (!has_data(arguments, err) || !put_text(body, "webhook", given[OPTION_WEBHOOK], err))
        return false;
    SCOPED(json_release)
    json_t *answer = ask(arguments, project_path(arguments, "/settings"),
                         json_object_size(body) > 0 ? body : NULL, err);
    if (answer && !print_as_json(arguments, answer)) {
        if (json_get_bool(answer, "created"))
            printf("Created the project %s.\n", given[OPTION_PROJECT]);
        print_settings(answer);
    }
    return answer;
}

bool command_rename_project(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!has_data(arguments, err) || !put_text(body, "name", arguments->operand, err))
        return false;
    SCOPED(json_release)
    json_t *answer = ask(arguments, project_path(arguments, "/rename"), body, err);
    if (answer && !print_as_json(arguments, answer))
        printf("Renamed %s to %s. Uploads must now name it so.\n",
               arguments->values[OPTION_PROJECT], text_at(answer, "project"));
    return answer;
}

// A script that lacks --yes must not take the preview for a deletion, so that fails.
static bool ask_to_delete(const struct arguments *arguments, const char *rest,
                          void (*print)(struct arena *arena, const json_t *answer),
                          struct error *err) {
    bool is_meant = arguments->values[OPTION_YES];
    const char *path = arena_format(arguments->arena, "%s%s", project_path(arguments, rest),
                                    is_meant ? "" : "?dry_run=1")
                           .ptr;
    SCOPED(json_release)
    json_t *answer = has_data(arguments, err) ? ask_by(arguments, "DELETE", path, NULL, err) : NULL;
    if (!answer)
        return false;
    if (!print_as_json(arguments, answer))
        print(arguments->arena, answer);
    (void)fflush(stdout);
    return is_meant || error_set(err, ERR_CONFLICT, "nothing was deleted; add --yes to do it");
}

static const char *counted(struct arena *arena, int64_t count, const char *one,
                           const char *several) {
    return arena_format(arena, "%" PRId64 " %s", count, count == 1 ? one : several).ptr;
}

static void print_deleted_project(struct arena *arena, const json_t *answer) {
    bool is_done = json_get_bool(answer, "deleted");
    printf("%s the project %s with %s, %s, %s and its sources.\n",
           is_done ? "Deleted" : "This would delete", text_at(answer, "project"),
           counted(arena, json_get_int(answer, "run_count"), "run", "runs"),
           counted(arena, json_get_int(answer, "race_count"), "race", "races"),
           counted(arena, json_get_int(answer, "binary_count"), "binary", "binaries"));
    int64_t tokens = json_get_int(answer, "revoked_token_count");
    if (tokens > 0)
        printf("%s %s for no other project.\n", is_done ? "Revoked" : "It would revoke",
               counted(arena, tokens, "token that is", "tokens that are"));
}

bool command_delete_project(const struct arguments *arguments, struct error *err) {
    return ask_to_delete(arguments, "", print_deleted_project, err);
}

static void print_deleted_run(struct arena *arena, const json_t *answer) {
    bool is_done = json_get_bool(answer, "deleted");
    const json_t *lost = json_object_get(answer, "lost_decisions");
    const json_t *warnings = json_object_get(answer, "warnings");
    printf(is_done ? "Deleted run %s, and forgot %s that only it showed.\n"
                   : "This would delete run %s, and forget %s that only it showed.\n",
           text_at(answer, "run"),
           counted(arena, json_get_int(answer, "forgotten_count"), "race", "races"));
    if (json_array_size(lost) > 0)
        puts(is_done ? "These decisions went with it:" : "These decisions would go with it:");
    // A title comes from a log, and could hold a terminal's escapes.
    for (size_t i = 0; i < json_array_size(lost); i++) {
        const json_t *each = json_array_get(lost, i);
        printf("  race %s: %s\n", text_at(each, "race"),
               texts_joined(arena, json_object_get(each, "actions"), ", "));
    }
    for (size_t i = 0; i < json_array_size(warnings); i++)
        puts(json_string_value(json_array_get(warnings, i)));
}

bool command_delete_run(const struct arguments *arguments, struct error *err) {
    uint64_t id = 0;
    // Anything else could make the path that of the project.
    if (!str_to_u64(str_from(arguments->operand), 10, &id))
        return error_set(err, ERR_INVALID, "a run's ID is a number");
    return ask_to_delete(arguments, arena_format(arguments->arena, "/runs/%" PRIu64, id).ptr,
                         print_deleted_run, err);
}
