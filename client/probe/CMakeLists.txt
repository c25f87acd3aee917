# The probe runs inside other people's programs, before libc and any sanitizer have started.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize|-static-lib")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c *.h)
add_library(probe MODULE ${sources})
set_target_properties(probe PROPERTIES PREFIX racebook- C_VISIBILITY_PRESET hidden)
# Freestanding, so that the compiler turns no loop into a call that TSan intercepts.
target_compile_options(probe PRIVATE -ffreestanding -fno-sanitize=all -fno-lto -U_FORTIFY_SOURCE)
target_link_options(probe PRIVATE -fno-sanitize=all -nostartfiles -s LINKER:-z,initfirst,-z,now)
# Optimized in every build, since only a tail call keeps a wrapper out of TSan's stacks.
target_compile_options(probe PRIVATE -O2 -foptimize-sibling-calls -fasynchronous-unwind-tables)
# An unwinder of its own: the program's may be libunwind, which takes locks. See place.c.
target_link_options(probe PRIVATE -static-libgcc
                    LINKER:--wrap=strlen,--wrap=pthread_once,--wrap=_dl_find_object)
target_link_libraries(probe PRIVATE ${CMAKE_DL_LIBS} pthread)
