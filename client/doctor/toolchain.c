// Checks of the compiler, of dune and of the kernel.
#include "client/capture/diagnosis.h"
#include "client/capture/paths.h"
#include "client/doctor/checks.h"
#include "common/file.h"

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

static void find_c_compiler(struct checkup *checkup) {
    const char *candidates[] = {getenv("CC"), "cc", "gcc", "clang"};
    for (size_t i = 0; i < COUNT(candidates) && !checkup->c_compiler; i++) {
        struct str output;
        if (candidates[i] &&
            checkup_run_tool(checkup, (char *[]){(char *)candidates[i], "--version", NULL},
                             &output))
            checkup->c_compiler = candidates[i];
    }
}

void check_compiler(struct checkup *checkup) {
    static const char fix[] =
        "opam switch create tsan ocaml-option-tsan   (OCaml 5.2 or later)\n"
        "eval $(opam env --switch=tsan --set-switch)";
    struct str config;
    bool has_ocaml = checkup_run_tool(checkup, (char *[]){"ocamlopt", "-config", NULL}, &config);
    struct str version = config_value(config, STR("version:"));
    checkup->is_dune_project =
        path_has(checkup->root, "dune-project") || path_has(STR("."), "dune-project");
    checkup->has_ocaml = has_ocaml;
    checkup->has_tsan_ocaml =
        has_ocaml && str_equal(config_value(config, STR("tsan:")), STR("true"));
    if (checkup->has_tsan_ocaml) {
        checkup_add(checkup, "compiler", HEALTH_OK, NULL, "OCaml %.*s with ThreadSanitizer",
                    STR_ARG(version));
        return;
    }
    // On a TSan switch the compiler is instrumented too.
    if (!has_ocaml && str_contains(config, STR("ThreadSanitizer"))) {
        const char *known_fix = diagnosis_fix(config);
        checkup->failure = config;
        checkup_add(checkup, "compiler", HEALTH_FAILED, *known_fix ? known_fix : fix,
                    "ocamlopt does not start: %s", config.ptr);
        return;
    }
    find_c_compiler(checkup);
    if (checkup->is_dune_project && has_ocaml)
        checkup_add(checkup, "compiler", HEALTH_FAILED, fix,
                    "OCaml %.*s was built without ThreadSanitizer", STR_ARG(version));
    else if (checkup->is_dune_project)
        checkup_add(checkup, "compiler", HEALTH_FAILED, fix, "%s",
                    config.len > 0 ? config.ptr : "ocamlopt is not on PATH");
    else if (!checkup->c_compiler)
        checkup_add(checkup, "compiler", HEALTH_FAILED,
                    "Install gcc or clang, or make an opam switch with ocaml-option-tsan.",
                    "found neither a C compiler nor OCaml with ThreadSanitizer");
    else
        checkup_add(checkup, "compiler", HEALTH_OK, NULL,
                    "%s, for C and C++; no OCaml with ThreadSanitizer is on PATH",
                    checkup->c_compiler);
}

void check_dune(struct checkup *checkup) {
    struct str version;
    checkup->has_dune = checkup_run_tool(checkup, (char *[]){"dune", "--version", NULL}, &version);
    if (checkup->has_dune)
        checkup_add(checkup, "dune", HEALTH_OK, NULL, "version %s",
                    str_equal(version, STR("n/a")) ? "not stated" : version.ptr);
    else if (checkup->is_dune_project)
        checkup_add(checkup, "dune", HEALTH_FAILED, "opam install dune", "%s",
                    version.len > 0 ? version.ptr : "dune is not on PATH");
    else
        checkup_add(checkup, "dune", HEALTH_SKIPPED, NULL, "this is not a dune project");
}

void check_aslr(struct checkup *checkup) {
    static const char fix[] =
        "sudo sysctl vm.mmap_rnd_bits=28\nor put `setarch -R` before the test command.";
    struct str text;
    struct error only_root_may_read;
    uint64_t bits = 0;
    if (file_read(&checkup->session->arena, "/proc/sys/vm/mmap_rnd_bits", 16, &text,
                  &only_root_may_read))
        str_to_u64(str_trim(text), 10, &bits);
    if (str_contains(str_from(diagnosis_fix(checkup->failure)), STR("ASLR")))
        checkup_add(checkup, "aslr", HEALTH_FAILED, fix,
                    "ThreadSanitizer cannot work with this layout of memory");
    else if (bits > SAFE_RANDOM_BITS)
        checkup_add(checkup, "aslr", HEALTH_WARNING, fix,
                    "vm.mmap_rnd_bits is %" PRIu64
                    ", at which an older ThreadSanitizer often "
                    "fails to start",
                    bits);
    else if (checkup->has_trial_started)
        checkup_add(checkup, "aslr", HEALTH_OK, NULL,
                    "ThreadSanitizer starts with this layout of memory");
    else
        checkup_add(checkup, "aslr", HEALTH_SKIPPED, NULL, "no program ran to try it");
}
