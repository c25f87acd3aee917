#include "server/upload/bundle.h"

#include "common/limits.h"
#include "common/text.h"
#include "server/baseline_file/format.h"
#include "server/tsan/decoder.h"

#include <string.h>

enum { NAME_MAX_BYTES = 300, ENVELOPE_MAX_HEAP_BYTES = 96 << 20 };

static const struct {
    const char *name;
    uint64_t max_bytes;
} part_types[] = {
    [PART_TREE] = {"tree", TREE_BUNDLED_MAX_BYTES},
    [PART_BASELINE] = {"baseline", BASELINE_MAX_BYTES},
    [PART_LOG] = {"log", LOG_MAX_BYTES},
};

static bool read_part(struct upload *upload, const json_t *object, struct part *part,
                      struct error *err) {
    size_t type = 0;
    while (type < COUNT(part_types) &&
           !str_equal(json_get_str(object, "type"), str_from(part_types[type].name)))
        type++;
    if (type == COUNT(part_types))
        return error_set(err, ERR_INVALID, "type must be tree, baseline or log");
    int64_t size = -1;
    int64_t program = -1;
    int64_t round = 1;
    if (!envelope_read_number(object, "size", INT64_MAX, &size, err) ||
        !envelope_read_number(object, "program", INT32_MAX, &program, err) ||
        !envelope_read_number(object, "round", upload->envelope.rounds, &round, err))
        return false;
    if (size < 0)
        return error_set(err, ERR_INVALID, "size is missing");
    if (program >= (int64_t)upload->envelope.programs.count)
        return error_set(err, ERR_INVALID, "program is not in the envelope's programs");
    if ((uint64_t)size > part_types[type].max_bytes)
        return error_set(err, ERR_TOO_LARGE, "the limit for a %s is %d MiB", part_types[type].name,
                         (int)(part_types[type].max_bytes >> 20));
    struct str name = text_cut(json_get_str(object, "name"), NAME_MAX_BYTES);
    // A client counts rounds from 1.
    *part = (struct part){
        (enum part_type)type,
        (uint64_t)size,
        {arena_copy(&upload->arena, name), (int32_t)program, round > 0 ? (uint32_t)round - 1 : 0}};
    return true;
}

static bool read_parts(struct bundle *bundle, const json_t *array, struct error *err) {
    struct upload *upload = bundle->receiver->upload;
    if (!json_is_array(array))
        return error_set(err, ERR_INVALID, "parts must be an array");
    size_t counts[COUNT(part_types)] = {0};
    uint64_t log_bytes = 0;
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct part part;
        if (!read_part(upload, json_array_get(array, i), &part, err))
            return error_wrap(err, "part %zu", i + 1);
        if (counts[part.type]++ > 0 && part.type != PART_LOG)
            return error_set(err, ERR_INVALID, "it lists more than one %s",
                             part_types[part.type].name);
        log_bytes += part.type == PART_LOG ? part.size_bytes : 0;
        VEC_PUSH(&upload->arena, &bundle->parts, part);
    }
    return log_size_check(log_bytes, err);
}

static bool read_envelope(struct bundle *bundle, struct error *err) {
    struct upload *upload = bundle->receiver->upload;
    size_t heap_bytes = json_parse_max_bytes(buffer_str(&bundle->line));
    if (heap_bytes > ENVELOPE_MAX_HEAP_BYTES)
        return error_set(err, ERR_TOO_LARGE, "its values pass the limit of %d MiB of memory",
                         ENVELOPE_MAX_HEAP_BYTES >> 20);
    if (!receiver_claim(bundle->receiver, heap_bytes, err))
        return false;
    SCOPED(json_release) json_t *document = json_parse(buffer_str(&bundle->line), err);
    buffer_release(&bundle->line);
    bundle->has_envelope = true;
    return document && envelope_read(&upload->arena, document, &upload->envelope, err) &&
           read_parts(bundle, json_object_get(document, "parts"), err);
}

