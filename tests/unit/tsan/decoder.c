#include "server/tsan/decoder.h"
#include "common/buffer.h"
#include "common/limits.h"
#include "tests/unit/check.h"

#include <stdlib.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

static bool collect(void *text, struct str bytes, struct error *err) {
    (void)err;
    buffer_add(text, bytes);
    return true;
}

static bool decode(struct str bytes, size_t step, struct buffer *text, struct error *err) {
    SCOPED(decoder_release)
    struct decoder *decoder = decoder_create((struct text_sink){.state = text, .write = collect});
    for (size_t at = 0; at < bytes.len; at += step) {
        if (!decoder_feed(decoder, str_slice(bytes, at, at + step), err))
            return false;
    }
    return decoder_end(decoder, err);
}

static void check_decodes(struct str bytes, struct str want, const char *name) {
    static const size_t steps[] = {1, 7, 1 << 20};
    for (size_t i = 0; i < COUNT(steps); i++) {
        SCOPED(buffer_release) struct buffer text = {0};
        struct error err;
        CHECK(decode(bytes, steps[i], &text, &err), "%s: %s", name, err.text);
        CHECK(str_equal(buffer_str(&text), want), "%s in steps of %zu", name, steps[i]);
    }
}

static void check_refuses(struct str bytes, const char *cause) {
    SCOPED(buffer_release) struct buffer text = {0};
    struct error err = {0};
    CHECK(!decode(bytes, 5, &text, &err) && str_contains(str_from(err.text), str_from(cause)),
          "%zu bytes, %s: %s", bytes.len, cause, err.text);
}

static void add_gzip(struct buffer *out, struct str text) {
    z_stream stream = {.next_in = (const Bytef *)text.ptr, .avail_in = (uInt)text.len};
    deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text.len);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END, "gzip");
    buffer_resize(out, out->len + stream.total_out);
    deflateEnd(&stream);
}

static void add_zstd(struct buffer *out, struct str text) {
    size_t room = ZSTD_compressBound(text.len);
    size_t len = ZSTD_compress(buffer_reserve(out, room), room, text.ptr, text.len, 1);
    buffer_resize(out, out->len + len);
}

static void test_encodings(void **state) {
    (void)state;
    const struct {
        const char *name;
        struct str bytes, want;
    } cases[] = {
        {"nothing", STR(""), STR("")},
        {"one byte", STR("\n"), STR("\n")},
        {"not UTF-8", STR("a\xff\0z z"), STR("a\xff\0z z")},
        {"UTF-8 with a mark", STR("\xef\xbb\xbfok"), STR("ok")},
        {"LE with a mark", STR("\xff\xfeo\0\xe9\0\x3d\xd8\x00\xde"),
         STR("o\xc3\xa9\xf0\x9f\x98\x80")},
        {"BE with a mark", STR("\xfe\xff\0o\x20\xac"), STR("o\xe2\x82\xac")},
        {"LE", STR("o\0k\0\n\0"), STR("ok\n")},
        {"BE", STR("\0o\0k\0\n"), STR("ok\n")},
        {"half a pair", STR("\xff\xfe\x3d\xd8o\0"), STR("\xef\xbf\xbdo")},
        {"two files joined", STR("\xff\xfeo\0\xff\xfek\0"), STR("ok")},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        check_decodes(cases[i].bytes, cases[i].want, cases[i].name);
}

static void test_archives(void **state) {
    (void)state;
    void (*const compressors[])(struct buffer *, struct str) = {add_gzip, add_zstd};
    SCOPED(buffer_release) struct buffer text = {0};
    while (text.len < (256 << 10)) // A whole number of the decoder's steps.
        buffer_format(&text, "%07zu\n", text.len % 999);
    for (size_t i = 0; i < COUNT(compressors); i++) {
        SCOPED(buffer_release) struct buffer compressed = {0};
        compressors[i](&compressed, str_slice(buffer_str(&text), 0, 128 << 10));
        compressors[i](&compressed, STR(""));
        compressors[i](&compressed, str_slice(buffer_str(&text), 128 << 10, text.len));
        check_decodes(buffer_str(&compressed), buffer_str(&text), "three members");
        buffer_add(&compressed, STR("and then some text"));
        check_refuses(buffer_str(&compressed), "damaged");

        buffer_resize(&compressed, 0);
        compressors[i](&compressed, STR("\xff\xfeo\0k\0"));
        check_decodes(buffer_str(&compressed), STR("ok"), "UTF-16 inside");
        for (size_t len = 4; len < compressed.len; len++)
            check_refuses(str_slice(buffer_str(&compressed), 0, len), "truncated");
        SCOPED(buffer_release) struct buffer twice = {0};
        compressors[i](&twice, buffer_str(&compressed));
        check_refuses(buffer_str(&twice), "twice");
    }
}

// Each would otherwise read as a log without reports.
static void test_unreadable(void **state) {
    (void)state;
    check_refuses(STR("PK\003\004...."), "zip");
    check_refuses(STR("\3757zXZ\0.."), "xz");
    SCOPED(buffer_release) struct buffer twice = {0};
    add_gzip(&twice, STR("P*M\030 as pzstd starts"));
    check_refuses(buffer_str(&twice), "twice");
    check_refuses(STR("BZh91AY&SY.."), "bzip2");
    check_refuses(STR("\xff\xfeo\0k\0WARNING: ThreadSanitizer: data race"), "another encoding");
    check_refuses(STR("(\265/\375\0\210"), "window is 32 MiB");
}

static bool discard(void *state, struct str bytes, struct error *err) {
    (void)state, (void)bytes, (void)err;
    return true;
}

static void test_one_limit_for_all_files(void **state) {
    (void)state;
    enum { FILE_BYTES = 4 << 20 };
    SCOPED(buffer_release) struct buffer compressed = {0};
    char *zeros = calloc(1, FILE_BYTES);
    add_zstd(&compressed, (struct str){zeros, FILE_BYTES});
    free(zeros);
    SCOPED(decoder_release)
    struct decoder *decoder = decoder_create((struct text_sink){.write = discard});
    struct error err;
    for (size_t i = 0; i < LOG_MAX_BYTES / FILE_BYTES; i++)
        CHECK(decoder_feed(decoder, buffer_str(&compressed), &err) && decoder_end(decoder, &err),
              "%s", err.text);
    CHECK(!decoder_feed(decoder, STR("more"), &err) && err.kind == ERR_TOO_LARGE, "past it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_encodings),
        cmocka_unit_test(test_archives),
        cmocka_unit_test(test_unreadable),
        cmocka_unit_test(test_one_limit_for_all_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
