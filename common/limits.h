// The limits on what a client may send. docs/hosting.md states them for users.
#pragma once

#include <stdint.h>

#define LOG_MAX_BYTES ((uint64_t)256 << 20) // All logs of one run, after decompression.
#define BINARY_MAX_BYTES ((uint64_t)2 << 30)

enum {
    // What passes one of these six is shortened, and not refused.
    LINE_MAX_BYTES = 4 << 20,
    NAME_WHOLE_MAX_BYTES = 8 << 10,
    STACK_MAX_FRAMES = 1024,
    STACK_MAX_BYTES = 512 << 10,
    REPORT_MAX_SECTIONS = 256,
    REPORT_MAX_BYTES = 2 << 20,

    ZIP_MAX_BYTES = 64 << 20,
    RUN_MAX_FRAMES = 300000,       // That differ from each other.
    PARSED_MAX_BYTES = 100 << 20,  // The memory that the reports of one run take.
    UPLOADS_MAX_BYTES = 128 << 20, // The memory of all uploads that are under way.
    SOURCES_MAX_BYTES = 256 << 20, // Sent in one request.
    RUN_MAX_REPORTS = 200000,
    RUN_MAX_SITES = 40000,            // And as many reports that differ in their stacks.
    RUN_MAX_SOURCE_BYTES = 512 << 20, // The memory of the files that are read to judge one run.
    SOURCE_MAX_BYTES = 32 << 20,
    TREE_MAX_BYTES = 256 << 20,       // With all its parts.
    TREE_BUNDLED_MAX_BYTES = 8 << 20, // As much of it as stands in a bundle.
    BASELINE_MAX_BYTES = 16 << 20,
    ENVELOPE_MAX_BYTES = 16 << 20,
    JSON_MAX_BYTES = 256 << 10,
    BUILD_ID_MAX_LEN = 128,
    LABEL_MAX_BYTES = 255, // Of a project, suite, branch or commit.
};

// On the server's connections (server/http/connections.h).
enum {
    HEAD_MAX_BYTES = 32 << 10, // Of a request's line and headers.
    CONNECTIONS_ROOMY = 256,   // Past this, stalled connections are closed to make room.
    CONNECTIONS_MAX = 1024,
    LANE_MAX_REQUESTS = 64, // Reads at once, and as many other requests.
    BODY_MIN_BYTES_PER_S = 8 << 10,
    TRANSFER_MAX_S = 60 * 60, // For one body or one reply.
};
