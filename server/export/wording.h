// What the formats all say of a run and its races, as plain text. Texts live in the arena that is
// passed, or borrow from the document.
#pragma once

#include "common/arena.h"
#include "server/export/export.h"

// What stands for a file where a format needs one and there is none: the checkout's root.
#define NO_FILE STR(".")

struct shown_location {
    struct str file;     // Relative, or NO_FILE.
    int64_t line;        // At least 1.
    bool is_in_checkout; // Otherwise a forge cannot show it.
    // Of the expression, counting characters from 1; 0 where unknown. The end is past its last.
    int64_t column, end_line, end_column;
    bool is_approximate; // The line is only ThreadSanitizer's guess.
};

#define NO_LOCATION ((struct shown_location){.file = NO_FILE, .line = 1})

// Whether `document[key]` is this text.
bool field_is(const json_t *document, const char *key, const char *text);
// Empty for an address on this machine, which leads nowhere from a CI job's results.
struct str shared_url(const json_t *document);

size_t export_race_count(const struct export_run *run);
// How many of its races are new or regressed.
size_t export_failing_count(const struct export_run *run);
bool export_is_inconclusive(const struct export_run *run);
// One sentence with the verdict and the counts.
struct str export_headline(struct arena *arena, const struct export_run *run);
// Why an inconclusive run proves nothing: at least one reason.
str_vec export_problems(struct arena *arena, const struct export_run *run);
// The headline and the problems as one paragraph.
struct str export_problem_text(struct arena *arena, const struct export_run *run);

bool race_fails(const json_t *race);
// "New race: TITLE".
struct str race_headline(struct arena *arena, const json_t *race);
// "data-race" for the kind "data race".
struct str race_rule_id(struct arena *arena, const json_t *race);
bool is_same_location(struct shown_location a, struct shown_location b);
// What is said of a location that is approximate.
#define APPROXIMATE_NOTE "The line is ThreadSanitizer's guess: the access is near it."
// The site that made it fail, or else its first.
struct shown_location race_location(const json_t *race);

// The array of the accesses of the race's report; NULL without one.
const json_t *race_accesses(const json_t *race);
// "Write of table by domain T1 in Shop.Cache.store at lib/cache.ml:9".
struct str access_sentence(struct arena *arena, const json_t *access);
struct shown_location access_location(const json_t *access);
struct shown_location frame_location(const json_t *frame);
// "Shop.Cache.store lib/cache.ml:9".
struct str frame_label(struct arena *arena, const json_t *frame);
// The tests that showed it, each with its command, on several lines.
struct str race_tests_text(struct arena *arena, const json_t *race);
// Each access with its line of source and its stack, on several lines.
struct str race_stacks_text(struct arena *arena, const json_t *race);
