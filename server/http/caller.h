// Who is calling: the tokens that a request holds, and the person whom a proxy names.
#pragma once

#include "server/http/exchange.h"

// A session's cookie has a name that starts so. Browsers share cookies between all the ports of a
// host, so the rest of the name differs from session to session.
#define SESSION_COOKIE "racebook_session"

// Fills the exchange's caller, and the request's project.
MUST_USE bool caller_identify(struct exchange *exchange, struct error *err);
// Whether a token has one of `scopes`, or one that includes it.
bool token_has_scope(const struct api_token *token, unsigned scopes);
