// What a file's name says about whether a compiler reads it.
#pragma once

#include "common/str.h"

enum file_kind {
    FILE_SOURCE, // OCaml, Reason, lex and yacc, C, C++, Objective-C, Rust, assembly and the like.
    FILE_NOT_SOURCE, // Documents, data, keys, scripts, build rules and hidden files.
    FILE_UNKNOWN,    // Any other, such as `table.def` or `Core`, which a source file may include.
};

enum file_kind file_kind_of(struct str path);
