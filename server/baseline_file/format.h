// The baseline file: known races as text, for projects without a server.
// docs/baseline-file.md gives the formats.
#pragma once

#include "server/races/evidence.h"
#include "server/races/rules.h"
#include "server/source/tree.h"

#include "common/buffer.h"

// The id under which a run's code (code.h) knows the file's list of sources.
#define BASELINE_FILE_TREE ((int64_t)-1)

enum { BASELINE_FILE_FORMAT = 2 };

// Each of a file's sites has one.
struct listing {
    int64_t accepted_on, ignored_on; // 0 if unknown.
    struct str accept_reason;        // Like an ignore's, it may have several lines.
    struct str callers;              // Their marks, as words. Empty if none is known.
    evidence_vec evidence;           // Of its race.
};

struct baseline_file {
    struct race_graph graph; // Each race is one group of sites that are known to be connected.
    struct rules rules;
    struct tree sources; // The code at which it was last accepted.
    uint64_t format;     // As it was read; 0 for a new file.
    bool has_crlf;
    str_vec warnings; // About lines that have no effect.
};

// `*file` lives in `arena`. An error names the line.
MUST_USE bool baseline_file_read(struct arena *arena, struct str text, struct baseline_file *file,
                                 struct error *err);
// Only tells whether the text can be read.
MUST_USE bool baseline_file_check(struct str text, struct error *err);
// In the latest format.
void baseline_file_write(struct buffer *out, const struct baseline_file *file);

// The id of a race of the file. One that has several groups names the later "ID+2" and so on.
struct str baseline_file_race_id(const struct race *race);
// The id that starts so, if there is just one; else empty.
struct str baseline_file_find_race(const struct baseline_file *file, struct str start);

// `callers` and a mark for this one.
struct str callers_add(struct arena *arena, struct str callers, struct str name);
// Whether there are any, and this is not one of them.
bool callers_lack(struct str callers, struct str name);
