// The probe: a library preloaded into every process of the test command. In a program with TSan it
// sends the reports to the capture folder and records how the program ends.
//
// It starts before libc and TSan do, and TSan starts at the first call that it intercepts. So the
// probe allocates nothing, has its own few text functions and calls the kernel through syscall().
#pragma once

#include "client/probe/protocol.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// One for the process: signal handlers and replaced libc functions have no other way to it.
struct probe {
    char folder[PROBE_FOLDER_MAX_BYTES]; // Empty until the probe has started.
    volatile struct probe_record *record;
    char stem[PROBE_FOLDER_MAX_BYTES + 64]; // The path of its files, less their endings.
    // The program calls the probe's functions, and they TSan's. If TSan is linked into the program,
    // as clang does it, it is the other way round.
    bool precedes_tsan;
};
extern struct probe probe;

// chars.c

size_t chars_length(const char *text);
// What follows `prefix`, or NULL if `text` does not start with it.
const char *chars_after(const char *text, const char *prefix);
bool chars_equal(const char *text, const char *other);
// The last occurrence, or NULL.
const char *chars_find(const char *text, const char *needle);
// Writes the texts one after another, cut to fit `size` with the NUL.
void chars_join(char *out, size_t size, const char *const *texts);
#define CHARS_JOIN(out, size, ...) chars_join(out, size, (const char *const[]){__VA_ARGS__, NULL})
enum { NUMBER_MAX_BYTES = 24 };
// Returns where the digits start.
const char *chars_number(char out[NUMBER_MAX_BYTES], uint64_t number);

// environment.c

// Each accepts a NULL environment. `assignment` is a name and its "=".
size_t environment_count(char *const *environment);
const char *environment_get(char *const *environment, const char *assignment);
// Fills `out`, which has room for two more entries, with `entry` in place of any `assignment`.
void environment_replace(char **out, char *const *environment, const char *assignment, char *entry);

// exec.c

// Takes the probe out of an LD_PRELOAD that it was put back into.
void exec_hide_probe(char **environment);

// runtime.c

typedef void runtime_start(void);
// The function that starts the program's TSan and may be called twice, or NULL if it has none.
runtime_start *runtime_find(void);
// Whether it is the runtime that came with clang 14 and gcc 13.
bool runtime_is_newer(runtime_start *start);

// record.c

// Returns `out`, which is empty on failure.
const char *read_link(const char *link, char *out, size_t size);
// Starts TSan and the record.
void record_start(runtime_start *start_tsan, const char *executable, bool may_die);
// Does nothing in a fork, or in a program without a record. Returns the stage before.
enum probe_stage record_stage(enum probe_stage stage);

// signals.c

// From here on, the record tells which signal ended the program.
void signals_watch(void);
// Lets the calling thread handle a signal after its stack has overflowed. `*memory` is NULL, or
// what a thread that has ended left there.
void signals_give_stack(void **memory);

// crash.c

void crash_prepare(const char *stem);
// For a signal handler that will not return.
void crash_write_stack(const siginfo_t *info, ucontext_t *context);

// detail.c

// Fits racebook's defaults for the detail of reports to this program. TSan reads its options from
// the process's own environment, so they are changed there, and restored once it has started.
// Returns what detail_restore needs.
const char *detail_adjust(char **environment, runtime_start *start_tsan, bool is_tool);
void detail_restore(char **environment, const char *adjusted);

// toolchain.c

bool toolchain_includes(const char *executable);
// Spares a compiler the cost of TSan, until toolchain_finish.
void toolchain_start(const char *executable);
void toolchain_finish(void);

// threads.c

// From here on, the probe knows the program's threads, and may provoke them.
void threads_start(bool provokes);

// exit_wait.c

// Unless `tsan_options` ask for TSan's own sleep at exit, the probe's wait replaces it.
void exit_wait_start(const char *tsan_options);
// Gives the program's other threads up to a second to race with the exit. False if there is none.
bool exit_wait(void);
