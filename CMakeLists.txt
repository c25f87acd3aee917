cmake_minimum_required(VERSION 3.20)
project(racebook VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A gate that fails a build only for a ThreadSanitizer race that is new")

option(RACEBOOK_WERROR "Treat warnings as errors" OFF)
option(RACEBOOK_FUZZ "Build tests/fuzz with libFuzzer, ASan and UBSan; needs clang" OFF)
set(RACEBOOK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/toolchain.cmake)
include(cmake/modules.cmake)
include(cmake/embed.cmake)

add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(client)

include(cmake/packaging.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
