# Each module may use those that it names here, and no other.
racebook_module(tsan tsan common PkgConfig::libzstd PkgConfig::zlib)
racebook_module(symbols symbols tsan PkgConfig::libdw PkgConfig::libelf stdc++)
racebook_module(races races symbols m)
racebook_module(store store races PkgConfig::sqlite3)
racebook_module(engine engine store)
racebook_module(documents documents engine)
racebook_module(export export common)
racebook_module(upkeep upkeep documents)
racebook_module(http http documents export upkeep PkgConfig::libmicrohttpd)
racebook_module(server_commands commands http)
racebook_program(racebook-server main.c server_commands)

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.sql)
racebook_embed(store schema_files ${PROJECT_SOURCE_DIR}/schema ${migrations})
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
racebook_embed(export web_files ${PROJECT_SOURCE_DIR}/web ${pages})
# Until the engine and the HTML export are complete.
target_link_options(racebook-server PRIVATE LINKER:--warn-unresolved-symbols,-z,lazy,-E)
