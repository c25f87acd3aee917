#include "server/judge/system_frames.h"

#include "server/source/path.h"
#include "server/source/words.h"

static const char ocaml_runtime_files[] =
    "addrmap.c afl.c alloc.c array.c backtrace.c backtrace_nat.c bigarray.c blake2.c callback.c "
    "codefrag.c compare.c custom.c domain.c dynlink_nat.c extern.c fail.c fail_nat.c fiber.c "
    "finalise.c floats.c frame_descriptors.c gc_ctrl.c gc_stats.c globroots.c hash.c intern.c "
    "ints.c io.c lexing.c lf_skiplist.c main.c major_gc.c md5.c memory.c memprof.c meta.c "
    "minor_gc.c misc.c obj.c parsing.c platform.c printexc.c prng.c roots.c runtime_events.c "
    "shared_heap.c signals.c signals_nat.c skiplist.c startup_aux.c startup_nat.c st_stubs.c "
    "str.c sync.c sys.c tsan.c unix.c weak.c amd64.S arm64.S platform.h sync_posix.h st_pthreads.h";

static const char stdlib_files[] =
    "arg.ml array.ml atomic.ml bigarray.ml bool.ml buffer.ml bytes.ml char.ml condition.ml "
    "digest.ml domain.ml dynarray.ml effect.ml either.ml ephemeron.ml filename.ml float.ml "
    "format.ml fun.ml gc.ml hashtbl.ml in_channel.ml int.ml int32.ml int64.ml lazy.ml lexing.ml "
    "list.ml map.ml marshal.ml mutex.ml obj.ml option.ml out_channel.ml parsing.ml pqueue.ml "
    "printexc.ml printf.ml queue.ml random.ml result.ml scanf.ml semaphore.ml seq.ml set.ml "
    "stack.ml stdlib.ml string.ml sys.ml weak.ml camlinternalLazy.ml camlinternalFormat.ml";

// What TSan intercepts. Clang links these into the program, with neither file nor library.
static const char libc_functions[] =
    "malloc calloc realloc free aligned_alloc posix_memalign mmap munmap memcpy memmove memset "
    "memcmp memchr bcmp strlen strnlen strcpy strncpy strcat strncat strcmp strncmp strchr strrchr "
    "strstr strdup strndup strtok read write pread pwrite readv writev open close dup dup2 pipe "
    "socket connect accept recv send recvfrom sendto recvmsg sendmsg poll epoll_ctl epoll_wait "
    "printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf puts fputs fread fwrite "
    "fopen fclose fflush qsort sleep usleep nanosleep raise kill exit localtime gmtime";

bool frame_is_sanitizer(const struct frame *frame) {
    return words_start("libtsan libclang_rt.", str_after_last(frame->module, '/')) ||
           words_start("__tsan __sanitizer __interceptor ___interceptor", frame->symbol) ||
           words_occur("libsanitizer/ compiler-rt/ tsan_interceptors sanitizer_common",
                       frame->file);
}

bool path_is_ocaml_runtime(struct str path) {
    struct str name = str_after_last(path, '/');
    struct str folder = str_slice(path, 0, path.len - name.len);
    return words_have(ocaml_runtime_files, name) &&
           (folder.len == 0 || str_ends(folder, STR("runtime/")) ||
            words_occur("runtime/caml/ otherlibs/", folder));
}

bool function_is_runtime(struct str function) {
    return str_starts(function, STR("caml_")) ||
           words_have(
               "domain_thread_func backup_thread_func start_thread clone clone3 _start "
               "__libc_start_main __libc_start_call_main execute_native_thread_routine",
               function);
}

bool function_is_glue(struct str function) {
    return words_start("caml_c_call caml_apply caml_curry caml_tuplify caml_send", function);
}

bool function_is_store(struct str function, const struct frame *frame) {
    return words_have("caml_modify caml_initialize", function) ||
           str_starts(frame->symbol, STR("__tsan_atomic"));
}

bool function_is_collector(struct str function) {
    return words_start(
        "caml_call_gc caml_garbage_collection caml_alloc_small_dispatch "
        "caml_handle_gc_interrupt caml_poll_gc_work caml_minor_collection "
        "caml_empty_minor_heap caml_stw_empty_minor_heap caml_major_collection_slice "
        "major_collection_slice caml_finish_major_cycle caml_handle_incoming_interrupts "
        "stw_handler do_some_marking oldify_ caml_sweep pool_sweep",
        function);
}

// A C++ project may have a namespace `core` too, but its symbols have parameters.
static bool is_rust_library(const struct frame *frame, const struct name *name) {
    bool is_rust = name->is_rust || str_ends(frame->file, STR(".rs")) ||
                   (frame->file.len == 0 && !str_contains(name->text, STR("(")));
    if (!is_rust)
        return false;
    struct str type = name->text;
    while (str_eat(&type, STR("<")) || str_eat(&type, STR("&mut ")) || str_eat(&type, STR("&")) ||
           str_eat(&type, STR("dyn ")))
        continue;
    // In "<T as core::ops::Drop>::drop" or "<[T]>::swap", the type is no crate's.
    size_t end = str_find(type, STR(" as "));
    bool is_generic = end != STR_NOWHERE && str_find(type, STR("::")) > end;
    if (is_generic)
        type = str_slice(type, end + STR(" as ").len, type.len);
    return words_start("core:: alloc:: std:: hashbrown::", type) ||
           (name->is_rust && !is_generic && str_find(type, STR("::")) > str_find(type, STR(">")) &&
            str_starts(name->text, STR("<")) && frame->file.len == 0);
}

static bool is_cxx_library(const struct name *name) {
    return words_have("std __cxxabiv1 __pstl", name->scope) ||
           str_starts(name->scope, STR("__gnu_"));
}

bool frame_is_system_namesake(const struct frame *frame, const struct name *name, struct str path) {
    bool is_name_alone = !str_contains(frame->file, STR("/")) || !str_contains(path, STR("/"));
    // A project defines std::hash for its own types.
    return words_occur("/include/c++/ /rustc/ /rustlib/", frame->file) ||
           (is_name_alone && is_cxx_library(name) && !str_contains(name->stable, STR("::hash::")));
}

bool frame_is_system_library(const struct frame *frame, const struct name *name) {
    if (words_start(
            "libc.so libc-2 libpthread libstdc++ libc++ libgcc_s libm.so ld-linux libsystem",
            str_after_last(frame->module, '/')) ||
        words_occur("/c++/ /glibc- /sysdeps/ /bits/ /usr/src/lib/libc/ /rustc/ /rustlib/",
                    frame->file) ||
        words_start("__cxa_ __gthread __rust_ __rdl_", name->stable) || is_cxx_library(name) ||
        is_rust_library(frame, name))
        return true;
    return frame->file.len == 0 && (words_have(libc_functions, name->stable) ||
                                    words_start("pthread_ sem_ mtx_ cnd_ thrd_", name->stable) ||
                                    str_starts(name->text, STR("operator new")) ||
                                    str_starts(name->text, STR("operator delete")));
}

bool unit_is_stdlib(struct str unit) {
    return words_have("Stdlib Std_exit Domain Thread Unix Str", unit) ||
           words_start("Stdlib. Camlinternal", unit);
}

bool path_is_stdlib(struct str path) {
    struct str name = str_after_last(path, '/');
    struct str folder = path_without_build_folder(path);
    folder = str_slice(folder, 0, folder.len - name.len);
    return words_have(stdlib_files, name) && (folder.len == 0 || str_ends(folder, STR("stdlib/")));
}
