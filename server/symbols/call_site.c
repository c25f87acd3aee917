#include "server/symbols/call_site.h"

enum {
    X86_CALL = 0xe8,
    X86_CALL_BYTES = 5,
    X86_INDIRECT = 0xff,
    X86_INDIRECT_MAX_BYTES = 7,
    X86_LEA_BYTES = 7,
};

static uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

// The length of "call *operand" without prefixes, or 0 if `bytes` start otherwise.
static size_t x86_indirect_call_len(const uint8_t *bytes, size_t room) {
    unsigned mode = bytes[1] >> 6;
    unsigned base = bytes[1] & 7;
    if (bytes[0] != X86_INDIRECT || (bytes[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    size_t len = 2;
    if (base == 4 && room > 2)
        base = bytes[len++] & 7;
    return len + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

// "lea 0(%rip), %register", with which clang's interceptors find their own address.
static bool x86_is_own_address(const uint8_t *bytes) {
    return (bytes[0] & 0xfb) == 0x48 && bytes[1] == 0x8d && (bytes[2] & 0xc7) == 5 &&
           little_endian(bytes + 3) == 0;
}

// `end` points at the return address, and `room` bytes of code come before it.
static bool x86_call_ends(const struct elf_file *file, const uint8_t *end, size_t room,
                          uint64_t return_address) {
    if (room >= X86_CALL_BYTES && *(end - X86_CALL_BYTES) == X86_CALL) {
        int64_t distance = (int32_t)little_endian(end - 4);
        if (ranges_find(&file->code, return_address + (uint64_t)distance))
            return true;
    }
    for (size_t len = 2; len <= X86_INDIRECT_MAX_BYTES && len <= room; len++)
        if (x86_indirect_call_len(end - len, len) == len)
            return true;
    return room >= X86_LEA_BYTES && x86_is_own_address(end - X86_LEA_BYTES);
}

static bool arm64_is_call(uint32_t instruction) {
    bool is_bl = (instruction & 0xfc000000) == 0x94000000;
    bool is_blr = (instruction & 0xfefff000) == 0xd63f0000; // With or without authentication.
    return is_bl || is_blr;
}

bool is_call_site(const struct elf_file *file, uint64_t address) {
    const struct range *code = ranges_find(&file->code, address);
    if (!code || !code->value)
        return false;
    const uint8_t *bytes = code->value;
    size_t at = address - code->start;
    if (file->machine == EM_X86_64)
        return x86_call_ends(file, bytes + at + 1, at + 1, address + 1);
    at -= at % 4;
    return file->machine == EM_AARCH64 && code->end - code->start - at >= 4 &&
           arm64_is_call(little_endian(bytes + at));
}
