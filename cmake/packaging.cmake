# What is installed beside the programs, and the Debian package of it all.
function(install_matching pattern destination)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  install(FILES ${paths} DESTINATION ${destination})
endfunction()

foreach(section 1 5 8)
  install_matching(packaging/man/*.${section} ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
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
