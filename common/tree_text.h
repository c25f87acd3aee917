// The text of a tree: the files of a checkout at one moment. One entry a line:
//
//   file HASH LINES PATH      a source file; HASH is the digest of its contents
//   library NAME FOLDER       a wrapped dune library: its units start with NAME
//   unwrapped FOLDER          a dune library with (wrapped false)
//   vendored FOLDER           other people's code
//   root PATH                 where the checkout is, if that looks like a package's folder
//   part PREFIX HASH BYTES    the entries whose keys start with PREFIX are in the text of this HASH
//
// Paths are relative to the checkout's root, which is the folder ".". Other lines are skipped.
//
// A long tree is split into parts, and a long part again, so that two trees share all parts but
// those with a change. A file's key is the digest of its stem, so one part has all that a look-up
// by path or by name needs. Every other entry has the key "-". BYTES counts the entries below a
// part.
#pragma once

#include "common/digest.h"
#include "common/map.h"

enum {
    TREE_STEM_MAX_BYTES = 255,
    TREE_PREFIX_MAX_LEN = 8,
    TREE_SLOTS = 17, // The characters that can follow a prefix: the hex digits, and then '-'.
    TREE_FOLDERS_SLOT = TREE_SLOTS - 1,
};

struct tree_line {
    struct str path, hash;
    uint32_t line_count;
};

// Reads what follows "file ". False if it is not well formed.
bool tree_line_read(struct str fields, struct tree_line *file);
// A file's name, in lower case up to the first dot. The result is in `scratch`.
struct str tree_stem(struct str name, char scratch[TREE_STEM_MAX_BYTES]);
// The key of the file of this name.
struct digest tree_key(struct str name);
// TREE_SLOTS for a character that no key has.
size_t tree_slot(char character);

struct split_tree {
    struct str top;
    struct map parts; // Hash to struct str. Empty if `top` is all of it.
};

// Leaves a text whole that is short, or has a bad line for the server to name. The result lives in
// `arena`, and may borrow from `text`.
struct split_tree tree_split(struct arena *arena, struct str text);
