#include "client/context/remote.h"

#include <ctype.h>

static struct str before(struct str text, struct str mark) {
    return str_slice(text, 0, str_find(text, mark));
}

struct str url_without_credentials(struct arena *arena, struct str url) {
    size_t scheme_end = str_find(url, STR("://"));
    if (scheme_end == STR_NOWHERE)
        return arena_copy(arena, url);
    struct str scheme = str_slice(url, 0, scheme_end);
    struct str rest = str_slice(url, scheme_end + 3, url.len), authority = before(rest, STR("/"));
    // A colon before anything but a port means a password, which may hold an unescaped slash.
    uint64_t port;
    if (!str_contains(authority, STR("@")) && str_contains(authority, STR(":")) &&
        !str_to_u64(str_after_last(authority, ':'), 10, &port))
        authority = rest;
    size_t at = str_find_last(authority, STR("@"));
    if (at != STR_NOWHERE)
        rest = str_slice(rest, at + 1, rest.len);
    return arena_format(arena, "%.*s://%.*s", STR_ARG(scheme), STR_ARG(rest));
}

static struct str without_git_ending(struct str path) {
    while (str_eat_end(&path, STR("/")) || str_eat_end(&path, STR("/.")) ||
           str_eat_end(&path, STR(".git")))
        continue;
    return path;
}

static struct remote hosted(struct arena *arena, struct str scheme, struct str host,
                            struct str path) {
    path = without_git_ending(before(before(path, STR("?")), STR("#")));
    while (str_eat(&path, STR("/")))
        continue;
    // Forges ignore case, so two clones of one repository may spell it differently.
    char *project = arena_alloc(arena, path.len + 1, 1);
    for (size_t i = 0; i < path.len; i++)
        project[i] = (char)tolower((unsigned char)path.ptr[i]);
    return (struct remote){
        .project = str_from(project),
        .web_url =
            arena_format(arena, "%.*s://%.*s/%.*s", STR_ARG(scheme), STR_ARG(host), STR_ARG(path)),
    };
}

struct remote remote_parse(struct arena *arena, struct str address) {
    struct str rest = url_without_credentials(arena, address), scheme = {0}, host = {0};
    if (str_eat(&rest, STR("file://")) || !str_contains(before(rest, STR("/")), STR(":")))
        return (struct remote){
            .project = arena_copy(arena, str_after_last(without_git_ending(rest), '/')),
            .folder = rest,
        };
    if (!str_contains(rest, STR("://"))) {
        str_next(&rest, ':', &host);
        return hosted(arena, STR("https"), str_after_last(host, '@'), rest);
    }
    str_next(&rest, ':', &scheme);
    str_eat(&rest, STR("//"));
    str_next(&rest, '/', &host);
    if (str_equal(scheme, STR("http")) || str_equal(scheme, STR("https")))
        return hosted(arena, scheme, host, rest);
    return hosted(arena, STR("https"), before(host, STR(":")), rest); // That port is ssh's.
}
