// racebook verify: repeats the tests until one race shows, or its absence is convincing.
#include "client/commands/commands.h"
#include "client/commands/own_tests.h"
#include "client/commands/rounds.h"
#include "client/terminal/dump_view.h"
#include "client/terminal/report_view.h"
#include "client/upload/preview.h"
#include "common/json_fields.h"
#include "common/test_label.h"

#include <inttypes.h>

// Absence is convincing once a race that is still there would have hidden less often than this.
static const double DOUBT_ALLOWED = 0.05;

enum { TESTS_SHOWN = 3 };

enum presence { PRESENCE_UNDECIDED, PRESENCE_SHOWN, PRESENCE_ABSENT, PRESENCE_INCONCLUSIVE };

struct verification {
    const json_t *race;
    struct str id;
    double rate;
    bool needs_provoking; // The rate says nothing of these rounds.
    uint32_t needed_rounds, max_rounds;
    uint32_t clean_rounds;
    double doubt; // The chance that the race would have hidden in all of them.
    enum presence presence;
    struct own_tests tests; // None if the user gave a command.
    json_t *shown;          // The race as its round showed it, or NULL.
};

struct rate {
    int64_t hits, provoked_hits, runs;
};

// Of the session's suite if that has shown the race, else of all suites that have.
static struct rate rate_of(const json_t *race, struct str suite) {
    struct rate sums[2] = {0};
    size_t i;
    const json_t *rate;
    json_array_foreach (json_object_get(race, "rates"), i, rate) {
        if (json_get_int(rate, "hits") == 0)
            continue;
        struct rate *sum = &sums[str_equal(json_get_str(rate, "suite"), suite)];
        sum->hits += json_get_int(rate, "hits");
        sum->provoked_hits += json_get_int(rate, "provoked_hits");
        sum->runs += json_get_int(rate, "runs");
    }
    return sums[sums[true].hits > 0];
}

static uint32_t rounds_needed(double rate) {
    uint32_t count = 0;
    double doubt = 1;
    for (; doubt > DOUBT_ALLOWED && count < UINT32_MAX; count++)
        doubt *= 1 - rate;
    return count;
}

static bool was_left_alone(const struct rounds *rounds, const json_t *race) {
    const json_t *programs = json_object_get(race, "programs"), *name;
    size_t i;
    VEC_EACH (program, &rounds->run.programs)
        json_array_foreach (programs, i, name)
            if (program->was_left_alone && str_equal(program->name, json_str(name)))
                return true;
    return rounds->capture.leaves_timing;
}

// Rounds that are not provoked go by the hits that were not either.
static void update_rate(const struct rounds *rounds, struct verification *check) {
    struct rate rate = rate_of(check->race, rounds->session->context.suite);
    bool is_left_alone = was_left_alone(rounds, check->race);
    check->needs_provoking = is_left_alone && rate.hits > 0 && rate.provoked_hits >= rate.hits;
    int64_t runs = rate.runs > rate.hits ? rate.runs : rate.hits;
    int64_t hits = rate.hits - (is_left_alone && !check->needs_provoking ? rate.provoked_hits : 0);
    check->rate = (double)(hits + 1) / (double)(runs + 2);
    check->needed_rounds = rounds_needed(check->rate);
}

// A race from uploaded logs has no programs, and then any test will do.
static bool has_run_its_programs(const struct rounds *rounds, const json_t *race,
                                 struct diagnosis *diagnosis) {
    const json_t *programs = json_object_get(race, "programs"), *program;
    SCOPED(buffer_release) struct buffer names = {0};
    size_t i;
    json_array_foreach (programs, i, program) {
        if (capture_has_run(&rounds->capture, json_str(program), rounds->run.rounds))
            return true;
        buffer_format(&names, "%s%.*s", i > 0 ? ", " : "", STR_ARG(json_str(program)));
    }
    if (names.len > 0)
        diagnosis_problem(diagnosis,
                          "Round %" PRIu32 " ran no program that has shown the race: %s.",
                          rounds->run.rounds, names.ptr);
    return names.len == 0;
}

