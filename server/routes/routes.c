#include "server/routes/routes.h"

// Each table is defined in the file of its name.
extern const struct route upload_routes[], binary_routes[], debuginfod_routes[], browse_routes[],
    export_routes[], triage_routes[];
extern const struct route session_routes[], settings_routes[], deletion_routes[], token_routes[],
    admin_routes[], status_routes[], static_routes[];

// clang-format off
const struct route *const route_tables[] = {
    upload_routes,
    binary_routes,
    debuginfod_routes,
    browse_routes,
    export_routes,
    triage_routes,
    session_routes,
    settings_routes,
    token_routes,
    admin_routes,
    status_routes,
    deletion_routes,
    static_routes, // It takes any path outside the API, so no such route may follow.
    NULL,
};
// clang-format on
