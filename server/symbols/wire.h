// The pipe between server and worker carries fields that each end in a NUL.
// With JSON, the benchmark's `symbolize` row takes a third longer and loses to addr2line, and a
// file name that is not UTF-8 would change.
// Readers trust nothing: they return false on malformed bytes, and blank control characters.
#pragma once

#include "common/buffer.h"
#include "server/symbols/answer.h"

// The worker's descriptors. Questions come on standard input, and answers go to standard output.
enum { WIRE_DEBUG_FD = 3, WIRE_CODE_FD = 4 };
enum { WIRE_MAX_SECTIONS = 1024 };

void wire_put_question(struct buffer *out, const struct question *question);
void wire_put_answer(struct buffer *out, const struct answer *answer);
// A reply starts with one of these two.
void wire_put_facts(struct buffer *out, const struct binary_facts *facts);
void wire_put_refusal(struct buffer *out, struct str reason);

// These consume from `*in`. What they give lives in `arena`.
bool wire_get_question(struct arena *arena, struct str *in, struct question *question);
bool wire_get_answer(struct arena *arena, struct str *in, struct answer *answer);
// Fills one of `facts` and `refusal`.
bool wire_get_facts(struct arena *arena, struct str *in, struct binary_facts *facts,
                    struct str *refusal);
