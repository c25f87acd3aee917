// Confinement for a process that parses other people's binaries.
#pragma once

#include "common/error.h"

#include <stdint.h>

// From here on the process can compute, allocate `memory_bytes` more and write to the descriptors
// that it has. Any other system call fails with EPERM: it opens no file and no socket.
MUST_USE bool sandbox_enter(uint64_t memory_bytes, unsigned cpu_seconds, struct error *err);
