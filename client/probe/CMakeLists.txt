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
target_link_libraries(probe PRIVATE ${CMAKE_DL_LIBS})
