#include "client/terminal/json_output.h"

enum { LATIN_LEAD = 0xc2, FIRST_AFTER_CONTROLS = 0xa0, DELETE = 0x7f };

// Only a string can hold "#" or a byte above ASCII, so an escape is right wherever one is written.
void json_output_add(struct json_output *output, struct str piece) {
    unsigned char *previous = output->previous;
    for (size_t i = 0; i < piece.len; i++) {
        unsigned char c = (unsigned char)piece.ptr[i];
        bool follows_lead = previous[0] == LATIN_LEAD; // Which was held back.
        if (c == DELETE || (follows_lead && c < FIRST_AFTER_CONTROLS) ||
            (c == '[' && previous[0] == '#' && previous[1] == '#'))
            fprintf(output->stream, "\\u%04x", c);
        else if (follows_lead)
            fprintf(output->stream, "%c%c", LATIN_LEAD, c);
        else if (c >= ' ' && c != LATIN_LEAD)
            putc_unlocked(c, output->stream);
        previous[1] = previous[0];
        previous[0] = c;
    }
}
