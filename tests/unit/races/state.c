#include "server/races/state.h"
#include "tests/unit/check.h"

#include <string.h>

// A state is written as letters, in this order:
//   A accepted            I ignored, X ignored until a day that has passed, f the ignore is filed
//   P pending, W awaited, H holds, R regressed: the phase of its fix
//   n the fix is at the event's commit, c it has a copy, r it has returned, w that is waived
// "-" has none of them.
enum { NOW = 1000, PAST = 900, LATER = 2000, MAX_LETTERS = 12 };
static const char PHASES[] = " PWHR";

static struct state state_of(const char *letters) {
    struct state state = {.is_accepted = strchr(letters, 'A')};
    state.ignore.until = strchr(letters, 'I') ? LATER : strchr(letters, 'X') ? PAST : 0;
    for (enum fix_phase phase = FIX_PENDING; phase <= FIX_REGRESSED; phase++) {
        if (strchr(letters, PHASES[phase]))
            state.fix = (struct fix){.phase = phase,
                                     .commit = STR("old"),
                                     .has_returned = strchr(letters, 'r'),
                                     .is_waived = strchr(letters, 'w'),
                                     .was_accepted = strchr(letters, 'w') && state.is_accepted};
    }
    return state;
}

static struct str letters_of(struct arena *arena, const struct state *state) {
    const struct fix *fix = &state->fix;
    const struct {
        bool is_there;
        char letter;
    } all[] = {
        {state->is_accepted, 'A'},
        {state->ignore.until > 0, state_is_ignored(state, NOW) ? 'I' : 'X'},
        {state->ignore.is_filed, 'f'},
        {fix->phase != FIX_NONE, PHASES[fix->phase]},
        {str_equal(fix->commit, STR("new")), 'n'},
        {fix->copies.len > 0, 'c'},
        {fix->has_returned, 'r'},
        {fix->is_waived, 'w'},
    };
    char letters[MAX_LETTERS] = "-";
    for (size_t i = 0, len = 0; i < COUNT(all); i++) {
        if (all[i].is_there)
            letters[len++] = all[i].letter;
    }
    return arena_copy(arena, str_from(letters));
}

static struct event event_of(struct arena *arena, enum event_type type) {
    return (struct event){
        .type = type,
        .now = NOW,
        .tree = 7,
        .ignore = {.until = LATER, .reason = STR("harmless")},
        .fix = {.phase = type == EVENT_RESOLVE ? FIX_PENDING : FIX_HOLDS, .commit = STR("new")},
        .arena = arena};
}

// Each row is a state, and then what each event makes of it. A dot is no change.
// clang-format off
static const char *const table[] = {
//          accept        unaccept     unignore     unresolve   filed        copied      missing       regressed
//                 return        ignore       resolve      time        vanished     arrived     returned      deleted
    "-      A      .      .      I      .     Pn    .      .    .      Hn    .      .    .      .      .      .",
    "A      .      .      -      AI     .     APn   .      .    .      AHn   .      .    .      .      .      .",
    "I      .      .      .      .      -     Pn    .      .    If     .     .      .    .      .      .      .",
    "X      A      .      .      I      -     Pn    .      -    Xf     Hn    .      .    .      .      .      .",
    "AI     .      .      I      .      A     APn   .      .    AIf    .     .      .    .      .      .      .",
    "AX     A      .      X      AI     A     APn   .      A    AXf    AHn   .      .    .      .      .      .",
    "P      AP     .      .      IP     .     Pn    -      .    .      Hc    Pc     H    W      Pr     Rr     .",
    "AP     .      .      P      AIP    .     APn   A      .    .      AHc   APc    AH   AW     APr    ARr    .",
    "APr    .      APrw   Pr     AIPr   .     APncr .      .    .      AHcr  APcr   AHr  AWr    .      ARr    AP",
    "W      AW     .      .      IW     .     Pn    -      .    .      Hc    Wc     H    .      Wr     Rr     .",
    "AW     .      .      W      AIW    .     APn   A      .    .      AHc   AWc    AH   .      AWr    ARr    .",
    "AWr    .      AWrw   Wr     AIWr   .     APncr .      .    .      AHcr  AWcr   AHr  .      .      ARr    AW",
    "H      AH     .      .      IH     .     Pn    -      .    .      .     Hc     .    W      Hr     Rr     .",
    "AH     .      .      H      AIH    .     APn   A      .    .      .     AHc    .    AW     AHr    ARr    .",
    "IH     .      .      .      .      H     Pn    I      .    IfH    .     IHc    .    IW     IHr    IRr    .",
    "Hr     AHr    Hrw    .      IHr    .     .     .      .    .      .     Hcr    .    Wr     .      Rr     H",
    "AHr    .      AHrw   Hr     AIHr   .     .     .      .    .      .     AHcr   .    AWr    .      ARr    AH",
    "AIHr   .      .      IHr    .      AHr   AHr   .      .    AIfHr  .     AIHcr  .    AIWr   .      AIRr   AIH",
    "AHrw   .      .      AHr    AIHrw  .     APn   .      .    .      AHn   AHcrw  .    AWrw   .      ARrw   .",
    "Rr     ARr    Rrw    .      IRr    .     Pn    .      .    .      Hn    Rcr    .    .      .      .      H",
    "ARr    .      ARrw   Rr     AIRr   .     APn   .      .    .      AHn   ARcr   .    .      .      .      AH",
    "AIRr   .      .      IRr    .      ARr   APn   .      .    AIfRr  .     AIRcr  .    .      .      .      AIH",
    "AXRr   ARr    AXRrw  XRr    AIRr   ARr   APn   .      ARr  AXfRr  AHn   AXRcr  .    .      .      .      AXH",
    "ARrw   .      .      ARr    AIRrw  .     APn   .      .    .      AHn   ARcrw  .    .      .      .      .",
};
// clang-format on

