#include "client/commands/rounds.h"

#include "client/capture/descriptors.h"
#include "client/capture/paths.h"
#include "client/commands/own_tests.h"
#include "client/state.h"
#include "common/clock.h"
#include "common/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS_MAX = 10000, TIMEOUT_MAX_S = 1000000 };

bool rounds_parse_count(struct str text, uint32_t *count, struct error *err) {
    uint64_t number;
    if (!text.ptr)
        return true;
    if (!str_to_u64(text, 10, &number) || number < 1 || number > ROUNDS_MAX)
        return error_set(err, ERR_INVALID,
                         "--repeat takes `auto` or a number from 1 to %d, not \"%s\"", ROUNDS_MAX,
                         text.ptr);
    *count = (uint32_t)number;
    return true;
}

// The same words in another folder or suite are another command.
static struct str history_name(struct session *session) {
    SCOPED(buffer_release) struct buffer name = {0};
    buffer_format(&name, "history of %.*s in %s", STR_ARG(session->context.suite),
                  path_resolve(&session->arena, ".").ptr);
    for (char **argument = session->options.command; argument && *argument; argument++)
        buffer_format(&name, "\n%s", *argument);
    return arena_copy(&session->arena, buffer_str(&name));
}

static bool read_provoke_variable(struct options *options, struct error *err) {
    struct str setting = str_from(getenv(PROBE_PROVOKE_VARIABLE));
    if (str_equal(setting, STR("0")))
        options->no_provoke = true;
    else if (setting.len > 0 && !str_equal(setting, STR("1")))
        return error_set(err, ERR_INVALID, PROBE_PROVOKE_VARIABLE " takes 0 or 1, not \"%s\"",
                         setting.ptr);
    return true;
}

static bool parse_timeout(struct str text, int64_t *timeout_ms, struct error *err) {
    if (!text.ptr)
        return true;
    char *end = NULL;
    double seconds = strtod(text.ptr, &end);
    if (*end || strspn(text.ptr, "0123456789.") < text.len || seconds * MS_PER_S < 1 ||
        seconds > TIMEOUT_MAX_S)
        return error_set(err, ERR_INVALID,
                         "--timeout takes a number of seconds, above 0 and up to %d, not \"%s\"",
                         TIMEOUT_MAX_S, text.ptr);
    *timeout_ms = (int64_t)(seconds * MS_PER_S);
    return true;
}

bool rounds_open(struct session *session, struct rounds *rounds, struct error *err) {
    *rounds = (struct rounds){.session = session};
    id_vec inherited_fds = descriptors_list(&session->arena);
    int64_t timeout_ms = 0;
    if (!parse_timeout(session->options.timeout, &timeout_ms, err) ||
        !read_provoke_variable(&session->options, err) || !run_open(session, &rounds->run, err))
        return false;
    rounds->run.command = session->options.command;
    rounds->capture = (struct capture){
        .arena = &session->arena,
        .run = &rounds->run,
        .root = session->context.root,
        .is_fresh = session->options.fresh,
        .leaves_timing = session->options.no_provoke,
        .timeout_ms = timeout_ms,
        .stdout_fd = session->options.json ? STDERR_FILENO : STDOUT_FILENO,
        .stderr_fd = STDERR_FILENO,
        .passed_fds = inherited_fds,
    };
    rounds->on_purpose = (struct on_purpose){.session = session, .capture = &rounds->capture};
    rounds->history_name = history_name(session);
    rounds->history_before = state_read(session, rounds->history_name);
    rounds->history = command_history_parse(&rounds->capture, rounds->history_before);
    return true;
}

bool rounds_run(struct rounds *rounds, struct round *round, struct error *err) {
    if (!capture_round(&rounds->capture, round, err))
        return false;
    on_purpose_run_later_cases(&rounds->on_purpose, round);
    return true;
}

void rounds_save_history(struct rounds *rounds, const struct outcome *outcome) {
    own_tests_save(rounds->session, &rounds->capture);
    if (outcome)
        command_history_add_outcome(&rounds->history, &rounds->capture,
                                    outcome->has_verdict ? &outcome->failed_programs : NULL);
    struct str text = command_history_text(&rounds->history, &rounds->capture);
    if (!str_equal(text, rounds->history_before))
        state_write(rounds->session, rounds->history_name, text);
}

void rounds_print_progress(struct rounds *rounds, const struct round *round, struct str planned,
                           struct str detail) {
    struct terminal *log = &rounds->session->log;
    terminal_print(log, STYLE_FAINT, "racebook: round %" PRIu32 " of %s: %" PRIu64 " report%s%.*s",
                   rounds->run.rounds, planned.ptr, round->report_count,
                   round->report_count == 1 ? "" : "s", STR_ARG(detail));
    if (round->status != 0)
        terminal_print(log, STYLE_BAD, "; the command failed with status %d", round->status);
    terminal_print(log, STYLE_PLAIN, "\n");
}

bool rounds_have_room(const struct rounds *rounds, const struct round *last) {
    return rounds->capture.log_bytes + 2 * last->log_bytes <= LOG_MAX_BYTES;
}
