// Checks of the compiler, of dune and of the kernel.
#include "client/capture/paths.h"
#include "client/doctor/checks.h"
#include "common/file.h"
#include "common/tsan_fatal.h"

#include <inttypes.h>
#include <stdlib.h>

// The most that older versions of ThreadSanitizer can work with.
enum { SAFE_RANDOM_BITS = 28 };

static struct str config_value(struct str config, struct str label) {
    for (struct str line; str_next(&config, '\n', &line);)
        if (str_eat(&line, label))
            return str_trim(line);
    return STR("");
}

static void find_c_compiler(struct doctor *doctor) {
    const char *candidates[] = {getenv("CC"), "cc", "gcc", "clang"};
    for (size_t i = 0; i < COUNT(candidates) && !doctor->c_compiler; i++) {
        struct str output;
        if (candidates[i] &&
            doctor_run_tool(doctor, (char *[]){(char *)candidates[i], "--version", NULL}, &output))
            doctor->c_compiler = candidates[i];
    }
}

void check_compiler(struct doctor *doctor) {
    static const char fix[] =
        "opam switch create tsan ocaml-option-tsan   (OCaml 5.2 or later)\n"
        "eval $(opam env --switch=tsan --set-switch)";
    struct str config;
    bool has_ocaml = doctor_run_tool(doctor, (char *[]){"ocamlopt", "-config", NULL}, &config);
    struct str version = config_value(config, STR("version:"));
    doctor->is_dune_project =
        path_has(doctor->root, "dune-project") || path_has(STR("."), "dune-project");
    doctor->has_ocaml = has_ocaml;
    doctor->has_tsan_ocaml =
        has_ocaml && str_equal(config_value(config, STR("tsan:")), STR("true"));
    if (doctor->has_tsan_ocaml) {
        doctor_add_result(doctor, "compiler", HEALTH_OK, NULL, "OCaml %.*s with ThreadSanitizer",
                          STR_ARG(version));
        return;
    }
    // On a TSan switch the compiler is instrumented too.
    if (!has_ocaml && str_contains(config, STR("ThreadSanitizer"))) {
        const char *known_fix = fatal_cause_of(config)->cure;
        doctor->failure = config;
        doctor_add_result(doctor, "compiler", HEALTH_FAILED, *known_fix ? known_fix : fix,
                          "ocamlopt does not start: %s", config.ptr);
        return;
    }
    find_c_compiler(doctor);
    if (doctor->is_dune_project && has_ocaml)
        doctor_add_result(doctor, "compiler", HEALTH_FAILED, fix,
                          "OCaml %.*s was built without ThreadSanitizer", STR_ARG(version));
    else if (doctor->is_dune_project)
        doctor_add_result(doctor, "compiler", HEALTH_FAILED, fix, "%s",
                          config.len > 0 ? config.ptr : "ocamlopt is not on PATH");
    else if (!doctor->c_compiler)
        doctor_add_result(doctor, "compiler", HEALTH_FAILED,
                          "Install gcc or clang, or make an opam switch with ocaml-option-tsan.",
                          "found neither a C compiler nor OCaml with ThreadSanitizer");
    else
        doctor_add_result(doctor, "compiler", HEALTH_OK, NULL,
                          "%s, for C and C++; no OCaml with ThreadSanitizer is on PATH",
                          doctor->c_compiler);
}

void check_dune(struct doctor *doctor) {
    struct str version;
    doctor->has_dune = doctor_run_tool(doctor, (char *[]){"dune", "--version", NULL}, &version);
    if (doctor->has_dune)
        doctor_add_result(doctor, "dune", HEALTH_OK, NULL, "version %s",
                          str_equal(version, STR("n/a")) ? "not stated" : version.ptr);
    else if (doctor->is_dune_project)
        doctor_add_result(doctor, "dune", HEALTH_FAILED, "opam install dune", "%s",
                          version.len > 0 ? version.ptr : "dune is not on PATH");
    else
        doctor_add_result(doctor, "dune", HEALTH_SKIPPED, NULL, "this is not a dune project");
}

void check_aslr(struct doctor *doctor) {
    const struct fatal_cause *cause = fatal_cause_of(doctor->failure);
    struct str text;
    struct error only_root_may_read;
    uint64_t bits = 0;
    if (file_read(&doctor->session->arena, "/proc/sys/vm/mmap_rnd_bits", 16, &text,
                  &only_root_may_read))
        str_to_u64(str_trim(text), 10, &bits);
    if (cause->is_aslr)
        doctor_add_result(doctor, "aslr", HEALTH_FAILED, cause->cure,
                          "ThreadSanitizer cannot work with this layout of memory");
    else if (bits > SAFE_RANDOM_BITS)
        doctor_add_result(doctor, "aslr", HEALTH_WARNING, fatal_aslr_cure,
                          "vm.mmap_rnd_bits is %" PRIu64
                          ", at which an older ThreadSanitizer often "
                          "fails to start",
                          bits);
    else if (doctor->has_tsan_started)
        doctor_add_result(doctor, "aslr", HEALTH_OK, NULL,
                          "ThreadSanitizer starts with this layout of memory");
    else
        doctor_add_result(doctor, "aslr", HEALTH_SKIPPED, NULL, "no program ran to try it");
}
