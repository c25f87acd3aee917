#include "server/http/routes.h"

// Each table is defined in the file of its name.
extern const struct route upload_routes[], binary_routes[], debuginfod_routes[], browse_routes[],
    export_routes[], triage_routes[];

const struct route *const route_tables[] = {
    browse_routes,
    export_routes,
    NULL,
};
