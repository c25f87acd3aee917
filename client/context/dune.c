#include "client/context/dune.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

struct sexp {
    struct str atom; // Empty for a list.
    struct sexp *first, *next;
};

struct dune_reader {
    struct arena *arena, *scratch;
    const struct map *folders;
    str_vec *lines;
};

static void skip_line(struct str *text) {
    struct str line;
    str_next(text, '\n', &line);
}

static void skip_blanks(struct str *text) {
    while (text->len > 0) {
        // A string that opens with "\| or "\> runs to the end of its line, and names nothing.
        if (text->ptr[0] == ';' || str_starts(*text, STR("\"\\|")) ||
            str_starts(*text, STR("\"\\>")))
            skip_line(text);
        else if (isspace((unsigned char)text->ptr[0]) || text->ptr[0] == '\0')
            *text = str_slice(*text, 1, text->len);
        else
            return;
    }
}

static struct str take_atom(struct str *text) {
    bool is_quoted = str_eat(text, STR("\""));
    size_t len = 0;
    while (len < text->len && !strchr(is_quoted ? "\"" : "()\"; \t\r\n\f\v", text->ptr[len]))
        len += is_quoted && text->ptr[len] == '\\' ? 2 : 1;
    struct str atom = str_slice(*text, 0, len);
    *text = str_slice(*text, is_quoted ? len + 1 : len, text->len);
    return atom;
}

// The items up to a closing parenthesis or the end.
static struct sexp *parse_items(struct arena *arena, struct str *text, int depth) {
    struct sexp *first = NULL, **link = &first;
    for (skip_blanks(text); text->len > 0 && !str_eat(text, STR(")")); skip_blanks(text)) {
        struct sexp *item = ARENA_NEW(arena, struct sexp, 1);
        if (!str_eat(text, STR("(")))
            item->atom = take_atom(text);
        else if (depth < MAX_DEPTH)
            item->first = parse_items(arena, text, depth + 1);
        else
            *text = STR("");
        *link = item;
        link = &item->next;
    }
    return first;
}

static bool is_form(const struct sexp *item, const char *name) {
    return item->first && str_equal(item->first->atom, str_from(name));
}

static struct str field_atom(const struct sexp *fields, const char *name) {
    for (; fields; fields = fields->next)
        if (is_form(fields, name) && fields->first->next)
            return fields->first->next->atom;
    return STR("");
}

static bool is_library_name(struct str name) {
    for (size_t i = 0; i < name.len; i++)
        if (!isalnum((unsigned char)name.ptr[i]) && name.ptr[i] != '_' && name.ptr[i] != '\'')
            return false;
    return name.len > 0;
}

static void read_library(const struct dune_reader *reader, const struct sexp *fields,
                         struct str folder) {
    struct str name = field_atom(fields, "name");
    if (name.len == 0)
        name = field_atom(fields, "public_name");
    if (str_equal(field_atom(fields, "wrapped"), STR("false")))
        VEC_PUSH(reader->arena, reader->lines,
                 arena_format(reader->arena, "unwrapped %.*s", STR_ARG(folder)));
    else if (is_library_name(name))
        VEC_PUSH(reader->arena, reader->lines,
                 arena_format(reader->arena, "library %.*s %.*s", STR_ARG(name), STR_ARG(folder)));
}

// Dune's sets: patterns and nested sets add names, and those after a backslash take them away.
static bool set_holds(struct arena *scratch, const struct sexp *items, const char *name) {
    bool holds = false;
    for (; items; items = items->next) {
        if (str_equal(items->atom, STR("\\")))
            return holds && !set_holds(scratch, items->next, name);
        holds |= items->first ? set_holds(scratch, items->first, name)
                              : fnmatch(arena_copy(scratch, items->atom).ptr, name, 0) == 0;
    }
    return holds;
}

static struct str child_prefix(struct arena *scratch, struct str folder) {
    return str_equal(folder, STR(".")) ? STR("") : arena_format(scratch, "%.*s/", STR_ARG(folder));
}

static void read_vendored(const struct dune_reader *reader, const struct sexp *set,
                          struct str folder) {
    struct str prefix = child_prefix(reader->scratch, folder);
    MAP_EACH (entry, reader->folders) {
        struct str name = entry->key;
        if (str_eat(&name, prefix) && !str_contains(name, STR("/")) &&
            set_holds(reader->scratch, set, name.ptr))
            VEC_PUSH(reader->arena, reader->lines,
                     arena_format(reader->arena, "vendored %s", entry->key.ptr));
    }
}

static void read_stanzas(const struct dune_reader *reader, const struct sexp *stanza,
                         struct str folder) {
    for (; stanza; stanza = stanza->next) {
        const struct sexp *fields = stanza->first ? stanza->first->next : NULL;
        if (is_form(stanza, "library")) {
            read_library(reader, fields, folder);
        } else if (is_form(stanza, "vendored_dirs")) {
            read_vendored(reader, fields, folder);
        } else if (is_form(stanza, "subdir") && fields) {
            struct str inner =
                arena_format(reader->scratch, "%s%.*s", child_prefix(reader->scratch, folder).ptr,
                             STR_ARG(fields->atom));
            if (map_get(reader->folders, inner))
                read_stanzas(reader, fields->next, inner);
        }
    }
}

void dune_add_lines(struct arena *arena, struct str text, struct str folder,
                    const struct map *folders, str_vec *lines) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct dune_reader reader = {arena, &scratch, folders, lines};
    read_stanzas(&reader, parse_items(&scratch, &text, 0), folder);
}
