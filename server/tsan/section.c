#include "server/tsan/section.h"

#include <ctype.h>

// A header starts with `start` and holds `middle`. Its end proves nothing: TSan prints a header in
// several writes, so other output can tear it.
static const struct form {
    struct str start, middle;
    enum section_kind kind;
} forms[] = {
#define FORM(start, middle, kind)                                                                  \
    { {start, sizeof(start) - 1}, {middle, sizeof(middle) - 1}, kind }
    FORM("Mutex M", ") created at:", SECTION_MUTEX),
    FORM("Thread T", " created by ", SECTION_THREAD),
    FORM("Write of size ", " at ", SECTION_ACCESS),
    FORM("Read of size ", " at ", SECTION_ACCESS),
    FORM("Previous write of size ", " at ", SECTION_ACCESS),
    FORM("Previous read of size ", " at ", SECTION_ACCESS),
    FORM("Atomic write of size ", " at ", SECTION_ACCESS),
    FORM("Atomic read of size ", " at ", SECTION_ACCESS),
    FORM("Previous atomic write of size ", " at ", SECTION_ACCESS),
    FORM("Previous atomic read of size ", " at ", SECTION_ACCESS),
    FORM("Modifying access of ", " at ", SECTION_ACCESS),
    FORM("Read-only access of ", " at ", SECTION_ACCESS),
    FORM("Previous modifying access of ", " at ", SECTION_ACCESS),
    FORM("Previous read-only access of ", " at ", SECTION_ACCESS),
    FORM("Location is ", "", SECTION_LOCATION),
    FORM("As if synchronized via sleep", "", SECTION_SLEEP),
    FORM("Mutex M", " acquired here while holding mutex ", SECTION_LOCK_TAKEN),
    FORM("Mutex M", " previously acquired by the same thread", SECTION_LOCK_HELD),
    FORM("Mutex M", " is already destroyed", SECTION_MUTEX),
    FORM("Thread T", " (tid=", SECTION_THREAD),
    FORM("Cycle in lock order graph: ", "", SECTION_CYCLE),
    FORM("Signal ", " handler invoked at:", SECTION_STACK),
    FORM("Hint: use TSAN_OPTIONS", "", SECTION_OTHER),
    FORM("And ", " more similar thread leaks", SECTION_OTHER),
#undef FORM
};

// Bounds the search for `middle`, which section_find may repeat at each byte of a long line.
enum { MIDDLE_WITHIN_BYTES = 256 };

bool section_recognize(struct str text, enum section_kind *kind) {
    if (str_equal(text, STR("and:"))) {
        *kind = SECTION_STACK;
        return true;
    }
    for (size_t i = 0; i < COUNT(forms) && text.len > 1; i++) {
        const struct form *form = &forms[i];
        if (text.ptr[0] == form->start.ptr[0] && text.ptr[1] == form->start.ptr[1] &&
            str_starts(text, form->start) &&
            str_contains(str_slice(text, form->start.len, MIDDLE_WITHIN_BYTES), form->middle)) {
            *kind = form->kind;
            return true;
        }
    }
    return false;
}

size_t section_find(struct str text, enum section_kind *kind) {
    for (size_t at = 0; at + 1 < text.len; at++) {
        bool starts_word = text.ptr[at] >= 'A' && text.ptr[at] <= 'W' && text.ptr[at + 1] >= 'a';
        if (starts_word && section_recognize(str_slice(text, at, text.len), kind))
            return at;
    }
    return STR_NOWHERE;
}

// What follows the first `marker`; empty if there is none.
static struct str after(struct str text, struct str marker) {
    size_t at = str_find(text, marker);
    return at == STR_NOWHERE ? (struct str){0} : str_slice(text, at + marker.len, text.len);
}

// The name or number that starts `text`, such as "T1" or "24".
static struct str first_id(struct str text) {
    size_t len = text.len > 0 && isupper((unsigned char)text.ptr[0]);
    while (len < text.len && isdigit((unsigned char)text.ptr[len]))
        len++;
    return str_slice(text, 0, len);
}

static struct str first_thread(struct str text) {
    size_t main_at = str_find(text, STR("main thread"));
    size_t other_at = str_find(text, STR("thread T"));
    if (main_at < other_at)
        return str_slice(text, main_at, main_at + STR("main").len);
    return first_id(after(str_slice(text, other_at, text.len), STR("thread ")));
}

static uint64_t size_in(struct str text) {
    uint64_t size = 0;
    return str_to_u64(first_id(after(text, STR(" of size "))), 10, &size) ? size : 0;
}

static void read_access(struct arena *arena, struct str header, struct section_fields *fields) {
    struct str operation = str_slice(header, 0, str_find(header, STR(" of ")));
    str_eat(&operation, STR("Previous "));
    fields->is_atomic = str_eat(&operation, STR("Atomic ")) || str_eat(&operation, STR("atomic "));
    bool is_read = str_equal_fold(str_slice(operation, 0, 4), STR("read"));
    fields->operation = is_read ? STR("read") : STR("write");
    fields->size_bytes = size_in(header);
    fields->thread = first_thread(after(header, STR(" by ")));
    struct str list = after(header, STR("(mutexes:"));
    for (struct str item; str_next(&list, ',', &item);) {
        bool is_write = str_eat(&item, STR(" write "));
        if (is_write || str_eat(&item, STR(" read ")))
            VEC_PUSH(arena, &fields->held, (struct held_mutex){first_id(item), is_write});
    }
}

bool section_writes(const struct section *section) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct section_fields fields = {0};
    read_access(&scratch, section->header, &fields);
    return str_equal(fields.operation, STR("write"));
}

static void read_cycle(struct arena *arena, struct str header, struct section_fields *fields) {
    for (struct str rest = after(header, STR(": ")); rest.len > 0; rest = after(rest, STR("=> "))) {
        struct str id = first_id(rest);
        if (fields->cycle.count == 0 || !str_equal(id, fields->cycle.items[0]))
            VEC_PUSH(arena, &fields->cycle, id);
    }
}

static void read_location(struct str header, struct section_fields *fields) {
    // A global belongs to no thread, and its quoted name can hold anything.
    if (str_starts(header, STR("Location is global '")))
        header = str_slice(header, str_find_last(header, STR("' ")), header.len);
    else
        fields->thread = first_thread(header);
    fields->size_bytes = size_in(header);
}

struct section_fields section_read(struct arena *arena, const struct section *section) {
    struct section_fields fields = {0};
    struct str header = section->header;
    switch (section->kind) {
    case SECTION_ACCESS:
        read_access(arena, header, &fields);
        break;
    case SECTION_CYCLE:
        read_cycle(arena, header, &fields);
        break;
    case SECTION_LOCK_TAKEN:
        fields.mutex = first_id(after(header, STR("Mutex ")));
        fields.thread = first_thread(header);
        VEC_PUSH(arena, &fields.held,
                 (struct held_mutex){first_id(after(header, STR("holding mutex "))), true});
        break;
    case SECTION_LOCK_HELD:
    case SECTION_MUTEX:
        fields.mutex = first_id(after(header, STR("Mutex ")));
        break;
    case SECTION_LOCATION:
        read_location(header, &fields);
        break;
    case SECTION_THREAD:
        fields.thread = first_id(after(header, STR("Thread ")));
        break;
    case SECTION_STACK:
    case SECTION_SLEEP:
    case SECTION_OTHER:
        break;
    }
    return fields;
}
