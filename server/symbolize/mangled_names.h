// C++ names that TSan printed mangled, as it does without a symbolizer that knows them.
#pragma once

#include "server/symbols/resolver.h"
#include "server/tsan/report.h"

// Gives the log's frames readable symbols (symbol_demangled), which live in `arena`. What cannot be
// demangled stays, so this fails only when the server is stopping.
MUST_USE bool log_demangle(struct resolver *resolver, struct arena *arena, struct log *log,
                           struct error *err);
