// racebook run: runs the tests once or in rounds, and submits all of it as one run.
#include "client/commands/commands.h"
#include "client/commands/rounds.h"
#include "client/upload/exports.h"
#include "client/upload/preview.h"

#include <inttypes.h>

enum { AUTO_QUIET_ROUNDS = 5, AUTO_MAX_ROUNDS = 30 };

struct plan {
    uint32_t max_rounds;
    bool is_auto;
    int64_t site_count;
    uint32_t quiet_rounds; // The complete ones since the last new site.
};

// Only the server can tell sites apart.
static bool count_sites(struct rounds *rounds, const struct round *round, struct plan *plan,
                        struct error *err) {
    struct preview preview = {.site_count = plan->site_count};
    if (round->report_count > 0 &&
        !run_preview(rounds->session, &rounds->run, STR(""), &preview, err))
        return false;
    // A round that failed may have stopped before the rare races, so it shows no absence.
    bool is_complete = round->status == 0 && !round->has_problems;
    plan->quiet_rounds =
        preview.site_count > plan->site_count ? 0 : plan->quiet_rounds + is_complete;
    plan->site_count = preview.site_count;
    return true;
}

static void print_progress(struct rounds *rounds, const struct round *round,
                           const struct plan *plan) {
    struct arena *arena = &rounds->session->arena;
    struct str planned =
        arena_format(arena, "%s%" PRIu32, plan->is_auto ? "at most " : "", plan->max_rounds);
    struct str detail = arena_format(
        arena, "; sites so far: %" PRId64 "; rounds without a new one: %" PRIu32 " of %d",
        plan->site_count, plan->quiet_rounds, AUTO_QUIET_ROUNDS);
    rounds_print_progress(rounds, round, planned, plan->is_auto ? detail : STR(""));
}

// A failed round does not end the others: a racy program may well crash now and then, and its
// reports count. A round in which no test ran does, since the next would be the same.
static bool wants_another(struct rounds *rounds, const struct round *round, struct plan *plan,
                          struct diagnosis *diagnosis) {
    uint32_t done = rounds->run.rounds;
    struct error err;
    bool is_counted =
        !plan->is_auto || round->is_interrupted || count_sites(rounds, round, plan, &err);
    if (is_counted)
        print_progress(rounds, round, plan);
    if (!round->has_tests || round->is_interrupted || plan->quiet_rounds >= AUTO_QUIET_ROUNDS)
        return false;
    if (!is_counted)
        diagnosis_warning(diagnosis, "Stopped after round %" PRIu32 ", unable to count sites: %s",
                          done, err.text);
    else if (done == plan->max_rounds && plan->is_auto)
        diagnosis_warning(
            diagnosis,
            "After %" PRIu32
            " rounds, five had not yet passed without a new site, so expect some more.",
            done);
    else if (done == plan->max_rounds)
        return false;
    else if (!rounds_have_room(rounds, round))
        diagnosis_warning(
            diagnosis, "Stopped after round %" PRIu32 ": more would pass the limit on logs.", done);
    else
        return true;
    return false;
}

static void warn_of_skipped_tests(const struct rounds *rounds, struct diagnosis *diagnosis) {
    const struct capture *capture = &rounds->capture;
    if (rounds->run.rounds < 2 || rounds->run.exit_status != 0)
        return;
    MAP_EACH (entry, &capture->programs) {
        const struct captured_program *ran = entry->value;
        if (ran->role == ROLE_TEST && !capture_has_run(capture, ran->program.name, 2))
            diagnosis_warning(diagnosis,
                              "%s ran only in the first round. If it is a test that dune "
                              "remembers as passed, use --fresh.",
                              ran->program.name.ptr);
    }
}

// Fails only if the command has not run at all.
static bool run_rounds(struct rounds *rounds, struct plan *plan, struct error *err) {
    struct run *run = &rounds->run;
    struct diagnosis diagnosis = capture_diagnosis(&rounds->capture);
    struct round round;
    bool ok;
    do
        ok = rounds_run(rounds, &round, err);
    while (ok && plan->max_rounds > 1 && wants_another(rounds, &round, plan, &diagnosis));
    if (run->rounds == 0)
        return false;
    if (!ok)
        diagnosis_problem(&diagnosis, "Round %" PRIu32 " could not start: %s", run->rounds + 1,
                          err->text);
    // A command may catch the signal and exit with 0.
    if (round.is_interrupted)
        diagnosis_problem(&diagnosis,
                          "Interrupted in round %" PRIu32 ", so some tests may not have run.",
                          run->rounds);
    warn_of_skipped_tests(rounds, &diagnosis);
    return true;
}

int command_run(struct session *session) {
    struct str repeat = session->options.repeat;
    bool is_auto = str_equal(repeat, STR("auto"));
    struct plan plan = {.max_rounds = is_auto ? AUTO_MAX_ROUNDS : 1, .is_auto = is_auto};
    struct rounds rounds;
    struct error err;
    bool is_open = (is_auto || rounds_parse_count(repeat, &plan.max_rounds, &err)) &&
                   rounds_open(session, &rounds, &err);
    // Now, since a run that is killed could not.
    exports_remove(session);
    if (!is_open)
        return session_fail(session, STATUS_USAGE, &err);
    if (!run_rounds(&rounds, &plan, &err)) {
        run_discard(&rounds.run);
        return session_fail(session, STATUS_INCONCLUSIVE, &err);
    }
    command_history_check(&rounds.history, &rounds.capture);
    struct outcome outcome = run_submit(session, &rounds.run);
    run_release(&rounds.run);
    rounds_save_history(&rounds, &outcome);
    return outcome.status;
}
