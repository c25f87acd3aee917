#include "server/upload/upload.h"

#include "common/json_fields.h"
#include "server/store/logs.h"
#include "server/tsan/parser.h"

#include <stdlib.h>

struct upload *upload_create(struct str project) {
    struct upload *upload = allocated(calloc(1, sizeof(*upload)));
    upload->project = arena_copy(&upload->arena, project);
    upload->envelope.rounds = 1;
    return upload;
}

void upload_release(struct upload **upload) {
    if (*upload) {
        log_spool_release(&(*upload)->spool);
        json_release(&(*upload)->modules);
        arena_release(&(*upload)->arena);
    }
    free(*upload);
    *upload = NULL;
}

size_t upload_memory_bytes(const struct upload *upload) {
    return sizeof(*upload) + upload->arena.total_bytes +
           (upload->spool ? log_spool_memory_bytes(upload->spool) : 0);
}

void upload_store_log(const struct upload *upload, struct db *db, int64_t run) {
    SCOPED(json_release) json_t *inputs = allocated(json_array());
    for (size_t i = 0; i < upload->log.inputs.count; i++) {
        const struct log_input *input = &upload->log.inputs.items[i];
        json_array_append_new(inputs,
                              JSON_OBJECT_OF({"name", json_text(input->name)},
                                             {"program", json_integer(input->program)},
                                             {"round", json_integer(input->round)},
                                             {"size", json_integer(upload->input_bytes.items[i])}));
    }
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, inputs);
    log_store(db, run, buffer_str(&text), upload->spool);
}

static bool load_input(struct db *db, struct log_reader *reader, const json_t *input,
                       struct parser *parser, struct error *err) {
    parser_begin(parser, (struct log_input){json_get_str(input, "name"),
                                            (int32_t)json_get_int(input, "program"),
                                            (uint32_t)json_get_int(input, "round")});
    char text[16 << 10];
    for (size_t left = (size_t)json_get_int(input, "size"), len = 0; left > 0; left -= len) {
        if (!log_reader_read(reader, db, text, left < sizeof(text) ? left : sizeof(text), &len,
                             err))
            return false;
        if (len == 0)
            return error_set(err, ERR_SYSTEM, "a stored log is shorter than it was");
        if (!parser_feed(parser, (struct str){text, len}, err))
            return false;
    }
    return parser_end(parser, err);
}

bool upload_load_log(struct db *db, struct arena *arena, int64_t run, struct log *log,
                     struct error *err) {
    SCOPED(log_reader_release) struct log_reader *reader = log_reader_create(db, run, err);
    if (!reader)
        return false;
    SCOPED(json_release) json_t *inputs = json_parse(log_reader_inputs(reader), err);
    if (!inputs)
        return false;
    SCOPED(parser_release) struct parser *parser = parser_create(arena, log);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        if (!load_input(db, reader, json_array_get(inputs, i), parser, err))
            return false;
    }
    parser_finish(parser);
    return true;
}
