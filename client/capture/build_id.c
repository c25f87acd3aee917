#include "client/capture/build_id.h"

#include "common/digest.h"
#include "common/file.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

static struct str find_in_notes(Elf_Data *notes) {
    GElf_Nhdr note;
    size_t name, start;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &start)) > 0;) {
        const char *bytes = notes->d_buf;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return (struct str){bytes + start, note.n_descsz};
    }
    return STR("");
}

// A separate debug file has the note only as a section, and a binary stripped of its section
// headers only as a segment.
static struct str find_build_id(Elf *elf) {
    struct str found = {0};
    for (Elf_Scn *section = NULL; !found.len && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            found = find_in_notes(elf_getdata(section, NULL));
    }
    GElf_Phdr segment;
    for (int i = 0; !found.len && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            found = find_in_notes(
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
                                     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
    return found;
}

struct str build_id_of_file(struct arena *arena, const char *path) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    struct str hex = hex_of(arena, elf ? find_build_id(elf) : STR(""));
    elf_end(elf);
    return hex;
}
