// A report as clean text in TSan's format. Parsing the text gives the same report again.
#pragma once

#include "common/buffer.h"
#include "server/tsan/report.h"

void report_write(struct buffer *out, const struct report *report);
