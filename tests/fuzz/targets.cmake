# NAME.c is a libFuzzer target. Without RACEBOOK_FUZZ it gets a main that only runs given files.
# Either way the test fuzz/NAME runs it on its seeds and on what fuzzing once found.
file(GLOB targets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
foreach(path ${targets})
  cmake_path(GET path STEM name)
  if(RACEBOOK_FUZZ)
    add_executable(fuzz_${name} ${path})
    target_link_libraries(fuzz_${name} PRIVATE baseline_file -fsanitize=fuzzer)
  else()
    racebook_executable(fuzz_${name} ${path} baseline_file)
    target_sources(fuzz_${name} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/replay/main.c)
  endif()
  add_test(NAME fuzz/${name} COMMAND ${CMAKE_CURRENT_LIST_DIR}/replay/run ${name}
           $<TARGET_FILE:fuzz_${name}>)
  set_tests_properties(fuzz/${name} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()
