add_subdirectory(capture)

racebook_module(client . capture common)
file(GLOB sources CONFIGURE_DEPENDS commands/*.c context/*.c doctor/*.c terminal/*.c upload/*.c)
target_sources(client PRIVATE ${sources})
# Capturing writes commands too, and the client has it from there.
set_source_files_properties(shell.c PROPERTIES HEADER_FILE_ONLY ON)

racebook_program(racebook main.c client)
