// racebook-server: finds the command, reads its arguments and reports its failure.
#include "server/commands/commands.h"
#include "server/symbolize_command/command.h"
#include "server/symbols/worker.h"

#include <signal.h>
#include <stdio.h>

#define WITH(option) (1U << OPTION_##option)

enum { EXIT_FAILED = 1, EXIT_USAGE = 2 };

struct command {
    const char *name; // Its words, with a space before each.
    bool (*run)(const struct arguments *arguments, struct error *err);
    struct grammar grammar;
    const char *summary;
};

// clang-format off
static const struct command commands[] = {
    {" token create", command_token_create,
     {WITH(DATA) | WITH(SCOPE),
      WITH(PROJECT) | WITH(ALL_PROJECTS) | WITH(NAME) | WITH(PERSON_HEADER), NULL},
     "Print a new token. From the first one on, every caller needs one."},
    {" token list", command_token_list, {WITH(DATA), WITH(PROJECT) | WITH(JSON), NULL},
     "List the tokens, without their secrets."},
    {" token revoke", command_token_revoke, {WITH(DATA), 0, "ID|TOKEN"},
     "End a token and its sessions."},
    {" project", command_project,
     {WITH(DATA) | WITH(PROJECT),
      WITH(PUBLIC) | WITH(PRIVATE) | WITH(WEBHOOK) | WITH(NO_WEBHOOK) | WITH(JSON), NULL},
     "Show or change who may read a project, and its webhook."},
    {" rename-project", command_rename_project, {WITH(DATA) | WITH(PROJECT), WITH(JSON), "NEW_NAME"},
     "Rename a project. Its tokens follow it."},
    {" delete-project", command_delete_project,
     {WITH(DATA) | WITH(PROJECT), WITH(YES) | WITH(JSON), NULL},
     "Delete a project with its runs, races, sources and binaries."},
    {" delete-run", command_delete_run, {WITH(DATA) | WITH(PROJECT), WITH(YES) | WITH(JSON), "ID"},
     "Delete a run, and forget what only it showed."},
    {" retention", command_retention,
     {WITH(DATA), WITH(KEEP_DAYS) | WITH(MAX_SIZE) | WITH(JSON), NULL},
     "Show or change how long logs and binaries stay, and apply it now."},
    {" backup", command_backup, {WITH(DATA), 0, "DESTINATION"},
     "Copy the data to a new folder, even while it is served."},
    {" check", command_check, {WITH(DATA), 0, NULL},
     "Verify the database, logs, sources and binaries."},
    {" regroup", command_regroup, {WITH(DATA), WITH(PROJECT) | WITH(JSON), NULL},
     "Derive the races again from the stored logs."},
    {" routes", command_routes, {0},
     "List the routes: method, path, who may call, most bytes of body."},
    // It has no name, so it takes what no other has taken.
    {"", command_serve,
     {WITH(DATA), WITH(LISTEN) | WITH(PUBLIC_URL) | WITH(TIMEOUT) | WITH(UNTIL_IDLE), NULL},
     "Serve racebook's API and web view. Any address but loopback needs tokens."},
};
// clang-format on

// Drops the command's name from the front of `*words` if it is there.
static bool eat_name(const struct command *command, char ***words) {
    char **next = *words;
    struct str rest = str_slice(str_from(command->name), 1, SIZE_MAX);
    for (struct str word = {0}; str_next(&rest, ' ', &word); next++) {
        if (!str_equal(word, str_from(*next)))
            return false;
    }
    *words = next;
    return true;
}

static void print_help(const struct command *command) {
    printf("Usage: racebook-server%s", command->name);
    grammar_print_usage(command->grammar);
    printf("\n%s\n\n", command->summary);
    grammar_print_options(command->grammar);
    if (*command->name)
        return;
    printf("  --version             show the version\n\nCommands, each with its own --help:\n");
    for (const struct command *each = commands; each != command; each++)
        printf(" %-17s%s\n", each->name, each->summary);
    printf("  %-16s%s\n", "symbolize", "Give a log's frames their symbols, from local binaries.");
}

static bool run(const struct command *command, char **words, struct error *err) {
    struct str first = str_from(*command->name ? NULL : *words);
    if (str_equal(first, STR("--version"))) {
        puts("racebook-server " RACEBOOK_VERSION);
        return true;
    }
    // Its help is the list of commands.
    if (str_equal(first, STR("token"))) {
        struct str second = str_from(*++words);
        if (!str_equal(second, STR("--help")) && !str_equal(second, STR("-h")))
            return error_set(err, ERR_INVALID, "`token` goes on with create, list or revoke");
    }
    SCOPED(arena_release) struct arena arena = {0};
    struct arguments arguments = {.arena = &arena};
    if (!arguments_parse(command->grammar, words, &arguments, err))
        return false;
    if (!arguments.values[OPTION_HELP])
        return command->run(&arguments, err);
    print_help(command);
    return true;
}

// A token that did not reach its file must not look like a success.
static bool finish_output(struct error *err) {
    return fflush(stdout) == 0 || error_errno(err, "writing the output");
}

int main(int argc, char **argv) {
    struct str first = str_from(argc > 1 ? argv[1] : NULL);
    if (str_equal(first, STR(WORKER_COMMAND)))
        symbol_worker_main();
    // A parent that ignores this passes that on, and the symbol workers' statuses would be lost.
    (void)signal(SIGCHLD, SIG_DFL);
    if (str_equal(first, STR("symbolize")))
        return symbolize_main(argc - 1, argv + 1);
    const struct command *command = commands;
    char **words = argv + 1;
    while (!eat_name(command, &words))
        command++;
    struct error err = {0};
    if (run(command, words, &err) && finish_output(&err))
        return 0;
    (void)fprintf(stderr, "racebook-server: %s\n", err.text);
    if (err.kind != ERR_INVALID)
        return EXIT_FAILED;
    (void)fprintf(stderr, "See `racebook-server%s --help`.\n", command->name);
    return EXIT_USAGE;
}
