#include "common/command_line.h"

#include <getopt.h>
#include <stdio.h>

enum { OPERAND = 1, FIRST_SPEC = 256 }; // What getopt_long returns.

struct command_line command_line_open(struct arena *arena, const struct option_spec *specs,
                                      unsigned groups, char **words) {
    VEC(struct option) longs = {0};
    for (int i = 0; specs[i].name; i++)
        if (specs[i].group & groups)
            VEC_PUSH(arena, &longs,
                     (struct option){specs[i].name, specs[i].value != NULL, NULL, FIRST_SPEC + i});
    VEC_PUSH(arena, &longs, (struct option){"help", no_argument, NULL, 'h'});
    VEC_PUSH(arena, &longs, (struct option){0});
    struct command_line line = {
        .specs = specs, .longs = longs.items, .words = words - 1, .count = 1};
    while (line.words[line.count])
        line.count++;
    return line;
}

enum word_kind command_line_next(struct command_line *line, struct error *err) {
    line->rest = line->words + optind;
    line->text = str_from(*line->rest);
    int found = line->is_past_options
                    ? -1
                    : getopt_long(line->count, line->words, "-:h", line->longs, NULL);
    if (found == -1) {
        line->is_past_options = true;
        line->rest = line->words + optind;
        line->text = str_from(*line->rest);
        optind += *line->rest != NULL;
    }
    if (found == -1 || found == OPERAND)
        return *line->rest ? WORD_OPERAND : WORD_END;
    if (found == 'h')
        return WORD_HELP;
    // What looks like an option is never the value of the one before it.
    bool took_option = optarg && optarg == line->rest[1] && str_starts(str_from(optarg), STR("--"));
    optind -= took_option;
    int index = (found >= FIRST_SPEC ? found : optopt) - FIRST_SPEC;
    const struct option_spec *spec = line->spec = index >= 0 ? &line->specs[index] : NULL;
    line->text = str_slice(line->text, 0, str_find(line->text, STR("=")));
    // No name may be cut short, or `accept --base main` would write a baseline file.
    if (!spec || !str_equal(str_slice(line->text, 2, SIZE_MAX), str_from(spec->name)))
        return WORD_UNKNOWN;
    line->text = str_from(took_option ? NULL : optarg);
    if (spec->value ? line->text.len > 0 : found >= FIRST_SPEC)
        return WORD_OPTION;
    error_fill(err, ERR_INVALID, "--%s %s%s", spec->name,
               spec->value ? "needs a value: " : "takes no value", spec->value ? spec->value : "");
    return WORD_MISTAKE;
}

void option_specs_print(const struct option_spec *specs, unsigned groups, int help_column) {
    for (const struct option_spec *spec = specs; spec->name; spec++) {
        if (!(spec->group & groups))
            continue;
        int width = printf("  --%s %s", spec->name, spec->value ? spec->value : "");
        printf("%*s%s\n", help_column - width, "", spec->help);
    }
}
