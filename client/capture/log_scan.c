#include "client/capture/log_scan.h"

#include "common/text.h"

#include <stdio.h>

enum { PIECE_BYTES = 16 << 10, MODULES_MAX = 1024, FAILURE_MAX_BYTES = 300 };

// A frame ends in " (MODULE+0xOFFSET)".
static void scan_frame(struct arena *arena, struct str line, struct log_scan *scan) {
    size_t end = str_find_last(line, STR("+0x"));
    if (end == STR_NOWHERE || scan->modules.entries.count >= MODULES_MAX)
        return;
    line = str_slice(line, 0, end);
    size_t start = str_find_last(line, STR(" (/"));
    if (start == STR_NOWHERE)
        start = str_find_last(line, STR(" ("));
    if (start != STR_NOWHERE)
        map_add(arena, &scan->modules, str_slice(line, start + 2, end));
}

static bool tells_of_failure(struct str line) {
    return !str_contains(line, STR("SUMMARY: ")) &&
           (str_contains(line, STR("ThreadSanitizer")) || str_contains(line, STR("ERROR: ")) ||
            str_contains(line, STR("FATAL: ")));
}

static void scan_line(struct arena *arena, struct str line, struct log_scan *scan) {
    struct str count;
    if (str_eat(&line, STR("ThreadSanitizer: reported ")) && str_next(&line, ' ', &count)) {
        str_to_u64(count, 10, &scan->stated_count);
        return;
    }
    scan->has_other_lines = true;
    if (str_contains(line, STR("WARNING: ThreadSanitizer: ")) && str_contains(line, STR(" (pid=")))
        scan->report_count++;
    else if (str_contains(str_slice(line, 0, 24), STR("    #")))
        scan_frame(arena, line, scan);
    else if (scan->failure.len == 0 && tells_of_failure(line))
        scan->failure = arena_copy(arena, text_cut(str_trim(line), FAILURE_MAX_BYTES));
}

bool log_scan(struct arena *arena, const char *path, struct log_scan *scan, struct error *err) {
    *scan = (struct log_scan){0};
    FILE *log = fopen(path, "re");
    if (!log)
        return error_errno(err, "opening %s", path);
    char piece[PIECE_BYTES];
    while (fgets(piece, sizeof piece, log)) {
        struct str line = str_from(piece);
        scan->bytes += line.len;
        scan_line(arena, line, scan);
    }
    bool ok = !ferror(log) || error_errno(err, "reading %s", path);
    fclose(log);
    return ok;
}
