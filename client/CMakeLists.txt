add_subdirectory(capture)

racebook_module(client . capture common)
file(GLOB sources CONFIGURE_DEPENDS commands/*.c context/*.c doctor/*.c terminal/*.c upload/*.c)
target_sources(client PRIVATE ${sources})

racebook_program(racebook main.c client)
