// The life of a request: admit it on its head, take its body, run its handler and account for it.
#pragma once

#include "server/http/exchange.h"

// libmicrohttpd's callbacks for a request, with the listener as their context.
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *mhd, const char *target,
                                 const char *method, const char *version, const char *bytes,
                                 size_t *size, void **state);
void exchange_complete(void *context, struct MHD_Connection *mhd, void **state,
                       enum MHD_RequestTerminationCode code);
