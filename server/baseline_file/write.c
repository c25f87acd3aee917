// Writes format 2. Each line names its race, so no merge by git can give it another meaning.
#include "server/baseline_file/fields.h"

#include "common/date.h"
#include "common/report_kind.h"

struct writer {
    struct arena *arena;
    struct buffer *out;
    struct str line_end;
    str_vec details; // The lines of the file's lower part.
};

static void put_line(const struct writer *writer, struct str line) {
    buffer_add(writer->out, line);
    buffer_add(writer->out, writer->line_end);
}

static struct str entry(struct arena *arena, const char *type, const struct str *fields,
                        size_t count) {
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_add(&line, str_from(type));
    for (size_t i = 0; i < count; i++) {
        buffer_add_char(&line, '\t');
        field_add(&line, fields[i]);
    }
    return arena_copy(arena, buffer_str(&line));
}

static void put_about_race(const struct writer *writer, const struct race *race, const char *start,
                           struct str text) {
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_format(&line, "%.*s %s", STR_ARG(race->name), start);
    field_add(&line, text);
    put_line(writer, buffer_str(&line));
}

static void put_heading(const struct writer *writer, const struct race *race,
                        const site_vec *sites) {
    const struct location *chosen = &sites->items[0]->location;
    VEC_EACH (site, sites) {
        const struct location *location = &(*site)->location;
        if (location->data.len > 0 && (chosen->data.len == 0 || location->writes > chosen->writes))
            chosen = location;
    }
    bool has_data = chosen->data.len > 0;
    struct str text = has_data ? chosen->data : chosen->function;
    if (!report_kind_of(chosen->kind)->is_plain_race)
        text = arena_format(writer->arena, "%.*s (%.*s)", STR_ARG(text), STR_ARG(chosen->kind));
    put_about_race(writer, race, has_data ? "race on " : "race in ", text);
}

static void add_day(struct buffer *line, struct arena *arena, const char *before, int64_t day) {
    if (day > 0 && day != FOR_EVER)
        buffer_format(line, "%s%s", before, date_write(arena, day).ptr);
}

// "accepted 2026-03-01, ignored 2026-04-01 until 2027-01-31 at ...".
static void put_site(const struct writer *writer, const struct site *site) {
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_format(&line, "%.*s   ", STR_ARG(site->race->name));
    if (site->state.is_accepted) {
        buffer_add(&line, STR("accepted"));
        add_day(&line, writer->arena, " ", site->listing->accepted_on);
    }
    if (site->state.ignore.until > 0) {
        buffer_add(&line, site->state.is_accepted ? STR(", ignored") : STR("ignored"));
        add_day(&line, writer->arena, " ", site->listing->ignored_on);
        add_day(&line, writer->arena, " until ", site->state.ignore.until);
    }
    buffer_format(&line, " at %s", site_caption(writer->arena, site).ptr);
    put_line(writer, buffer_str(&line));
}

static void put_reasons(const struct writer *writer, const site_vec *sites, bool of_ignores) {
    struct map said = {0};
    VEC_EACH (each, sites) {
        const struct site *site = *each;
        struct str rest = of_ignores ? site->state.ignore.reason : site->listing->accept_reason;
        bool applies = of_ignores ? site->state.ignore.until > 0 : site->state.is_accepted;
        for (struct str reason; applies && str_next(&rest, '\n', &reason);) {
            reason = blanks_collapse(writer->arena, reason);
            if (reason.len > 0 && map_add(writer->arena, &said, reason))
                put_about_race(writer, site->race,
                               of_ignores ? "  " WHY_IGNORED : "  " WHY_ACCEPTED, reason);
        }
    }
}

static struct str evidence_entry(struct arena *arena, struct str race,
                                 const struct evidence *evidence) {
    str_vec fields = {0};
    VEC_PUSH(arena, &fields, race);
    VEC_PUSH(arena, &fields, evidence->suite);
    VEC_PUSH(
        arena, &fields,
        arena_format(arena, "%lld/%lld", (long long)evidence->hits, (long long)evidence->rounds));
    if (evidence->is_provoked)
        VEC_PUSH(arena, &fields, STR("provoked"));
    VEC_EACH (program, &evidence->programs)
        VEC_PUSH(arena, &fields, arena_format(arena, "program %.*s", STR_ARG(*program)));
    VEC_EACH (file, &evidence->files)
        VEC_PUSH(arena, &fields,
                 arena_format(arena, "file %.*s %.*s", STR_ARG(file->hash), STR_ARG(file->path)));
    return entry(arena, "seen", fields.items, fields.count);
}

