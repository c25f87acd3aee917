// The lines of source that are shown for a site: its enclosing function, within a bound.
#include "common/text.h"
#include "server/documents/sample.h"
#include "server/source/parse.h"
#include "server/source/source.h"
#include "server/store/content.h"

enum {
    CONTEXT_LINES = 4, // On each side of a line that is in no definition.
    SHOWN_LINE_MAX_BYTES = 400,
};

// What an excerpt needs of a file. Its tokens take many times the room, and are not kept.
struct outline {
    str_vec lines;
    VEC(struct definition) definitions;
    bool is_ocaml;
};

static struct outline *outline_create(struct arena *arena, struct str path, struct str text) {
    struct outline *outline = ARENA_NEW(arena, struct outline, 1);
    SCOPED(arena_release) struct arena scratch = {0};
    const struct source *source = source_parse(&scratch, path, text);
    outline->is_ocaml = source->is_ocaml;
    VEC_EACH (definition, &source->definitions) {
        struct definition copy = *definition;
        copy.name = arena_copy(arena, definition->name);
        VEC_PUSH(arena, &outline->definitions, copy);
    }
    for (struct str line; str_next(&text, '\n', &line);) {
        str_eat_end(&line, STR("\r"));
        VEC_PUSH(arena, &outline->lines, text_cut(line, SHOWN_LINE_MAX_BYTES));
    }
    return outline;
}

static const struct outline *outline_find(struct view *view, const struct tree_file *file) {
    int64_t content = content_find(view->db, view->project.id, file->hash);
    struct map_entry *entry = map_entry(view->arena, &view->files, MAP_KEY(content));
    struct str text;
    if (!entry->value && content_get(view->db, view->arena, content, &text))
        entry->value = outline_create(view->arena, file->path, text);
    return entry->value;
}

// A site with no line is in the definition of its name, if only one has that name.
static const struct definition *enclosing(const struct outline *outline,
                                          const struct sample_site *site) {
    uint32_t line = site->extent.line;
    struct str bare = str_after_last(str_after_last(site->function, '.'), ':');
    const struct definition *found = NULL;
    VEC_EACH (each, &outline->definitions) {
        bool holds = line > 0 ? each->first_line <= line && line <= each->last_line
                              : each->name.len > 0 && str_equal(each->name, bare);
        if (holds && found)
            return line > 0 ? found : NULL;
        if (holds)
            found = each;
    }
    return found;
}

json_t *excerpt_document(struct view *view, const struct sample *sample,
                         const struct sample_site *site, uint32_t max_lines) {
    const struct tree_file *file =
        site ? tree_find(view_tree(view, sample->run->row.tree), site->path) : NULL;
    const struct outline *outline = file ? outline_find(view, file) : NULL;
    if (!outline)
        return json_null();
    const struct definition *definition = enclosing(outline, site);
    struct extent extent = site->extent;
    uint32_t line = extent.line == 0 && definition ? definition->first_line : extent.line;
    if (line == 0 || line > outline->lines.count)
        return json_null();

    uint32_t before = definition ? line - definition->first_line : CONTEXT_LINES;
    uint32_t after = definition ? definition->last_line - line : CONTEXT_LINES;
    before = before < line ? before : line - 1;
    while (before + 1 + after > max_lines)
        *(before > after ? &before : &after) -= 1;
    json_t *lines = json_array();
    for (size_t each = line - before; each <= line + after && each <= outline->lines.count; each++)
        json_array_append_new(lines, json_text(outline->lines.items[each - 1]));

    return JSON_OBJECT_OF({"file", json_text(site->path)}, {"line", json_integer(line)},
                          {"column", json_count_or_null(extent.column)},
                          {"end_line", json_count_or_null(extent.end_line)},
                          {"end_column", json_count_or_null(extent.end_column)},
                          {"approximate", json_boolean(site->is_approximate || extent.line == 0)},
                          {"first_line", json_integer(line - before)}, {"lines", lines},
                          {"language", json_string(outline->is_ocaml ? "ocaml" : "c")},
                          {"url", forge_source_url(&sample->run->forge, site->path, line)});
}

struct function_outline excerpt_outline(struct view *view, const struct sample *sample,
                                        const struct sample_site *site) {
    const struct tree_file *file = tree_find(view_tree(view, sample->run->row.tree), site->path);
    const struct outline *outline = file ? outline_find(view, file) : NULL;
    const struct definition *around = outline ? enclosing(outline, site) : NULL;
    if (!around)
        return (struct function_outline){0};
    struct function_outline found = {.line_count = around->last_line - around->first_line + 1};
    if (site->extent.line > 0 && site->extent.line <= outline->lines.count)
        found.site_line = outline->lines.items[site->extent.line - 1];
    struct str root = str_slice(site->data, 0, str_find(site->data, STR(".")));
    VEC_EACH (each, &outline->definitions)
        found.defines_data |= outline->is_ocaml && root.len > 0 && str_equal(each->name, root);
    return found;
}
