// What a binary's answers mean for the frames of a TSan log.
#pragma once

#include "server/symbols/resolver.h"
#include "server/tsan/global.h"

typedef VEC(struct frame *) frame_vec;
typedef VEC(struct global) global_vec;

// TSan found no debug information for it, and it is not code that never has any.
bool frame_needs_binary(const struct frame *frame);
// The answer says something that the frame does not.
bool frame_gains(const struct frame *frame, const struct answer *answer);
// The frame as TSan would have printed it at that place.
struct frame frame_at(const struct frame *frame, const struct code_place *place);
// Where the answer puts the frame's access, in `arena`. NULL if it does not say.
const struct frame_rows *frame_rows_of(struct arena *arena, const struct frame *frame,
                                       const struct answer *answer);

// resolver_ask for the frames' offsets, and then for the globals'.
MUST_USE bool frames_ask(struct resolver *resolver, struct arena *arena, struct binary_files files,
                         const frame_vec *frames, const global_vec *globals,
                         struct answer **answers, struct error *err);
// For a binary that no build id ties to the log: each frame is at a call, and names and lines
// agree wherever both sides have them.
bool frames_fit(const frame_vec *frames, const struct answer *answers);

// What the base names of one build's copies share: "shop", "shop.debug", "shop-stripped.exe".
struct str module_stem(struct str module);
