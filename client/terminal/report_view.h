// A report's accesses, each with its source line and stack, drawn along a gutter:
//
//     --> lib/cache.ml:9 in Shop.Cache.store
//    9 | Hashtbl.replace table key value
//      | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ write by domain T1
//      | inside Stdlib.Hashtbl.replace
//      |   from Shop.Checkout.run  lib/checkout.ml:12
//      = why: ...
#pragma once

#include "client/terminal/terminal.h"
#include "common/json.h"

struct report_view {
    struct terminal *out;
    const json_t *report; // May be JSON's null.
    bool is_full;         // All frames but system ones, lines of context, the other sections.
    int gutter;           // The width of a line number.
};

struct report_view report_view_open(struct terminal *out, const json_t *report, bool is_full);
void report_view_print(const struct report_view *view);
// Whether one of the accesses is at this site of a race.
bool report_view_shows(const struct report_view *view, const json_t *site);
// A remark below the report. An empty text prints nothing.
void report_view_remark(const struct report_view *view, const char *label, struct str text);
// "lib/cache.ml:9" for a frame or a site; without a file, the binary and the offset, if any.
void report_view_print_place(struct terminal *out, enum style style, const json_t *frame);
// Whether a frame is the runtime's or the standard library's.
bool frame_is_system(const json_t *frame);
