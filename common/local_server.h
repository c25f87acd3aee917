// The server of a data folder, reached through its Unix socket. If none runs, one is started, and
// it leaves after its last client.
#pragma once

#include "common/error.h"

#include <stdint.h>

// What to put before a path when calling through the socket.
#define LOCAL_SERVER_URL "http://localhost"

struct local_server {
    int folder_fd, lock_fd;
    char socket_path[48]; // Short enough for a socket's address, however long the folder's path.
};

#define LOCAL_SERVER_CLOSED ((struct local_server){.folder_fd = -1, .lock_fd = -1})

// On success a server answers at `socket_path`, and stays until local_server_release. `*server`
// starts as LOCAL_SERVER_CLOSED; connecting again replaces a server that has died.
MUST_USE bool local_server_connect(struct local_server *server, const char *folder,
                                   struct error *err);
void local_server_release(struct local_server *server);

// Replaces this process by racebook-server, found beside this program or else on PATH. `arguments`
// starts with the program's name. Returns only on failure.
MUST_USE bool local_server_exec(char *const arguments[], struct error *err);

// The TCP port on which a folder's pages usually are. `folder` is absolute, with links resolved.
uint16_t local_server_port(const char *folder);
