pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# tests/unit/MODULE/NAME.c is the cmocka program MODULE_NAME, linked against that module.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.c)
foreach(path ${unit_tests})
  cmake_path(GET path PARENT_PATH module)
  cmake_path(GET path STEM name)
  add_executable(${module}_${name} unit/${path})
  target_link_libraries(${module}_${name} PRIVATE ${module} PkgConfig::cmocka)
  add_test(NAME unit/${module}/${name} COMMAND ${module}_${name}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(unit/${module}/${name} PROPERTIES LABELS unit)
endforeach()

# tests/e2e/test_NAME.py drives the real programs.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB e2e_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(path ${e2e_tests})
  cmake_path(GET path STEM module)
  string(REPLACE test_ e2e/ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600
                       ENVIRONMENT RACEBOOK_BUILD=${PROJECT_BINARY_DIR})
endforeach()
