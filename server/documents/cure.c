#include "server/documents/cure.h"

#include "common/report_kind.h"

#include <ctype.h>

static const char deadlock_cure[] =
    "These locks are taken in different orders, so each thread can end up waiting for the next.\n"
    "Take them in one fixed order everywhere, or release one before taking the other.";
static const char ref_cure[] =
    "A ref is not safe to share between domains: an update can be lost between its read and "
    "write.\n"
    "Use Atomic.t (Atomic.incr, Atomic.compare_and_set), or guard every use with one "
    "Mutex.protect.";
static const char field_cure[] =
    "A mutable field is not safe to share between domains: an update can be lost or seen late.\n"
    "Make the field an Atomic.t, or keep a Mutex.t in the record and hold it for every use.";
static const char array_cure[] =
    "Domains may share an array only while none writes an element that another uses.\n"
    "Give each domain its own range, use an array of Atomic.t, or guard it with one Mutex.protect.";
static const char lazy_cure[] =
    "Lazy.force is not safe between domains: the one that comes second can raise Lazy.Undefined.\n"
    "Force the value before spawning domains, or guard every Lazy.force with one Mutex.protect.";

// Modules of the standard library, as a function's name, a frame's file and source text show them.
static const struct {
    struct str function, file, call;
    const char *cure;
} modules[] = {
    {STR("Stdlib.Hashtbl."), STR("hashtbl.ml"), STR("Hashtbl."),
     "Hashtbl is not safe between domains: a lookup during an update can miss a key or raise.\n"
     "Guard every use, lookups too, with one Mutex.protect, or keep a table for each domain in "
     "Domain.DLS."},
    {STR("Stdlib.Buffer."), STR("buffer.ml"), STR("Buffer."),
     "Buffer is not safe between domains: text that two of them add can be lost or mixed.\n"
     "Give each domain its own buffer and join them afterwards, or guard it with one "
     "Mutex.protect."},
    {STR("Stdlib.Queue."), STR("queue.ml"), STR("Queue."),
     "Queue is not safe between domains: an element can be lost or taken twice.\n"
     "Guard every use with one Mutex.protect (and a Condition to wait), or use a queue of Saturn."},
    {STR("CamlinternalLazy."), STR("camlinternalLazy.ml"), STR("Lazy.force"), lazy_cure},
    {STR("Stdlib.Lazy."), STR("lazy.ml"), STR("lazy "), lazy_cure},
    {STR("Stdlib.Array."), STR("array.ml"), STR("Array."), array_cure},
};

// The outermost of the frames above the site counts: Hashtbl itself uses arrays. The site's own
// frame has the library's file where that was inlined.
static const char *cure_from_frames(const json_t *access) {
    const json_t *frames = json_object_get(access, "frames");
    for (int64_t i = json_get_int(access, "site"); i >= 0; i--) {
        const json_t *frame = json_array_get(frames, (size_t)i);
        struct str function = json_get_str(frame, "function");
        bool is_own = str_equal(json_get_str(frame, "owner"), STR("project"));
        struct str file = is_own && json_get_bool(frame, "inlined")
                              ? str_after_last(json_get_str(frame, "file"), '/')
                              : STR("");
        for (size_t m = 0; m < COUNT(modules); m++) {
            if (str_starts(function, modules[m].function) || str_equal(file, modules[m].file))
                return modules[m].cure;
        }
        if (str_starts(function, STR("caml_array_")) ||
            str_starts(function, STR("caml_floatarray_")))
            return array_cure;
    }
    return NULL;
}

static struct str site_line(const json_t *access) {
    const json_t *source = json_object_get(access, "source");
    if (!str_equal(json_get_str(source, "language"), STR("ocaml")))
        return STR("");
    if (json_get_str(access, "expression").len > 0)
        return json_get_str(access, "expression");
    size_t index = (size_t)(json_get_int(source, "line") - json_get_int(source, "first_line"));
    return json_str(json_array_get(json_object_get(source, "lines"), index));
}

static bool has_word(struct str line, struct str word) {
    size_t at = str_find(line, word);
    return at != STR_NOWHERE && (at == 0 || !(isalnum((unsigned char)line.ptr[at - 1]) ||
                                              line.ptr[at - 1] == '_' || line.ptr[at - 1] == '.'));
}

static const char *cure_from_assignment(const json_t *access) {
    struct str line = site_line(access);
    size_t arrow = str_find(line, STR("<-"));
    if (arrow != STR_NOWHERE)
        return str_ends(str_trim(str_slice(line, 0, arrow)), STR(")")) ? array_cure : field_cure;
    bool sets_ref = str_contains(line, STR(":=")) || has_word(line, STR("incr ")) ||
                    has_word(line, STR("decr "));
    return sets_ref ? ref_cure : NULL;
}

// A tail call leaves no frame.
static const char *cure_from_call(const json_t *access) {
    struct str line = site_line(access);
    for (size_t m = 0; m < COUNT(modules); m++) {
        if (has_word(line, modules[m].call))
            return modules[m].cure;
    }
    return NULL;
}

const char *cure_for(const json_t *report) {
    const struct report_kind *kind = report_kind_of(json_get_str(report, "kind"));
    if (kind->is_deadlock)
        return deadlock_cure;
    if (!kind->is_plain_race)
        return NULL;
    // The surest sign first. The line of a read can assign to something else than what races.
    static const struct {
        const char *(*find)(const json_t *access);
        bool in_writes_only;
    } signs[] = {{cure_from_frames, false}, {cure_from_assignment, true}, {cure_from_call, false}};
    for (size_t s = 0; s < COUNT(signs); s++) {
        size_t i;
        const json_t *access;
        json_array_foreach (json_object_get(report, "accesses"), i, access) {
            bool is_write = str_equal(json_get_str(access, "operation"), STR("write"));
            const char *cure = is_write || !signs[s].in_writes_only ? signs[s].find(access) : NULL;
            if (cure)
                return cure;
        }
    }
    return NULL;
}
