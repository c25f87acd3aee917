// Symbols as programmers write them. No I/O; safe on any text.
#pragma once

#include "common/arena.h"

#define LAMBDA_ENDING "::(lambda)"

struct name {
    // "Shop.Cache.store", "Shop.Money.(+=.)", "Shop.Stats.fun", "cache::Store::put(int)".
    struct str text;
    // What stays the same between builds and compilers: `text` for OCaml; for C and C++, the
    // qualified name without return type, parameters, template arguments or suffixes like ".cold".
    // Lambdas, local classes and anonymous namespaces give `bare`, which is all that gcc prints.
    // It does so for a static function in a namespace too, and there only `bare` agrees.
    struct str stable;
    // Where a lambda's symbol names the function around it: "cache::Store::put::(lambda)".
    struct str lambda;
    struct str scope; // The outermost namespace, class or crate of a C++ or Rust name: "cache".
    struct str unit;  // OCaml's compilation unit, "Shop.Cache", without dune's "Dune.exe".
    struct str bare;  // The identifier as it stands in the source: "store", "+=.", "put".
    bool is_ocaml, is_rust;
    bool is_closure;    // An anonymous function or a lambda.
    bool in_executable; // The unit had dune's prefix for executables.
};

// The texts live in `arena` or borrow from `symbol`. An empty symbol gives an empty name.
struct name name_parse(struct arena *arena, struct str symbol);

// What a site's function is called: `lambda`, or else `stable`.
struct str name_of_function(const struct name *name);

// A symbol that TSan left mangled keeps that form behind the readable one, which name_parse reads,
// since a suppression has to match what TSan has.
struct str symbol_demangled(struct arena *arena, struct str demangled, struct str mangled);
struct str symbol_as_printed(struct str symbol);

// `function` is a name's `text` or `stable`. An OCaml closure is named by where it is:
// "Shop.Stats.fun" becomes "Shop.Stats.(fun at stats.ml:12)". Other names stay as they are.
struct str name_with_place(struct arena *arena, struct str function, struct str file,
                           uint32_t line);
