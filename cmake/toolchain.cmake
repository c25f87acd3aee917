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
  add_compile_options(-fsanitize=${RACEBOOK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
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
foreach(library jansson libcurl libdw libelf libmicrohttpd libsodium libzstd sqlite3 zlib)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
