// What a reader should know about a report that its stacks do not say.
#include "server/documents/sample.h"
#include "server/judge/system_frames.h"
#include "server/tsan/section.h"

static bool has_ocaml_frame(const struct sample *sample, const struct stack *stack) {
    VEC_EACH (frame, &stack->frames) {
        if (sample->attributions[(*frame)->index].name.is_ocaml)
            return true;
    }
    return false;
}

// The function, if the access is a plain write by C code that OCaml called.
static struct str writer_in_c(const struct sample *sample, const struct section *section) {
    const struct stack *stack = section->stack;
    const struct frame *frame = stack->frames.items[stack_access_frame(stack)];
    const struct name *name = &sample->attributions[frame->index].name;
    bool is_plain = section_writes(section) && !str_contains(section->header, STR("tomic "));
    return is_plain && !name->is_ocaml && !function_is_store(name->stable, frame) &&
                   has_ocaml_frame(sample, stack)
               ? name->text
               : STR("");
}

json_t *report_notes(struct arena *arena, const struct sample *sample) {
    const struct report *report = sample->report;
    bool is_collectors = false;
    bool is_at_spawn = false;
    bool is_ocaml_heap = true; // TSan tells the location of other memory.
    struct str earlier_writer = {0};
    for (const struct section *section = report->sections;
         section < report->sections + report->section_count; section++) {
        is_ocaml_heap &= section->kind != SECTION_LOCATION;
        if (section->kind != SECTION_ACCESS || !section_has_frames(section))
            continue;
        enum placement placement = sample_site_of(sample, section).placement;
        is_collectors |= placement == PLACED_IN_COLLECTOR;
        is_at_spawn |= placement == PLACED_AT_SPAWN;
        if (str_starts(section->header, STR("Previous")))
            earlier_writer = writer_in_c(sample, section);
    }
    str_vec notes = {0};
    if (is_collectors)
        VEC_PUSH(arena, &notes,
                 STR("OCaml's garbage collector made the access in the runtime. The code below it "
                     "in that stack only happened to allocate."));
    if (is_at_spawn)
        VEC_PUSH(arena, &notes,
                 STR("A stack holds none of the project's code, so its site is where the domain "
                     "was spawned."));
    if (earlier_writer.len > 0 && is_ocaml_heap)
        VEC_PUSH(
            arena, &notes,
            arena_format(arena,
                         "The earlier write is by C code, in %.*s. If it only initializes a new "
                         "value without caml_initialize, the report is spurious: see \"False "
                         "negatives and false positives\" in the OCaml manual's chapter on "
                         "ThreadSanitizer.",
                         STR_ARG(earlier_writer)));
    return json_texts(notes);
}
