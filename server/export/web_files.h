// The files of web/, built into the server.
#pragma once

#include "common/embedded.h"

extern const struct embedded_file web_files[];
