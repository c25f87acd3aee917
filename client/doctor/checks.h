// The checks of racebook doctor. Each adds its results to those before.
#pragma once

#include "client/session.h"

enum health { HEALTH_OK, HEALTH_SKIPPED, HEALTH_WARNING, HEALTH_FAILED };

struct check_result {
    const char *name;
    enum health health;
    struct str detail;
    const char *fix; // Or NULL.
};

struct doctor {
    struct session *session;
    struct str root; // The checkout's, or the working folder.
    VEC(struct check_result) results;

    // What earlier checks have found, for later ones.
    bool is_dune_project, has_ocaml, has_tsan_ocaml, has_dune;
    const char *c_compiler; // NULL if there is none.
    bool can_upload;
    struct str failure;    // What was said when the compiler or the provoked race failed.
    bool has_tsan_started; // In the racy program.
};

PRINTF(5)
void doctor_add_result(struct doctor *doctor, const char *name, enum health health, const char *fix,
                       const char *format, ...);
// Runs a tool from PATH and returns whether it succeeded. `*output` has its stdout and stderr.
bool doctor_run_tool(struct doctor *doctor, char *const *arguments, struct str *output);
// The start of what was written to the file `fd`, trimmed.
struct str doctor_read_output(struct doctor *doctor, int fd);

void check_compiler(struct doctor *doctor);
void check_dune(struct doctor *doctor);
void check_stubs(struct doctor *doctor);
// The server and the token.
void check_server(struct doctor *doctor);
// Provokes a race, captures it, makes dune run it again and asks the server about it.
void check_race(struct doctor *doctor);
void check_aslr(struct doctor *doctor);
