// What the names of a source file stand for, as far as its tokens tell.
#pragma once

#include "server/source/source.h"

// A field `length`, `List.length` and a variable `length` are three names.
enum role { ROLE_PLAIN, ROLE_FIELD, ROLE_IN_MODULE, ROLE_TAG };

// Of a name that follows these two tokens.
enum role name_role_after(const struct source *source, struct str owner, struct str sign);
enum role name_role_at(const struct source *source, size_t at);
// Whether the name at `position` is a parameter or a variable of the function that it stands in.
bool name_is_local(const struct source *source, uint32_t position);
// Whether it follows OCaml's `val mutable`.
bool name_declares_instance_variable(const struct source *source, uint32_t position);
// Whether the file itself declares the variable or field at `position`.
bool name_is_declared(const struct source *source, uint32_t position);

enum old_name { NAME_GONE, NAME_STILL_LOCAL, NAME_STILL_SHARED };

// What became of a name that the function `around` has lost. Only one that is gone can have been
// renamed; if a global or a field is still there, the code now touches other data. Where a local
// has taken its place, a namesake outside the function says nothing: parameters are often called as
// types are.
enum old_name name_trace(const struct source *source, const struct definition *around,
                         struct str name, enum role was, bool is_now_local);