static struct str next_word(struct arena *arena, struct str *row) {
    struct str word = {0};
    *row = str_trim(*row);
    str_next(row, ' ', &word);
    return arena_copy(arena, word);
}

static void test_each_state_against_each_event(UNUSED void **unused) {
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(table); i++) {
        struct str row = str_from(table[i]);
        struct str before = next_word(&arena, &row);
        for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
            struct str want = next_word(&arena, &row);
            struct event event = event_of(&arena, type);
            struct state after = state_after(state_of(before.ptr), &event);
            CHECK_STR(letters_of(&arena, &after), str_equal(want, STR(".")) ? before.ptr : want.ptr,
                      arena_format(&arena, "%s after event %d", before.ptr, type).ptr);
        }
        CHECK(row.len == 0, "the row of %s is too long", before.ptr);
    }
}

// On the baseline, in code that has had any fix.
static bool fails(const struct state *state) {
    return !state_is_known(state, false, NOW) || state_can_regress(state, false, NOW);
}

static struct state after(struct arena *arena, struct state state, enum event_type type) {
    struct event event = event_of(arena, type);
    return state_after(state, &event);
}

static void check_promises(struct arena *arena, const char *name) {
    const struct state state = state_of(name);
    bool has_failed = !state_is_known(&state, false, NOW) ||
                      (state_can_regress(&state, false, NOW) && state.fix.has_returned);
    for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
        struct state next = after(arena, state, type);
        bool is_decision =
            type == EVENT_ACCEPT || type == EVENT_ACCEPT_RETURN || type == EVENT_IGNORE;
        CHECK(!has_failed || is_decision || fails(&next), "event %d lets %s pass", type, name);
    }
    if (strchr(name, 'X'))
        return;
    struct state accepted = after(arena, after(arena, state, EVENT_ACCEPT_RETURN), EVENT_ACCEPT);
    CHECK(!has_failed || !fails(&accepted) || !state.fix.has_returned, "accepting %s", name);
    const struct state undone[][2] = {
        {accepted, after(arena, accepted, EVENT_UNACCEPT)},
        {after(arena, state, EVENT_RESOLVE),
         after(arena, after(arena, state, EVENT_RESOLVE), EVENT_UNRESOLVE)},
        {after(arena, state, EVENT_IGNORE),
         after(arena, after(arena, state, EVENT_IGNORE), EVENT_UNIGNORE)},
    };
    // Ignoring again replaces an ignore, and a fix that has returned is not undone.
    const bool is_undoable[] = {true, !undone[1][0].fix.has_returned, !strchr(name, 'I')};
    for (size_t i = 0; i < COUNT(undone); i++)
        CHECK(!is_undoable[i] || state_equal(&state, &undone[i][0]) ||
                  state_equal(&state, &undone[i][1]),
              "undoing decision %zu about %s", i, name);
}

static void test_only_a_decision_passes_and_undoing_restores(UNUSED void **unused) {
    static const char *const decisions[] = {"", "A", "I", "X", "AI", "AX"};
    static const char *const fixes[] = {"",    "P", "Pr", "Prw", "W",  "Wr",
                                        "Wrw", "H", "Hr", "Hrw", "Rr", "Rrw"};
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(decisions); i++) {
        for (size_t j = 0; j < COUNT(fixes); j++) {
            if (!strchr(fixes[j], 'w') || strchr(decisions[i], 'A'))
                check_promises(&arena, arena_format(&arena, "%s%s", decisions[i], fixes[j]).ptr);
        }
    }
}

static void test_what_an_event_carries(UNUSED void **unused) {
    static const struct {
        const char *name, *before, *want;
        struct event event;
    } cases[] = {
        {"a later commit does not redate a fix",
         "AH",
         "AH",
         {.type = EVENT_RESOLVE, .fix.phase = FIX_PENDING, .follows_fix = true}},
        {"a fix that never was one is undone",
         "AHr",
         "A",
         {.type = EVENT_UNRESOLVE, .is_fix_void = true}},
        {"but not once the baseline has regressed",
         "ARr",
         "ARr",
         {.type = EVENT_UNRESOLVE, .is_fix_void = true}},
        {"another branch's file leaves a return accepted",
         "AHrw",
         "Hrw",
         {.type = EVENT_UNACCEPT, .is_unlisted = true}},
        {"a day that has passed ends an ignore",
         "I",
         "-",
         {.type = EVENT_IGNORE, .now = NOW, .ignore.until = NOW}},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct state next = state_after(state_of(cases[i].before), &cases[i].event);
        CHECK_STR(letters_of(&arena, &next), cases[i].want, cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_state_against_each_event),
        cmocka_unit_test(test_only_a_decision_passes_and_undoing_restores),
        cmocka_unit_test(test_what_an_event_carries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
