// TSan prints only addresses at calls. So a log shows whether a binary is the one that wrote it.
#pragma once

#include "server/symbols/elf_file.h"

// False too for a file without code, and for machines other than x86-64 and arm64.
bool is_call_site(const struct elf_file *file, uint64_t address);
