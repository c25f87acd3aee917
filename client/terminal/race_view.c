#include "client/terminal/race_view.h"

#include "client/terminal/blame_view.h"
#include "client/terminal/offer_view.h"
#include "client/terminal/report_view.h"
#include "client/terminal/words.h"
#include "common/test_label.h"

#include <string.h>

enum { PLACES_SHOWN = 2, PAIRS_SHOWN = 30, LABEL_WIDTH = 11, PROSE_WIDTH = 85 };

void race_view_print_heading(struct terminal *out, enum style style, const char *standing,
                             const json_t *race) {
    terminal_print(out, style, "%s%srace %s", standing, *standing ? " " : "", field(race, "id"));
    terminal_print(out, STYLE_STRONG, ": %s\n", field(race, "title"));
}

void race_view_print_places(struct terminal *out, const json_t *race) {
    const json_t *sites = json_object_get(race, "sites");
    size_t count = json_array_size(sites);
    for (size_t i = 0; i < count && i < PLACES_SHOWN; i++) {
        terminal_print(out, STYLE_FAINT, "%s", i > 0 ? ", " : "");
        report_view_print_place(out, STYLE_FAINT, json_array_get(sites, i));
    }
    if (count > PLACES_SHOWN)
        terminal_print(out, STYLE_FAINT, " and %zu more", count - PLACES_SHOWN);
}

// The state, and for an open race the word that says most about it.
static const char *standing_of(const json_t *race, enum style *style) {
    *style = strcmp(field(race, "state"), "fixed") == 0 ? STYLE_GOOD : STYLE_PLAIN;
    if (strcmp(field(race, "state"), "open") != 0)
        return field(race, "state");
    if (json_get_bool(race, "quiet"))
        return "quiet";
    if (json_get_bool(race, "accepted") && !json_get_bool(race, "regressed"))
        return "accepted";
    *style = STYLE_BAD;
    return json_get_bool(race, "regressed") ? "regressed" : "new";
}

void race_view_print_table(struct terminal *out, const struct race_list *list) {
    int id_width = (int)strlen("ID");
    for (size_t i = 0; i < list->count; i++) {
        SCOPED(json_release) json_t *race = race_list_get(list, i);
        if ((int)strlen(field(race, "id")) > id_width)
            id_width = (int)strlen(field(race, "id"));
    }
    terminal_print(out, STYLE_FAINT, "%-*s  %-9s  %7s  %-10s  %s\n", id_width, "ID", "STATE",
                   "REPORTS", "LAST SEEN", "RACE");
    for (size_t i = 0; i < list->count; i++) {
        SCOPED(json_release) json_t *race = race_list_get(list, i);
        enum style style;
        const char *standing = standing_of(race, &style);
        terminal_print(out, STYLE_STRONG, "%-*s  ", id_width, field(race, "id"));
        terminal_print(out, style, "%-9s", standing);
        terminal_print(out, STYLE_PLAIN, "  %7lld  %-10.10s  %s  ", number(race, "report_count"),
                       field(json_object_get(race, "last_seen"), "at"), field(race, "title"));
        race_view_print_places(out, race);
        terminal_print(out, STYLE_PLAIN, "\n");
    }
}

// The label stands on the first of its rows only.
static void start_row(struct terminal *out, const char *label, size_t row) {
    terminal_print(out, STYLE_STRONG, "%-*s", LABEL_WIDTH, row == 0 ? label : "");
}

// Breaks the text between words, so that its rows have at most `width` bytes where that can be.
static void print_text_row(struct terminal *out, const char *label, struct str text, size_t width) {
    for (size_t row = 0; text.len > 0; row++) {
        size_t end =
            text.len > width ? str_find_last(str_slice(text, 0, width), STR(" ")) : STR_NOWHERE;
        start_row(out, label, row);
        terminal_print(out, STYLE_PLAIN, "%.*s\n", STR_ARG(str_slice(text, 0, end)));
        text = str_trim(str_slice(text, end, text.len));
    }
}

static void print_if_set(struct terminal *out, const char *lead, const json_t *object,
                         const char *key, int max_bytes) {
    if (*field(object, key))
        terminal_print(out, STYLE_PLAIN, "%s%.*s", lead, max_bytes, field(object, key));
}

enum { WHOLE = -1, DATE_BYTES = 10, COMMIT_BYTES = 10 };

