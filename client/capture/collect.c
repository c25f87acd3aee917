#include "client/capture/collect.h"

#include "client/capture/build_id.h"
#include "client/capture/dumps.h"
#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "client/capture/test_log.h"
#include "common/file.h"

#include <unistd.h>

struct collector {
    struct capture *capture;
    struct str folder;
    struct diagnosis *diagnosis;
    struct round *round;
    struct arena scratch; // For one process.
};

struct str collect_binaries_folder(struct arena *arena, const struct run *run) {
    return arena_format(arena, "%s/binaries", run->folder.ptr);
}

// A module's path may be relative, or in a sandbox that is gone.
static struct str find_original(struct arena *arena, const struct process *process,
                                struct str path) {
    if (!str_starts(path, STR("/")))
        path = arena_format(arena, "%s/%.*s", process->working_folder.ptr, STR_ARG(path));
    struct dune_file built;
    path = arena_copy(arena, path);
    return access(path.ptr, R_OK) != 0 && dune_locate(arena, path, &built) ? built.path : path;
}

// The probe's link, or else the original. Either may have been overwritten since.
static struct str find_binary(struct collector *collector, const struct process *process,
                              struct loaded_module module) {
    struct arena *scratch = &collector->scratch;
    if (!str_is_hex(module.build_id))
        return STR("");
    struct str binaries = collect_binaries_folder(scratch, collector->capture->run);
    struct str kept = arena_format(scratch, "%s/%.*s", binaries.ptr, STR_ARG(module.build_id));
    struct str linked = arena_format(scratch, "%s/" PROBE_LINKED "/%.*s", collector->folder.ptr,
                                     STR_ARG(module.build_id));
    struct error not_linked;
    if ((access(kept.ptr, R_OK) == 0 || path_move(linked.ptr, kept.ptr, &not_linked)) &&
        str_equal(build_id_of_file(scratch, kept.ptr), module.build_id))
        return kept;
    struct str original = find_original(scratch, process, module.path);
    return str_equal(build_id_of_file(scratch, original.ptr), module.build_id) ? original : STR("");
}

static void add_module(struct collector *collector, struct captured_program *program,
                       const struct process *process, struct loaded_module module) {
    struct arena *arena = collector->capture->arena;
    if (module.build_id.len == 0 || !map_add(arena, &program->module_paths, module.path))
        return;
    struct run_module added = {
        .path = arena_copy(arena, module.path),
        .build_id = arena_copy(arena, module.build_id),
        .file = arena_copy(arena, find_binary(collector, process, module)),
    };
    VEC_PUSH(arena, &collector->capture->run->programs.items[program->index].modules, added);
}

// Only a program with reports or a dump needs its modules told.
static void add_modules(struct collector *collector, struct captured_program *program,
                        const struct process *process, const struct log_scan *scan) {
    add_module(collector, program, process,
               (struct loaded_module){process->executable, process->build_id});
    loaded_module_vec libraries = process_libraries(&collector->scratch, process);
    VEC_EACH (library, &libraries)
        if (str_contains(library->path, STR("/")) && !str_ends(library->path, STR(PROBE_NAME)))
            add_module(collector, program, process, *library);
    // Libraries from dlopen came after the record.
    MAP_EACH (named, &scan->modules) {
        if (str_ends(named->key, STR(PROBE_NAME)) || map_get(&program->module_paths, named->key))
            continue;
        struct str file = find_original(&collector->scratch, process, named->key);
        struct str build_id = build_id_of_file(&collector->scratch, file.ptr);
        add_module(collector, program, process, (struct loaded_module){named->key, build_id});
    }
}

static struct captured_program *add_program(struct collector *collector,
                                            const struct process *process) {
    struct capture *capture = collector->capture;
    struct arena *arena = capture->arena;
    struct str key = arena_format(&collector->scratch, "%s %s", process->build_id.ptr,
                                  process->program.name.ptr);
    struct map_entry *entry = map_entry(arena, &capture->programs, key);
    if (!entry->value) {
        struct captured_program *added = entry->value =
            ARENA_NEW(arena, struct captured_program, 1);
        added->program.name = arena_copy(arena, process->program.name);
        added->program.file = arena_copy(arena, process->program.file);
        added->build_id = arena_copy(arena, process->build_id);
        added->role = process->role;
        added->index = (int)capture->run->programs.count;
        VEC_PUSH(arena, &capture->run->programs, (struct run_program){.name = added->program.name});
    }
    struct captured_program *program = entry->value;
    program->round_count += program->last_round != capture->run->rounds;
    program->last_round = capture->run->rounds;
    struct run_program *listed = &capture->run->programs.items[program->index];
    listed->was_provoked |= process->record.is_provoked != 0;
    listed->was_left_alone |= !process->record.is_provoked;
    return program;
}

