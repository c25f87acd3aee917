#include "client/race_list.h"

#include "client/stream.h"
#include "client/terminal/json_output.h"

// The server writes the races last (json_write_up_to_array). No string can hold the opening, as a
// string's quotes are escaped.
static const char opening[] = ",\"races\":[", closing[] = "]}";

struct head_reader {
    FILE *file;
    size_t opened, closed; // How much of each has been given.
};

// Gives the answer as if it had no race.
static size_t read_head(void *room, size_t room_bytes, void *context) {
    struct head_reader *reader = context;
    char *out = room;
    size_t len = 0;
    for (int c; len < room_bytes && opening[reader->opened] && (c = getc(reader->file)) != EOF;) {
        out[len++] = (char)c;
        reader->opened = c == opening[reader->opened] ? reader->opened + 1 : c == opening[0];
    }
    while (len < room_bytes && !opening[reader->opened] && closing[reader->closed])
        out[len++] = closing[reader->closed++];
    return len;
}

static json_t *read_race(FILE *file) {
    return json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
}

// Reads every race, so that a damaged answer is refused before any of it is printed.
static bool index_races(struct race_list *list) {
    int next = getc(list->file);
    if (next != closing[0])
        ungetc(next, list->file);
    while (next != closing[0]) {
        VEC_PUSH(&list->arena, &list->offsets, ftello(list->file));
        SCOPED(json_release) json_t *race = read_race(list->file);
        next = getc(list->file);
        if (!race || (next != ',' && next != closing[0]))
            return false;
    }
    list->count = list->offsets.count;
    return getc(list->file) == closing[1];
}

static bool read_answer(struct race_list *list) {
    struct head_reader reader = {.file = list->file};
    rewind(list->file);
    list->document = json_load_callback(read_head, &reader, 0, NULL);
    if (list->document && reader.closed > 0 && index_races(list))
        return true;
    // JSON in any other layout is read whole.
    json_release(&list->document);
    rewind(list->file);
    list->document = json_loadf(list->file, 0, NULL);
    list->count = json_array_size(json_object_get(list->document, "races"));
    fclose(list->file);
    list->file = NULL;
    return list->document != NULL;
}

bool race_list_fetch(struct session *session, const struct api_call *call, struct race_list *list,
                     struct error *err) {
    race_list_release(list);
    int fd = spool_create(temporary_folder(), err);
    if (fd < 0)
        return false;
    list->file = allocated(fdopen(fd, "r"));
    if (api_download(session->api, call, fd, err) &&
        (read_answer(list) || api_reject_answer(session->api, err)))
        return true;
    race_list_release(list);
    return false;
}

void race_list_release(struct race_list *list) {
    json_release(&list->document);
    if (list->file)
        fclose(list->file);
    arena_release(&list->arena);
    *list = (struct race_list){0};
}

json_t *race_list_get(const struct race_list *list, size_t index) {
    if (!list->file)
        return json_incref(json_array_get(json_object_get(list->document, "races"), index));
    return fseeko(list->file, list->offsets.items[index], SEEK_SET) == 0 ? read_race(list->file)
                                                                         : NULL;
}

void race_list_print_json(struct session *session, const struct race_list *list) {
    if (!list->file) {
        session_print_json(session, list->document);
        return;
    }
    struct json_output output = {.stream = stdout};
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, list->document);
    buffer_resize(&text, text.len - (sizeof closing - 1));
    for (size_t i = 0; i < list->count; i++) {
        SCOPED(json_release) json_t *race = race_list_get(list, i);
        buffer_add(&text, i > 0 ? STR(",") : STR(""));
        json_write(&text, race);
        json_output_add(&output, buffer_str(&text));
        buffer_resize(&text, 0);
    }
    buffer_format(&text, "%s", closing);
    json_output_add(&output, buffer_str(&text));
    putchar('\n');
    session->has_printed_json = true;
}
