// The commands about one project.
#include "server/commands/commands.h"

#include "server/commands/ask.h"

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
