// The commands for the project rules that the server offers for a race.
#pragma once

#include "common/json.h"

struct offer {
    struct str command; // Without "racebook", and quoted for a shell.
    const char *purpose;
};
typedef VEC(struct offer) offer_vec;

// Adds those that `offers` lacks.
void offers_add(struct arena *arena, const json_t *race, offer_vec *offers);
