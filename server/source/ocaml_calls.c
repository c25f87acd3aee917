#include "server/source/ocaml_calls.h"

#include "server/source/words.h"

// The first row that fits counts. A row without modules is for any.
static const struct {
    const char *modules, *functions;
    size_t data, source;
} rows[] = {
    {"Queue Stack", "add push", 1, NO_ARGUMENT},
    {"Queue Stack", "fold", 2, NO_ARGUMENT},
    {"Queue", "transfer", 1, 0},
    {"Buffer", "blit", 2, 0},
    {"Buffer", "add_buffer add_bytes add_subbytes", 0, 1},
    {"Array", "mem memq", 1, NO_ARGUMENT},
    {"Array Dynarray",
     "find_opt find_index find_map find_mapi sort stable_sort fast_sort filter filter_map", 1,
     NO_ARGUMENT},
    {NULL, "blit unsafe_blit blit_string", 2, 0},
    {NULL, "fold_left fold_left_map", 2, NO_ARGUMENT},
    {NULL,
     "iter iteri map mapi map_inplace mapi_inplace fold fold_right filter_map_inplace exists "
     "for_all",
     1, NO_ARGUMENT},
};

static enum access_class class_of(struct str module, struct str function) {
    if (str_equal(module, STR("Atomic")))
        return CLASS_ATOMIC;
    bool is_memory = words_have("Array Bytes String Array1 Array2 Array3 Lazy", module) ||
                     words_have("unsafe_get unsafe_set", function);
    return is_memory ? CLASS_MEMORY : CLASS_LIBRARY;
}

struct ocaml_call ocaml_call_of(struct str module, struct str function) {
    if (words_have("incr decr", function) && (module.len == 0 || str_equal(module, STR("Stdlib"))))
        return (struct ocaml_call){0, NO_ARGUMENT, CLASS_MEMORY, true};
    struct ocaml_call call = {0, NO_ARGUMENT, class_of(module, function), false};
    for (size_t i = 0; i < COUNT(rows); i++) {
        if ((!rows[i].modules || words_have(rows[i].modules, module)) &&
            words_have(rows[i].functions, function)) {
            call.data = rows[i].data;
            call.source = rows[i].source;
            break;
        }
    }
    return call;
}

bool ocaml_module_holds_data(struct str module) {
    return words_have(
        "Array Atomic Bigarray Buffer Bytes CamlinternalLazy Dynarray Ephemeron Float Hashtbl Lazy "
        "Pqueue Queue Semaphore Stack String Weak",
        module);
}

bool ocaml_may_be_primitive(struct str function) {
    return words_occur("get set", function) || words_have("force length field fst snd", function);
}
