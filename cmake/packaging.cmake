# What is installed beside the programs, and the Debian package of it all.
function(install_matching pattern destination)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  install(FILES ${paths} DESTINATION ${destination})
endfunction()

# The man pages are made by running the programs. Each needs both, for `racebook symbolize --help`.
if(NOT (CMAKE_CROSSCOMPILING OR RACEBOOK_SANITIZE OR RACEBOOK_FUZZ))
  set(man ${PROJECT_SOURCE_DIR}/packaging/man)
  foreach(name racebook racebook-server)
    add_custom_command(OUTPUT ${name}.1 VERBATIM
                       COMMAND ${man}/fill $<TARGET_FILE:${name}> ${man}/${name}.1.in ${name}.1
                       DEPENDS racebook racebook-server ${man}/${name}.1.in ${man}/fill ${man}/fill.awk)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endforeach()
  add_custom_target(man_pages ALL DEPENDS racebook.1 racebook-server.1)
  add_dependencies(programs man_pages)
endif()
install_matching(packaging/completions/*.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh looks in the first below /usr, and in the second below /usr/local.
foreach(folder vendor-completions site-functions)
  install_matching(packaging/completions/_* ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install_matching(packaging/completions/*.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES packaging/systemd/racebook.service DESTINATION lib/systemd/system)
install(FILES packaging/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME racebook.conf)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the racebook authors")
set(CPACK_PACKAGE_DESCRIPTION
    "racebook wraps a test command, captures its ThreadSanitizer reports and keeps\n\
one entry for each bug. This package holds the client and the server.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
include(CPack)
