// What a repository's address says, in any of the forms that git takes. common/url.h cannot
// tell: git@host:path is no URL, and libcurl refuses a password with a slash, which must not leak.
#pragma once

#include "common/arena.h"

struct remote {
    struct str project; // "owner/name" in lower case, or a local repository's folder name.
    struct str web_url; // With no credentials. Empty for a local repository.
    struct str folder;  // Of a local repository.
};

struct remote remote_parse(struct arena *arena, struct str address);
// `url` without the "user:password@" that it may hold.
struct str url_without_credentials(struct arena *arena, struct str url);
