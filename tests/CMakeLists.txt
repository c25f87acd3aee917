# The programs build without the tests' tools. Tests that cannot run then fail; they never vanish.
# Only Python tests may skip, as runner.py names each with its reason.
function(missing_tool tests tool)
  message(NOTICE "The ${tests} tests need ${tool}; scripts/test installs it.")
  add_test(NAME ${tests}/needs-${tool} COMMAND ${CMAKE_COMMAND} -E false)
endfunction()

# tests/unit/MODULE/NAME.c is the cmocka program MODULE_NAME, linked against that module.
# The label "server" selects what runs under ThreadSanitizer.
function(add_unit_tests)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.c)
  foreach(path ${paths})
    cmake_path(GET path PARENT_PATH module)
    cmake_path(GET path STEM name)
    racebook_executable(${module}_${name} unit/${path} ${module} PkgConfig::cmocka)
    add_test(NAME unit/${module}/${name} COMMAND ${module}_${name}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set(labels unit)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/server/${module})
      list(APPEND labels server)
    endif()
    set_tests_properties(unit/${module}/${name} PROPERTIES LABELS "${labels}" TIMEOUT 600
                         FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endforeach()
endfunction()

# FOLDER/test_NAME.py is the test FOLDER/NAME. Further arguments go to runner.py.
function(add_python_test folder path labels)
  cmake_path(GET path STEM module)
  string(REGEX REPLACE ^test_ ${folder}/ name ${module})
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
           COMMAND Python3::Interpreter -B ../runner.py ${name} ${module} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${folder};${labels}" TIMEOUT 600
                       SKIP_RETURN_CODE 77 ENVIRONMENT RACEBOOK_BUILD=${PROJECT_BINARY_DIR})
endfunction()

# tests/e2e drives the real programs. A line "# ctest labels: A B" in a file adds labels:
# "server" as above, or "install" or "bench" for what sanitizer builds skip.
function(add_e2e_tests)
  file(GLOB paths CONFIGURE_DEPENDS e2e/test_*.py)
  foreach(path ${paths})
    file(STRINGS ${path} labels REGEX "^# ctest labels: ")
    string(REPLACE "# ctest labels: " "" labels "${labels}")
    separate_arguments(labels)
    set(skip)
    if(RACEBOOK_SANITIZE AND labels MATCHES "install|bench")
      set(skip --skip "it is for a build without sanitizers")
    endif()
    add_python_test(e2e ${path} "${labels}" ${skip})
  endforeach()
endfunction()

# tests/ocaml builds and runs OCaml programs under ThreadSanitizer.
function(add_ocaml_tests)
  file(GLOB paths CONFIGURE_DEPENDS ocaml/test_*.py)
  foreach(path ${paths})
    add_python_test(ocaml ${path} "" --unless RACEBOOK_TEST_OCAML --skip
                    "it needs OCaml with ThreadSanitizer, and runs with scripts/test --ocaml")
  endforeach()
endfunction()

# tests/web drives the web view in a browser. It needs the packages that `npm ci` installs.
function(add_web_test name file)
  add_test(NAME ${name} COMMAND ${NODE} --test-reporter=spec tests/web/${file}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS web TIMEOUT 600
                       FAIL_REGULAR_EXPRESSION " (skipped|todo) [1-9][0-9]*\n"
                       ENVIRONMENT RACEBOOK_BUILD=${PROJECT_BINARY_DIR})
endfunction()

# Surrounds every test, so that a finding in any process fails the suite.
function(add_sanitizer_fixture)
  get_directory_property(tests TESTS)
  set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED findings)
  set(findings ${CMAKE_CURRENT_SOURCE_DIR}/sanitizers/findings)
  add_test(NAME sanitizers/canary COMMAND ${findings} prepare ${RACEBOOK_FINDINGS}
           $<TARGET_FILE:sanitizer_canary> ${RACEBOOK_SANITIZE})
  add_test(NAME sanitizers/no-findings COMMAND ${findings} check ${RACEBOOK_FINDINGS})
  set_tests_properties(sanitizers/canary PROPERTIES FIXTURES_SETUP findings)
  set_tests_properties(sanitizers/no-findings PROPERTIES FIXTURES_CLEANUP findings)
endfunction()

pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
if(cmocka_FOUND)
  add_unit_tests()
else()
  missing_tool(unit cmocka)
endif()

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_e2e_tests()
  add_ocaml_tests()
else()
  missing_tool(e2e python3)
endif()

include(fuzz/targets.cmake)

find_program(NODE NAMES node nodejs)
if(NODE)
  add_web_test(web all.test.js)
  add_web_test(firefox firefox.test.js)
else()
  missing_tool(web nodejs)
endif()

# The longest start first, so that none of them runs alone at the end. --quick leaves them out.
foreach(name web firefox e2e/install e2e/corpus e2e/bench e2e/promises e2e/model e2e/which_test
             e2e/dune e2e/provoke e2e/symbolize e2e/lifecycle)
  if(TEST ${name})
    set_tests_properties(${name} PROPERTIES COST 100)
    set_property(TEST ${name} APPEND PROPERTY LABELS slow)
  endif()
endforeach()

racebook_executable(sanitizer_canary sanitizers/canary.c common Threads::Threads)
if(RACEBOOK_SANITIZE)
  add_sanitizer_fixture()
endif()
