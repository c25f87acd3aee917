// The sites, pairs and races that one piece of work touches, in memory.
//
// The store loads them on demand, and saves those marked as changed. A baseline
// file is a graph without a backing store. Everything lives in the graph's arena.
#pragma once

#include "server/races/state.h"
#include "server/source/anchor_match.h"

// The numbers are stored.
enum precision {
    PRECISION_LINE,
    PRECISION_FUNCTION, // The build has no lines, or the code is not the project's.
    PRECISION_INLINED,  // The line is hidden by a library's inlined code.
};

// Where an access is: what a frame shows, and what a site remembers.
struct location {
    struct str kind;
    struct str function;
    struct str callee;       // The function that it called to make the access, if any.
    struct str inlined_into; // The caller whose symbol it had.
    struct str library;      // Empty for the project's own code.
    struct str path, file_hash;
    uint32_t line; // Without PRECISION_LINE, where the function begins, if that is known.
    enum precision precision;

    // The rest is set where the binary showed the access itself. `line` is then the access's.
    uint32_t column;             // From 1, in characters; 0 where `line` is ThreadSanitizer's.
    struct str expression, data; // As the source spells them; either may be empty.
    bool writes;
    struct str reported; // The lines that ThreadSanitizer gives for it (judge/reported.h).
};

// Where the baseline branch that the graph was opened for last showed a pair.
struct showing {
    struct str commit;
    int64_t tree;
    int64_t tree_before; // The baseline's before it began to show it, or 0.
    bool is_changed;
};

typedef VEC(struct pair *) pair_vec;

struct site {
    int64_t id; // 0 until it is stored.
    struct race *race;
    struct location location;
    struct anchor anchor;
    int64_t tree; // The code that the anchor is of.
    struct state state;
    bool has_stored_state;
    int64_t part;   // The race that it was of before a merge; 0 if that is the one that survived.
    pair_vec pairs; // Those of open races that it is in.
    bool is_split;
    bool is_changed;
    struct listing *listing; // In a baseline file: what else that says of it.

    // The rest is the matcher's and the gate's, for one run.
    bool is_taken; // An observed site of this run is surely it.
    struct anchor_match anchor_match;
    const struct tree_file *matched_in;
    struct site *leader; // Of the sites that known pairs connect.
};

typedef VEC(struct site *) site_vec;

struct pair {
    int64_t id;
    struct race *race;
    site_vec sites;
    struct state state;
    struct showing showing; // Its commit is empty if there is none.
    int64_t sample;
    struct str sample_key;
    size_t added_reports; // By the run that is being stored.
    bool is_link;         // No report has these sites: it only says that they are one race.
    bool is_changed, is_dropped;
};

struct race {
    int64_t id;
    size_t serial; // Orders the races that are not stored yet.
    struct str name, kind;
    struct race *merged_into;
    bool is_set;   // Like a deadlock: each pair is a set with sites of its own.
    bool is_known; // On any branch. Only baseline runs and people merge two such races.
    bool is_quiet; // The baseline has missed it since its code changed.
    bool has_rule; // One ignores all of its reports.
    struct str rule_reason;
    site_vec sites; // Both are whole only after graph_load_members.
    pair_vec pairs;
    bool has_members;
    bool has_namesake;    // Another race of the graph has its title.
    bool is_fresh;        // It was not stored before this piece of work.
    size_t added_reports; // By the run that is being stored.
    bool is_changed;
    bool forgets_absences; // Saving it ends the count of its misses.
    bool is_merge_saved;
};

enum lookup { BY_PATH, BY_FUNCTION, BY_INLINER, BY_POSITION, LOOKUP_COUNT };

struct version {
    struct str path, hash;
};

typedef VEC(struct version) version_vec;

struct graph_backing {
    void *context;
    // Adds the stored sites that have this path, short function, `inlined_into` or observed site
    // key.
    void (*find_sites)(void *context, enum lookup by, struct str value, site_vec *sites);
    // Adds the versions of files that anchors were made in.
    void (*find_versions)(void *context, version_vec *versions);
    // Loads the race's other sites and its pairs.
    void (*load_members)(void *context, struct race *race);
};

struct race_graph {
    struct arena *arena;
    struct graph_backing backing; // Zeroed for a graph that is all in memory.
    site_vec sites;
    pair_vec pairs;
    VEC(struct race *) races;
    site_vec moved;                 // Those that this run has followed into another file.
    struct map found[LOOKUP_COUNT]; // To site_vec.
};

struct race *graph_add_race(struct race_graph *graph, struct race race);
struct site *graph_add_site(struct race_graph *graph, struct site site);
struct pair *graph_add_pair(struct race_graph *graph, struct pair pair);
// Makes graph_find know a site of a graph without a backing store.
void graph_index_site(struct race_graph *graph, struct site *site);

// The sites from before this run. Never NULL.
const site_vec *graph_find(struct race_graph *graph, enum lookup by, struct str value);
void graph_find_versions(struct race_graph *graph, version_vec *versions);
void graph_load_members(struct race_graph *graph, struct race *race);
// Makes two races one and returns the older, which survives. Splitting can part them again.
struct race *graph_merge(struct race_graph *graph, struct race *a, struct race *b);
// The same, for two sites that collide. A race that nobody knows becomes one part with the other.
void graph_join(struct race_graph *graph, struct site *a, struct site *b);

// The pair of exactly these sites, in any order, or NULL.
struct pair *graph_find_pair(struct race_graph *graph, struct site *const *sites, size_t count);

bool sites_hold(const site_vec *sites, const struct site *site);

// A forest over `leader`, for telling which sites are connected.
struct site *site_leader(struct site *site);
void site_connect(struct site *a, struct site *b);

// The race that it was merged into, or itself.
struct race *race_survivor(struct race *race);
bool race_is_older(const struct race *a, const struct race *b);
// "Cache.store" for "Shop.Cache.store": an inlined frame does not tell its library.
struct str function_short(struct str function);
// Whether the two names can be of one function.
bool function_equal(struct str a, struct str b);
// Whether the line is only ThreadSanitizer's guess, which for a plain OCaml access is often wrong.
bool location_is_approximate(const struct location *location);
// For people: "Shop.Cache.store at lib/cache.ml:9".
struct str location_describe(struct arena *arena, const struct location *location);