static void add_details(struct writer *writer, const site_vec *sites) {
    struct arena *arena = writer->arena;
    struct map listed = {0};
    VEC_EACH (site, sites) {
        struct str fields[SITE_FIELD_COUNT];
        site_fields_write(arena, *site, fields);
        VEC_PUSH(arena, &writer->details, entry(arena, "site", fields, COUNT(fields)));
        VEC_EACH (evidence, &(*site)->listing->evidence) {
            struct str line = evidence_entry(arena, (*site)->race->name, evidence);
            if (map_add(arena, &listed, line))
                VEC_PUSH(arena, &writer->details, line);
        }
    }
}

static int compare_sites(const void *a, const void *b) {
    const struct site *left = *(struct site *const *)a;
    const struct site *right = *(struct site *const *)b;
    int order = str_compare(left->location.path, right->location.path);
    if (order == 0 && left->location.line != right->location.line)
        return left->location.line < right->location.line ? -1 : 1;
    SCOPED(arena_release) struct arena scratch = {0};
    return order != 0 ? order
                      : str_compare(site_caption(&scratch, left), site_caption(&scratch, right));
}

static void put_race(struct writer *writer, const struct race *race) {
    site_vec sites = {0};
    VEC_EACH (site, &race->sites)
        VEC_PUSH(writer->arena, &sites, *site);
    if (sites.count == 0)
        return;
    VEC_SORT(&sites, compare_sites);
    put_line(writer, STR(""));
    put_heading(writer, race, &sites);
    VEC_EACH (site, &sites)
        put_site(writer, *site);
    put_reasons(writer, &sites, false);
    put_reasons(writer, &sites, true);
    add_details(writer, &sites);
}

static void put_sorted(const struct writer *writer, str_vec *lines) {
    texts_sort(lines);
    VEC_EACH (line, lines)
        put_line(writer, *line);
}

static void add_ignoring(struct arena *arena, str_vec *lines, const char *type,
                         const inside_rule_vec *rules) {
    VEC_EACH (rule, rules) {
        const struct str fields[] = {rule->name, until_write(arena, rule->until), rule->reason};
        VEC_PUSH(arena, lines, entry(arena, type, fields, COUNT(fields)));
    }
}

static void put_rules(const struct writer *writer, const struct rules *rules) {
    struct arena *arena = writer->arena;
    str_vec lines = {0};
    VEC_EACH (skip, &rules->skips)
        VEC_PUSH(arena, &lines, entry(arena, "skip", skip, 1));
    add_ignoring(arena, &lines, "inside", &rules->insides);
    add_ignoring(arena, &lines, "in_test", &rules->tests);
    if (lines.count > 0)
        put_line(writer, STR(""));
    put_sorted(writer, &lines);
}

static int compare_races(const void *a, const void *b) {
    return str_compare((*(struct race *const *)a)->name, (*(struct race *const *)b)->name);
}

void baseline_file_write(struct buffer *out, const struct baseline_file *file) {
    SCOPED(arena_release) struct arena arena = {0};
    struct writer writer = {&arena, out, .line_end = file->has_crlf ? STR("\r\n") : STR("\n")};
    put_line(&writer, STR("# The races that racebook lets pass. `racebook accept` adds to them."));
    put_line(&writer, arena_format(&arena, "format %d", BASELINE_FILE_FORMAT));
    VEC(const struct race *) races = {0};
    VEC_EACH (race, &file->graph.races)
        VEC_PUSH(&arena, &races, *race);
    VEC_SORT(&races, compare_races);
    VEC_EACH (race, &races)
        put_race(&writer, *race);
    put_rules(&writer, &file->rules);
    MAP_EACH (each, &file->sources.listed) {
        const struct tree_file *source = each->value;
        const struct str fields[] = {source->path, source->hash};
        VEC_PUSH(&arena, &writer.details, entry(&arena, "source", fields, COUNT(fields)));
    }
    put_line(&writer, STR(""));
    put_line(&writer, STR("# The rest is for finding those sites again, and for telling when a "
                          "race is fixed."));
    put_sorted(&writer, &writer.details);
    put_line(&writer, STR(LAST_LINE));
}
