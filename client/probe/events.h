// The events of a test program (protocol.h). None of these changes errno after the start.
#pragma once

#include "client/probe/protocol.h"

#include <stdbool.h>
#include <stddef.h>

// events.c

// Call once the program has a record.
void events_start(char **arguments, char **environment);
bool events_are_on(void);
void events_add(enum probe_event_type type, const char *text, size_t length);
// For several events at the start, which need no place in the log.
long events_open(void);
void events_write(long fd, enum probe_event_type type, const char *text, size_t length);

// launch.c

void launch_describe(long fd, char **arguments, char **environment);
