#include "client/terminal/run_view.h"

#include "client/terminal/blame_view.h"
#include "client/terminal/dump_view.h"
#include "client/terminal/offer_view.h"
#include "client/terminal/race_view.h"
#include "client/terminal/report_view.h"
#include "client/terminal/words.h"
#include "common/map.h"
#include "common/shell.h"
#include "common/test_label.h"

#include <string.h>

enum { COMMIT_BYTES = 10, OTHER_SITES_SHOWN = 3, TESTS_SHOWN = 3 };

struct run_view {
    struct session *session;
    struct terminal *out;
    const json_t *run, *races;
    long long new_count, regressed_count, passing_count;
    const json_t *first_failing;
    struct blamer *blamer;
};

// Why a race does not fail the run, in the few words that follow a count.
static const struct {
    const char *reason, *words;
} brief_reasons[] = {
    {"accepted", "accepted"},
    {"on_baseline", "already on the baseline branch"},
    {"in_baseline_file", "in the baseline file"},
    {"rare_side", "with a rare side in unchanged code"},
    {"rare_connection", "with a rare connection in unchanged code"},
    {"ignored", "ignored"},
    {"inside_library", "inside an ignored library"},
    {"in_test", "in a test that races on purpose"},
};

static bool fails(const json_t *race) {
    return strcmp(field(race, "status"), "new") == 0 ||
           strcmp(field(race, "status"), "regressed") == 0;
}

static struct str rate_of(const struct run_view *view, const json_t *race) {
    long long rounds = number(view->run, "rounds");
    return rounds <= 1 ? STR("")
                       : arena_format(&view->session->arena, "%lld of %lld rounds",
                                      number(race, "rounds_hit"), rounds);
}

// A race may have more sites than its one report shows.
static void print_other_sites(const struct report_view *body, const json_t *race) {
    SCOPED(buffer_release) struct buffer text = {0};
    size_t i, count = 0;
    const json_t *site;
    json_array_foreach (json_object_get(race, "sites"), i, site) {
        if (report_view_shows(body, site) || count++ >= OTHER_SITES_SHOWN)
            continue;
        if (number(site, "line") > 0)
            buffer_format(&text, "%s:%lld in ", field(site, "file"), number(site, "line"));
        buffer_format(&text, "%s\n", field(site, "function"));
    }
    if (count > OTHER_SITES_SHOWN)
        buffer_format(&text, "and %zu more", count - OTHER_SITES_SHOWN);
    report_view_remark(body, "also", buffer_str(&text));
}

// The only program's name, and the command that has just been typed, are no news.
static void print_tests(const struct run_view *view, const struct report_view *body,
                        const json_t *race) {
    const json_t *tests = json_object_get(race, "tests"), *first = json_array_get(tests, 0);
    bool has_programs = json_array_size(json_object_get(view->run, "programs")) > 1;
    if (!first && has_programs)
        report_view_remark(body, "test", json_get_str(body->report, "program"));
    else if (has_programs || json_array_size(tests) > 1 || *field(first, "told_by") ||
             json_is_integer(json_object_get(first, "seed")))
        report_view_remark(body, "test", tests_text(&view->session->arena, race, TESTS_SHOWN));
}

static void print_failing(const struct run_view *view, const json_t *race) {
    const json_t *report = json_object_get(race, "report");
    terminal_print(view->out, STYLE_PLAIN, "\n");
    race_view_print_heading(view->out, STYLE_BAD, field(race, "status"), race);
    struct report_view body = report_view_open(view->out, report, false);
    report_view_print(&body);
    print_other_sites(&body, race);
    report_view_remark(&body, "why", json_get_str(race, "why"));
    blame_view_print(view->blamer, &body, race, view->run);
    report_view_remark(&body, "rate", rate_of(view, race));
    print_tests(view, &body, race);
    report_view_remark(&body, "page", json_get_str(race, "url"));
}

static void print_line(const struct run_view *view, const json_t *race) {
    struct terminal *out = view->out;
    terminal_print(out, fails(race) ? STYLE_BAD : STYLE_ACCENT, "%s race %s", field(race, "status"),
                   field(race, "id"));
    terminal_print(out, STYLE_PLAIN, ": %s  ", field(race, "title"));
    race_view_print_places(out, race);
    struct str rate = rate_of(view, race);
    terminal_print(out, STYLE_PLAIN, "%s%s\n", rate.len ? "  " : "", rate.ptr);
    if (view->session->options.verbose)
        terminal_print(out, STYLE_PLAIN, "    %s\n", field(race, "why"));
}

static void prepare_blame(const struct run_view *view) {
    blame_place_vec places = {0};
    size_t i;
    const json_t *race;
    json_array_foreach (view->races, i, race) {
        if (fails(race))
            blame_view_list(&view->session->arena, race, &places);
    }
    blame_prepare(view->blamer, &places);
}

