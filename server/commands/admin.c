// The commands that look after the stored data as a whole.
#include "server/commands/commands.h"

#include "server/commands/ask.h"
#include "server/commands/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Takes "unlimited", or a positive number that one of `units` may follow: each is 1024 times the
// one before.
static bool put_limit(json_t *body, const char *key, const char *given, const char *units) {
    if (!given)
        return true;
    struct str digits = str_from(given);
    uint64_t number = 0;
    if (!str_equal(digits, STR("unlimited"))) {
        const char *unit = strchr(units, toupper((unsigned char)given[digits.len - 1]));
        int shift = unit ? 10 * (int)(unit - units + 1) : 0;
        digits.len -= unit != NULL;
        if (!str_to_u64(digits, 10, &number) || number == 0 ||
            number > (uint64_t)INT64_MAX / 2 >> shift)
            return false;
        number <<= shift;
    }
    json_object_set_new(body, key, json_integer((json_int_t)number));
    return true;
}

static void print_retention(const json_t *result) {
    const double mib = 1 << 20;
    int64_t days = json_get_int(result, "keep_days"), most = json_get_int(result, "max_bytes");
    int64_t bytes = json_get_int(result, "bytes");
    const json_t *removed = json_object_get(result, "removed");
    printf(days ? "keep days: %" PRId64 "\n" : "keep days: unlimited\n", days);
    printf(most ? "max size:  %.1f MiB\n" : "max size:  unlimited\n", (double)most / mib);
    printf("size:      %.1f MiB%s\n", (double)bytes / mib,
           most && bytes > most ? " (the rest is permanent, or in recent use)" : "");
    printf("removed:   logs %" PRId64 ", binaries %" PRId64 ", samples %" PRId64
           ", sources %" PRId64 ", runs %" PRId64 ", races %" PRId64 "\n",
           json_get_int(removed, "logs"), json_get_int(removed, "binaries"),
           json_get_int(removed, "samples"), json_get_int(removed, "sources"),
           json_get_int(removed, "runs"), json_get_int(removed, "races"));
}

bool command_retention(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!put_limit(body, "keep_days", arguments->values[OPTION_KEEP_DAYS], ""))
        return error_set(err, ERR_INVALID, "--keep-days takes a positive number or `unlimited`");
    if (!put_limit(body, "max_bytes", arguments->values[OPTION_MAX_SIZE], "KMGT"))
        return error_set(err, ERR_INVALID, "--max-size takes a size such as 20G, or `unlimited`");
    SCOPED(json_release)
    json_t *answer =
        has_data(arguments, err) ? ask(arguments, ADMIN_PATH "/retention", body, err) : NULL;
    if (answer && !print_as_json(arguments, answer))
        print_retention(answer);
    return answer;
}

bool command_regroup(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!has_data(arguments, err) ||
        !put_text(body, "project", arguments->values[OPTION_PROJECT], err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/regroup", body, err);
    if (answer && !print_as_json(arguments, answer))
        printf("Runs read again: %" PRId64 ". Reports that now have other sites: %" PRId64 ".\n",
               json_get_int(answer, "runs"), json_get_int(answer, "reports"));
    return answer;
}
