// An answer that lists races, however many. They wait in a temporary file and are read one at a
// time, since a thousand of them parsed at once take 7 MB. With json_loadf alone, accepting
// 3,000 races takes 32 MB and 18,000 take 134 MB, where the client may use 30 MB.
#pragma once

#include "client/session.h"

// A zeroed one is empty.
struct race_list {
    json_t *document; // The answer. Read its "races" only through race_list_get.
    size_t count;
    FILE *file;     // NULL if the document holds the races itself.
    id_vec offsets; // Of each race in the file.
    struct arena arena;
};

// Replaces `*list` by the answer to the call, or after a failure by an empty list.
MUST_USE bool race_list_fetch(struct session *session, const struct api_call *call,
                              struct race_list *list, struct error *err);
void race_list_release(struct race_list *list);

// The caller releases it.
json_t *race_list_get(const struct race_list *list, size_t index);
// Prints the whole answer as the one document of --json.
void race_list_print_json(struct session *session, const struct race_list *list);
