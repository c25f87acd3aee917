// The files of a checkout at one moment, parsed from the text that common/tree_text.h describes.
// Of a tree in parts, only those that a look-up needs are read, each once.
#pragma once

#include "common/error.h"
#include "common/tree_text.h"

struct tree_file {
    struct str path, hash;
    uint32_t line_count;
    struct tree_file *namesake; // The next file of the same stem.
};

// Where the parts come from.
struct tree_reader {
    // False if there is no such text. `*text` lives as long as `arena`.
    bool (*read)(struct tree_reader *reader, struct arena *arena, struct str hash,
                 struct str *text);
    // Is told of a part that a look-up could not read, as its files then seem to be absent.
    void (*fail)(struct tree_reader *reader, const struct error *err);
};

struct tree_part {
    struct str prefix, hash; // Empty if the tree has no such part.
    uint64_t bytes;
    const struct tree *tree; // Once it is read.
};

// A whole tree, or one part.
struct tree {
    // These four hold only what stands in this text. tree_changes.h goes through all files.
    struct map listed;    // Path to struct tree_file.
    struct map stems;     // A stem to the first struct tree_file that has it.
    struct map libraries; // Folder to str_vec of library names; an unwrapped one is "".
    struct map vendored;  // A set of folders.
    struct str root;      // Absolute, and usually empty.

    struct tree_part *parts; // TREE_SLOTS of them, or NULL if it lists its files itself.
    struct str prefix;
    struct arena *arena;
    struct tree_reader *reader;
};

// `*tree` lives in `arena` and borrows from `text`. One in parts needs its `reader` set.
MUST_USE bool tree_parse(struct arena *arena, struct str text, struct tree *tree,
                         struct error *err);
// `text`, with a line for `root` if that is needed. Elsewhere the same files give the same text.
struct str tree_text_with_root(struct arena *arena, struct str text, struct str root);
void tree_add(struct arena *arena, struct tree *tree, struct tree_file file);

// One of `tree->parts`. NULL with ERR_NOT_FOUND if the reader lacks it, or with ERR_INVALID.
// A walk gives `scratch`, which takes the part once the tree has kept many; else that is NULL.
const struct tree *tree_read_part(const struct tree *tree, size_t slot, struct arena *scratch,
                                  struct error *err);
// The same, but a failure goes to the reader and gives an empty part.
const struct tree *tree_part(const struct tree *tree, size_t slot, struct arena *scratch);
// What has the tree's `libraries` and `vendored`.
const struct tree *tree_folders(const struct tree *tree);

// NULL if there is no such file. Accepts a NULL tree.
const struct tree_file *tree_find(const struct tree *tree, struct str path);
// The first of the files whose name is `stem` and a source file's ending, in any case of letters.
// If `stem` is a name with any other ending, the first of that name.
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
