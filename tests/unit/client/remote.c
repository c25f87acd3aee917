#include "client/context/remote.h"

#include "tests/unit/check.h"

static void test_addresses(void **state) {
    (void)state;
    static const struct {
        const char *address, *project, *web_url, *folder;
    } cases[] = {
        {"https://g.example/Acme/Shop.git", "acme/shop", "https://g.example/Acme/Shop", ""},
        {"git@g.example:acme/shop.git", "acme/shop", "https://g.example/acme/shop", ""},
        {"ssh://git@g.example:2222/a/b/shop/", "a/b/shop", "https://g.example/a/b/shop", ""},
        {"http://g.example:8080/acme/shop", "acme/shop", "http://g.example:8080/acme/shop", ""},
        {"https://ci:secret@g.example/a/b.git", "a/b", "https://g.example/a/b", ""},
        {"https://secret@g.example/a/b", "a/b", "https://g.example/a/b", ""},
        {"https://ci:se/cr@et@g.example/a/b", "a/b", "https://g.example/a/b", ""},
        {"https://g.example/a/b.git?token=secret", "a/b", "https://g.example/a/b", ""},
        {"/srv/git/Shop.git", "Shop", "", "/srv/git/Shop.git"},
        {"file:///src/shop/.git", "shop", "", "/src/shop/.git"},
        {"/src/shop/.", "shop", "", "/src/shop/."},
        {"../a:b/shop", "shop", "", "../a:b/shop"},
        {"", "", "", ""},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct remote remote = remote_parse(&arena, str_from(cases[i].address));
        CHECK_STR(remote.project, cases[i].project, cases[i].address);
        CHECK_STR(remote.web_url, cases[i].web_url, cases[i].address);
        CHECK_STR(remote.folder, cases[i].folder, cases[i].address);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_addresses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
