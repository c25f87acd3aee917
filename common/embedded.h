// Files built into a program by racebook_embed (cmake/embed.cmake). A table ends with a NULL name.
#pragma once

#include "common/str.h"

struct embedded_file {
    const char *name;
    const char *start, *end; // A NUL follows the contents.
};

static inline struct str embedded_str(const struct embedded_file *file) {
    return (struct str){file->start, (size_t)(file->end - file->start)};
}

#define EMBED(symbol, path)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n" #symbol                    \
            "_end: .byte 0\n.popsection");                                                         \
    extern const char symbol[] __attribute__((visibility("hidden")));                              \
    extern const char symbol##_end[] __attribute__((visibility("hidden")));
