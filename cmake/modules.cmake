# racebook_module(NAME FOLDER DEPENDENCY...): a static library of the folder's C files, less main.c.
function(racebook_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

set(RACEBOOK_FINDINGS ${PROJECT_BINARY_DIR}/findings)
add_library(sanitizer_options OBJECT EXCLUDE_FROM_ALL tests/sanitizers/options.c)
target_compile_definitions(sanitizer_options PRIVATE RACEBOOK_FINDINGS="${RACEBOOK_FINDINGS}")

# racebook_executable(NAME SOURCE DEPENDENCY...): a program or a test, whose sanitizers log to files.
function(racebook_executable name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  if(RACEBOOK_SANITIZE)
    target_link_libraries(${name} PRIVATE sanitizer_options)
  endif()
endfunction()

# What a user needs, without the tests.
add_custom_target(programs)

# racebook_program(NAME MAIN DEPENDENCY...): an executable at the top of the build folder.
function(racebook_program name main)
  racebook_executable(${name} ${main} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(programs ${name})
  install(TARGETS ${name})
endfunction()
