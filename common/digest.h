// Hashes and randomness, all from libsodium. Safe on any thread.
#pragma once

#include "common/arena.h"

enum { DIGEST_BYTES = 16, DIGEST_HEX_LEN = 2 * DIGEST_BYTES };

// BLAKE2b-128 in lower-case hex: what `b2sum -l 128` prints.
struct digest {
    char hex[DIGEST_HEX_LEN + 1];
};

struct digest digest_of(struct str bytes);
// 128 random bits, for keys and tokens.
struct digest digest_random(void);
// Borrows from `digest`.
struct str digest_str(const struct digest *digest);
bool digest_is_valid(struct str hex);
// Any bytes in lower-case hex, as digests and build ids are written.
struct str hex_of(struct arena *arena, struct str bytes);
// Takes the same time wherever the two differ.
bool digest_equal(const struct digest *a, const struct digest *b);

// Hashes a stream.
struct hasher *hasher_create(void);
void hasher_add(struct hasher *hasher, struct str bytes);
// Call once.
struct digest hasher_finish(struct hasher *hasher);
// Accepts a pointer to NULL.
void hasher_release(struct hasher **hasher);

// HMAC-SHA-256 in lower-case hex, which any receiver of a webhook can check.
struct signature {
    char hex[65];
};

struct signature signature_of(struct str key, struct str bytes);

// A fast hash for tables. Its key differs in each process, so input cannot aim for collisions.
uint64_t digest_short(struct str bytes);