static bool has_shown(struct rounds *rounds, struct round *round, struct verification *check,
                      bool *shown, struct error *err) {
    struct preview preview = {0};
    struct run latest = rounds->run;
    if (round->first_log < latest.logs.count || round->has_dumps) {
        if (round->first_log > 0)
            latest.logs.items += round->first_log;
        latest.logs.count -= round->first_log;
        if (!run_preview(rounds->session, &latest, check->id, &preview, err))
            return false;
    }
    SCOPED(json_release)
    json_t *dumps = preview.dumps.len > 0 ? json_parse(preview.dumps, err) : NULL;
    dump_view_print(&rounds->session->out, dumps);
    struct diagnosis diagnosis = capture_diagnosis(&rounds->capture);
    VEC_EACH (problem, &preview.problems)
        diagnosis_problem(&diagnosis, "%s", problem->ptr);
    round->has_problems |= preview.problems.count > 0;
    if (preview.has_race_on_purpose && !preview.has_race)
        diagnosis_warning(&diagnosis,
                          "The race showed in a test that races on purpose, which does not count.");
    *shown = preview.has_race;
    check->shown = preview.race.len > 0 ? json_parse(preview.race, err) : NULL;
    return true;
}

static enum presence judge_absence(struct rounds *rounds, const struct round *round,
                                   struct verification *check) {
    struct diagnosis diagnosis = capture_diagnosis(&rounds->capture);
    if (round->status != 0)
        diagnosis_problem(&diagnosis, "The command failed with status %d.", round->status);
    else if (round->is_interrupted)
        diagnosis_problem(&diagnosis, "Interrupted.");
    else if (!round->has_problems)
        own_tests_check_cases(&check->tests, &rounds->capture, &diagnosis);
    if (diagnosis.problem_count > 0 || round->has_problems ||
        !has_run_its_programs(rounds, check->race, &diagnosis))
        return PRESENCE_INCONCLUSIVE;
    check->clean_rounds++;
    if (!check->needs_provoking)
        check->doubt *= 1 - check->rate;
    if (check->clean_rounds < check->needed_rounds && check->clean_rounds < check->max_rounds)
        return PRESENCE_UNDECIDED;
    if (check->needs_provoking)
        diagnosis_problem(&diagnosis,
                          "The race has shown only in provoked runs, and these were not provoked.\n"
                          "Verify it without --no-provoke and " PROBE_PROVOKE_VARIABLE "=0.");
    else if (check->clean_rounds < check->needed_rounds)
        diagnosis_problem(&diagnosis,
                          "It takes %" PRIu32 " rounds, and --repeat allows %" PRIu32 ".",
                          check->needed_rounds, check->max_rounds);
    else
        return PRESENCE_ABSENT;
    return PRESENCE_INCONCLUSIVE;
}

// A case that has moved, or that needs those before it, may still run with its whole program.
static bool widen(struct rounds *rounds, const struct round *round, struct verification *check) {
    if (check->clean_rounds > 0 || round->is_interrupted || round->has_dumps ||
        !own_tests_widen(&check->tests))
        return false;
    VEC_EACH (problem, &rounds->run.problems)
        terminal_print(&rounds->session->log, STYLE_FAINT, "racebook: %s\n", problem->ptr);
    rounds->run.problems.count = 0;
    rounds->run.exit_status = 0;
    rounds->run.command = own_tests_command(rounds->session, &check->tests);
    return true;
}

// Returns STATUS_OK, or the status of a failure to capture or to ask the server.
static int run_rounds(struct rounds *rounds, struct verification *check, struct error *err) {
    while (check->presence == PRESENCE_UNDECIDED) {
        struct round round;
        bool shown;
        if (!rounds_run(rounds, &round, err))
            return STATUS_INCONCLUSIVE;
        if (!has_shown(rounds, &round, check, &shown, err))
            return STATUS_NO_VERDICT;
        update_rate(rounds, check);
        struct str planned =
            arena_format(&rounds->session->arena, "%" PRIu32, check->needed_rounds);
        rounds_print_progress(rounds, &round, planned,
                              shown || round.report_count == 0 ? STR("") : STR(" of other races"));
        check->presence = shown ? PRESENCE_SHOWN : judge_absence(rounds, &round, check);
        if (check->presence == PRESENCE_INCONCLUSIVE && widen(rounds, &round, check))
            check->presence = PRESENCE_UNDECIDED;
    }
    return STATUS_OK;
}

static void print_document(const struct rounds *rounds, const struct verification *check) {
    static const char *const results[] = {[PRESENCE_SHOWN] = "present",
                                          [PRESENCE_ABSENT] = "absent",
                                          [PRESENCE_INCONCLUSIVE] = "inconclusive"};
    const struct run *run = &rounds->run;
    SCOPED(json_release)
    json_t *document = json_pack(
        "{s:o, s:s, s:I, s:I, s:f, s:o, s:o, s:o}", "race", json_text(check->id), "result",
        results[check->presence], "rounds", (json_int_t)run->rounds, "rounds_needed",
        (json_int_t)check->needed_rounds, "rate", check->rate, "confidence",
        check->presence == PRESENCE_SHOWN ? json_null() : json_real(1 - check->doubt), "problems",
        json_texts(run->problems), "warnings", json_texts(run->warnings));
    JSON_SET(document, {"report", json_incref(json_object_get(check->shown, "report"))},
             {"tests", json_incref(json_object_get(check->shown, "tests"))});
    session_print_json(rounds->session, document);
}

