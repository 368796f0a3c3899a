include(GNUInstallDirs)

install(TARGETS sinew)
install(TARGETS sinew_capture DESTINATION libexec)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The docs link to both of the others.
install(DIRECTORY docs deploy DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY proto/sinew DESTINATION ${CMAKE_INSTALL_DOCDIR}/proto)
set(programs $<TARGET_FILE:sinew>)
if(TARGET sinew-view)
  install(TARGETS sinew-view)
  install(FILES deploy/sinew-view.desktop DESTINATION share/applications)
  string(APPEND programs "\" \"$<TARGET_FILE:sinew-view>")
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/sinew DESTINATION share)

# Man pages and shell completion are made from the programs' own help.
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND \"${PROJECT_SOURCE_DIR}/scripts/manuals.py\" \"${PROJECT_BINARY_DIR}/manuals\" \"${programs}\")")
install(DIRECTORY ${PROJECT_BINARY_DIR}/manuals/ DESTINATION share)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Sinew project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "optical motion capture and retargeting")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "From marker cameras or recorded takes to a moving character: calibration,
labelling, cleanup, solving, retargeting, editing, recording and streaming.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded while it runs, so no tool can see that they are needed.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, gstreamer1.0-plugins-base, gstreamer1.0-plugins-good")
if(TARGET sinew-view)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libgl1, libgl1-mesa-dri, fonts-dejavu-core")
endif()
include(CPack)
