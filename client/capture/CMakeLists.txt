add_subdirectory(../probe ../probe)

racebook_module(capture . common PkgConfig::libdw PkgConfig::libelf)

# A copy with a path that is known now, which the name of a target's file is not.
set(probe_copy ${CMAKE_CURRENT_BINARY_DIR}/racebook-probe.so)
add_custom_command(OUTPUT ${probe_copy} DEPENDS probe VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:probe> ${probe_copy})
racebook_embed(capture probe_files ${CMAKE_CURRENT_BINARY_DIR} ${probe_copy})
