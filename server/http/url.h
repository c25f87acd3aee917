// The parts of URLs that the server has to judge.
#pragma once

#include "common/arena.h"
#include "common/url.h"

// True for an http or https URL of visible ASCII, with a host and without credentials.
bool url_parse(struct str text, struct url *url);
// True for what other URLs can start with: no query or fragment. Drops slashes from its end.
bool url_parse_base(struct str *text, struct url *url);
// For a Host header: HOST or HOST:PORT.
bool url_parse_authority(struct arena *arena, struct str authority, struct url *url);

// Undoes percent-encoding. False for a broken escape, a NUL or invalid UTF-8.
bool url_decode(struct arena *arena, struct str encoded, struct str *text);
