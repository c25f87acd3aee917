#include "server/upkeep/announcement.h"

#include "common/json_fields.h"
#include "common/text.h"
#include "server/documents/documents.h"

enum { RACES_LISTED = 20, SHORT_COMMIT_LEN = 12, LABEL_SHOWN_BYTES = 200 };

// Slack reads <...> as a link or a mention. A control character could start another line.
static void add_escaped(struct buffer *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '&')
            buffer_add(out, STR("&amp;"));
        else if (c == '<')
            buffer_add(out, STR("&lt;"));
        else if (c == '>')
            buffer_add(out, STR("&gt;"));
        else
            buffer_add_char(out, (unsigned char)c < ' ' ? ' ' : c);
    }
}

static void add_link(struct buffer *out, const json_t *document, struct str label) {
    buffer_add_char(out, '<');
    add_escaped(out, json_get_str(document, "url"));
    buffer_add_char(out, '|');
    add_escaped(out, text_cut(label, LABEL_SHOWN_BYTES));
    buffer_add_char(out, '>');
}

static json_t *slack_text(struct arena *arena, const json_t *run, const json_t *races,
                          size_t race_count) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%zu new or regressed %s in ", race_count,
                  race_count == 1 ? "race" : "races");
    // Inside a link, no name that an upload chose can become a mention or another link.
    add_link(&text, run,
             arena_format(arena, "%.*s, %.*s at %.*s", STR_ARG(json_get_str(run, "project")),
                          STR_ARG(json_get_str(run, "branch")),
                          STR_ARG(text_cut(json_get_str(run, "commit"), SHORT_COMMIT_LEN))));
    for (size_t i = 0; i < json_array_size(races); i++) {
        const json_t *race = json_array_get(races, i);
        buffer_format(&text, "\n• %.*s: ", STR_ARG(json_get_str(race, "status")));
        add_link(&text, race, json_get_str(race, "title"));
    }
    if (race_count > json_array_size(races))
        buffer_format(&text, "\nand %zu more", race_count - json_array_size(races));
    return json_text(buffer_str(&text));
}

static void add_races(struct view *view, id_vec rows, enum status status, json_t *races) {
    size_t room = RACES_LISTED - json_array_size(races);
    rows.count = rows.count < room ? rows.count : room;
    SCOPED(json_release) json_t *list = race_list_document(view, &rows);
    json_t *listed = json_object_get(list, "races");
    for (size_t i = 0; i < json_array_size(listed); i++)
        json_array_append(races, JSON_SET(json_array_get(listed, i),
                                          {"status", json_string(status_name(status))}));
}

json_t *announcement_document(struct db *db, const struct delivery *delivery, struct str base_url) {
    SCOPED(arena_release) struct arena arena = {0};
    struct view *view = view_create(&arena, db, delivery->project, base_url);
    json_t *run = run_brief_document(view, delivery->run), *races = json_array();
    size_t race_count = 0;
    // A race is news again if the commits that showed it have left the branch.
    for (int with_repeats = 0; with_repeats <= 1 && race_count == 0; with_repeats++) {
        for (enum status status = STATUS_NEW; status <= STATUS_REGRESSED; status++) {
            id_vec rows = delivery_races(db, &arena, delivery->run, status, with_repeats);
            race_count += rows.count;
            add_races(view, rows, status, races);
        }
    }
    return JSON_OBJECT_OF({"text", slack_text(&arena, run, races, race_count)}, {"run", run},
                          {"race_count", json_integer((json_int_t)race_count)}, {"races", races});
}
