// Reads formats 1 and 2.
#include "server/baseline_file/blocks.h"
#include "server/baseline_file/fields.h"

#include "common/digest.h"
#include "common/text.h"

// A `site` line of format 1. Its state is between the kind and the form.
enum { SITE_STATE = SITE_FIELD_COUNT };
static const int format_1_fields[] = {
    SITE_PATH,  SITE_FUNCTION, SITE_LINE,         SITE_RACE,    SITE_KIND,   SITE_STATE,
    SITE_FORM,  SITE_TOKENS,   SITE_DEFINITION,   SITE_SCOPE,   SITE_BEFORE, SITE_AFTER,
    SITE_TWINS, SITE_CALLEE,   SITE_INLINED_INTO, SITE_LIBRARY, SITE_HASH,
};

// A site whose state may stand on a later line.
struct anchored {
    struct site site;
    struct str race;
    bool is_set;
};

struct reader {
    struct arena *arena;
    struct baseline_file *file;
    struct blocks blocks;
    VEC(struct anchored) anchored;
    struct map races;      // By kind and name.
    struct map evidence;   // A race's name to its evidence_vec.
    struct str line;       // The one that is being read.
    struct map site_lines; // A set.
    bool has_ended;
};

static bool is_name(struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] <= ' ' || text.ptr[i] == '\\' || text.ptr[i] == 0x7f)
            return false;
    }
    return !str_equal(text, STR("-")) && !str_starts(text, STR("#"));
}

static bool add_anchored(struct reader *reader, const struct str *fields, struct state state,
                         struct error *err) {
    struct anchored read = {.race = fields[SITE_RACE]};
    if (!site_fields_read(reader->arena, fields, &read.site, &read.is_set, err))
        return false;
    read.site.state = state;
    // Format 1 let people call a race anything.
    if (!is_name(read.race))
        read.race = arena_format(reader->arena, "%.8s", digest_of(read.race).hex);
    // A merge may keep a line twice. Only sites without tokens, and those of a set, can be alike.
    if (read.site.anchor.tokens.len == 0 || read.is_set ||
        map_add(reader->arena, &reader->site_lines, reader->line))
        VEC_PUSH(reader->arena, &reader->anchored, read);
    return true;
}

static bool read_site(struct reader *reader, const str_vec *fields, struct error *err) {
    return add_anchored(reader, fields->items, (struct state){0}, err);
}

// "accepted", "ignored", "ignored:2027-01-31", or one of the last two after "accepted,".
static bool read_state(struct str text, struct state *state) {
    state->accepted_tree = state->ignore.tree = BASELINE_FILE_TREE;
    state->is_accepted = str_eat(&text, STR("accepted"));
    if (state->is_accepted && !str_eat(&text, STR(",")))
        return text.len == 0;
    return str_eat(&text, STR("ignored")) && (text.len == 0 || str_eat(&text, STR(":"))) &&
           until_read(text, &state->ignore.until);
}

static bool read_format_1_site(struct reader *reader, const str_vec *given, struct error *err) {
    struct str fields[SITE_FIELD_COUNT + 1] = {0};
    for (size_t i = 0; i < given->count; i++)
        fields[format_1_fields[i]] = given->items[i];
    struct state state = {0};
    if (!read_state(fields[SITE_STATE], &state))
        return error_set(err, ERR_INVALID, "the site's state is neither accepted nor ignored");
    return add_anchored(reader, fields, state, err);
}

static bool read_count(struct str text, int64_t *count) {
    uint64_t number = 0;
    bool is_valid = str_to_u64(text, 10, &number) && number <= INT32_MAX;
    *count = (int64_t)number;
    return is_valid;
}

