#include "common/digest.h"

#include <sodium.h>
#include <stdalign.h>
#include <stdlib.h>

struct hasher {
    crypto_generichash_state state;
};

static unsigned char short_key[crypto_shorthash_KEYBYTES]; // Set once, before main.

// sodium_init picks the fast BLAKE2b for this processor.
__attribute__((constructor)) static void digest_start(void) {
    if (sodium_init() < 0)
        abort();
    randombytes_buf(short_key, sizeof(short_key));
}

static struct digest to_hex(const unsigned char bytes[DIGEST_BYTES]) {
    struct digest digest;
    sodium_bin2hex(digest.hex, sizeof(digest.hex), bytes, DIGEST_BYTES);
    return digest;
}

static const unsigned char *bytes_of(struct str s) {
    return (const unsigned char *)(s.ptr ? s.ptr : "");
}

struct digest digest_of(struct str bytes) {
    unsigned char hash[DIGEST_BYTES];
    crypto_generichash(hash, sizeof(hash), bytes_of(bytes), bytes.len, NULL, 0);
    return to_hex(hash);
}

struct digest digest_random(void) {
    unsigned char bytes[DIGEST_BYTES];
    randombytes_buf(bytes, sizeof(bytes));
    return to_hex(bytes);
}

struct str digest_str(const struct digest *digest) {
    return str_from(digest->hex);
}

bool digest_is_valid(struct str hex) {
    return hex.len == DIGEST_HEX_LEN && str_is_hex(hex);
}

struct str hex_of(struct arena *arena, struct str bytes) {
    size_t room = 2 * bytes.len + 1;
    return str_from(sodium_bin2hex(ARENA_NEW(arena, char, room), room, bytes_of(bytes), bytes.len));
}

bool digest_equal(const struct digest *a, const struct digest *b) {
    return sodium_memcmp(a->hex, b->hex, DIGEST_HEX_LEN) == 0;
}

struct hasher *hasher_create(void) {
    struct hasher *hasher = allocated(aligned_alloc(alignof(struct hasher), sizeof(*hasher)));
    crypto_generichash_init(&hasher->state, NULL, 0, DIGEST_BYTES);
    return hasher;
}

void hasher_add(struct hasher *hasher, struct str bytes) {
    crypto_generichash_update(&hasher->state, bytes_of(bytes), bytes.len);
}

struct digest hasher_finish(struct hasher *hasher) {
    unsigned char hash[DIGEST_BYTES];
    crypto_generichash_final(&hasher->state, hash, sizeof(hash));
    return to_hex(hash);
}

void hasher_release(struct hasher **hasher) {
    free(*hasher);
    *hasher = NULL;
}

struct signature signature_of(struct str key, struct str bytes) {
    crypto_auth_hmacsha256_state state;
    unsigned char hash[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_init(&state, bytes_of(key), key.len);
    crypto_auth_hmacsha256_update(&state, bytes_of(bytes), bytes.len);
    crypto_auth_hmacsha256_final(&state, hash);
    struct signature signature;
    sodium_bin2hex(signature.hex, sizeof(signature.hex), hash, sizeof(hash));
    return signature;
}

uint64_t digest_short(struct str bytes) {
    uint64_t hash = 0;
    crypto_shorthash((unsigned char *)&hash, bytes_of(bytes), bytes.len, short_key);
    return hash;
}
