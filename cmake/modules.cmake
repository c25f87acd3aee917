# racebook_module(NAME FOLDER DEPENDENCY...): a static library of the folder's C files, less main.c.
function(racebook_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# racebook_program(NAME MAIN DEPENDENCY...): an executable at the top of the build folder.
function(racebook_program name main)
  add_executable(${name} ${main})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
