#include "common/date.h"

#include <time.h>

bool date_read(struct str text, int64_t *seconds) {
    uint64_t year = 0;
    uint64_t month = 0;
    uint64_t day = 0;
    if (text.len != sizeof("YYYY-MM-DD") - 1 || text.ptr[4] != '-' || text.ptr[7] != '-' ||
        !str_to_u64(str_slice(text, 0, 4), 10, &year) ||
        !str_to_u64(str_slice(text, 5, 7), 10, &month) ||
        !str_to_u64(str_slice(text, 8, 10), 10, &day) || year <= 1970)
        return false;
    struct tm parts = {.tm_year = (int)year - 1900, .tm_mon = (int)month - 1, .tm_mday = (int)day};
    *seconds = timegm(&parts);
    // timegm carries 31 February into March.
    return parts.tm_mon == (int)month - 1 && parts.tm_mday == (int)day;
}

struct str date_write(struct arena *arena, int64_t seconds) {
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    return arena_format(arena, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1,
                        parts.tm_mday);
}