static void print_state(struct terminal *out, const json_t *race) {
    const json_t *ignored = json_object_get(race, "ignored");
    start_row(out, "state", 0);
    terminal_print(out, STYLE_PLAIN, "%s", field(race, "state"));
    if (strcmp(field(race, "state"), "open") == 0)
        terminal_print(out, STYLE_PLAIN, ", %s",
                       json_get_bool(race, "accepted") ? "accepted" : "not accepted");
    if (json_get_bool(race, "quiet"))
        terminal_print(out, STYLE_PLAIN, ", quiet: not seen since its code changed");
    if (strcmp(field(race, "state"), "fixed") == 0)
        print_if_set(out, " at ", race, "fixed_commit", COMMIT_BYTES);
    if (strcmp(field(race, "state"), "open") == 0 && json_is_object(ignored))
        terminal_print(out, STYLE_PLAIN, ", partly ignored");
    print_if_set(out, " until ", ignored, "until", DATE_BYTES);
    print_if_set(out, ": ", ignored, "reason", WHOLE);
    terminal_print(out, STYLE_PLAIN, "\n");
}

static void print_sites(struct terminal *out, const json_t *race) {
    size_t i;
    const json_t *site;
    json_array_foreach (json_object_get(race, "sites"), i, site) {
        start_row(out, "sites", i);
        terminal_print(out, STYLE_FAINT, "%s  ", field(site, "id"));
        report_view_print_place(out, STYLE_PLAIN, site);
        print_if_set(out, " in ", site, "function", WHOLE);
        print_if_set(out, ", of ", site, "library", WHOLE);
        terminal_print(out, STYLE_FAINT, "%s\n",
                       json_get_bool(site, "accepted") ? " (accepted)" : "");
    }
}

static void print_site_of(struct terminal *out, const json_t *race, struct str id) {
    size_t i;
    const json_t *site;
    json_array_foreach (json_object_get(race, "sites"), i, site)
        if (str_equal(json_get_str(site, "id"), id))
            report_view_print_place(out, STYLE_PLAIN, site);
}

static void print_pairs(struct terminal *out, const json_t *race) {
    const json_t *pairs = json_object_get(race, "pairs"), *site;
    size_t count = json_array_size(pairs), j;
    for (size_t i = 0; count > 1 && i < count && i < PAIRS_SHOWN; i++) {
        const json_t *pair = json_array_get(pairs, i);
        start_row(out, "pairs", i);
        terminal_print(out, STYLE_FAINT, "%s  ", field(pair, "id"));
        json_array_foreach (json_object_get(pair, "sites"), j, site) {
            terminal_print(out, STYLE_PLAIN, "%s", j > 0 ? " with " : "");
            print_site_of(out, race, json_str(site));
        }
        terminal_print(out, STYLE_PLAIN, ", %lld report%s", number(pair, "report_count"),
                       plural(number(pair, "report_count")));
        bool is_shown = str_equal(json_get_str(pair, "id"), json_get_str(race, "pair"));
        terminal_print(out, STYLE_FAINT, "%s\n", is_shown ? " (shown above)" : "");
    }
    if (count <= 1)
        return;
    start_row(out, "", 1);
    if (count > PAIRS_SHOWN)
        terminal_print(out, STYLE_FAINT, "and %zu more, which --json lists; ", count - PAIRS_SHOWN);
    terminal_print(out, STYLE_FAINT, "--pair ID shows another's report\n");
}

static void print_sighting(struct terminal *out, const char *label, const json_t *seen) {
    if (!json_is_object(seen))
        return;
    start_row(out, label, 0);
    terminal_print(out, STYLE_PLAIN, "%.*s in run %s", DATE_BYTES, field(seen, "at"),
                   field(seen, "run"));
    print_if_set(out, " on ", seen, "branch", WHOLE);
    print_if_set(out, " at ", seen, "commit", COMMIT_BYTES);
    terminal_print(out, STYLE_PLAIN, "\n");
}