static void print_presence(const struct rounds *rounds, const struct verification *check) {
    const struct run *run = &rounds->run;
    struct terminal *out = &rounds->session->out;
    struct str title = json_get_str(check->race, "title");
    VEC_EACH (warning, &run->warnings)
        terminal_note(out, STYLE_WARNING, "warning", *warning);
    VEC_EACH (problem, &run->problems)
        terminal_note(out, STYLE_BAD, "problem", *problem);
    terminal_print(out, STYLE_STRONG, "Race %.*s: %.*s\n", STR_ARG(check->id), STR_ARG(title));
    if (check->shown) {
        struct report_view view =
            report_view_open(out, json_object_get(check->shown, "report"), false);
        report_view_print(&view);
        report_view_remark(&view, "test",
                           tests_text(&rounds->session->arena, check->shown, TESTS_SHOWN));
    }
    if (check->presence == PRESENCE_SHOWN)
        terminal_print(out, STYLE_BAD, "Still there: it showed in round %" PRIu32 ".\n",
                       run->rounds);
    else if (check->presence == PRESENCE_INCONCLUSIVE)
        terminal_print(out, STYLE_WARNING,
                       "Inconclusive: it did not show, but these rounds do not prove it absent.\n");
    else
        terminal_print(out, STYLE_GOOD,
                       "Absent: it showed in none of %" PRIu32
                       " rounds. At its rate of %.0f%% a "
                       "round, that happens by chance %.1f%% of the time.\n",
                       check->clean_rounds, 100 * check->rate, 100 * check->doubt);
    if (check->presence == PRESENCE_ABSENT && run->logs.count > 0)
        terminal_print(out, STYLE_PLAIN, "Other races did show; `racebook run` judges those.\n");
}

// An old program says nothing of the code as it is now.
static void note_stale_program(struct rounds *rounds, struct verification *check) {
    struct str stale = own_tests_stale(rounds->session, &check->tests, check->race);
    struct diagnosis diagnosis = capture_diagnosis(&rounds->capture);
    if (stale.len > 0 && check->presence == PRESENCE_SHOWN) {
        diagnosis_warning(&diagnosis, "%s", stale.ptr);
    } else if (stale.len > 0) {
        diagnosis_problem(&diagnosis, "%s", stale.ptr);
        check->presence = PRESENCE_INCONCLUSIVE;
    }
}

static int verify(struct rounds *rounds, struct verification *check) {
    struct session *session = rounds->session;
    struct error err;
    SCOPED(json_release)
    json_t *race = api_race(session->api, session->options.operands.items[0], &err);
    if (!race) {
        bool is_wrong_id = err.kind == ERR_NOT_FOUND || err.kind == ERR_INVALID;
        return session_fail(session, is_wrong_id ? STATUS_USAGE : STATUS_NO_VERDICT, &err);
    }
    check->race = race;
    check->id = json_get_str(race, "id");
    if (!session->options.command) {
        if (!own_tests_pick(session, race, &check->tests, &rounds->run, &err))
            return session_fail(session, STATUS_USAGE, &err);
        rounds->capture.tests.lists_cases = true;
        rounds->run.command = own_tests_command(session, &check->tests);
    }
    int status = run_rounds(rounds, check, &err);
    if (status != STATUS_OK)
        return session_fail(session, status, &err);
    note_stale_program(rounds, check);
    print_presence(rounds, check);
    if (session->options.json)
        print_document(rounds, check);
    if (check->presence == PRESENCE_INCONCLUSIVE)
        return STATUS_INCONCLUSIVE;
    return check->presence == PRESENCE_SHOWN ? STATUS_RACES : STATUS_OK;
}

int command_verify(struct session *session) {
    struct verification check = {.max_rounds = UINT32_MAX, .doubt = 1};
    struct str repeat = session->options.repeat;
    bool is_auto = str_equal(repeat, STR("auto"));
    struct rounds rounds;
    struct error err;
    if ((!is_auto && !rounds_parse_count(repeat, &check.max_rounds, &err)) ||
        !rounds_open(session, &rounds, &err))
        return session_fail(session, STATUS_USAGE, &err);
    int status = verify(&rounds, &check);
    // The rounds are not stored: a series that ends at its first hit would skew the race's rate.
    run_discard(&rounds.run);
    json_release(&check.shown);
    // Otherwise the command is made of what is recorded already.
    if (session->options.command)
        rounds_save_history(&rounds, NULL);
    return status;
}
