#include "server/baseline_file/fields.h"

#include "common/date.h"
#include "common/digest.h"
#include "common/text.h"

static const char *const precisions[] = {"line", "function", "inlined"};

// Editors strip blanks from a line's end, so an empty field is a dash.
void field_add(struct buffer *line, struct str text) {
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    if (text.len == 0 || str_equal(text, STR("-")))
        buffer_add(line, text.len == 0 ? STR("-") : STR("\\x2d"));
    else
        for (size_t i = 0; i < valid.len; i++) {
            unsigned char c = (unsigned char)valid.ptr[i];
            if (c < ' ' || c == '\\' || c == 0x7f || (c == ' ' && i + 1 == valid.len))
                buffer_format(line, "\\x%02x", c);
            else
                buffer_add_char(line, (char)c);
        }
}

bool field_read(struct arena *arena, struct str field, struct str *text) {
    char *bytes = arena_alloc(arena, field.len + 1, 1);
    size_t len = 0;
    for (size_t i = 0; i < field.len && !str_equal(field, STR("-")); i++) {
        uint64_t code = (unsigned char)field.ptr[i];
        if (code == '\\') {
            if (i + 3 >= field.len || field.ptr[i + 1] != 'x' ||
                !str_to_u64(str_slice(field, i + 2, i + 4), 16, &code) || code == 0 || code > 0x7f)
                return false;
            i += 3;
        }
        bytes[len++] = (char)code;
    }
    *text = (struct str){bytes, len};
    return field.len > 0;
}

struct str until_write(struct arena *arena, int64_t until) {
    return until == FOR_EVER ? STR("") : date_write(arena, until);
}

bool until_read(struct str text, int64_t *until) {
    *until = FOR_EVER;
    return text.len == 0 || date_read(text, until);
}

void site_fields_write(struct arena *arena, const struct site *site, struct str *fields) {
    const struct location *location = &site->location;
    fields[SITE_RACE] = site->race->name;
    fields[SITE_PATH] = location->path;
    fields[SITE_LINE] = arena_format(arena, "%u", location->line);
    fields[SITE_COLUMN] = arena_format(arena, "%u", location->column);
    fields[SITE_FUNCTION] = location->function;
    fields[SITE_KIND] = location->kind;
    fields[SITE_FORM] = arena_format(arena, "%s%s", precisions[location->precision],
                                     site->race->is_set ? ",set" : "");
    fields[SITE_EXPRESSION] = location->expression;
    fields[SITE_DATA] = location->data;
    fields[SITE_OPERATION] = location->writes ? STR("write") : STR("");
    fields[SITE_DATA_KEY] = site->anchor.data;
    fields[SITE_REPORTED] = location->reported;
    fields[SITE_TOKENS] = site->anchor.tokens;
    fields[SITE_DEFINITION] = site->anchor.definition;
    fields[SITE_SCOPE] = site->anchor.scope;
    fields[SITE_BEFORE] = site->anchor.before;
    fields[SITE_AFTER] = site->anchor.after;
    fields[SITE_TWINS] = site->anchor.twins;
    fields[SITE_CALLEE] = location->callee;
    fields[SITE_INLINED_INTO] = location->inlined_into;
    fields[SITE_LIBRARY] = location->library;
    fields[SITE_CALLERS] = site->listing->callers;
    fields[SITE_HASH] = location->file_hash;
}

static bool read_form(struct str text, enum precision *precision, bool *is_set) {
    *is_set = str_eat_end(&text, STR(",set"));
    for (*precision = 0; *precision < COUNT(precisions); ++*precision) {
        if (str_equal(text, str_from(precisions[*precision])))
            return true;
    }
    return false;
}

static bool read_number(struct str text, uint32_t *number) {
    uint64_t wide = 0;
    bool is_valid = text.len == 0 || (str_to_u64(text, 10, &wide) && wide <= INT32_MAX);
    *number = (uint32_t)wide;
    return is_valid;
}

bool site_fields_read(struct arena *arena, const struct str *fields, struct site *site,
                      bool *is_set, struct error *err) {
    *site = (struct site){
        .location = {.kind = fields[SITE_KIND],
                     .function = fields[SITE_FUNCTION],
                     .callee = fields[SITE_CALLEE],
                     .inlined_into = fields[SITE_INLINED_INTO],
                     .library = fields[SITE_LIBRARY],
                     .path = fields[SITE_PATH],
                     .file_hash = fields[SITE_HASH],
                     .expression = fields[SITE_EXPRESSION],
                     .data = fields[SITE_DATA],
                     .writes = str_equal(fields[SITE_OPERATION], STR("write")),
                     .reported = fields[SITE_REPORTED]},
        .anchor = {fields[SITE_DEFINITION], fields[SITE_BEFORE], fields[SITE_TOKENS],
                   fields[SITE_AFTER], fields[SITE_TWINS], fields[SITE_SCOPE],
                   fields[SITE_DATA_KEY]},
        .tree = BASELINE_FILE_TREE,
        .listing = ARENA_NEW(arena, struct listing, 1),
    };
    site->listing->callers = fields[SITE_CALLERS];
    if (!read_number(fields[SITE_LINE], &site->location.line) ||
        !read_number(fields[SITE_COLUMN], &site->location.column))
        return error_set(err, ERR_INVALID, "the site's line or column is not a number");
    if (!read_form(fields[SITE_FORM], &site->location.precision, is_set))
        return error_set(err, ERR_INVALID, "the site's form is not line, function or inlined");
    if (fields[SITE_HASH].len > 0 && !digest_is_valid(fields[SITE_HASH]))
        return error_set(err, ERR_INVALID, "the site's last field is not a file's hash");
    if (fields[SITE_RACE].len == 0 || fields[SITE_KIND].len == 0 || fields[SITE_FUNCTION].len == 0)
        return error_set(err, ERR_INVALID, "the site lacks its race, kind or function");
    return true;
}

struct str blanks_collapse(struct arena *arena, struct str text) {
    text = str_trim(text);
    char *bytes = ARENA_NEW(arena, char, text.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i] == '\t' ? (char)' ' : text.ptr[i];
        if (c != ' ' || (len > 0 && bytes[len - 1] != ' '))
            bytes[len++] = c;
    }
    return (struct str){bytes, len};
}

struct str site_caption(struct arena *arena, const struct site *site) {
    const struct location *location = &site->location;
    struct str code = location->expression.len > 0 ? location->expression : site->anchor.tokens;
    SCOPED(buffer_release) struct buffer text = {0};
    if (location->library.len > 0)
        buffer_format(&text, "library %.*s ", STR_ARG(location->library));
    else if (location->path.len > 0 && location->line > 0)
        buffer_format(&text, "%.*s:%u ", STR_ARG(location->path), location->line);
    else
        buffer_format(&text, "%.*s ", STR_ARG(location->path.len ? location->path : STR("a line")));
    buffer_format(&text, "in %.*s%s%.*s", STR_ARG(location->function), code.len > 0 ? ": " : "",
                  STR_ARG(code));
    SCOPED(buffer_release) struct buffer escaped = {0};
    field_add(&escaped, buffer_str(&text));
    return blanks_collapse(arena, buffer_str(&escaped));
}
