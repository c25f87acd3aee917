// The check that proves the whole chain: it builds a program with a race, runs it as `racebook run`
// would, and asks the server what the log holds. No run is stored.
#include "client/capture/capture.h"
#include "client/doctor/checks.h"
#include "client/upload/prepare.h"
#include "client/upload/preview.h"
#include "common/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

// The race must show every time. Nothing orders the two writes for TSan, and a side that waits
// sleeps: spinning would push its write out of TSan's history.
static const char ocaml_source[] =
    "let cells = Array.make 1000 0\n"
    "let meet mine theirs =\n"
    "  Atomic.set mine true;\n"
    "  while not (Atomic.get theirs) do Unix.sleepf 0.002 done\n"
    "let work (ready, finished) (other_ready, other_finished) =\n"
    "  meet ready other_ready;\n"
    "  for i = 0 to 999 do cells.(i) <- i done;\n"
    "  meet finished other_finished\n"
    "let () =\n"
    "  let flags () = (Atomic.make false, Atomic.make false) in\n"
    "  let a = flags () and b = flags () in\n"
    "  let other = Domain.spawn (fun () -> work a b) in\n"
    "  work b a;\n"
    "  Domain.join other\n";
static const char c_source[] =
    "#include <pthread.h>\n"
    "#include <unistd.h>\n"
    "long value, is_written;\n"
    "static void *write_value(void *unused) {\n"
    "    value = 1;\n"
    "    __atomic_store_n(&is_written, 1, __ATOMIC_RELAXED);\n"
    "    return unused;\n"
    "}\n"
    "int main(void) {\n"
    "    pthread_t other;\n"
    "    pthread_create(&other, 0, write_value, 0);\n"
    "    while (!__atomic_load_n(&is_written, __ATOMIC_RELAXED)) usleep(1000);\n"
    "    value = 2;\n"
    "    return pthread_join(other, 0);\n"
    "}\n";

// dune remembers each of these kinds of test in another way: a plain one, one whose output is
// compared, and a cram test.
enum { DUNE_TEST_COUNT = 3 };
#define DUNE_TESTS                                                                                 \
    "(rule (alias runtest) (action (run ./race.exe)))\n"                                           \
    "(rule (with-stdout-to race.output (run ./race.exe)))\n"                                       \
    "(rule (alias runtest) (action (diff race.expected race.output)))\n"                           \
    "(cram (deps race.exe))\n"

struct racy_program {
    const char *subject;
    char *const *build, *const *test;
    const char *dune_file; // NULL unless dune runs the program.
};

static bool write_sources(const struct racy_program *program, struct error *err) {
    const struct {
        const char *name, *text;
    } files[] = {
        {"race.ml", ocaml_source},
        {"race.c", c_source},
        {"dune-project", "(lang dune 2.8)\n(cram enable)\n"},
        {"dune", program->dune_file},
        {"race.expected", ""},
        {"session.t", "  $ ./race.exe\n"},
    };
    for (size_t i = 0; i < COUNT(files); i++)
        if (files[i].text && !file_replace(files[i].name, str_from(files[i].text), 0600, err))
            return false;
    return true;
}

static bool judge_capture(struct doctor *doctor, const struct racy_program *program,
                          const struct run *run, const struct round *round, struct str output) {
    doctor->has_tsan_started = round->has_tests;
    if (run->problems.count > 0) {
        struct str fix = doctor->failure = run->problems.items[0], cause;
        str_next(&fix, '\n', &cause);
        doctor_add_result(doctor, "capture", HEALTH_FAILED, fix.len > 0 ? fix.ptr : NULL,
                          "%.*s\n%s", STR_ARG(cause), output.ptr);
    } else if (round->status != 0) {
        doctor_add_result(doctor, "capture", HEALTH_FAILED, "Mend what it says above.",
                          "%s failed with status %d:\n%s", program->subject, round->status,
                          output.ptr);
    } else if (round->report_count == 0) {
        doctor_add_result(doctor, "capture", HEALTH_FAILED,
                          "Look in TSAN_OPTIONS for suppressions that hide every race.",
                          "%s raced, and no report came of it", program->subject);
    } else {
        doctor_add_result(doctor, "capture", HEALTH_OK, NULL, "caught a real race in %s",
                          program->subject);
        return true;
    }
    return false;
}

static void check_rerun(struct doctor *doctor, struct capture *capture) {
    static const char fix[] =
        "Give `racebook run` the option --fresh, with which dune rebuilds all.";
    const struct run *run = capture->run;
    size_t warning_count = run->warnings.count;
    struct round round;
    struct error err;
    if (ftruncate(capture->stdout_fd, 0) == 0)
        lseek(capture->stdout_fd, 0, SEEK_SET);
    if (!capture_round(capture, &round, &err))
        doctor_add_result(doctor, "rerun", HEALTH_FAILED, fix, "%s", err.text);
    else if (round.status != 0)
        doctor_add_result(doctor, "rerun", HEALTH_FAILED, fix, "dune failed in a second run:\n%s",
                          doctor_read_output(doctor, capture->stdout_fd).ptr);
    else if (round.test_count < DUNE_TEST_COUNT)
        doctor_add_result(doctor, "rerun", HEALTH_FAILED, fix,
                          "in a second run, dune ran only %" PRIu64 " of %d tests",
                          round.test_count, DUNE_TEST_COUNT);
    else if (run->warnings.count > warning_count)
        doctor_add_result(doctor, "rerun", HEALTH_WARNING, NULL, "%s",
                          run->warnings.items[warning_count].ptr);
    else
        doctor_add_result(doctor, "rerun", HEALTH_OK, NULL,
                          "a second run ran a plain, an expect and a cram test again");
}

