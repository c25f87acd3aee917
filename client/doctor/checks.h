// The checks of racebook doctor. Each adds its results to the checkup.
#pragma once

#include "client/upload/submission.h"

enum health { HEALTH_OK, HEALTH_SKIPPED, HEALTH_WARNING, HEALTH_FAILED };

struct check_result {
    const char *name;
    enum health health;
    struct str detail;
    const char *fix; // Or NULL.
};

struct checkup {
    struct session *session;
    struct str root; // The checkout's, or the working folder.
    VEC(struct check_result) results;

    // What earlier checks have found, for later ones.
    bool is_dune_project, has_ocaml, has_tsan_ocaml, has_dune;
    const char *c_compiler; // NULL if there is none.
    bool can_upload;
    struct str failure;     // What was said when the compiler or the provoked race failed.
    bool has_trial_started; // TSan ran in it.
};

PRINTF(5)
void checkup_add(struct checkup *checkup, const char *name, enum health health, const char *fix,
                 const char *format, ...);
// Runs a tool from PATH and returns whether it succeeded. `*output` has its stdout and stderr.
bool checkup_run_tool(struct checkup *checkup, char *const *arguments, struct str *output);
// The start of what was written to the file `fd`, trimmed.
struct str checkup_read_output(struct checkup *checkup, int fd);

void check_compiler(struct checkup *checkup);
void check_dune(struct checkup *checkup);
void check_stubs(struct checkup *checkup);
// The server and the token.
void check_server(struct checkup *checkup);
// Provokes a race, captures it, makes dune run it again and asks the server about it.
void check_race(struct checkup *checkup);
void check_aslr(struct checkup *checkup);