static bool scan_log(struct collector *collector, struct str path, struct log_scan *scan) {
    struct error err;
    if (log_scan(&collector->scratch, path.ptr, scan, &err))
        return true;
    diagnosis_problem(collector->diagnosis, "Reports may be lost: %s", err.text);
    return false;
}

static void add_log(struct collector *collector, struct str path, const struct log_scan *scan,
                    const struct captured_program *program) {
    struct capture *capture = collector->capture;
    struct run *run = capture->run;
    // A fork of a process that had reports writes their count, even with none of its own.
    if (!scan->has_other_lines)
        return;
    struct run_log log = {
        .path = arena_format(capture->arena, "%s/%zu.log", run->folder.ptr, run->logs.count + 1),
        .program = program ? program->index : NO_PROGRAM,
        .round = run->rounds,
    };
    log.name = program && program->program.name.len > 0 ? program->program.name
                                                        : str_after_last(log.path, '/');
    struct error err;
    if (!path_move(path.ptr, log.path.ptr, &err)) {
        diagnosis_problem(collector->diagnosis, "Reports are lost: %s", err.text);
        return;
    }
    VEC_PUSH(capture->arena, &run->logs, log);
    collector->round->report_count += scan->report_count;
    collector->round->log_bytes += scan->bytes;
    capture->log_bytes += scan->bytes;
}

// Returns the first failure that its logs tell of.
static struct str collect_test(struct collector *collector, const struct process *process) {
    struct captured_program *program = add_program(collector, process);
    collector->round->test_count += process->role == ROLE_TEST;
    struct str failure = {0};
    struct test_logs tests = test_logs_open(&collector->scratch, collector->capture, process);
    VEC_EACH (path, &process->logs) {
        struct log_scan scan;
        if (!scan_log(collector, *path, &scan))
            continue;
        diagnose_log(collector->diagnosis, process, *path, &scan);
        add_modules(collector, program, process, &scan);
        if (scan.report_count > 0)
            test_logs_mark(&tests, *path);
        add_log(collector, *path, &scan, program);
        program->has_reports |= scan.report_count > 0;
        failure = failure.len > 0 ? failure : scan.failure;
    }
    return failure;
}

static void collect_dump(struct collector *collector, const struct process *process) {
    struct dump dump;
    if (!dump_of_process(&collector->scratch, process, &dump))
        return;
    struct log_scan named = {0};
    VEC_EACH (stack, &dump.stacks)
        VEC_EACH (frame, &stack->frames)
            if (frame->module.len > 0)
                map_add(&collector->scratch, &named.modules, frame->module);
    struct captured_program *program = add_program(collector, process);
    add_modules(collector, program, process, &named);
    dump.program = program->index;
    dump_add(collector->capture->arena, collector->capture->run, &dump);
    collector->round->has_dumps = true;
}

static void pass_over_tool(struct collector *collector, const struct process *process) {
    VEC_EACH (path, &process->logs) {
        struct log_scan scan;
        if (scan_log(collector, *path, &scan) && scan.report_count > 0)
            diagnosis_warning(collector->diagnosis,
                              "ThreadSanitizer reported on %s. It is a build tool, not a test, so "
                              "that does not count.",
                              process->program.name.ptr);
    }
}

static void collect_stray(struct collector *collector, struct str path) {
    struct log_scan scan;
    if (!scan_log(collector, path, &scan))
        return;
    add_log(collector, path, &scan, NULL);
    if (scan.report_count == 0)
        return;
    diagnosis_warning(
        collector->diagnosis,
        "Some reports come from a program that racebook could not watch, such as a fork "
        "of one linked with -static-libtsan. They count, but its crash would go unnoticed.");
}

void collect(struct capture *capture, struct str folder, const struct processes *processes,
             struct diagnosis *diagnosis, struct round *round) {
    struct collector collector = {capture, folder, diagnosis, round, {0}};
    VEC_EACH (process, &processes->all) {
        struct str failure = {0};
        if (process->role == ROLE_TOOLCHAIN)
            pass_over_tool(&collector, process);
        else if (process->record.stage >= STAGE_RUNNING || process->logs.count > 0)
            failure = collect_test(&collector, process);
        if (process->hang ||
            (process->role != ROLE_TOOLCHAIN && diagnosis_has_crashed(processes, process)))
            collect_dump(&collector, process);
        diagnose_process(diagnosis, processes, process, failure);
        arena_release(&collector.scratch);
    }
    VEC_EACH (path, &processes->stray_logs) {
        collect_stray(&collector, *path);
        arena_release(&collector.scratch);
    }
}
