// The baseline file: known sites as sorted text, for projects without a server.
// docs/baseline-file.md gives the format.
#pragma once

#include "server/races/graph.h"
#include "server/races/rules.h"
#include "server/source/tree.h"

#include "common/buffer.h"

// The id under which a run's code (code.h) knows the file's list of sources.
#define BASELINE_FILE_TREE ((int64_t)-1)

struct baseline_file {
    struct race_graph graph; // Each race is one group of sites that are known to be connected.
    struct rules rules;
    struct tree sources; // The code at which it was last accepted.
};

// `*file` lives in `arena`. An error names the line.
MUST_USE bool baseline_file_read(struct arena *arena, struct str text, struct baseline_file *file,
                                 struct error *err);
// Only tells whether the text can be read.
MUST_USE bool baseline_file_check(struct str text, struct error *err);
// Writes the sites of the races that are not merged.
void baseline_file_write(struct buffer *out, const struct baseline_file *file);

// The id of a race of the file. One that has several groups names the later "ID+2" and so on.
struct str baseline_file_race_id(const struct race *race);
// The id that starts so, if there is just one; else empty.
struct str baseline_file_find_race(const struct baseline_file *file, struct str start);