static void print_races(const struct run_view *view) {
    prepare_blame(view);
    bool lists_all = view->session->options.verbose || number(view->run, "rounds") > 1;
    long long printed = 0, lines = 0;
    size_t i;
    const json_t *race;
    json_array_foreach (view->races, i, race) {
        if (!fails(race) && !lists_all)
            continue;
        printed++;
        if (fails(race) && json_is_object(json_object_get(race, "report"))) {
            print_failing(view, race);
            continue;
        }
        if (lines++ == 0)
            terminal_print(view->out, STYLE_PLAIN, "\n");
        print_line(view, race);
    }
    long long wanted =
        view->new_count + view->regressed_count + (lists_all ? view->passing_count : 0);
    if (wanted > printed)
        terminal_print(view->out, STYLE_FAINT, "... and %lld more, which --json lists\n",
                       wanted - printed);
    if (printed > 0)
        terminal_print(view->out, STYLE_PLAIN, "\n");
}

static const char *brief_reason(const json_t *race) {
    for (size_t i = 0; i < COUNT(brief_reasons); i++)
        if (strcmp(field(race, "reason"), brief_reasons[i].reason) == 0)
            return brief_reasons[i].words;
    return field(race, "status");
}

static void print_known(const struct run_view *view) {
    if (view->passing_count == 0)
        return;
    SCOPED(arena_release) struct arena arena = {0};
    struct map counts = {0};
    long long counted = 0;
    size_t i;
    const json_t *race;
    json_array_foreach (view->races, i, race) {
        if (fails(race))
            continue;
        struct map_entry *entry = map_entry(&arena, &counts, str_from(brief_reason(race)));
        if (!entry->value)
            entry->value = ARENA_NEW(&arena, long long, 1);
        ++*(long long *)entry->value;
        counted++;
    }
    terminal_print(view->out, STYLE_ACCENT, "known:");
    terminal_print(view->out, STYLE_PLAIN, " %lld race%s", view->passing_count,
                   plural(view->passing_count));
    if (counted == view->passing_count) {
        MAP_EACH (entry, &counts) {
            if (counts.entries.count == 1)
                terminal_print(view->out, STYLE_PLAIN, ", %s", entry->key.ptr);
            else
                terminal_print(view->out, STYLE_PLAIN, "%s %lld %s",
                               entry == counts.entries.items ? ":" : ",",
                               *(long long *)entry->value, entry->key.ptr);
        }
    }
    terminal_print(view->out, STYLE_FAINT, "%s\n",
                   view->session->options.verbose ? "" : " (--verbose says why for each)");
}

static void print_notes(const struct run_view *view, const char *key, enum style style,
                        const char *label) {
    size_t i;
    const json_t *text;
    json_array_foreach (json_object_get(view->run, key), i, text)
        terminal_note(view->out, style, label, json_str(text));
}

static void print_failing_counts(const struct run_view *view) {
    long long total = view->new_count + view->regressed_count;
    if (view->new_count > 0)
        terminal_print(view->out, STYLE_STRONG, "%lld new ", view->new_count);
    if (view->regressed_count > 0)
        terminal_print(view->out, STYLE_STRONG, "%s%lld regressed ", view->new_count ? "and " : "",
                       view->regressed_count);
    terminal_print(view->out, STYLE_STRONG, "race%s", plural(total));
}

static void print_verdict(const struct run_view *view) {
    struct terminal *out = view->out;
    const json_t *run = view->run;
    const char *verdict = field(run, "verdict");
    bool passed = strcmp(verdict, "pass") == 0, failed = strcmp(verdict, "fail") == 0;
    terminal_print(out, passed ? STYLE_GOOD : STYLE_BAD, "%s: ", verdict);
    if (passed)
        terminal_print(out, STYLE_STRONG, "no %sraces", view->passing_count ? "new " : "");
    else if (!failed && number(run, "exit_status") != 0)
        terminal_print(out, STYLE_STRONG, "the command failed with status %lld",
                       number(run, "exit_status"));
    else if (!failed)
        terminal_print(out, STYLE_STRONG, "this run proves nothing");
    if (view->first_failing) {
        terminal_print(out, STYLE_STRONG, "%s", failed ? "" : ", and it shows ");
        print_failing_counts(view);
    }
    long long reports = number(run, "report_count"), rounds = number(run, "rounds");
    long long programs = (long long)json_array_size(json_object_get(run, "programs"));
    terminal_print(out, STYLE_PLAIN, " (%lld report%s", reports, plural(reports));
    if (programs > 0 && *field(run, "command"))
        terminal_print(out, STYLE_PLAIN, " from %lld test program%s", programs, plural(programs));
    if (rounds > 1)
        terminal_print(out, STYLE_PLAIN, " in %lld rounds", rounds);
    terminal_print(out, STYLE_PLAIN, ")\n");
}

