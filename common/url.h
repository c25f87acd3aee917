// Addresses on the web, as libcurl reads them.
#pragma once

#include "common/limits.h"
#include "common/str.h"

struct url {
    bool is_https;
    bool is_loopback;
    bool has_credentials;
    char host[LABEL_MAX_BYTES + 1]; // An IPv6 address keeps its brackets.
    struct str authority;           // All between "//" and the rest.
    struct str rest;                // Empty, or from the first "/", "?" or "#" on.
};

// True for an http or https URL with a host, and without blanks or backslashes, which browsers read
// otherwise. `*url` borrows from `text`.
bool url_read(struct str text, struct url *url);
