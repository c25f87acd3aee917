// What the probe and the client agree on. They meet in the capture folder, which holds:
//
//   racebook-probe.so   the probe, which finds the folder from its own path
//   ID.record           one for each program with TSan that starts; ID is PID-NANOSECONDS
//   ID.start.PID        what TSan printed while it started
//   ID.log.PID          its reports; a forked child has a log of its own
//   ID.crash            the stack of its crash, as texts that each end in a NUL: the thread's id,
//                       then each frame's offset in decimal and its module, which may be empty
//   ID.events           how it was started, and what it and its forks said of their cases
//   stray.PID           what TSan wrote before the probe gave it a path, or where it could not
//   no-provoke/         if it exists, no program is provoked, even one with an emptied environment
//   kept/, linked/      hard links to binaries, named by build id. `kept` leads to the file system
//                       of the data folder, and `linked` takes what cannot be linked there.
#pragma once

#include <stdint.h>

#define PROBE_NAME "racebook-probe.so"
#define PROBE_RECORD ".record"
#define PROBE_START_LOG ".start"
#define PROBE_LOG ".log"
#define PROBE_CRASH ".crash"
#define PROBE_CRASH_EXECUTABLE "/proc/self/exe" // The executable's name in that file.
#define PROBE_EVENTS ".events"
#define PROBE_STRAY_LOG "stray"
#define PROBE_NO_PROVOKE "no-provoke"
#define PROBE_KEPT "kept"
#define PROBE_LINKED "linked"

// Set in the environment of a test whose crash or killing is intended.
#define PROBE_MAY_DIE_VARIABLE "RACEBOOK_MAY_DIE"
// Set to 0 in the environment of a test whose timing must be left alone.
#define PROBE_PROVOKE_VARIABLE "RACEBOOK_PROVOKE"

// Programs that build tests and are none, by their whole names less ".opt" or ".byte". The
// compilers among them have one thread. Preprocessors are below PROBE_PPX_FOLDER.
#define PROBE_COMPILERS "ocamlc", "ocamlopt", "ocamldep", "ocamllex", "menhir", "cppo"
#define PROBE_OTHER_TOOLS                                                                          \
    "dune", "ocaml", "ocamlbuild", "ocamlcmt", "ocamlcp", "ocamldoc", "ocamlfind", "ocamlformat",  \
        "ocamlmklib", "ocamlmktop", "ocamlnat", "ocamlobjinfo", "ocamloptp", "ocamlprof",          \
        "ocamlrun", "ocamlrund", "ocamlruni", "ocamlyacc", "odoc", "opam", "js_of_ocaml"
#define PROBE_PPX_FOLDER "/.ppx/"

// TSAN_OPTIONS is: the defaults, the user's, the forced ones, the folder, and their end. Of two
// values the later one wins. The tab tells a function's name from a path with spaces.
#define PROBE_DEFAULT_OPTIONS                                                                      \
    PROBE_DETAIL_OPTIONS PROBE_EXIT_OPTION "stack_trace_format='    #%n %f\t%S (%m+%o)' "
// The blanks leave the probe room to write other values in their place.
#define PROBE_DETAIL_OPTIONS "history_size=7   second_deadlock_stack=1 "
// The probe waits at exit in TSan's place. The spelling tells this value from one of the user's.
#define PROBE_EXIT_OPTION "atexit_sleep_ms=000 "
// A race leaves the exit status alone, so a fatal error and a crash must end in a signal.
#define PROBE_FORCED_OPTIONS                                                                       \
    " exitcode=0 abort_on_error=1 halt_on_error=0 report_bugs=1 handle_segv=0 handle_sigbus=0"     \
    " handle_sigfpe=0 handle_sigill=0 handle_abort=0 log_path='"
#define PROBE_OPTIONS_END "/" PROBE_STRAY_LOG "'"

// Without it, gcc's AddressSanitizer refuses to start under any preloaded library.
#define PROBE_ASAN_OPTIONS "verify_asan_link_order=0"

enum { PROBE_FOLDER_MAX_BYTES = 512, PROBE_BUILD_ID_MAX_BYTES = 64 };

enum probe_stage {
    STAGE_STARTING = 1, // TSan has not finished starting.
    STAGE_RUNNING,
    STAGE_EXITED, // By exit() or _exit(), at which TSan writes its count of reports.
    STAGE_LEFT,   // By exec, or an exit that TSan does not see.
};

// The start of a record. The process keeps it mapped, and the mapping keeps an flock: the lock is
// free once the process and its forks are gone. Texts follow, each ended by a NUL: the working
// folder, the executable's path, where standard output goes, and then a path and a build id for
// each module, the executable's first and with an empty path.
struct probe_record {
    int32_t pid, parent_pid;
    int32_t stage;
    int32_t signal;      // That ended the process.
    int32_t fork_signal; // That ended one of its forks.
    int32_t has_tsan_died;
    int32_t may_die;
    int32_t has_plain_ocaml; // Linked with TSan, but its OCaml code is not instrumented.
    int32_t has_lost_events;
    int32_t is_provoked;
    int32_t has_delayed; // A thread of it, or of one of its forks.
};

// The starts of the variables that set up a test and hold no secret. A test's command repeats them.
#define PROBE_TEST_VARIABLES                                                                       \
    "ALCOTEST_", "QCHECK_", "OUNIT_", "GTEST_", "OCAMLRUNPARAM=", PROBE_MAY_DIE_VARIABLE "=",      \
        PROBE_PROVOKE_VARIABLE "="
// In BUILD_PATH_PREFIX_MAP, before the folder in which dune runs a cram test.
#define PROBE_CRAM_ROOT "$TESTCASE_ROOT="

enum {
    PROBE_MAX_EVENTS = 1 << 20, // Of one process.
    PROBE_CRAM_MAX_BYTES = 16 << 10,
};

// What an event's text is. A NUL parts two texts.
enum probe_event_type {
    EVENT_INPUT,         // Where standard input comes from.
    EVENT_ARGUMENT,      // Each in turn, the program's own name first.
    EVENT_VARIABLE,      // NAME=VALUE, or only the name.
    EVENT_CTEST_COMMAND, // The words of the process that ctest started.
    EVENT_CRAM_COMMANDS, // One after another, up to PROBE_CRAM_MAX_BYTES.
    EVENT_FORK,          // None.
    EVENT_LINE,          // A line of output.
    EVENT_LOGGED_LINE,   // A line, and the path that it was written to.
    EVENT_REDIRECTION,   // Where standard output went, and where it goes now.
};

// Its text follows it.
struct probe_event {
    uint32_t type;
    int32_t pid;
    uint32_t length;
    int32_t parent_pid; // Of a fork.
    // The length of the process's log. For a fork, how many lines and redirections its parent had.
    uint64_t position;
};
