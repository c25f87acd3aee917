// Tells a name that was renamed from a line that now touches other data.
#pragma once

#include "server/source/align.h"

// The share of the aligned line that is unchanged or renamed, in percent; 0 if it is another
// access. `around` is the definition that it was aligned in, or NULL.
int renaming_fit(const struct anchor *anchor, const struct pattern *line,
                 const struct source *source, const struct alignment *alignment,
                 const struct definition *around);

// Whether formatters add and remove this token.
bool token_is_layout(struct str text);
