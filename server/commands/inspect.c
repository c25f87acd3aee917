// The commands that change nothing.
#include "server/commands/commands.h"

#include "server/maintenance/backup.h"
#include "server/maintenance/check.h"
#include "server/routes/routes.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

bool command_backup(const struct arguments *arguments, struct error *err) {
    umask(0077);
    (void)signal(SIGXFSZ, SIG_IGN); // It then comes as an error of the write.
    if (!backup_write(arguments->values[OPTION_DATA], arguments->operand, err))
        return false;
    printf("Backed up to %s. To restore, serve that folder or a copy of it.\n", arguments->operand);
    return true;
}

bool command_check(const struct arguments *arguments, struct error *err) {
    const char *folder = arguments->values[OPTION_DATA];
    str_vec problems = {0};
    bool ok = check_folder(arguments->arena, folder, &problems, err);
    VEC_EACH (problem, &problems)
        puts(problem->ptr);
    if (ok && problems.count > 0)
        return error_set(err, ERR_SYSTEM, "%s is damaged; restore it from a backup", folder);
    if (ok)
        puts("ok");
    return ok;
}

static struct str access_of(struct arena *arena, const struct route *route) {
    if (route->audience == AUDIENCE_ANYONE)
        return STR("anyone");
    return route->audience == AUDIENCE_SOCKET ? STR("socket")
                                              : scopes_text(arena, route->scopes, ",");
}

bool command_routes(const struct arguments *arguments, UNUSED struct error *err) {
    for (const struct route *const *table = route_tables; *table; table++) {
        for (const struct route *route = *table; route->method; route++)
            printf("%-6s %-72s %-13s %" PRIu64 "\n", route->method, route->path,
                   access_of(arguments->arena, route).ptr, route->body_max_bytes);
    }
    return true;
}
