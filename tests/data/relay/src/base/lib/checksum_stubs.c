#include <caml/mlvalues.h>

static unsigned long state;

static unsigned long mix(unsigned long word) {
    state = state * 31 + word;
    return word;
}

value relay_checksum_fold(value word) { return Val_long(mix(Long_val(word))); }