static void print_origin(const struct run_view *view) {
    struct terminal *out = view->out;
    const json_t *run = view->run;
    terminal_print(out, STYLE_FAINT, "      run %s of %s", field(run, "id"), field(run, "project"));
    if (*field(run, "branch"))
        terminal_print(out, STYLE_FAINT, " on %s", field(run, "branch"));
    if (*field(run, "commit"))
        terminal_print(out, STYLE_FAINT, " at %.*s%s", COMMIT_BYTES, field(run, "commit"),
                       json_get_bool(run, "modified") ? " with changes" : "");
    if (json_get_bool(run, "used_baseline_file"))
        terminal_print(out, STYLE_FAINT, ", against the baseline file");
    else if (json_get_bool(run, "is_baseline"))
        terminal_print(out, STYLE_FAINT, ", a baseline run");
    else if (*field(run, "branch") && *field(run, "base") &&
             strcmp(field(run, "branch"), field(run, "base")) != 0)
        terminal_print(out, STYLE_FAINT, ", against %s", field(run, "base"));
    terminal_print(out, STYLE_FAINT, "\n      %s%s\n", field(run, "url"),
                   view->session->options.server.len ? "" : " (start it with `racebook web`)");
}

static void print_advice(const struct run_view *view, struct str command, const char *purpose) {
    enum { COMMAND_WIDTH = 44 };
    terminal_print(view->out, STYLE_STRONG, "      racebook %.*s", STR_ARG(command));
    int padding = COMMAND_WIDTH - (int)command.len;
    terminal_print(view->out, STYLE_FAINT, "%*s  # %s\n", padding > 0 ? padding : 0, "", purpose);
}

static void print_help(const struct run_view *view) {
    struct arena *arena = &view->session->arena;
    const char *id = field(view->first_failing, "id"), *command = field(view->run, "command");
    SCOPED(buffer_release) struct buffer accept = {0};
    buffer_add(&accept, STR("accept"));
    shell_add_option(&accept, "--baseline", view->session->options.baseline);
    if (json_get_bool(view->run, "is_first") && number(view->run, "rounds") <= 1) {
        terminal_note(view->out, STYLE_ACCENT, "help",
                      STR("nothing is accepted yet, so every race is new. To fail only on races "
                          "added from now on:"));
        print_advice(view,
                     arena_format(arena, "run --repeat auto -- %s", *command ? command : "COMMAND"),
                     "one run misses the rare races");
        print_advice(view, buffer_str(&accept), "make all of them known");
        return;
    }
    terminal_note(view->out, STYLE_ACCENT, "help", STR("fix what is new, or:"));
    print_advice(view, arena_format(arena, "show %s", id), "see all that is known of one");
    print_advice(view, buffer_str(&accept), "make this run's races known");
    if (!json_get_bool(view->run, "used_baseline_file"))
        print_advice(view, arena_format(arena, "ignore %s --reason TEXT", id),
                     "let a harmless one pass");
}

static void print_offers(const struct run_view *view) {
    enum { OFFERS_SHOWN = 4 };
    offer_vec offers = {0};
    size_t i;
    const json_t *race;
    json_array_foreach (view->races, i, race)
        offers_add(&view->session->arena, race, &offers);
    if (offers.count > 0)
        terminal_note(
            view->out, STYLE_ACCENT, "help",
            STR("for a race inside a dependency, or in a small helper with unrelated callers:"));
    for (i = 0; i < offers.count && i < OFFERS_SHOWN; i++)
        print_advice(view, offers.items[i].command, offers.items[i].purpose);
}

void run_view_print(struct session *session, const json_t *run) {
    const json_t *counts = json_object_get(run, "counts"), *races = json_object_get(run, "races");
    struct run_view view = {
        .session = session,
        .out = &session->out,
        .run = run,
        .races = races,
        .blamer = &(struct blamer){.arena = &session->arena, .context = &session->context},
        .new_count = number(counts, "new"),
        .regressed_count = number(counts, "regressed"),
        .passing_count = number(counts, "known") + number(counts, "ignored"),
        .first_failing = fails(json_array_get(races, 0)) ? json_array_get(races, 0) : NULL,
    };
    print_races(&view);
    dump_view_print(view.out, json_object_get(run, "dumps"));
    print_known(&view);
    print_notes(&view, "warnings", STYLE_WARNING, "warning");
    print_notes(&view, "problems", STYLE_BAD, "error");
    print_verdict(&view);
    print_origin(&view);
    if (view.first_failing)
        print_help(&view);
    print_offers(&view);
}
