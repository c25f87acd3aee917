# racebook_embed(TARGET TABLE BASE FILE...): builds the files into TARGET as
# `const struct embedded_file TABLE[]` (common/embedded.h), named by their paths below BASE.
function(racebook_embed target table base)
  set(data "")
  set(rows "")
  set(index 0)
  foreach(path ${ARGN})
    file(RELATIVE_PATH name ${base} ${path})
    string(APPEND data "EMBED(${table}_${index}, \"${path}\")\n")
    string(APPEND rows "    {\"${name}\", ${table}_${index}, ${table}_${index}_end},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
  file(GENERATE OUTPUT ${source} CONTENT "#include \"common/embedded.h\"\n${data}\
const struct embedded_file ${table}[] = {\n${rows}    {0},\n};\n")
  # The digest of the files stands in a header, so that a compiler cache notices a change.
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${table}_stamp.h)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${ARGN} VERBATIM
    COMMAND sh -c [[echo "enum { EMBEDDED_$(cat "$@" </dev/null | cksum | tr ' ' _) };" >"$0"]]
            ${stamp} ${ARGN})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${stamp}
                              COMPILE_OPTIONS "-include;${stamp}")
  target_sources(${target} PRIVATE ${source} ${stamp})
endfunction()
