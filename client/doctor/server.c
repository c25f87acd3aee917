// Checks of the server and the token.
#include "client/doctor/checks.h"

static bool may_upload(const json_t *access) {
    size_t i;
    const json_t *scope;
    json_array_foreach (json_object_get(access, "scopes"), i, scope)
        if (str_equal(json_str(scope), STR("upload")) || str_equal(json_str(scope), STR("admin")))
            return true;
    return false;
}

static void check_token(struct doctor *doctor) {
    struct session *session = doctor->session;
    struct str project = session->context.project;
    const char *fix = arena_format(&session->arena,
                                   "Set RACEBOOK_TOKEN to what this prints on the server:\n"
                                   "racebook-server token create --data DIR --project '%.*s' "
                                   "--scope upload",
                                   STR_ARG(project))
                          .ptr;
    struct error err;
    SCOPED(json_release)
    json_t *access = api_json(session->api, "GET", "/api/v1/session", NULL, &err);
    struct str own_project = json_get_str(access, "project");
    if (!access) {
        doctor_add_result(doctor, "token", HEALTH_FAILED, fix, "%s", err.text);
    } else if (!json_get_bool(access, "required")) {
        doctor->can_upload = true;
        doctor_add_result(doctor, "token", HEALTH_OK, NULL, "none is needed");
    } else if (!json_get_bool(access, "signed_in")) {
        doctor_add_result(doctor, "token", HEALTH_FAILED, fix,
                          "the server needs one, and RACEBOOK_TOKEN is not set or not valid");
    } else if (own_project.len > 0 && !str_equal(own_project, project)) {
        doctor_add_result(doctor, "token", HEALTH_FAILED, fix,
                          "it is for the project %.*s, not %.*s", STR_ARG(own_project),
                          STR_ARG(project));
    } else if (!may_upload(access)) {
        doctor_add_result(doctor, "token", HEALTH_FAILED, fix, "it lacks the scope upload");
    } else {
        doctor->can_upload = true;
        doctor_add_result(doctor, "token", HEALTH_OK, NULL, "it may upload to %.*s",
                          STR_ARG(project));
    }
}

void check_server(struct doctor *doctor) {
    struct session *session = doctor->session;
    bool is_named = session->options.server.len > 0;
    struct error err;
    SCOPED(json_release) json_t *health = api_json(session->api, "GET", "/healthz", NULL, &err);
    if (!health) {
        doctor_add_result(doctor, "server", HEALTH_FAILED,
                          is_named
                              ? "Check --server or RACEBOOK_URL, and that the server is running."
                              : "Put racebook-server beside racebook or on PATH, and name a "
                                "writable folder with --data.",
                          "%s", err.text);
        doctor_add_result(doctor, "token", HEALTH_SKIPPED, NULL, "there is no server to ask");
        return;
    }
    if (is_named)
        doctor_add_result(doctor, "server", HEALTH_OK, NULL, "it answers, and its database works");
    else
        doctor_add_result(doctor, "server", HEALTH_OK, NULL, "local data in %s",
                          session->context.data.ptr);
    check_token(doctor);
}
