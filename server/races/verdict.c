#include "server/races/verdict.h"

struct wording {
    const char *name;
    const char *before_site, *after_site;
};

static const struct wording reasons[] = {
    [REASON_UNKNOWN_SITE] = {"unknown_site", "Nobody has accepted the site ", "."},
    [REASON_UNKNOWN_IN_OLD_CODE] =
        {"unknown_in_old_code", "Nobody has accepted the site ",
         ". No file in its stacks has changed, so the race is probably old and rare."},
    [REASON_UNKNOWN_CONNECTION] = {"unknown_connection", "The site ",
                                   " collides with one of a race that was known apart from it."},
    [REASON_MORE_FUNCTIONS] = {"more_functions", "Without source, ",
                               " is told by its function's name, and the run shows more of "
                               "that name than are known."},
    [REASON_NOT_IN_BASELINE_FILE] = {"not_in_baseline_file", "The site ",
                                     " is not in the baseline file."},
    [REASON_REGRESSED] = {"regressed", "The race at ",
                          " was fixed at a commit that this one contains."},
    [REASON_IGNORED] = {"ignored", "A person ignored the site ", "."},
    [REASON_INSIDE_LIBRARY] = {"inside_library", "The accesses under ",
                               " are inside a library whose races are ignored."},
    [REASON_ACCEPTED] = {"accepted", "A person accepted the site ", "."},
    [REASON_ON_BASELINE] = {"on_baseline", "The baseline branch already shows the site ", "."},
    [REASON_IN_BASELINE_FILE] = {"in_baseline_file", "The baseline file lists the site ", "."},
    [REASON_RARE_SIDE] = {"rare_side", "The site ",
                          " is a rare side of a known race: the other site is known, and no file "
                          "in the stacks has changed."},
    [REASON_RARE_CONNECTION] = {"rare_connection", "The site ",
                                " collides with one of another known race, and no file in the "
                                "stacks has changed."},
    [REASON_IN_TEST] = {"in_test", "The test races on purpose. That does not excuse the site ",
                        " in any other test."},
};

static const struct {
    const char *name, *sentence;
} methods[] = {
    [MATCH_NONE] = {"none", ""},
    [MATCH_SAME_FILE] = {"same_file", " Matched by its line in an unchanged file."},
    [MATCH_SAME_LINE] = {"same_line",
                         " Matched by its line's tokens, which stand once in the file."},
    [MATCH_ALIGNED] = {"aligned", " Matched by its data or its line, and the code around it."},
    [MATCH_MOVED] = {"moved", " Matched in the file that its code moved to."},
    [MATCH_INLINED] = {"inlined", " Matched through a call that only one build inlines."},
    [MATCH_FUNCTION] = {"function", " Matched by function alone, for lack of source or lines."},
};

bool status_fails(enum status status) {
    return status == STATUS_NEW || status == STATUS_REGRESSED;
}

bool reason_is_rule(enum reason reason) {
    return reason == REASON_INSIDE_LIBRARY || reason == REASON_IN_TEST;
}

const char *status_name(enum status status) {
    static const char *const names[] = {"new", "regressed", "ignored", "known"};
    return status < COUNT(names) ? names[status] : names[STATUS_NEW];
}

const char *reason_name(enum reason reason) {
    return reasons[reason < COUNT(reasons) ? reason : 0].name;
}

const char *match_method_name(enum match_method method) {
    return methods[method < COUNT(methods) ? method : 0].name;
}

struct str verdict_explain(struct arena *arena, struct verdict verdict, struct str site) {
    const struct wording *wording = &reasons[verdict.reason < COUNT(reasons) ? verdict.reason : 0];
    bool matched = verdict.status != STATUS_NEW && verdict.reason != REASON_IN_TEST &&
                   verdict.method < COUNT(methods);
    return arena_format(arena, "%s%.*s%s%s", wording->before_site, STR_ARG(site),
                        wording->after_site, matched ? methods[verdict.method].sentence : "");
}