static bool add_to_envelope(struct bundle *bundle, struct str *bytes, struct error *err) {
    size_t end = str_find(*bytes, STR("\n"));
    struct str start = str_slice(*bytes, 0, end);
    *bytes = str_slice(*bytes, start.len + 1, bytes->len);
    if (bundle->line.len + start.len > ENVELOPE_MAX_BYTES)
        return error_set(err, ERR_TOO_LARGE, "its limit is %d MiB", ENVELOPE_MAX_BYTES >> 20);
    buffer_add(&bundle->line, start);
    if (end == STR_NOWHERE)
        return receiver_claim(bundle->receiver, bundle->line.capacity, err);
    return read_envelope(bundle, err);
}

static bool begin_part(struct bundle *bundle, const struct part *part, struct error *err) {
    struct upload *upload = bundle->receiver->upload;
    bundle->left_bytes = part->size_bytes;
    if (part->type == PART_LOG)
        return receiver_begin_log(bundle->receiver, part->input, err);
    if (!receiver_claim(bundle->receiver, part->size_bytes, err))
        return false;
    bundle->text = arena_alloc(&upload->arena, part->size_bytes + 1, 1);
    *(part->type == PART_TREE ? &bundle->tree : &upload->baseline) =
        (struct str){bundle->text, part->size_bytes};
    upload->has_baseline |= part->type == PART_BASELINE;
    return true;
}

static bool end_part(struct bundle *bundle, const struct part *part, struct error *err) {
    if (part->type == PART_LOG)
        return receiver_end_log(bundle->receiver, err);
    // A client asks this before it runs the tests, so that a damaged file costs no time.
    return part->type != PART_BASELINE ||
           baseline_file_check(bundle->receiver->upload->baseline, err);
}

static bool add_to_part(struct bundle *bundle, struct str *bytes, struct error *err) {
    const struct part *part = &bundle->parts.items[bundle->next_part - 1];
    struct str start = str_slice(*bytes, 0, bundle->left_bytes);
    *bytes = str_slice(*bytes, start.len, bytes->len);
    if (part->type != PART_LOG && start.len > 0)
        memcpy(bundle->text + part->size_bytes - bundle->left_bytes, start.ptr, start.len);
    bundle->left_bytes -= start.len;
    if (part->type == PART_LOG && !receiver_add(bundle->receiver, start, err))
        return false;
    return bundle->left_bytes > 0 || end_part(bundle, part, err);
}

bool bundle_add(struct bundle *bundle, struct str bytes, struct error *err) {
    if (!bundle->has_envelope && !add_to_envelope(bundle, &bytes, err))
        return error_wrap(err, "reading the envelope");
    if (bundle->left_bytes > 0 && !add_to_part(bundle, &bytes, err))
        return false;
    while (bundle->left_bytes == 0 && bundle->next_part < bundle->parts.count) {
        if (!begin_part(bundle, &bundle->parts.items[bundle->next_part++], err) ||
            !add_to_part(bundle, &bytes, err))
            return false;
    }
    return bytes.len == 0 ||
           error_set(err, ERR_INVALID, "the bundle is longer than the sizes of its parts");
}

bool bundle_end(struct bundle *bundle, struct error *err) {
    if (!bundle->has_envelope)
        return error_set(err, ERR_INVALID, "a bundle must start with a whole line of JSON");
    if (bundle->left_bytes > 0)
        return error_set(err, ERR_INVALID, "the bundle ends %llu bytes before its part %zu does",
                         (unsigned long long)bundle->left_bytes, bundle->next_part);
    struct upload *upload = bundle->receiver->upload;
    return upload_tree_read(&upload->arena, bundle->tree, upload->envelope.root, &upload->tree,
                            err) &&
           receiver_finish(bundle->receiver, err);
}

void bundle_release(struct bundle *bundle) {
    buffer_release(&bundle->line);
}
