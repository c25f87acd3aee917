#include "server/store/content.h"

#include "common/buffer.h"
#include "common/digest.h"

#include <stdlib.h>
#include <zstd.h>

enum { PACK_LEVEL = 1, UNPACKED_MAX_BYTES = 64 << 20 };

struct packer {
    ZSTD_CCtx *context;
    struct buffer packed;
};

struct packer *packer_create(void) {
    struct packer *packer = allocated(calloc(1, sizeof(*packer)));
    packer->context = allocated(ZSTD_createCCtx());
    return packer;
}

void packer_release(struct packer **packer) {
    if (*packer) {
        ZSTD_freeCCtx((*packer)->context);
        buffer_release(&(*packer)->packed);
    }
    free(*packer);
    *packer = NULL;
}

struct str content_pack(struct packer *packer, struct str bytes) {
    size_t room = ZSTD_compressBound(bytes.len);
    buffer_resize(&packer->packed, 0);
    size_t len = ZSTD_compressCCtx(packer->context, buffer_reserve(&packer->packed, room), room,
                                   bytes.ptr, bytes.len, PACK_LEVEL);
    // With that much room, only memory can run out.
    buffer_resize(allocated(ZSTD_isError(len) ? NULL : &packer->packed), len);
    return buffer_str(&packer->packed);
}

struct str content_unpack(struct db *db, struct arena *arena, struct str packed) {
    unsigned long long size = ZSTD_getFrameContentSize(packed.ptr, packed.len);
    if (size <= UNPACKED_MAX_BYTES) {
        char *bytes = arena_alloc(arena, size + 1, 1);
        if (ZSTD_decompress(bytes, size, packed.ptr, packed.len) == size)
            return (struct str){bytes, size};
    }
    struct error err;
    error_fill(&err, ERR_SYSTEM, "a stored text is damaged; run `racebook-server check`");
    db_fail(db, &err);
    return STR("");
}

int64_t content_find(struct db *db, int64_t project, struct str hash) {
    return db_run(db, "SELECT id FROM content WHERE project = ?1 AND hash = ?2", SQL_INT(project),
                  SQL_TEXT(hash));
}

int64_t content_put(struct db *db, int64_t project, struct str bytes) {
    struct digest hash = digest_of(bytes);
    int64_t id = content_find(db, project, digest_str(&hash));
    if (id)
        return id;
    SCOPED(packer_release) struct packer *packer = packer_create();
    struct str packed = content_pack(packer, bytes);
    db_run(db, "INSERT INTO content (project, hash, packed) VALUES (?1, ?2, ?3)", SQL_INT(project),
           SQL_TEXT(digest_str(&hash)), SQL_BLOB(packed));
    return db_last_id(db);
}

bool content_get(struct db *db, struct arena *arena, int64_t id, struct str *bytes) {
    SCOPED(query_release)
    struct query query = db_query(db, "SELECT packed FROM content WHERE id = ?1", SQL_INT(id));
    if (!query_next(&query))
        return false;
    *bytes = content_unpack(db, arena, query_bytes(&query, 0));
    return true;
}
