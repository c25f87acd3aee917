// Listening sockets. Both functions return a descriptor, or -1 and fill `err`.
#pragma once

#include "common/buffer.h"
#include "common/error.h"

#define SOCKET_NAME "server.sock"

// Replaces the folder's socket. Only the folder's owner can connect to it.
int socket_listen_in_folder(int folder_fd, struct error *err);
// `address` is HOST:PORT, with an IPv6 address in brackets. Appends its URL, with the real port.
// A port that is taken is ERR_CONFLICT.
int socket_listen_tcp(struct str address, struct buffer *url, bool *is_loopback, struct error *err);
