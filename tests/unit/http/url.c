#include "server/http/url.h"
#include "tests/unit/check.h"

static void test_parse(void **state) {
    (void)state;
    static const struct {
        const char *text, *host, *rest; // No host: it is refused.
    } cases[] = {
        {"http://a.example", "a.example", ""},
        {"https://a.example:8443/b/c?d=e", "a.example", "/b/c?d=e"},
        {"http://[::1]:80/", "[::1]", "/"},
        {"http://[::1]", "[::1]", ""},
        {"http://a.example?b", "a.example", "?b"},
        {.text = ""},
        {.text = "http://"},
        {.text = "http:///b"},
        {.text = "ftp://a.example"},
        {.text = "http://a.example:"},
        {.text = "http://a.example:65536"},
        {.text = "http://user@a.example"},
        {.text = "http://a.example\\@b.example"},
        {.text = "http://[::1"},
        {.text = "http://a.example/b c"},
        {.text = "http://a.example/\"<b>"},
        {.text = "http://a.example/#b"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct url url = {0};
        bool ok = url_parse(str_from(cases[i].text), &url);
        CHECK(ok == (cases[i].host != NULL), "%s", cases[i].text);
        if (ok) {
            CHECK_STR(str_from(url.host), cases[i].host, cases[i].text);
            CHECK_STR(url.rest, cases[i].rest, cases[i].text);
        }
    }
}

static void test_decode(void **state) {
    (void)state;
    static const struct {
        const char *encoded, *want;
    } cases[] = {
        {"", ""},    {"a%2Fb", "a/b"}, {"%c3%A9", "é"}, {"%2541", "%41"}, {"a+b", "a+b"},
        {"%", NULL}, {"%4", NULL},     {"%4g", NULL},   {"%00", NULL},    {"%c3", NULL},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str got = {0};
        bool ok = url_decode(&arena, str_from(cases[i].encoded), &got);
        CHECK(ok == (cases[i].want != NULL), "%s", cases[i].encoded);
        if (ok)
            CHECK_STR(got, cases[i].want, cases[i].encoded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_parse), cmocka_unit_test(test_decode)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
