// Which argument of a call into OCaml's standard library is the data that it touches.
#pragma once

#include "server/source/access.h"

#define NO_ARGUMENT SIZE_MAX

struct ocaml_call {
    size_t data;   // Among the arguments without labels, from 0.
    size_t source; // What a copy reads, or NO_ARGUMENT.
    enum access_class class;
    bool is_assignment; // `incr` and `decr`.
};

// `module` is the last one before the name, or empty. Any other function gets its first argument,
// as a functor's instance does; ocaml_module_holds_data tells whether that is to be believed.
struct ocaml_call ocaml_call_of(struct str module, struct str function);
// Whether functions of this module of the standard library touch only what they are passed.
bool ocaml_module_holds_data(struct str module);
// Whether a function of this name can be a primitive, which the compiler turns into an access.
bool ocaml_may_be_primitive(struct str function);
