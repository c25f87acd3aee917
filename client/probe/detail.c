// How much TSan remembers and looks for, which depends on the program and on TSan's version.
#include "client/probe/probe.h"

// TSan would spend most of a short compilation on the symbols of a lock-order inversion in OCaml's
// runtime, which then suppresses it.
static const char FOR_TOOLS[] = "history_size=0 detect_deadlocks=0        ";
// The newer runtime drops a race whose first access it has forgotten, and its history grows only by
// 32K accesses a step. This is the 4M that 7 means to the older one, which refuses more.
static const char FOR_NEWER_RUNTIME[] = "history_size=127 second_deadlock_stack=1 ";
_Static_assert(sizeof FOR_TOOLS == sizeof PROBE_DETAIL_OPTIONS &&
                   sizeof FOR_NEWER_RUNTIME == sizeof PROBE_DETAIL_OPTIONS,
               "they replace each other in place");

static void replace(char **environment, const char *old, const char *new) {
    const char *options = environment_get(environment, "TSAN_OPTIONS=");
    char *at = options ? (char *)chars_find(options, old) : NULL;
    while (at && *new)
        *at++ = *new ++;
}

const char *detail_adjust(char **environment, runtime_start *start_tsan, bool is_tool) {
    const char *fitting = PROBE_DETAIL_OPTIONS;
    if (is_tool)
        fitting = FOR_TOOLS;
    else if (runtime_is_newer(start_tsan))
        fitting = FOR_NEWER_RUNTIME;
    replace(environment, PROBE_DETAIL_OPTIONS, fitting);
    return fitting;
}

void detail_restore(char **environment, const char *adjusted) {
    replace(environment, adjusted, PROBE_DETAIL_OPTIONS);
}
