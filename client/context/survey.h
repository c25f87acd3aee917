// The digests and line counts of a checkout's source files. Those of the last survey are kept in
// DATA/state, so that a large checkout is not read anew for every run.
#pragma once

#include "common/buffer.h"
#include "common/digest.h"
#include "common/map.h"

struct source_facts {
    struct digest digest;
    uint32_t line_count;
};

struct survey {
    struct arena arena;
    const char *root, *data, *memo_path;
    int64_t started_s;
    struct map known;      // From the last survey.
    struct buffer records; // For the next one.
    struct buffer text;
    size_t effort_bytes; // What the next survey would be spared.
};

// A memo that is missing or damaged only costs time. Borrows both paths.
struct survey survey_open(const char *root, const char *data);
// False if source_read would be.
bool survey_file(struct survey *survey, struct str path, struct source_facts *facts);
// Writes the memo if that is worth it, and frees the survey.
void survey_close(struct survey *survey);
