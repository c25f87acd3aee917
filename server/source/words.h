// Lists of words, written as one text with spaces between them.
#pragma once

#include "common/str.h"

// Whether `word` is in the list.
bool words_have(const char *list, struct str word);
// The same for a list that is a slice.
bool words_have_in(struct str list, struct str word);
// Whether one of the words starts `text`.
bool words_start(const char *list, struct str text);
// Whether one of the words stands anywhere in `text`.
bool words_occur(const char *list, struct str text);
