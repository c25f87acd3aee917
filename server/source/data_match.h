// Whether an access touches the data that an older version of the code named by a key (access.h).
#pragma once

#include "server/source/access.h"
#include "server/source/anchor.h"

// Each is surer than those before it.
enum data_match {
    DATA_OTHER,
    DATA_RENAMED_ELSEWHERE, // As below, but the file does not declare the new name.
    DATA_RENAMED,           // Each name that differs is gone.
    DATA_SAME,
};

enum data_match data_compare(const struct anchor *anchor, struct str key,
                             const struct source *source, const struct access *access);
