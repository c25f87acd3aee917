#include "client/capture/build_id.h"

#include "common/digest.h"
#include "common/file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>

struct str build_id_of_file(struct arena *arena, const char *path) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    const void *bytes = NULL;
    ssize_t len = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    struct str hex = hex_of(arena, len > 0 ? (struct str){bytes, (size_t)len} : STR(""));
    elf_end(elf);
    return hex;
}
