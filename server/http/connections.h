// Keeps slow clients and crowds from harming the others. Safe on any thread.
//
// A client has `patience` to send a request's head. A body must then keep up the least rate, and
// may fall behind it by the same patience. The clock stands still while the server works. When
// room runs out, the client that is furthest behind gives way.
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

// Each lane has its own limit, so that uploads cannot crowd out pages.
enum lane { LANE_READ, LANE_WRITE, LANE_COUNT };

struct connections *connections_create(unsigned patience_s);
// Refuses further requests, and waits a bounded time for those in flight.
void connections_drain(struct connections *connections);
// Accepts a pointer to NULL.
void connections_release(struct connections **connections);
size_t connections_open_count(struct connections *connections);
size_t connections_request_count(struct connections *connections);

// `fd` stays the caller's, and must stay open until connection_close. A client is cut off by
// shutting it down.
struct connection *connection_open(struct connections *connections, int fd);
void connection_close(struct connection *connection);

// A request's head has come, and the clock stops. False with ERR_BUSY if the request is to be
// refused; end it either way.
MUST_USE bool connection_begin_request(struct connection *connection, struct error *err);
// False with ERR_BUSY if the lane is full. The place is held until the reply is ready.
MUST_USE bool connection_enter_lane(struct connection *connection, enum lane lane,
                                    struct error *err);
// Starts the clock again, crediting the client with the bytes that it has just sent.
void connection_await_body(struct connection *connection, size_t credit_bytes);
// Stops the clock. False if the client has been cut off, and can get no answer.
MUST_USE bool connection_work(struct connection *connection, struct error *err);
void connection_await_reading(struct connection *connection);
// Closing with a body unread would reset the connection and lose the reply, so this discards what
// the client sends until it hangs up or its time is over.
void connection_linger(struct connection *connection);
void connection_end_request(struct connection *connection);
