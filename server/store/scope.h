// What a token allows in its project. Triage includes read, and admin includes all.
#pragma once

enum scope {
    SCOPE_READ = 1,
    SCOPE_UPLOAD = 2,
    SCOPE_TRIAGE = 4,
    SCOPE_ADMIN = 8,
};
