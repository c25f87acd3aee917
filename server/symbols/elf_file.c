#include "server/symbols/elf_file.h"

#include "common/compression.h"
#include "common/digest.h"
#include "common/limits.h"
#include "server/symbols/wire.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

enum { COMPRESSION_ZSTD = 2 };

static struct str section_name(Elf *elf, const GElf_Shdr *header) {
    size_t names = 0;
    return str_from(elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name)
                                                        : NULL);
}

static bool add_section(struct arena *arena, const GElf_Shdr *header, char *bytes, size_t size,
                        struct elf_file *file) {
    struct binary_facts *facts = &file->facts;
    bool has_bytes = header->sh_type != SHT_NOBITS;
    if (has_bytes && (header->sh_offset > size || header->sh_size > size - header->sh_offset))
        return false;
    struct str name = section_name(file->elf, header);
    if (has_bytes && facts->sections.count < WIRE_MAX_SECTIONS)
        VEC_PUSH(arena, &facts->sections,
                 (struct file_section){name, header->sh_offset, header->sh_size});
    if (header->sh_flags & SHF_EXECINSTR) {
        VEC_PUSH(arena, &file->code,
                 (struct range){.start = header->sh_addr,
                                .end = header->sh_addr + header->sh_size,
                                .value = has_bytes ? bytes + header->sh_offset : NULL});
        facts->has_code |= has_bytes;
    }
    if (header->sh_type == SHT_SYMTAB)
        facts->detail = DETAIL_SYMBOLS;
    return true;
}

static struct str read_build_id(struct arena *arena, Elf *elf) {
    const void *id = NULL;
    ssize_t len = dwelf_elf_gnu_build_id(elf, &id);
    if (len <= 0 || len > BUILD_ID_MAX_LEN / 2)
        return (struct str){0};
    return hex_of(arena, (struct str){id, (size_t)len});
}

bool elf_file_open(struct arena *arena, char *bytes, size_t size, struct elf_file *file,
                   struct error *err) {
    elf_version(EV_CURRENT);
    *file = (struct elf_file){.elf = size > 0 ? elf_memory(bytes, size) : NULL};
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return error_set(err, ERR_INVALID, "it is not an ELF file");
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return error_set(err, ERR_INVALID, "it is neither an executable nor a shared library");
    file->machine = header.e_machine;
    // libelf shows a file that ends before its section table as one without sections.
    if (header.e_shoff > size ||
        (size_t)header.e_shnum * header.e_shentsize > size - header.e_shoff)
        return error_set(err, ERR_INVALID, "it is cut short: its section table is missing");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr about;
        if (!gelf_getshdr(section, &about) || !add_section(arena, &about, bytes, size, file))
            return error_set(err, ERR_INVALID, "it is damaged: section %zu lies outside the file",
                             elf_ndxscn(section));
    }
    ranges_sort(&file->code);
    file->facts.build_id = read_build_id(arena, file->elf);
    return true;
}

// libelf reads zstd only from 0.189, and only if it was built to.
static bool unpack_zstd(Elf *elf, Elf_Scn *section, GElf_Shdr *header, size_t size) {
    Elf_Data *data = elf_getdata(section, NULL);
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *bytes = data ? malloc(size) : NULL;
    if (!bytes ||
        !decompress_into(bytes, size,
                         (struct str){(char *)data->d_buf + skipped, data->d_size - skipped},
                         STR(""))) {
        free(bytes);
        return false;
    }
    data->d_buf = bytes;
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, header) != 0;
}

static bool unpack(Elf *elf, Elf_Scn *section, GElf_Shdr *header) {
    GElf_Chdr compression;
    if (!gelf_getchdr(section, &compression) || compression.ch_size > BINARY_MAX_BYTES)
        return false;
    return elf_compress(section, 0, 0) >= 0 ||
           (compression.ch_type == COMPRESSION_ZSTD &&
            unpack_zstd(elf, section, header, compression.ch_size));
}

// These tell of variables, macros and unwinding, and are often half of the debug information.
static bool is_unused(struct str name) {
    return str_starts(name, STR(".debug_loc")) || str_starts(name, STR(".debug_mac")) ||
           str_starts(name, STR(".debug_pub")) || str_equal(name, STR(".debug_frame"));
}

void elf_file_unpack(struct arena *arena, struct elf_file *file) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        struct str name = section_name(file->elf, &header);
        if (is_unused(name)) {
            header.sh_type = SHT_NOBITS; // Or libdw would unpack it.
            gelf_update_shdr(section, &header);
        } else if (!unpack(file->elf, section, &header)) {
            file->facts.problem = arena_format(
                arena, "its section %.*s is damaged, or too large to unpack", STR_ARG(name));
        }
    }
}

static void add_symbols(struct arena *arena, const struct elf_file *file, Elf_Scn *section,
                        size_t names, range_vec *symbols) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        if (symbol.st_shndx == SHN_UNDEF || (!is_function && type != STT_NOTYPE))
            continue;
        const struct range *code = ranges_find(&file->code, symbol.st_value);
        char *name = code ? elf_strptr(file->elf, names, symbol.st_name) : NULL;
        // Arm marks code and data with "$x" and "$d".
        if (!name || name[0] == '\0' || name[0] == '$')
            continue;
        // Of aliases, prefer a function with a size, and then the name that others link against.
        uint32_t rank = (symbol.st_size > 0 ? 8U : 0U) | (is_function ? 4U : 0U) |
                        (GELF_ST_BIND(symbol.st_info) == STB_GLOBAL ? 2U : 0U) | (name[0] != '_');
        // A label has no size and reaches to the next symbol.
        uint64_t end = symbol.st_size > 0 ? symbol.st_value + symbol.st_size : 0;
        VEC_PUSH(arena, symbols, (struct range){symbol.st_value, end, name, rank});
    }
}

static void end_labels(const struct elf_file *file, range_vec *symbols) {
    uint64_t next = UINT64_MAX;
    for (size_t i = symbols->count; i > 0; i--) {
        struct range *symbol = &symbols->items[i - 1];
        const struct range *code = symbol->end ? NULL : ranges_find(&file->code, symbol->start);
        // Without the full table, the next symbol may be many functions away.
        if (code && file->facts.detail >= DETAIL_SYMBOLS)
            symbol->end = next < code->end ? next : code->end;
        next = symbol->start;
    }
}

void elf_file_symbols(struct arena *arena, const struct elf_file *file, range_vec *symbols) {
    GElf_Word wanted = file->facts.detail >= DETAIL_SYMBOLS ? SHT_SYMTAB : SHT_DYNSYM;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == wanted)
            add_symbols(arena, file, section, header.sh_link, symbols);
    }
    ranges_sort(symbols);
    end_labels(file, symbols);
}
