// A project's name: the same for one repository in CI and in each of its clones.
#pragma once

#include "client/context/checkout.h"
#include "client/context/context.h"

// Sets the context's project, repository_url and project_memo. Needs its root and data.
void project_identify(struct arena *arena, const struct options *options,
                      const struct checkout *checkout, struct str ci_repository,
                      struct context *context);
// Makes local data keep the name, so that it outlasts a renamed folder or a new remote.
MUST_USE bool project_remember(const struct context *context, struct error *err);