static bool read_seen(struct reader *reader, const str_vec *fields, struct error *err) {
    struct evidence evidence = {.suite = fields->items[1]};
    struct str rounds = fields->items[2];
    struct str hits = {0};
    if (!str_next(&rounds, '/', &hits) || !read_count(hits, &evidence.hits) ||
        !read_count(rounds, &evidence.rounds))
        return error_set(err, ERR_INVALID, "the race's rate is not HITS/ROUNDS");
    for (size_t i = 3; i < fields->count; i++) {
        struct str text = fields->items[i];
        struct str hash = {0};
        if (str_equal(text, STR("provoked")))
            evidence.is_provoked = true;
        else if (str_eat(&text, STR("program ")))
            VEC_PUSH(reader->arena, &evidence.programs, text);
        else if (str_eat(&text, STR("file ")) && str_next(&text, ' ', &hash) && str_is_hex(hash))
            VEC_PUSH(reader->arena, &evidence.files, (struct version){text, hash});
        else
            return error_set(err, ERR_INVALID, "field %zu names no program or file", i + 2);
    }
    struct map_entry *entry = map_entry(reader->arena, &reader->evidence, fields->items[0]);
    if (!entry->value)
        entry->value = ARENA_NEW(reader->arena, evidence_vec, 1);
    VEC_PUSH(reader->arena, (evidence_vec *)entry->value, evidence);
    return true;
}

static bool read_source(struct reader *reader, const str_vec *fields, struct error *err) {
    if (!digest_is_valid(fields->items[1]))
        return error_set(err, ERR_INVALID, "the source's hash is not 32 hex digits");
    tree_add(reader->arena, &reader->file->sources,
             (struct tree_file){.path = fields->items[0], .hash = fields->items[1]});
    return true;
}

static bool read_skip(struct reader *reader, const str_vec *fields, struct error *err) {
    if (fields->items[0].len == 0)
        return error_set(err, ERR_INVALID, "the helper to skip has no name");
    VEC_PUSH(reader->arena, &reader->file->rules.skips, fields->items[0]);
    return true;
}

static bool read_ignoring(struct arena *arena, const str_vec *fields, inside_rule_vec *rules,
                          struct error *err) {
    struct inside_rule rule = {.name = fields->items[0], .reason = fields->items[2]};
    if (rule.name.len == 0)
        return error_set(err, ERR_INVALID, "the rule names no library or test");
    if (!until_read(fields->items[1], &rule.until))
        return error_set(err, ERR_INVALID, "the date is not YYYY-MM-DD");
    VEC_PUSH(arena, rules, rule);
    return true;
}

static bool read_inside(struct reader *reader, const str_vec *fields, struct error *err) {
    return read_ignoring(reader->arena, fields, &reader->file->rules.insides, err);
}

static bool read_in_test(struct reader *reader, const str_vec *fields, struct error *err) {
    return read_ignoring(reader->arena, fields, &reader->file->rules.tests, err);
}

static const struct entry_type {
    const char *name;
    uint64_t format; // 0 for all.
    size_t field_count;
    bool may_have_more;
    bool (*read)(struct reader *reader, const str_vec *fields, struct error *err);
} entry_types[] = {
    {"site", 1, COUNT(format_1_fields), false, read_format_1_site},
    {"site", 2, SITE_FIELD_COUNT, false, read_site},
    {"seen", 2, 3, true, read_seen},
    {"source", 0, 2, false, read_source},
    {"skip", 0, 1, false, read_skip},
    {"inside", 0, 3, false, read_inside},
    {"in_test", 2, 3, false, read_in_test},
};

static bool read_entry(struct reader *reader, const struct entry_type *type, struct str text,
                       struct error *err) {
    str_vec fields = {0};
    for (struct str field; str_next(&text, '\t', &field);) {
        if (!field_read(reader->arena, field, &field))
            return error_set(err, ERR_INVALID, "field %zu is empty or has a bad escape",
                             fields.count + 2);
        VEC_PUSH(reader->arena, &fields, field);
    }
    if (fields.count < type->field_count ||
        (fields.count > type->field_count && !type->may_have_more))
        return error_set(err, ERR_INVALID,
                         "a line of type %s has %zu fields between tabs, and this has %zu",
                         type->name, type->field_count + 1, fields.count + 1);
    return type->read(reader, &fields, err);
}

static bool read_content(struct reader *reader, struct str line, size_t number, struct error *err) {
    reader->line = line;
    uint64_t format = reader->file->format;
    struct str name = {0};
    str_next(&line, '\t', &name);
    for (size_t i = 0; i < COUNT(entry_types); i++) {
        const struct entry_type *type = &entry_types[i];
        if (str_equal(name, str_from(type->name)) && (!type->format || type->format == format))
            return read_entry(reader, type, line, err);
    }
    if (format == 1)
        return error_set(err, ERR_INVALID, "it does not start with a type of line and a tab");
    return blocks_read_line(&reader->blocks, reader->line, number, err);
}

