// The processes with TSan that one round started, read from the capture folder.
#pragma once

#include "client/capture/program.h"
#include "client/probe/protocol.h"
#include "common/error.h"

// Each text is followed by a NUL.
struct process {
    struct probe_record record; // Zeroed if it was not written in full.
    struct str stem;            // The path of its files, less their endings.
    uint64_t started_ns;
    struct str working_folder, executable, build_id;
    struct program_name program;
    enum role role;
    struct str output; // The file in a dune build folder that is its standard output, or empty.
    bool is_alive;     // It or a fork of it still runs.
    const struct hang *hang; // If racebook found it running too long, or at SIGTERM.
    struct str start_log;
    str_vec logs; // Paths.
};

struct processes {
    VEC(struct process) all; // By the program's name, then by their start.
    str_vec stray_logs;
};

struct loaded_module {
    struct str path, build_id;
};
typedef VEC(struct loaded_module) loaded_module_vec;

// Waits up to `wait_ms` in all for those that still run. `root` is as for program_name.
MUST_USE bool processes_read(struct arena *arena, struct str folder, struct str root, int wait_ms,
                             struct processes *processes, struct error *err);
// The libraries that it had loaded at its start.
loaded_module_vec process_libraries(struct arena *arena, const struct process *process);
// Whether `log` is the process's own, and not a fork's.
bool process_owns_log(const struct process *process, struct str log);
