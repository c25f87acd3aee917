// The parts of URLs that the server has to judge.
#pragma once

#include "common/arena.h"

struct url {
    bool is_https;
    struct str authority; // HOST or HOST:PORT.
    struct str rest;      // Empty, or from the first slash or question mark on.
};

// True for an http or https URL of visible ASCII, with a host and without credentials.
bool url_parse(struct str text, struct url *url);
// True for what other URLs can start with: no query or fragment. Drops slashes from its end.
bool url_parse_base(struct str *text, struct url *url);

bool authority_is_valid(struct str authority);
// Without the port. An IPv6 address keeps its brackets.
struct str authority_host(struct str authority);

// Undoes percent-encoding. False for a broken escape, a NUL or invalid UTF-8.
bool url_decode(struct arena *arena, struct str encoded, struct str *text);
