#include "client/commands/table.h"

#include "client/commands/commands.h"

#include <string.h>

#define ANY SIZE_MAX

enum {
    USUAL = OPTIONS_SERVER | OPTIONS_JSON,
    SENDS = USUAL | OPTIONS_ORIGIN | OPTIONS_PRIVACY | OPTIONS_BINARY | OPTIONS_BASELINE,
    JUDGES = SENDS | OPTIONS_EXPORT | OPTIONS_VERBOSE,
    OPTION_WIDTH = 22,
};

#define STATUSES                                                                                   \
    "Exit status, by the first row that applies:\n"                                                \
    "   2  wrong usage, or an input that cannot be read\n"                                         \
    "   N  the command failed with this status\n"                                                  \
    "  70  the run proves nothing\n"                                                               \
    "  69  no verdict from the server; the logs are kept\n"                                        \
    "  66  new or regressed races\n"                                                               \
    "   0  no new races"

// clang-format off
static const struct command commands[] = {
    {"run", "-- COMMAND...", command_run, {JUDGES | OPTIONS_REPEAT | OPTIONS_FRESH, 0, 0, true},
     "Run the tests, capture their reports, and judge them.", STATUSES},
    {"upload", "FILE|DIR|-...", command_upload, {JUDGES | OPTIONS_EMPTY, 1, ANY, false},
     "Judge logs that exist already, or a run that was kept.", STATUSES},
    {"verify", "ID [-- COMMAND...]", command_verify,
     {SENDS | OPTIONS_OWN_TESTS | OPTIONS_MAX_REPEAT | OPTIONS_FRESH, 1, 1, true},
     "Repeat the tests until a race shows, or is convincingly gone.",
     "With no command, it runs only the cases that showed the race in this checkout.\n"
     "It exits with 66 if the race showed, 0 if it is absent and 70 if that cannot be\n"
     "told. It stores no run."},
    {"symbols", "BINARY...", command_symbols, {USUAL | OPTIONS_SOURCES, 1, ANY, false},
     "Upload binaries, so that earlier reports gain their symbols.", NULL},
    {"list", "[TEXT]", command_list, {USUAL | OPTIONS_BASELINE | OPTIONS_LIST, 0, 1, false},
     "List the races.", "TEXT is searched for in functions, files, modules and tests."},
    {"show", "ID", command_show, {USUAL | OPTIONS_BASELINE | OPTIONS_SHOW, 1, 1, false},
     "Show a race with its stacks, sites, tests and history.",
     "By default the report is the one that failed the last run."},
    {"web", "", command_web, {USUAL | OPTIONS_BASELINE | OPTIONS_PORT, 0, 0, false},
     "Serve the local data's pages, and print their address.",
     "With a server named, it prints the project's address there and ends."},
    {"accept", "[ID...]", command_accept,
     {USUAL | OPTIONS_RUN | OPTIONS_BASELINE | OPTIONS_PRUNE | OPTIONS_REASON | OPTIONS_PRIVACY, 0, ANY, false},
     "Make races known, so that they fail no build.",
     "With no ID, it takes what failed this checkout's last run. With a baseline\n"
     "file, it writes them there too."},
    {"unaccept", "ID...", command_unaccept,
     {USUAL | OPTIONS_BASELINE | OPTIONS_REASON | OPTIONS_PRIVACY, 1, ANY, false},
     "Take an accept back, so that the races fail again.",
     "With a baseline file, it removes them there too."},
    {"ignore", "[ID...]", command_ignore,
     {USUAL | OPTIONS_BASELINE | OPTIONS_PRIVACY | OPTIONS_INSIDE | OPTIONS_REASON | OPTIONS_UNTIL, 0, ANY, false},
     "Let harmless races pass, for a reason.",
     "It needs --reason, and one of IDs, --inside and --in-test."},
    {"resolve", "ID...", command_resolve, {USUAL | OPTIONS_BASELINE | OPTIONS_PRIVACY | OPTIONS_REASON | OPTIONS_RESOLVE, 1, ANY, false},
     "Mark races as fixed, so that their return is a regression.", NULL},
    {"reopen", "[ID...]", command_reopen,
     {USUAL | OPTIONS_INSIDE | OPTIONS_BASELINE | OPTIONS_REASON | OPTIONS_PRIVACY, 0, ANY, false},
     "Undo ignore or resolve.", "It needs one of IDs, --inside and --in-test."},
    {"note", "ID TEXT...", command_note, {USUAL | OPTIONS_BASELINE, 2, ANY, false},
     "Add a note to a race's history.", NULL},
    {"merge", "ID ID...", command_merge, {USUAL | OPTIONS_BASELINE | OPTIONS_REASON, 2, ANY, false},
     "Make one race of several. The oldest id survives.", NULL},
    {"split", "ID SITE", command_split, {USUAL | OPTIONS_BASELINE | OPTIONS_REASON, 2, 2, false},
     "Undo a merge, or make a race of its own of one site.", "SITE is an id that `racebook show` lists, or FILE:LINE."},
    {"skip", "[NAME...]", command_skip, {USUAL | OPTIONS_BASELINE | OPTIONS_PRIVACY | OPTIONS_REASON | OPTIONS_REMOVE, 0, ANY, false},
     "List or change the helpers that are never a site.",
     "NAME is a function or a module, as in Shop.Lock.with_lock or Shop.Lock."},
    {"suppressions", "", command_suppressions, {USUAL | OPTIONS_BASELINE, 0, 0, false},
     "Print a ThreadSanitizer suppression file for the ignored races.", NULL},
    {"symbolize", "", NULL, {0},
     "Give a log's or a profile's frames their symbols, with no server.", NULL},
    {"doctor", "", command_doctor, {USUAL, 0, 0, false},
     "Check the toolchain and the server, and prove them on a real race.", NULL},
};
// clang-format on

const struct command *command_find(struct str name) {
    for (size_t i = 0; i < COUNT(commands); i++)
        if (str_equal(name, str_from(commands[i].name)))
            return &commands[i];
    return NULL;
}

void command_print_help(const struct command *command) {
    printf("Usage: racebook %s [options]%s%s\n\n%s\n\nOptions:\n", command->name,
           *command->operands ? " " : "", command->operands, command->summary);
    option_specs_print(option_specs, command->syntax.groups, OPTION_WIDTH);
    printf("%-*s%s\n", OPTION_WIDTH, "  --help", "show this help");
    if (command->details)
        printf("\n%s\n", command->details);
}

void commands_print_help(FILE *stream) {
    fputs(
        "Usage: racebook COMMAND [options]\n\n"
        "Runs tests under ThreadSanitizer, keeps one entry per race, and fails only for a new "
        "one.\n\n"
        "Commands:\n",
        stream);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(stream, "  %-14s%s\n", commands[i].name, commands[i].summary);
    fputs(
        "\nOptions:\n"
        "  --help        show this help; each command has its own\n"
        "  --version     show the version\n\n"
        "To start:\n"
        "  racebook run --repeat auto -- dune runtest\n"
        "  racebook accept\n",
        stream);
}
