// The files of a checkout at one moment, as the client lists them. One entry a line:
//
//   file HASH LINES PATH      a source file; HASH is the digest of its contents
//   library NAME FOLDER       a wrapped dune library: its units start with NAME
//   unwrapped FOLDER          a dune library with (wrapped false)
//   vendored FOLDER           other people's code
//   root PATH                 where the checkout is, if that looks like a package's folder
//
// Paths are relative to the checkout's root, which is the folder ".". Other lines are skipped.
#pragma once

#include "common/error.h"
#include "common/map.h"

struct tree_file {
    struct str path, hash;
    uint32_t line_count;
    struct tree_file *namesake; // The next file of the same stem.
};

struct tree {
    struct map files;     // Path to struct tree_file.
    struct map stems;     // A file's name, in lower case up to the first dot, to struct tree_file.
    struct map libraries; // Folder to str_vec of library names; an unwrapped one is "".
    struct map vendored;  // A set of folders.
    struct str root;      // Absolute, and usually empty.
};

// `*tree` lives in `arena` and borrows from `text`.
MUST_USE bool tree_parse(struct arena *arena, struct str text, struct tree *tree,
                         struct error *err);
// `text`, with a line for `root` if that is needed. Elsewhere the same files give the same text.
struct str tree_text_with_root(struct arena *arena, struct str text, struct str root);
void tree_add(struct arena *arena, struct tree *tree, struct tree_file file);
// NULL if there is no such file. Accepts a NULL tree.
const struct tree_file *tree_find(const struct tree *tree, struct str path);
// The first of the files whose name is `stem` and an ending, in any case of letters.
const struct tree_file *tree_find_stem(const struct tree *tree, struct str stem);
// The file that a compiler's path means: the one with the longest end in common, if the rest is a
// build folder or another machine's checkout. NULL if two fit equally well. A preprocessor's output
// means its input.
const struct tree_file *tree_resolve(const struct tree *tree, struct str compiled_path);
bool tree_is_vendored(const struct tree *tree, struct str path);
// The libraries of the nearest folder at or above the file that declares any; else NULL.
const str_vec *tree_libraries(const struct tree *tree, struct str path);
// Whether the tree has this version of the file.
bool tree_has_same(const struct tree *tree, const struct tree_file *file);
// Adds the paths that differ between the two, or that only one of them has.
void tree_changes(struct arena *arena, const struct tree *a, const struct tree *b, str_vec *paths);
