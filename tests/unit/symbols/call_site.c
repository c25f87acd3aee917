#include "server/symbols/call_site.h"

#include "tests/unit/check.h"

static void test_calls(void **state) {
    (void)state;
    // The address is that of the last byte, and the code starts at 0x1000.
    const struct {
        const char *name;
        struct str code;
        uint16_t machine;
        bool is_call;
    } cases[] = {
        {"call to the start", STR("\xe8\xfb\xff\xff\xff"), EM_X86_64, true},
        {"call to no code", STR("\xe8\x00\x00\x00\x40"), EM_X86_64, false},
        {"jmp", STR("\xe9\xfb\xff\xff\xff"), EM_X86_64, false},
        {"call *%rax", STR("\xff\xd0"), EM_X86_64, true},
        {"call *%r11", STR("\x41\xff\xd3"), EM_X86_64, true},
        {"call *8(%rbx)", STR("\xff\x53\x08"), EM_X86_64, true},
        {"call *8(%rsp)", STR("\xff\x54\x24\x08"), EM_X86_64, true},
        {"call *16(%rip)", STR("\xff\x15\x10\x00\x00\x00"), EM_X86_64, true},
        {"call *256(%rax,%rbx)", STR("\xff\x94\x18\x00\x01\x00\x00"), EM_X86_64, true},
        {"lea 0(%rip), %r15", STR("\x4c\x8d\x3d\x00\x00\x00\x00"), EM_X86_64, true},
        {"lea 8(%rip), %rax", STR("\x48\x8d\x05\x08\x00\x00\x00"), EM_X86_64, false},
        {"inside a call", STR("\xff\x15\x10\x00"), EM_X86_64, false},
        {"after a call", STR("\xff\xd0\x90"), EM_X86_64, false},
        {"jmp *%rax", STR("\xff\xe0"), EM_X86_64, false},
        {"bl", STR("\x01\x00\x00\x94"), EM_AARCH64, true},
        {"blr x8", STR("\x00\x01\x3f\xd6"), EM_AARCH64, true},
        {"b", STR("\x01\x00\x00\x14"), EM_AARCH64, false},
        {"ret", STR("\xc0\x03\x5f\xd6"), EM_AARCH64, false},
        {"another machine", STR("\x01\x00\x00\x94"), EM_PPC64, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct range code = {0x1000, 0x1000 + cases[i].code.len, (void *)cases[i].code.ptr, 0};
        struct elf_file file = {.machine = cases[i].machine, .code = {&code, 1, 1}};
        CHECK(is_call_site(&file, code.end - 1) == cases[i].is_call, "%s", cases[i].name);
        CHECK(!is_call_site(&file, code.end), "%s, past the end", cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
