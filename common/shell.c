#include "common/shell.h"

#include <ctype.h>
#include <string.h>

static bool needs_quotes(struct str word) {
    for (size_t i = 0; i < word.len; i++)
        if (!isalnum((unsigned char)word.ptr[i]) && !strchr("%+,-./:=@_", word.ptr[i]))
            return true;
    return word.len == 0;
}

void shell_add_word(struct buffer *command, struct str word) {
    if (command->len > 0)
        buffer_add_char(command, ' ');
    if (!needs_quotes(word)) {
        buffer_add(command, word);
        return;
    }
    buffer_add_char(command, '\'');
    for (size_t i = 0; i < word.len; i++)
        buffer_add(command, word.ptr[i] == '\'' ? STR("'\\''") : str_slice(word, i, i + 1));
    buffer_add_char(command, '\'');
}

void shell_add_option(struct buffer *command, const char *option, struct str value) {
    if (value.len == 0)
        return;
    shell_add_word(command, str_from(option));
    shell_add_word(command, value);
}
