// Tells the runtime, the standard libraries and installed packages by path and name alone.
#pragma once

#include "server/symbols/name.h"
#include "server/tsan/report.h"

// The sanitizer's own code, and the interceptors that it names as its own.
bool frame_is_sanitizer(const struct frame *frame);
// A C file of OCaml's runtime. Only ask about a program that holds OCaml code.
bool path_is_ocaml_runtime(struct str path);
// What OCaml's runtime and the system call to start programs, threads and callbacks.
bool function_is_runtime(struct str function);
// What OCaml's compiler calls on the way to a function, which touches nothing itself.
bool function_is_glue(struct str function);
// What OCaml's compiler calls in place of a store or an atomic load.
bool function_is_store(struct str function, const struct frame *frame);
// A way into OCaml's garbage collector, or a part of it.
bool function_is_collector(struct str function);
// libc and the C++ and Rust standard libraries.
bool frame_is_system_library(const struct frame *frame, const struct name *name);
// Whether the frame is a standard library's, though its file ends like the checkout's `path`.
bool frame_is_system_namesake(const struct frame *frame, const struct name *name, struct str path);
// An OCaml unit such as "Stdlib.Hashtbl" or "CamlinternalLazy".
bool unit_is_stdlib(struct str unit);
// A source file of OCaml's standard library, as the compiler names it where it inlines one.
bool path_is_stdlib(struct str path);
