// racebook doctor: runs the checks of client/doctor and prints the fix for each that fails.
#include "client/capture/paths.h"
#include "client/commands/commands.h"
#include "client/doctor/checks.h"

static const struct {
    const char *word;
    enum style style;
} healths[] = {
    [HEALTH_OK] = {"ok", STYLE_GOOD},
    [HEALTH_SKIPPED] = {"skipped", STYLE_FAINT},
    [HEALTH_WARNING] = {"warning", STYLE_WARNING},
    [HEALTH_FAILED] = {"failed", STYLE_BAD},
};

static void print_result(struct terminal *out, const struct check_result *result) {
    char label[32];
    snprintf(label, sizeof label, "%-7s %8s", healths[result->health].word, result->name);
    terminal_note(out, healths[result->health].style, label, result->detail);
    if (result->fix)
        terminal_note(out, STYLE_ACCENT, "             fix", str_from(result->fix));
}

static void print_document(const struct doctor *doctor, bool is_healthy) {
    json_t *checks = json_array();
    VEC_EACH (result, &doctor->results)
        json_array_append_new(checks, json_pack("{s:s, s:s, s:o, s:o}", "name", result->name,
                                                "status", healths[result->health].word, "detail",
                                                json_text(result->detail), "fix",
                                                json_text_or_null(str_from(result->fix))));
    SCOPED(json_release)
    json_t *document = json_pack("{s:b, s:o}", "ok", is_healthy, "checks", checks);
    session_print_json(doctor->session, document);
}

int command_doctor(struct session *session) {
    // Later checks use what earlier ones found.
    static void (*const checks[])(struct doctor *) = {check_compiler, check_dune, check_stubs,
                                                      check_server,   check_race, check_aslr};
    struct str root = session->context.root;
    struct doctor doctor = {.session = session,
                            .root = root.len > 0 ? root : path_resolve(&session->arena, ".")};
    size_t printed = 0;
    bool is_healthy = true;
    for (size_t i = 0; i < COUNT(checks); i++) {
        checks[i](&doctor);
        for (; printed < doctor.results.count; printed++) {
            print_result(&session->out, &doctor.results.items[printed]);
            is_healthy &= doctor.results.items[printed].health != HEALTH_FAILED;
        }
    }
    if (session->options.json)
        print_document(&doctor, is_healthy);
    return is_healthy ? STATUS_OK : STATUS_FAILED;
}
