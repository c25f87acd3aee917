# The language, warnings and libraries that every target shares.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE RACEBOOK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla
                    $<$<BOOL:${RACEBOOK_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)
if(RACEBOOK_SANITIZE)
  # A finding needs lines but no variables, and this builds in much less time.
  add_compile_options(-fsanitize=${RACEBOOK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${RACEBOOK_SANITIZE})
  # With gcc's shared runtimes, UBSan ignores log_path when ASan is loaded too.
  add_link_options("$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()
if(RACEBOOK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
# The least versions are Ubuntu 22.04's. docs/install.md lists them.
set(libraries
    jansson>=2.13
    libcurl>=7.81
    libdw>=0.186
    libelf>=0.186
    libmicrohttpd>=0.9.75
    libseccomp>=2.5
    libsodium>=1.0.18
    libzip>=1.7
    libzstd>=1.4.8
    sqlite3>=3.37
    zlib>=1.2.11)
foreach(library ${libraries})
  string(REGEX REPLACE ">=.*" "" name ${library})
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${library})
endforeach()
