#include "server/baseline_file/format.h"

#include "common/date.h"
#include "common/digest.h"
#include "common/text.h"

#define HEADING "# The races that racebook knows. `racebook accept` adds to this file."
#define FORMAT "format\t1"
#define LAST_LINE "the end"

enum site_field {
    SITE_PATH,
    SITE_FUNCTION,
    SITE_LINE,
    SITE_RACE,
    SITE_KIND,
    SITE_STATE,
    SITE_FORM,
    SITE_TOKENS,
    SITE_DEFINITION,
    SITE_SCOPE,
    SITE_BEFORE,
    SITE_AFTER,
    SITE_TWINS,
    SITE_CALLEE,
    SITE_INLINED_INTO,
    SITE_LIBRARY,
    SITE_HASH,
    // Only a site at its true access has these.
    SITE_COLUMN,
    SITE_EXPRESSION,
    SITE_DATA,
    SITE_OPERATION,
    SITE_DATA_KEY,
    SITE_REPORTED,
    SITE_FIELD_COUNT,
};

static const char *const precisions[] = {"line", "function", "inlined"};

// Editors strip blanks from a line's end, so an empty field is a dash.
static void add_field(struct buffer *line, struct str text) {
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    buffer_add_char(line, '\t');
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

static bool read_field(struct arena *arena, struct str field, struct str *text) {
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

static struct str until_text(struct arena *arena, int64_t until) {
    return until == FOR_EVER ? STR("") : date_write(arena, until);
}

static bool read_until(struct str text, int64_t *until) {
    *until = FOR_EVER;
    return text.len == 0 || date_read(text, until);
}

// "accepted", "ignored", "ignored:2027-01-31", or one of the last two after "accepted,".
static struct str state_text(struct arena *arena, const struct state *state) {
    if (state->ignore.until == 0)
        return STR("accepted");
    struct str until = until_text(arena, state->ignore.until);
    return arena_format(arena, "%signored%s%.*s", state->is_accepted ? "accepted," : "",
                        until.len > 0 ? ":" : "", STR_ARG(until));
}

static bool read_state(struct str text, struct state *state) {
    state->accepted_tree = state->ignore.tree = BASELINE_FILE_TREE;
    state->is_accepted = str_eat(&text, STR("accepted"));
    if (state->is_accepted && !str_eat(&text, STR(",")))
        return text.len == 0;
    return str_eat(&text, STR("ignored")) && (text.len == 0 || str_eat(&text, STR(":"))) &&
           read_until(text, &state->ignore.until);
}

static void add_line(struct arena *arena, str_vec *lines, const char *type,
                     const struct str *fields, size_t count) {
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_add(&line, str_from(type));
    for (size_t i = 0; i < count; i++)
        add_field(&line, fields[i]);
    VEC_PUSH(arena, lines, arena_copy(arena, buffer_str(&line)));
}

static void add_site_line(struct arena *arena, str_vec *lines, const struct site *site) {
    const struct location *location = &site->location;
    const struct str fields[SITE_FIELD_COUNT] = {
        [SITE_PATH] = location->path,
        [SITE_FUNCTION] = location->function,
        [SITE_LINE] = arena_format(arena, "%u", location->line),
        [SITE_RACE] = site->race->name,
        [SITE_KIND] = location->kind,
        [SITE_STATE] = state_text(arena, &site->state),
        [SITE_FORM] = arena_format(arena, "%s%s", precisions[location->precision],
                                   site->race->is_set ? ",set" : ""),
        [SITE_TOKENS] = site->anchor.tokens,
        [SITE_DEFINITION] = site->anchor.definition,
        [SITE_SCOPE] = site->anchor.scope,
        [SITE_BEFORE] = site->anchor.before,
        [SITE_AFTER] = site->anchor.after,
        [SITE_TWINS] = site->anchor.twins,
        [SITE_CALLEE] = location->callee,
        [SITE_INLINED_INTO] = location->inlined_into,
        [SITE_LIBRARY] = location->library,
        [SITE_HASH] = location->file_hash,
        [SITE_COLUMN] = arena_format(arena, "%u", location->column),
        [SITE_EXPRESSION] = location->expression,
        [SITE_DATA] = location->data,
        [SITE_OPERATION] = location->writes ? STR("write") : STR("read"),
        [SITE_DATA_KEY] = site->anchor.data,
        [SITE_REPORTED] = location->reported,
    };
    add_line(arena, lines, "site", fields, location->column > 0 ? SITE_FIELD_COUNT : SITE_COLUMN);
}

void baseline_file_write(struct buffer *out, const struct baseline_file *file) {
    SCOPED(arena_release) struct arena arena = {0};
    str_vec lines = {0};
    VEC_EACH (race, &file->graph.races) {
        VEC_EACH (site, &(*race)->sites)
            add_site_line(&arena, &lines, *site);
    }
    VEC_EACH (skip, &file->rules.skips)
        add_line(&arena, &lines, "skip", skip, 1);
    VEC_EACH (rule, &file->rules.insides) {
        const struct str fields[] = {rule->name, until_text(&arena, rule->until), rule->reason};
        add_line(&arena, &lines, "inside", fields, COUNT(fields));
    }
    VEC_EACH (rule, &file->rules.tests) {
        const struct str fields[] = {rule->name, until_text(&arena, rule->until), rule->reason};
        add_line(&arena, &lines, "in_test", fields, COUNT(fields));
    }
    MAP_EACH (entry, &file->sources.listed) {
        const struct tree_file *source = entry->value;
        const struct str fields[] = {source->path, source->hash};
        add_line(&arena, &lines, "source", fields, COUNT(fields));
    }
    texts_sort(&lines);
    buffer_add(out, STR(HEADING "\n" FORMAT "\n"));
    VEC_EACH (line, &lines) {
        buffer_add(out, *line);
        buffer_add_char(out, '\n');
    }
    buffer_add(out, STR(LAST_LINE "\n"));
}

struct reader {
    struct arena *arena;
    struct baseline_file *file;
    struct map races;      // By kind and name.
    struct str line;       // The one that is being read.
    struct map site_lines; // A set.
    bool has_format, has_ended;
};

static bool read_form(struct str text, enum precision *precision, bool *is_set) {
    *is_set = str_eat_end(&text, STR(",set"));
    for (*precision = 0; *precision < COUNT(precisions); ++*precision) {
        if (str_equal(text, str_from(precisions[*precision])))
            return true;
    }
    return false;
}

static struct race *find_race(struct reader *reader, const struct str *fields, bool is_set) {
    struct str key = arena_format(reader->arena, "%d %.*s\t%.*s", is_set,
                                  STR_ARG(fields[SITE_KIND]), STR_ARG(fields[SITE_RACE]));
    struct map_entry *entry = map_entry(reader->arena, &reader->races, key);
    if (!entry->value)
        entry->value = graph_add_race(&reader->file->graph, (struct race){
                                                                .name = fields[SITE_RACE],
                                                                .kind = fields[SITE_KIND],
                                                                .is_set = is_set,
                                                                .is_known = true,
                                                            });
    return entry->value;
}

static bool read_site(struct reader *reader, const struct str *fields, struct error *err) {
    struct site site = {
        .location = {fields[SITE_KIND], fields[SITE_FUNCTION], fields[SITE_CALLEE],
                     fields[SITE_INLINED_INTO], fields[SITE_LIBRARY], fields[SITE_PATH],
                     fields[SITE_HASH], 0, PRECISION_LINE, 0, fields[SITE_EXPRESSION],
                     fields[SITE_DATA], str_equal(fields[SITE_OPERATION], STR("write")),
                     fields[SITE_REPORTED]},
        .anchor = {fields[SITE_DEFINITION], fields[SITE_BEFORE], fields[SITE_TOKENS],
                   fields[SITE_AFTER], fields[SITE_TWINS], fields[SITE_SCOPE],
                   fields[SITE_DATA_KEY]},
        .tree = BASELINE_FILE_TREE,
    };
    uint64_t line = 0;
    bool is_set = false;
    if (!str_to_u64(fields[SITE_LINE], 10, &line) || line > INT32_MAX)
        return error_set(err, ERR_INVALID, "the site's line is not a number");
    uint64_t column = 0;
    if (fields[SITE_COLUMN].len > 0 &&
        (!str_to_u64(fields[SITE_COLUMN], 10, &column) || column > INT32_MAX))
        return error_set(err, ERR_INVALID, "the site's column is not a number");
    if (!read_state(fields[SITE_STATE], &site.state))
        return error_set(err, ERR_INVALID, "the site's state is neither accepted nor ignored");
    if (!read_form(fields[SITE_FORM], &site.location.precision, &is_set))
        return error_set(err, ERR_INVALID, "the site's form is not line, function or inlined");
    if (fields[SITE_HASH].len > 0 && !digest_is_valid(fields[SITE_HASH]))
        return error_set(err, ERR_INVALID, "the site's last field is not a file's hash");
    if (fields[SITE_RACE].len == 0 || fields[SITE_KIND].len == 0 || fields[SITE_FUNCTION].len == 0)
        return error_set(err, ERR_INVALID, "the site lacks its race, kind or function");
    // A merge may keep a line twice. Only sites without tokens, and those of a set, can be alike.
    if (site.anchor.tokens.len > 0 && !is_set &&
        !map_add(reader->arena, &reader->site_lines, reader->line))
        return true;
    site.location.line = (uint32_t)line;
    site.location.column = (uint32_t)column;
    site.race = find_race(reader, fields, is_set);
    graph_index_site(&reader->file->graph, graph_add_site(&reader->file->graph, site));
    return true;
}

static bool read_source(struct reader *reader, const struct str *fields, struct error *err) {
    if (!digest_is_valid(fields[1]))
        return error_set(err, ERR_INVALID, "the source's hash is not 32 hex digits");
    tree_add(reader->arena, &reader->file->sources,
             (struct tree_file){.path = fields[0], .hash = fields[1]});
    return true;
}

static bool read_skip(struct reader *reader, const struct str *fields, struct error *err) {
    if (fields[0].len == 0)
        return error_set(err, ERR_INVALID, "the helper to skip has no name");
    VEC_PUSH(reader->arena, &reader->file->rules.skips, fields[0]);
    return true;
}

static bool read_inside(struct reader *reader, const struct str *fields, struct error *err) {
    struct inside_rule rule = {.name = fields[0], .reason = fields[2]};
    if (!read_until(fields[1], &rule.until))
        return error_set(err, ERR_INVALID, "the date is not YYYY-MM-DD");
    VEC_PUSH(reader->arena, &reader->file->rules.insides, rule);
    return true;
}

static bool read_in_test(struct reader *reader, const struct str *fields, struct error *err) {
    struct inside_rule rule = {.name = fields[0], .reason = fields[2]};
    if (rule.name.len == 0)
        return error_set(err, ERR_INVALID, "the test has no name");
    if (!read_until(fields[1], &rule.until))
        return error_set(err, ERR_INVALID, "the date is not YYYY-MM-DD");
    VEC_PUSH(reader->arena, &reader->file->rules.tests, rule);
    return true;
}

static bool read_entry(struct reader *reader, struct str line, struct error *err) {
    static const struct {
        const char *type;
        size_t field_count;
        bool (*read)(struct reader *reader, const struct str *fields, struct error *err);
    } entries[] = {
        {"site", SITE_COLUMN, read_site}, {"source", 2, read_source},   {"skip", 1, read_skip},
        {"inside", 3, read_inside},       {"in_test", 3, read_in_test},
    };
    reader->line = line;
    struct str type = {0};
    str_next(&line, '\t', &type);
    size_t entry = 0;
    while (entry < COUNT(entries) && !str_equal(type, str_from(entries[entry].type)))
        entry++;
    if (entry == COUNT(entries))
        return error_set(err, ERR_INVALID,
                         "it does not start with site, source, skip, inside or in_test and a tab");
    struct str fields[SITE_FIELD_COUNT] = {0};
    size_t count = 0;
    for (struct str field; str_next(&line, '\t', &field); count++) {
        if (count < COUNT(fields) && !read_field(reader->arena, field, &fields[count]))
            return error_set(err, ERR_INVALID, "field %zu is empty or has a bad escape", count + 2);
    }
    bool has_access = entries[entry].read == read_site && count == SITE_FIELD_COUNT;
    if (count != entries[entry].field_count && !has_access)
        return error_set(err, ERR_INVALID,
                         "a %s line has %zu fields between tabs, and this has %zu",
                         entries[entry].type, entries[entry].field_count + 1, count + 1);
    return entries[entry].read(reader, fields, err);
}

static bool read_format(struct str line, struct error *err) {
    uint64_t version = 0;
    if (!str_eat(&line, STR("format")) || !str_to_u64(str_trim(line), 10, &version) || version == 0)
        return error_set(err, ERR_INVALID, "a baseline file starts with `format 1`");
    if (version > 1)
        return error_set(err, ERR_INVALID, "format %.*s needs a newer racebook",
                         STR_ARG(str_trim(line)));
    return true;
}

static bool read_line(struct reader *reader, struct str line, struct error *err) {
    if (line.len == 0 || line.ptr[0] == '#')
        return true;
    if (str_starts(line, STR("<<<<<<<")) || str_starts(line, STR("=======")) ||
        str_starts(line, STR(">>>>>>>")))
        return error_set(err, ERR_INVALID, "a merge conflict is left here; keep both sides' lines");
    if (!text_is_valid(line))
        return error_set(err, ERR_INVALID, "it is not UTF-8 text");
    if (reader->has_ended)
        return error_set(err, ERR_INVALID, "it stands after `" LAST_LINE "`");
    if (!reader->has_format)
        return (reader->has_format = read_format(line, err));
    reader->has_ended = str_equal(line, STR(LAST_LINE));
    return reader->has_ended || read_entry(reader, line, err);
}

bool baseline_file_read(struct arena *arena, struct str text, struct baseline_file *file,
                        struct error *err) {
    *file = (struct baseline_file){.graph = {.arena = arena}};
    struct reader reader = {.arena = arena, .file = file};
    str_eat(&text, STR("\xef\xbb\xbf"));
    size_t number = 1;
    for (struct str line; str_next(&text, '\n', &line); number++) {
        if (!read_line(&reader, str_trim(line), err))
            return error_wrap(err, "line %zu of the baseline file", number);
    }
    if (!reader.has_ended)
        return error_set(err, ERR_INVALID, "line %zu of the baseline file: it %s", number,
                         reader.has_format ? "is cut off, as `" LAST_LINE "` is missing"
                                           : "is empty; delete it, or restore it from git");
    VEC_EACH (race, &file->graph.races) {
        struct pair pair = {.race = *race, .state.is_accepted = !(*race)->is_set};
        VEC_EACH (site, &(*race)->sites) {
            VEC_PUSH(arena, &pair.sites, *site);
            pair.state = state_inherit(pair.state, &(*site)->state);
        }
        graph_add_pair(&file->graph, pair);
    }
    return true;
}

bool baseline_file_check(struct str text, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct baseline_file file;
    return baseline_file_read(&arena, text, &file, err);
}

struct str baseline_file_race_id(const struct race *race) {
    return str_slice(race->name, 0, str_find(race->name, STR("+")));
}

struct str baseline_file_find_race(const struct baseline_file *file, struct str start) {
    struct str found = STR("");
    VEC_EACH (race, &file->graph.races) {
        struct str id = baseline_file_race_id(*race);
        if (!str_starts(id, start))
            continue;
        if (found.len > 0 && !str_equal(found, id))
            return STR("");
        found = id;
    }
    return found;
}
