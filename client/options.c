#include "client/options.h"

#define FIELD(name) offsetof(struct options, name)

const struct option_spec option_specs[] = {
    {"repeat", "N|auto", OPTIONS_REPEAT, FIELD(repeat),
     "run the tests N times, or until no new site shows"},
    {"repeat", "N", OPTIONS_MAX_REPEAT, FIELD(repeat), "give up after N rounds"},
    {"bisect", NULL, OPTIONS_MAX_REPEAT, FIELD(bisect), "exit as `git bisect run` expects"},
    {"fresh", NULL, OPTIONS_FRESH, FIELD(fresh), "make dune build everything anew"},
    {"timeout", "SECONDS", OPTIONS_FRESH, FIELD(timeout),
     "end a test program after this long, and show its stacks"},
    {"no-provoke", NULL, OPTIONS_FRESH, FIELD(no_provoke),
     "leave the threads' timing alone (RACEBOOK_PROVOKE=0)"},
    {"allow-empty", NULL, OPTIONS_EMPTY, FIELD(allow_empty),
     "let a log with no ThreadSanitizer text pass"},
    {"binary", "FILE", OPTIONS_BINARY, FIELD(binaries),
     "a binary that the reports name; may be repeated"},
    {"sources", NULL, OPTIONS_SOURCES, FIELD(sources),
     "also send the tracked files that each binary names"},
    {"run", "ID", OPTIONS_RUN, FIELD(run), "take the races of this run"},
    {"run", "ID", OPTIONS_SHOW, FIELD(run), "show the report of this run"},
    {"pair", "ID", OPTIONS_SHOW, FIELD(pair), "show the report of this pair of sites"},
    {"baseline", "FILE", OPTIONS_BASELINE, FIELD(baseline),
     "the file of known races (default: racebook.baseline)"},
    {"prune", NULL, OPTIONS_PRUNE, FIELD(prune), "drop that file's races that are fixed"},
    {"inside", "NAME", OPTIONS_INSIDE, FIELD(inside),
     "every race inside LIBRARY or LIBRARY.FUNCTION"},
    {"in-test", "NAME", OPTIONS_INSIDE, FIELD(in_test),
     "a test program or case that races on purpose"},
    {"reason", "TEXT", OPTIONS_REASON, FIELD(reason), "why, for the history"},
    {"until", "DATE", OPTIONS_UNTIL, FIELD(until), "stop ignoring on this day, as YYYY-MM-DD"},
    {"commit", "COMMIT", OPTIONS_RESOLVE, FIELD(commit), "the commit of the fix (default: HEAD)"},
    {"remove", NULL, OPTIONS_REMOVE, FIELD(remove), "stop skipping the names"},
    {"port", "PORT", OPTIONS_PORT, FIELD(port), "the port on 127.0.0.1; 0 picks a free one"},

    {"state", "STATE", OPTIONS_LIST, FIELD(state),
     "only open, new, regressed, quiet, fixed or ignored races"},
    {"kind", "KIND", OPTIONS_LIST, FIELD(kind), "only this kind, such as \"data race\""},
    {"branch", "NAME", OPTIONS_LIST, FIELD(branch), "only races seen on this branch"},
    {"suite", "NAME", OPTIONS_LIST, FIELD(suite), "only races seen in this suite"},
    {"sort", "ORDER", OPTIONS_LIST, FIELD(sort), "last_seen (default), first_seen or reports"},
    {"limit", "N", OPTIONS_LIST, FIELD(limit), "at most N races"},
    {"cursor", "CURSOR", OPTIONS_LIST, FIELD(cursor), "go on where the last page ended"},

    {"suite", "NAME", OPTIONS_ORIGIN, FIELD(suite), "this job's label (default: the CI job's)"},
    {"branch", "NAME", OPTIONS_ORIGIN, FIELD(branch), "the branch (default: from CI or git)"},
    {"commit", "COMMIT", OPTIONS_ORIGIN, FIELD(commit), "the commit (default: from CI or git)"},
    {"base", "NAME", OPTIONS_ORIGIN, FIELD(base), "the baseline branch (default: from CI or git)"},
    {"no-source", NULL, OPTIONS_PRIVACY, FIELD(no_source), "send no source file"},
    {"no-binaries", NULL, OPTIONS_PRIVACY, FIELD(no_binaries), "send no binary"},

    {"verbose", NULL, OPTIONS_VERBOSE, FIELD(verbose), "list the known races too, each with why"},
    {"sarif", "FILE", OPTIONS_EXPORT, FIELD(sarif), "write the result as SARIF 2.1.0"},
    {"junit", "FILE", OPTIONS_EXPORT, FIELD(junit), "write it as JUnit XML"},
    {"codequality", "FILE", OPTIONS_EXPORT, FIELD(codequality), "write it for GitLab Code Quality"},
    {"markdown", "FILE", OPTIONS_EXPORT, FIELD(markdown), "write it as Markdown"},
    {"html", "FILE", OPTIONS_EXPORT, FIELD(html), "write it as one self-contained page"},

    {"server", "URL", OPTIONS_SERVER, FIELD(server), "the server (RACEBOOK_URL); else local data"},
    {"ca-file", "FILE", OPTIONS_SERVER, FIELD(ca_file),
     "the authorities to trust (RACEBOOK_CA_FILE)"},
    {"data", "DIR", OPTIONS_SERVER, FIELD(data), "the local data (RACEBOOK_DATA); else .racebook"},
    {"project", "NAME", OPTIONS_SERVER, FIELD(project), "the project (default: from CI or git)"},
    {"json", NULL, OPTIONS_JSON, FIELD(json), "print one JSON document on standard output"},
    {0},
};

