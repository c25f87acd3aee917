// The lines in which test frameworks say what they run.
#pragma once

#include "common/test.h"

enum output_kind {
    OUTPUT_SEED,
    OUTPUT_CASE_START,
    OUTPUT_CASE_END,
    OUTPUT_SUITE_START, // Alcotest's, which names a case only once it has ended.
    OUTPUT_RESULT,
    OUTPUT_FAILURE, // Alcotest repeats the output of a case that failed, below this line.
    OUTPUT_PROGRAM_END,
};

// The texts borrow from the line.
struct output_line {
    enum output_kind kind;
    enum told_by told_by;
    struct str before; // What a CI system or test runner put first.
    struct str text;   // The seed, the case's name, or its description in an Alcotest group.
    struct str group;  // Alcotest's, or the OUnit shard that ran the case.
    uint32_t number;
    bool is_skipped;
};

// `text` has no terminal codes. False for any other line.
bool output_line_read(struct str text, struct output_line *line);

// Reads the case from the name of the file that holds its output in Alcotest: GROUP.NNN.output.
bool output_file_read(struct arena *arena, struct str path, struct test_case *found);