static void print_frequency(struct terminal *out, const json_t *race) {
    size_t i;
    const json_t *item;
    start_row(out, "reports", 0);
    terminal_print(out, STYLE_PLAIN, "%lld", number(race, "report_count"));
    json_array_foreach (json_object_get(race, "programs"), i, item)
        terminal_print(out, STYLE_PLAIN, "%s%.*s", i == 0 ? ", from " : ", ",
                       STR_ARG(json_str(item)));
    terminal_print(out, STYLE_PLAIN, "\n");
    json_array_foreach (json_object_get(race, "rates"), i, item) {
        start_row(out, "rate", i);
        terminal_print(out, STYLE_PLAIN, "%lld of %lld run%s", number(item, "hits"),
                       number(item, "runs"), plural(number(item, "runs")));
        print_if_set(out, " of suite ", item, "suite", WHOLE);
        print_if_set(out, " on ", item, "branch", WHOLE);
        terminal_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_tests(struct terminal *out, const json_t *race) {
    SCOPED(arena_release) struct arena arena = {0};
    struct str rest = tests_text(&arena, race, SIZE_MAX), line;
    for (size_t row = 0; str_next(&rest, '\n', &line); row++) {
        start_row(out, "tests", row);
        terminal_print(out, STYLE_PLAIN, "%.*s\n", STR_ARG(line));
    }
}

static void print_history(struct terminal *out, const json_t *race) {
    size_t i;
    const json_t *event;
    json_array_foreach (json_object_get(race, "history"), i, event) {
        start_row(out, "history", i);
        terminal_print(out, STYLE_PLAIN, "%.*s %s", DATE_BYTES, field(event, "at"),
                       field(event, "action"));
        print_if_set(out, " by ", event, "actor", WHOLE);
        print_if_set(out, " at ", event, "commit", COMMIT_BYTES);
        print_if_set(out, " until ", event, "until", DATE_BYTES);
        print_if_set(out, ": ", event, "note", WHOLE);
        terminal_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_commit_range(struct terminal *out, const json_t *range) {
    const json_t *lacked = json_object_get(range, "lacked");
    if (!json_is_object(lacked))
        return;
    start_row(out, "came", 0);
    print_if_set(out, "after ", lacked, "commit", COMMIT_BYTES);
    print_if_set(out, ", which convincingly lacked it, and by ", json_object_get(range, "showed"),
                 "commit", COMMIT_BYTES);
    terminal_print(out, STYLE_PLAIN, "\n");
}

static void print_offers(const struct report_view *view, const json_t *race) {
    SCOPED(arena_release) struct arena arena = {0};
    offer_vec offers = {0};
    offers_add(&arena, race, &offers);
    VEC_EACH (offer, &offers)
        report_view_remark(
            view, "help",
            arena_format(&arena, "to %s: racebook %s", offer->purpose, offer->command.ptr));
}

void race_view_print_details(struct terminal *out, struct blamer *blamer, const json_t *race) {
    enum style style;
    const char *standing = standing_of(race, &style);
    race_view_print_heading(out, style == STYLE_PLAIN ? STYLE_ACCENT : style, standing, race);
    struct report_view view = report_view_open(out, json_object_get(race, "report"), true);
    report_view_print(&view);
    if (!json_is_object(json_object_get(race, "report")))
        report_view_remark(&view, "note",
                           STR("No report of it is stored. The next run that shows it adds one."));
    blame_view_print(blamer, &view, race, NULL);
    report_view_remark(&view, "help", json_get_str(race, "cure"));
    print_offers(&view, race);
    terminal_print(out, STYLE_PLAIN, "\n");

    print_state(out, race);
    const json_t *last_hit = json_array_get(json_object_get(race, "hits"), 0);
    if (last_hit) {
        start_row(out, "verdict", 0);
        terminal_print(out, STYLE_PLAIN, "%s in run %s. %s\n", field(last_hit, "status"),
                       field(last_hit, "run"), field(last_hit, "why"));
    }
    print_sites(out, race);
    print_pairs(out, race);
    print_text_row(out, "grouping", json_get_str(race, "grouping"), PROSE_WIDTH);
    print_commit_range(out, json_object_get(race, "commit_range"));
    print_sighting(out, "first seen", json_object_get(race, "first_seen"));
    print_sighting(out, "last seen", json_object_get(race, "last_seen"));
    print_frequency(out, race);
    print_tests(out, race);
    print_text_row(out, "command", json_get_str(race, "command"), SIZE_MAX);
    print_history(out, race);
    print_text_row(out, "page", json_get_str(race, "url"), SIZE_MAX);
}
