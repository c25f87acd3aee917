#include "server/upload/receiver.h"

#include "common/text.h"
#include "server/tsan/decoder.h"
#include "server/tsan/parser.h"
#include "server/upload/log_keeper.h"

enum { ZIPPED_NAME_MAX_BYTES = 300 };

bool receiver_claim(struct receiver *receiver, size_t extra_bytes, struct error *err) {
    size_t bytes = upload_memory_bytes(receiver->upload) + decoder_memory_bytes(receiver->decoder) +
                   parser_memory_bytes(receiver->parser) +
                   log_keeper_memory_bytes(receiver->keeper);
    return claim_resize(&receiver->claim, bytes + extra_bytes, err);
}

static bool keep_text(struct receiver *receiver, struct str text, struct error *err) {
    id_vec *sizes = &receiver->upload->input_bytes;
    sizes->items[sizes->count - 1] += (int64_t)text.len;
    if (text.len > 0)
        receiver->is_inside_line = text.ptr[text.len - 1] != '\n';
    return log_keeper_add(receiver->keeper, text, err);
}

static bool take_text(void *state, struct str text, struct error *err) {
    struct receiver *receiver = state;
    return parser_feed(receiver->parser, text, err) && keep_text(receiver, text, err) &&
           receiver_claim(receiver, 0, err);
}

static bool begin_input(struct receiver *receiver, struct log_input input, struct error *err) {
    // The stored logs are read back as one text, in which two files must not share a line.
    if (receiver->is_inside_line && !keep_text(receiver, STR("\n"), err))
        return false;
    parser_begin(receiver->parser, input);
    VEC_PUSH(&receiver->upload->arena, &receiver->upload->input_bytes, 0);
    return true;
}

static bool begin_zipped_file(void *state, struct str name, struct error *err) {
    struct receiver *receiver = state;
    SCOPED(arena_release) struct arena scratch = {0};
    struct log_input input = receiver->file;
    input.name =
        arena_format(&scratch, "%.*s%s%.*s", STR_ARG(text_cut(name, ZIPPED_NAME_MAX_BYTES)),
                     input.name.len > 0 ? " in " : "", STR_ARG(input.name));
    return parser_end(receiver->parser, err) && begin_input(receiver, input, err);
}

void receiver_init(struct receiver *receiver, struct engine *engine, struct str project) {
    struct upload *upload = upload_create(project);
    *receiver = (struct receiver){
        .upload = upload,
        .claim = {.pool = engine->pool},
        .decoder = decoder_create((struct text_sink){receiver, take_text, begin_zipped_file}),
        .parser = parser_create(&upload->arena, &upload->log),
        .keeper = log_keeper_create(store_folder(engine->store)),
    };
}

static void release_stages(struct receiver *receiver) {
    log_keeper_release(&receiver->keeper);
    parser_release(&receiver->parser);
    decoder_release(&receiver->decoder);
}

void receiver_release(struct receiver *receiver) {
    release_stages(receiver);
    upload_release(&receiver->upload);
    claim_release(&receiver->claim);
}

bool receiver_begin_log(struct receiver *receiver, struct log_input input, struct error *err) {
    receiver->file = input;
    return begin_input(receiver, input, err);
}

static bool fail_in_log(const struct receiver *receiver, struct error *err) {
    const struct log *log = &receiver->upload->log;
    struct str name = log->inputs.items[log->inputs.count - 1].name;
    if (name.len == 0)
        name = STR("the log");
    return error_wrap(err, "reading %.*s", STR_ARG(name));
}

bool receiver_add(struct receiver *receiver, struct str bytes, struct error *err) {
    return decoder_feed(receiver->decoder, bytes, err) || fail_in_log(receiver, err);
}

bool receiver_end_log(struct receiver *receiver, struct error *err) {
    return (decoder_end(receiver->decoder, err) && parser_end(receiver->parser, err)) ||
           fail_in_log(receiver, err);
}

bool receiver_finish(struct receiver *receiver, struct error *err) {
    parser_finish(receiver->parser);
    if (!log_keeper_end(receiver->keeper, receiver->upload, err))
        return false;
    release_stages(receiver);
    return claim_resize(&receiver->claim, upload_memory_bytes(receiver->upload), err);
}
