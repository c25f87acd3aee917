#include "server/commands/arguments.h"

#include "common/command_line.h"

#include <stdio.h>
#include <stdlib.h>

enum { HELP_COLUMN = 24 };

// Each option is a group of its own.
#define ROW(option, name, value, help)                                                             \
    [OPTION_##option] = {name, value, 1U << OPTION_##option, OPTION_##option, help}

// The last row, OPTION_HELP's, stays empty and ends the table.
static const struct option_spec options[OPTION_COUNT] = {
    ROW(DATA, "data", "DIR", "the data folder (default: RACEBOOK_DATA)"),
    ROW(LISTEN, "listen", "HOST:PORT", "default: 127.0.0.1:8080; port 0 picks a free one"),
    ROW(PUBLIC_URL, "public-url", "URL", "where users reach the server through a proxy"),
    ROW(TIMEOUT, "timeout", "SECONDS", "how long a client may stall (default: 30)"),
    ROW(UNTIL_IDLE, "until-idle", NULL, "serve only local clients, and leave after the last"),
    ROW(PROJECT, "project", "NAME", "the project"),
    ROW(ALL_PROJECTS, "all-projects", NULL, "every project, also later ones; or repeat --project"),
    ROW(SCOPE, "scope", "SCOPE", "read, upload, triage or admin; repeat it or use commas"),
    ROW(NAME, "name", "NAME", "who holds the token, for the history of races"),
    ROW(PERSON_HEADER, "person-header", "NAME",
        "for a proxy, which names the person in this header"),
    ROW(PUBLIC, "public", NULL, "let anyone read the project, its source included"),
    ROW(PRIVATE, "private", NULL, "need a token to read it"),
    ROW(WEBHOOK, "webhook", "URL", "announce the baseline's new and regressed races there"),
    ROW(NO_WEBHOOK, "no-webhook", NULL, "remove the webhook"),
    ROW(KEEP_DAYS, "keep-days", "DAYS", "how long logs and binaries stay, or `unlimited`"),
    ROW(MAX_SIZE, "max-size", "SIZE", "such as 500M or 20G, or `unlimited`"),
    ROW(YES, "yes", NULL, "delete; without it, only say what would go"),
    ROW(JSON, "json", NULL, "print one JSON document"),
};

static bool has(unsigned mask, unsigned option) {
    return mask >> option & 1;
}

static const char *value_name(unsigned option) {
    return options[option].value ? options[option].value : "";
}

static void keep_option(const struct command_line *line, struct arguments *arguments) {
    const char **kept = &arguments->values[line->spec->offset];
    const char *value = line->spec->value ? line->text.ptr : "";
    if (line->spec->offset == OPTION_PROJECT)
        VEC_PUSH(arguments->arena, &arguments->projects, line->text);
    bool adds_up = *kept && line->spec->offset == OPTION_SCOPE;
    *kept = adds_up ? arena_format(arguments->arena, "%s,%s", *kept, value).ptr : value;
}

bool arguments_parse(struct grammar grammar, char **words, struct arguments *arguments,
                     struct error *err) {
    struct command_line line =
        command_line_open(arguments->arena, options, grammar.required | grammar.optional, words);
    for (enum word_kind kind; (kind = command_line_next(&line, err));) {
        if (kind == WORD_OPTION)
            keep_option(&line, arguments);
        else if (kind == WORD_HELP)
            arguments->values[OPTION_HELP] = "";
        else if (kind == WORD_OPERAND && grammar.operand && !arguments->operand)
            arguments->operand = line.text.ptr;
        else if (kind == WORD_OPERAND)
            return error_set(err, ERR_INVALID, "unexpected `%s`", line.text.ptr);
        else
            return kind == WORD_UNKNOWN &&
                   error_set(err, ERR_INVALID, "%.*s is not an option of this command",
                             STR_ARG(line.text));
    }
    if (arguments->projects.count > 1 &&
        !has(grammar.required | grammar.optional, OPTION_ALL_PROJECTS))
        return error_set(err, ERR_INVALID, "this command takes one --project");
    if (arguments->values[OPTION_HELP])
        return true;
    const char *usual_data = getenv("RACEBOOK_DATA");
    if (!arguments->values[OPTION_DATA] && usual_data && *usual_data)
        arguments->values[OPTION_DATA] = usual_data;
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        if (has(grammar.required, option) && !arguments->values[option])
            return error_set(err, ERR_INVALID, "--%s %s is missing", options[option].name,
                             value_name(option));
    }
    return !grammar.operand || arguments->operand ||
           error_set(err, ERR_INVALID, "%s is missing", grammar.operand);
}

void grammar_print_usage(struct grammar grammar) {
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        if (has(grammar.required, option))
            printf(" --%s %s", options[option].name, value_name(option));
    }
    if (grammar.optional)
        printf(" [options]");
    if (grammar.operand)
        printf(" %s", grammar.operand);
    printf("\n");
}

void grammar_print_options(struct grammar grammar) {
    option_specs_print(options, grammar.required | grammar.optional, HELP_COLUMN);
}
