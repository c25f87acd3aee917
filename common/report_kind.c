#include "common/report_kind.h"

#include "common/attributes.h"

// The first row that fits applies.
static const struct report_kind kinds[] = {
    {"data race on ", .suppression = "race", .is_data_race = true},
    {"data race", .suppression = "race", .is_data_race = true, .is_plain_race = true},
    {"use-after-free", .suppression = "race"},
    {"race on", .suppression = "race"},
    {"access race", .suppression = "race"},
    {"thread leak", .suppression = "thread", .is_thread_leak = true},
    {"lock-order-inversion", "potential deadlock", .suppression = "deadlock", .is_deadlock = true},
    {"mutex", .suppression = "mutex"},
    {"signal", .suppression = "signal"},
};

const struct report_kind *report_kind_of(struct str text) {
    static const struct report_kind unknown = {.sign = ""};
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (str_contains(text, str_from(kinds[i].sign)))
            return &kinds[i];
    return &unknown;
}
