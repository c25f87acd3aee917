#include "client/terminal/offer_view.h"

#include "common/shell.h"

static void add_once(struct arena *arena, offer_vec *offers, struct str command,
                     const char *purpose) {
    VEC_EACH (offer, offers)
        if (str_equal(offer->command, command))
            return;
    VEC_PUSH(arena, offers, (struct offer){arena_copy(arena, command), purpose});
}

void offers_add(struct arena *arena, const json_t *race, offer_vec *offers) {
    const json_t *offered = json_object_get(race, "offers"), *name;
    SCOPED(buffer_release) struct buffer command = {0};
    if (json_get_str(offered, "inside").len > 0) {
        buffer_add(&command, STR("ignore"));
        shell_add_option(&command, "--inside", json_get_str(offered, "inside"));
        buffer_add(&command, STR(" --reason TEXT"));
        add_once(arena, offers, buffer_str(&command), "let all races inside that dependency pass");
    }
    if (json_array_size(json_object_get(offered, "skip")) == 0)
        return;
    buffer_release(&command);
    buffer_add(&command, STR("skip"));
    size_t i;
    json_array_foreach (json_object_get(offered, "skip"), i, name)
        shell_add_word(&command, json_str(name));
    add_once(arena, offers, buffer_str(&command), "judge that helper's callers one by one");
}
