// The commands about tokens.
#include "server/commands/commands.h"

#include "common/json_fields.h"
#include "common/text.h"
#include "server/commands/ask.h"
#include "server/commands/output.h"

#include <stdio.h>

static bool put_projects(json_t *body, const struct arguments *arguments, struct error *err) {
    bool has_all = arguments->values[OPTION_ALL_PROJECTS];
    if (has_all == (arguments->projects.count > 0))
        return error_set(err, ERR_INVALID,
                         has_all ? "--all-projects does not go with --project"
                                 : "--project NAME is missing, or --all-projects");
    VEC_EACH (name, &arguments->projects) {
        if (!text_is_valid(*name))
            return error_set(err, ERR_INVALID, "the project must be UTF-8");
    }
    JSON_SET(body, {"projects", json_texts(arguments->projects)},
             {"all_projects", json_boolean(has_all)});
    return true;
}

bool command_token_create(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!scopes_parse(str_from(arguments->values[OPTION_SCOPE]), &(unsigned){0}, err) ||
        !put_projects(body, arguments, err) ||
        !put_text(body, "scope", arguments->values[OPTION_SCOPE], err) ||
        !put_text(body, "name", arguments->values[OPTION_NAME], err) ||
        !put_text(body, "person_header", arguments->values[OPTION_PERSON_HEADER], err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/tokens", body, err);
    const json_t *created = json_object_get(answer, "created_projects");
    // Scripts take all of the standard output for the token.
    for (size_t i = 0; i < json_array_size(created); i++)
        (void)fprintf(stderr, "Created the project %s.\n",
                      json_string_value(json_array_get(created, i)));
    if (answer)
        puts(text_at(answer, "token"));
    return answer;
}

static void print_tokens(struct arena *arena, const json_t *tokens) {
    static const char row[] = "%-4s %-20s  %-20s  %-18s %-20s %s\n";
    printf(row, "ID", "CREATED", "REVOKED", "SCOPES", "PROJECT", "NAME");
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        const char *name = text_at(token, "name");
        if (json_get_str(token, "person_header").len > 0)
            name =
                arena_format(arena, "%s (a proxy: %s)", name, text_at(token, "person_header")).ptr;
        printf(row, text_at(token, "id"), text_at(token, "created_at"),
               text_at(token, "revoked_at"),
               texts_joined(arena, json_object_get(token, "scopes"), ","),
               json_get_bool(token, "all_projects")
                   ? "(all)"
                   : texts_joined(arena, json_object_get(token, "projects"), ","),
               name);
    }
}

bool command_token_list(const struct arguments *arguments, struct error *err) {
    struct str path = arena_format(arguments->arena, ADMIN_PATH "/tokens?project=%s",
                                   url_encoded(arguments, arguments->values[OPTION_PROJECT]));
    SCOPED(json_release)
    json_t *answer = has_data(arguments, err) ? ask(arguments, path.ptr, NULL, err) : NULL;
    if (answer && !print_as_json(arguments, answer))
        print_tokens(arguments->arena, json_object_get(answer, "tokens"));
    return answer;
}

bool command_token_revoke(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!has_data(arguments, err) || !put_text(body, "token", arguments->operand, err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/revoke", body, err);
    if (answer)
        printf("Revoked token %s.\n", text_at(answer, "id"));
    return answer;
}