static void option_keep(struct arena *arena, const struct command_line *line,
                        struct options *options) {
    void *field = (char *)options + line->spec->offset;
    if (!line->spec->value)
        *(bool *)field = true;
    else if (field == &options->binaries)
        VEC_PUSH(arena, &options->binaries, line->text);
    else
        *(struct str *)field = line->text;
}

static bool check_counts(const struct syntax *syntax, const struct options *options,
                         struct error *err) {
    if (options->operands.count < syntax->min_operands)
        return error_set(err, ERR_INVALID, "an argument is missing");
    if (options->operands.count > syntax->max_operands)
        return error_set(err, ERR_INVALID, "unexpected argument %s",
                         options->operands.items[syntax->max_operands].ptr);
    if (syntax->takes_command && !(syntax->groups & OPTIONS_OWN_TESTS) && !options->command)
        return error_set(err, ERR_INVALID, "the command to run is missing");
    return true;
}

bool options_parse(struct arena *arena, const struct syntax *syntax, char **arguments,
                   struct options *options, struct error *err) {
    struct command_line line = command_line_open(arena, option_specs, syntax->groups, arguments);
    struct error later; // Reading goes on after a mistake, so that a later --json counts.
    bool ok = true;
    for (enum word_kind kind;
         !options->command && (kind = command_line_next(&line, ok ? err : &later));) {
        if (kind == WORD_OPTION || (kind == WORD_MISTAKE && !line.spec->value))
            option_keep(arena, &line, options);
        else if (kind == WORD_UNKNOWN && ok)
            error_fill(err, ERR_INVALID, "unknown option %.*s", STR_ARG(line.text));
        else if (kind == WORD_OPERAND && syntax->takes_command &&
                 (line.is_past_options || (ok && options->operands.count == syntax->max_operands)))
            options->command = line.rest;
        else if (kind == WORD_OPERAND)
            VEC_PUSH(arena, &options->operands, line.text);
        options->help |= kind == WORD_HELP;
        ok &= kind != WORD_UNKNOWN && kind != WORD_MISTAKE;
    }
    return ok && (options->help || check_counts(syntax, options, err));
}
