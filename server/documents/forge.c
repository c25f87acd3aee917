#include "server/documents/forge.h"

#include "common/http_client.h"
#include "common/url.h"

#include <ctype.h>

// Empty unless it is an address to link to.
static struct str host_of(struct str url) {
    struct url parts;
    return url_read(url, &parts) && !parts.has_credentials ? parts.authority : STR("");
}

json_t *json_web_url(struct str url) {
    return host_of(url).len > 0 ? json_text(url) : json_null();
}

static bool is_commit_hash(struct str commit) {
    for (size_t i = 0; i < commit.len; i++) {
        if (!isxdigit((unsigned char)commit.ptr[i]))
            return false;
    }
    return commit.len >= 7;
}

struct forge forge_find(struct str repository_url, const struct shown_run *run) {
    str_eat_end(&repository_url, STR("/"));
    str_eat_end(&repository_url, STR(".git"));
    struct str host = host_of(repository_url);
    if (host.len == 0 || !is_commit_hash(run->commit))
        return (struct forge){0};
    // A forge on a company's own host shows itself in the address of its jobs.
    struct str job = str_equal(host_of(run->job_url), host) ? run->job_url : STR("");
    struct forge forge = {repository_url, run->commit, .has_lines = !run->is_modified};
    if (str_contains(host, STR("github")) || str_contains(job, STR("/actions/runs/")))
        forge.infix = "";
    else if (str_contains(host, STR("gitlab")) || str_contains(job, STR("/-/")))
        forge.infix = "/-";
    return forge;
}

static void add_page(struct buffer *url, const struct forge *forge, const char *page) {
    buffer_format(url, "%.*s%s/%s/%.*s", STR_ARG(forge->repository_url), forge->infix, page,
                  STR_ARG(forge->commit));
}

json_t *forge_commit_url(const struct forge *forge) {
    if (!forge->infix)
        return json_null();
    SCOPED(buffer_release) struct buffer url = {0};
    add_page(&url, forge, "commit");
    return json_text(buffer_str(&url));
}

json_t *forge_source_url(const struct forge *forge, struct str path, uint32_t line) {
    if (!forge->infix || !forge->has_lines || path.len == 0 || str_starts(path, STR("/")))
        return json_null();
    SCOPED(buffer_release) struct buffer url = {0};
    add_page(&url, forge, "blob");
    for (struct str part; str_next(&path, '/', &part);) {
        if (str_equal(part, STR("..")))
            return json_null();
        buffer_add_char(&url, '/');
        url_add_encoded(&url, part);
    }
    if (line > 0)
        buffer_format(&url, "#L%u", line);
    return json_text(buffer_str(&url));
}
