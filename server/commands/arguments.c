#include "server/commands/arguments.h"

#include <stdio.h>
#include <stdlib.h>

enum { HELP_COLUMN = 24 };

static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPTION_DATA] = {"--data", "DIR", "the data folder (default: RACEBOOK_DATA)"},
    [OPTION_LISTEN] = {"--listen", "HOST:PORT", "default: 127.0.0.1:8080; port 0 picks a free one"},
    [OPTION_PUBLIC_URL] = {"--public-url", "URL", "where users reach the server through a proxy"},
    [OPTION_TIMEOUT] = {"--timeout", "SECONDS", "how long a client may stall (default: 30)"},
    [OPTION_UNTIL_IDLE] = {"--until-idle", NULL,
                           "serve only local clients, and leave after the last"},
    [OPTION_PROJECT] = {"--project", "NAME", "the project"},
    [OPTION_ALL_PROJECTS] = {"--all-projects", NULL,
                             "every project, also later ones; or repeat --project"},
    [OPTION_SCOPE] = {"--scope", "SCOPE", "read, upload, triage or admin; repeat it or use commas"},
    [OPTION_NAME] = {"--name", "NAME", "who holds the token, for the history of races"},
    [OPTION_PERSON_HEADER] = {"--person-header", "NAME",
                              "for a proxy, which names the person in this header"},
    [OPTION_PUBLIC] = {"--public", NULL, "let anyone read the project, its source included"},
    [OPTION_PRIVATE] = {"--private", NULL, "need a token to read it"},
    [OPTION_WEBHOOK] = {"--webhook", "URL",
                        "announce the baseline's new and regressed races there"},
    [OPTION_NO_WEBHOOK] = {"--no-webhook", NULL, "remove the webhook"},
    [OPTION_KEEP_DAYS] = {"--keep-days", "DAYS", "how long logs and binaries stay, or `unlimited`"},
    [OPTION_MAX_SIZE] = {"--max-size", "SIZE", "such as 500M or 20G, or `unlimited`"},
    [OPTION_YES] = {"--yes", NULL, "delete; without it, only say what would go"},
    [OPTION_JSON] = {"--json", NULL, "print one JSON document"},
    [OPTION_HELP] = {"--help", NULL, "show this help"},
};

static bool has(unsigned mask, unsigned option) {
    return mask >> option & 1;
}

static const char *value_name(unsigned option) {
    return options[option].value ? options[option].value : "";
}

// Advances `*words` past a value that is a word of its own.
static bool read_option(unsigned allowed, char ***words, struct arguments *arguments,
                        struct error *err) {
    struct str word = str_from(**words);
    if (str_equal(word, STR("-h")))
        word = STR("--help");
    struct str name = str_slice(word, 0, str_find(word, STR("=")));
    unsigned option = 0;
    while (option < OPTION_COUNT && !str_equal(name, str_from(options[option].name)))
        option++;
    if (option == OPTION_COUNT || !has(allowed, option))
        return error_set(err, ERR_INVALID, "%.*s is not an option of this command", STR_ARG(name));
    const char *value = name.len < word.len ? word.ptr + name.len + 1 : NULL;
    if (!options[option].value) {
        arguments->values[option] = "";
        return !value || error_set(err, ERR_INVALID, "%s takes no value", options[option].name);
    }
    if (!value && (*words)[1] && !str_starts(str_from((*words)[1]), STR("--")))
        value = *++*words;
    if (!value || !*value)
        return error_set(err, ERR_INVALID, "%s needs its %s", options[option].name,
                         options[option].value);
    const char *earlier = arguments->values[option];
    if (option == OPTION_PROJECT) {
        if (earlier && !has(allowed, OPTION_ALL_PROJECTS))
            return error_set(err, ERR_INVALID, "this command takes one --project");
        VEC_PUSH(arguments->arena, &arguments->projects, str_from(value));
    }
    bool adds_up = earlier && option == OPTION_SCOPE;
    arguments->values[option] =
        adds_up ? arena_format(arguments->arena, "%s,%s", earlier, value).ptr : value;
    return true;
}

bool arguments_parse(struct grammar grammar, char **words, struct arguments *arguments,
                     struct error *err) {
    for (; *words; words++) {
        if (**words == '-') {
            if (!read_option(grammar.required | grammar.optional | 1U << OPTION_HELP, &words,
                             arguments, err))
                return false;
        } else if (grammar.operand && !arguments->operand) {
            arguments->operand = *words;
        } else {
            return error_set(err, ERR_INVALID, "unexpected `%s`", *words);
        }
    }
    if (arguments->values[OPTION_HELP])
        return true;
    const char *usual_data = getenv("RACEBOOK_DATA");
    if (!arguments->values[OPTION_DATA] && usual_data && *usual_data)
        arguments->values[OPTION_DATA] = usual_data;
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        if (has(grammar.required, option) && !arguments->values[option])
            return error_set(err, ERR_INVALID, "%s %s is missing", options[option].name,
                             value_name(option));
    }
    return !grammar.operand || arguments->operand ||
           error_set(err, ERR_INVALID, "%s is missing", grammar.operand);
}

void grammar_print_usage(struct grammar grammar) {
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        if (has(grammar.required, option))
            printf(" %s %s", options[option].name, value_name(option));
    }
    if (grammar.optional)
        printf(" [options]");
    if (grammar.operand)
        printf(" %s", grammar.operand);
    printf("\n");
}

void grammar_print_options(struct grammar grammar) {
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        if (!has(grammar.required | grammar.optional, option))
            continue;
        int width = printf("  %s %s", options[option].name, value_name(option));
        printf("%*s%s\n", HELP_COLUMN - width, "", options[option].help);
    }
}