// The working folder is the program's own.
static void run_program(struct doctor *doctor, struct run *run,
                        const struct racy_program *program) {
    struct str output;
    if (!doctor_run_tool(doctor, program->build, &output)) {
        doctor_add_result(
            doctor, "capture", HEALTH_FAILED,
            "Install the compiler's ThreadSanitizer runtime: on Debian, libtsan2 for gcc "
            "or libclang-rt-dev for clang.",
            "%s could not build a program with ThreadSanitizer:\n%s", program->build[0],
            output.ptr);
        doctor->failure = output;
        return;
    }
    SCOPED(fd_release) int fd = memfd_create("output", MFD_CLOEXEC);
    struct capture capture = {
        .arena = &doctor->session->arena, .run = run, .stdout_fd = fd, .stderr_fd = fd};
    struct round round;
    struct error err;
    run->command = (char **)program->test;
    if (!capture_round(&capture, &round, &err))
        doctor_add_result(doctor, "capture", HEALTH_FAILED, NULL, "%s", err.text);
    else if (judge_capture(doctor, program, run, &round, doctor_read_output(doctor, fd)) &&
             program->dune_file)
        check_rerun(doctor, &capture);
    run->command = NULL;
}

static bool choose_and_run_program(struct doctor *doctor, struct run *run, struct error *err) {
    char *const dune_build[] = {"dune",       "build", "--root=.", "--build-dir=_build",
                                "./race.exe", NULL};
    char *const dune_run[] = {"dune",           "runtest", "--root=.", "--build-dir=_build",
                              "--sandbox=copy", NULL};
    char *const ocaml_build[] = {"ocamlopt", "-g", "-I",       "+unix", "unix.cmxa",
                                 "race.ml",  "-o", "race.exe", NULL};
    char *const c_build[] = {(char *)doctor->c_compiler,
                             "-g",
                             "-fsanitize=thread",
                             "-pthread",
                             "race.c",
                             "-o",
                             "race.exe",
                             NULL};
    char *const plain_run[] = {"./race.exe", NULL};
    struct racy_program program = {"a C program", c_build, plain_run, NULL};
    if (doctor->has_tsan_ocaml && doctor->has_dune)
        program = (struct racy_program){"an OCaml test in dune's sandbox", dune_build, dune_run,
                                        "(executable (name race) (libraries unix))\n" DUNE_TESTS};
    else if (doctor->has_tsan_ocaml)
        program = (struct racy_program){"an OCaml program", ocaml_build, plain_run, NULL};
    else if (doctor->has_dune && doctor->has_ocaml && doctor->is_dune_project)
        program =
            (struct racy_program){"a C test in dune's sandbox", c_build, dune_run, DUNE_TESTS};
    if (!write_sources(&program, err))
        return false;
    run_program(doctor, run, &program);
    return true;
}

static bool capture_race(struct doctor *doctor, struct run *run, struct error *err) {
    struct str folder = arena_format(&doctor->session->arena, "%s/program", run->folder.ptr);
    SCOPED(fd_release) int home = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (!folder_create(folder.ptr, 0700, err))
        return false;
    if (home < 0 || chdir(folder.ptr) != 0)
        return error_errno(err, "entering %s", folder.ptr);
    bool ok = choose_and_run_program(doctor, run, err);
    return (fchdir(home) == 0 || error_errno(err, "leaving %s", folder.ptr)) && ok;
}

static void check_upload(struct doctor *doctor, const struct run *run) {
    static const char fix[] =
        "Look at the server's log. A proxy before it must pass on POST and "
        "PUT with large bodies.";
    struct preview preview;
    struct error err;
    if (run->logs.count == 0 || !doctor->can_upload)
        doctor_add_result(doctor, "upload", HEALTH_SKIPPED, NULL, "it needs a race and a server");
    else if (!run_preview(doctor->session, run, STR(""), &preview, &err))
        doctor_add_result(doctor, "upload", HEALTH_FAILED, fix, "%s", err.text);
    else if (preview.report_count == 0 || preview.site_count == 0)
        doctor_add_result(doctor, "upload", HEALTH_FAILED,
                          "Remove stack_trace_format from TSAN_OPTIONS, if it is there.",
                          "the server found no race in the log");
    else
        doctor_add_result(doctor, "upload", HEALTH_OK, NULL,
                          "the server read that race and found its site");
}

void check_race(struct doctor *doctor) {
    struct run run = {0};
    struct error err;
    if (!doctor->has_tsan_ocaml && !doctor->c_compiler)
        doctor_add_result(doctor, "capture", HEALTH_SKIPPED, NULL, "it needs a compiler");
    else if (!run_open(doctor->session, &run, &err) || !capture_race(doctor, &run, &err))
        doctor_add_result(doctor, "capture", HEALTH_FAILED, "Mend what it says above.", "%s",
                          err.text);
    if (strcmp(doctor->results.items[doctor->results.count - 1].name, "rerun") != 0)
        doctor_add_result(doctor, "rerun", HEALTH_SKIPPED, NULL,
                          "it needs a race in a test of dune's");
    check_upload(doctor, &run);
    if (run.folder.len > 0)
        run_discard(&run);
}
