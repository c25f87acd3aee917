// Finds the access of an OCaml frame, from its rows in the binary's line table (line_rows.h).
#pragma once

#include "server/judge/true_access.h"

struct true_access ocaml_access_find(const struct access_query *query);