static bool read_format(struct str line, uint64_t *format, struct error *err) {
    if (!str_eat(&line, STR("format")) || !str_to_u64(str_trim(line), 10, format) || *format == 0)
        return error_set(err, ERR_INVALID, "a baseline file starts with `format 2`");
    if (*format > BASELINE_FILE_FORMAT)
        return error_set(err, ERR_INVALID, "format %.*s needs a newer racebook",
                         STR_ARG(str_trim(line)));
    return true;
}

static bool read_line(struct reader *reader, struct str line, size_t number, struct error *err) {
    if (line.len == 0 || line.ptr[0] == '#')
        return true;
    if (str_starts(line, STR("<<<<<<<")) || str_starts(line, STR("=======")) ||
        str_starts(line, STR("|||||||")) || str_starts(line, STR(">>>>>>>")))
        return error_set(err, ERR_INVALID, "a merge conflict is left here; keep both sides' lines");
    if (!text_is_valid(line))
        return error_set(err, ERR_INVALID, "it is not UTF-8 text");
    if (reader->has_ended)
        return error_set(err, ERR_INVALID, "it stands after `" LAST_LINE "`");
    if (!reader->file->format)
        return read_format(line, &reader->file->format, err);
    reader->has_ended = str_equal(line, STR(LAST_LINE));
    return reader->has_ended || read_content(reader, line, number, err);
}

static struct race *find_race(struct reader *reader, const struct anchored *read) {
    struct str kind = read->site.location.kind;
    struct str key = arena_format(reader->arena, "%d %.*s\t%.*s", read->is_set, STR_ARG(kind),
                                  STR_ARG(read->race));
    struct map_entry *entry = map_entry(reader->arena, &reader->races, key);
    if (!entry->value)
        entry->value = graph_add_race(&reader->file->graph, (struct race){.name = read->race,
                                                                          .kind = kind,
                                                                          .is_set = read->is_set,
                                                                          .is_known = true});
    return entry->value;
}

static void build_graph(struct reader *reader) {
    struct baseline_file *file = reader->file;
    VEC_EACH (read, &reader->anchored) {
        if (file->format > 1 && !blocks_decide(&reader->blocks, read->race, &read->site))
            continue;
        const evidence_vec *evidence = map_get(&reader->evidence, read->race);
        if (evidence)
            read->site.listing->evidence = *evidence;
        read->site.race = find_race(reader, read);
        graph_index_site(&file->graph, graph_add_site(&file->graph, read->site));
    }
    blocks_warn_of_unused(&reader->blocks, &file->warnings);
    VEC_EACH (race, &file->graph.races) {
        struct pair pair = {.race = *race, .state.is_accepted = !(*race)->is_set};
        VEC_EACH (site, &(*race)->sites) {
            VEC_PUSH(reader->arena, &pair.sites, *site);
            pair.state = state_inherit(pair.state, &(*site)->state);
        }
        graph_add_pair(&file->graph, pair);
    }
}

bool baseline_file_read(struct arena *arena, struct str text, struct baseline_file *file,
                        struct error *err) {
    *file = (struct baseline_file){.graph = {.arena = arena},
                                   .has_crlf = str_contains(text, STR("\r\n"))};
    struct reader reader = {.arena = arena, .file = file, .blocks.arena = arena};
    str_eat(&text, STR("\xef\xbb\xbf"));
    size_t number = 1;
    for (struct str rest; str_next(&text, '\n', &rest);) {
        number += rest.len == 0;
        for (struct str line; str_next(&rest, '\r', &line); number++) {
            if (!read_line(&reader, str_trim(line), number, err))
                return error_wrap(err, "line %zu of the baseline file", number);
        }
    }
    if (!reader.has_ended)
        return error_set(err, ERR_INVALID, "line %zu of the baseline file: it %s", number,
                         file->format ? "is cut off, as `" LAST_LINE "` is missing"
                                      : "is empty; delete it, or restore it from git");
    build_graph(&reader);
    return true;
}

bool baseline_file_check(struct str text, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct baseline_file file;
    return baseline_file_read(&arena, text, &file, err);
}
