// The uploads that are under way: their conversations, and one limit on the memory of them all.
// Safe on any thread. Nothing here is durable: a client that finds its conversation gone starts
// over.
#pragma once

#include "server/upload/upload.h"

struct upload_pool *upload_pool_create(void);
// No claim or conversation may be in use. Accepts a pointer to NULL.
void upload_pool_release(struct upload_pool **pool);

// A share of the uploads' memory. It starts as {uploads}.
struct claim {
    struct upload_pool *pool;
    size_t bytes;
};

// ERR_BUSY if the others leave too little, even after idle conversations have been dropped.
MUST_USE bool claim_resize(struct claim *claim, size_t bytes, struct error *err);
// A guard for SCOPED.
void claim_release(struct claim *claim);

struct conversation {
    struct upload *upload; // NULL once it is finished.
    int64_t run;           // The row of its run, then.
    // Its client has an answer and may never come back, so it is the first to go.
    bool is_spare;
};

// Takes `upload` and the claim on its memory, and gives the new conversation's id.
struct digest conversation_open(struct upload *upload, struct claim *claim);
// Waits while another request has it. Returns NULL with ERR_NOT_FOUND if `project` has no such
// conversation. Guard the result with SCOPED(conversation_return).
struct conversation *conversation_take(struct upload_pool *pool, struct str project, struct str id,
                                       struct error *err);
// Frees the upload if `run` has been set. Accepts a pointer to NULL.
void conversation_return(struct conversation **conversation);
// No request finds the conversations of this name again, as it has ceased to be their project's.
void conversations_end(struct upload_pool *pool, struct str project);
