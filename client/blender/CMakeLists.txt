# Blender installs an add-on from a ZIP file.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sinew_live/*.py)
set(add_on ${PROJECT_BINARY_DIR}/share/sinew/sinew_live.zip)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/sinew)
add_custom_command(OUTPUT ${add_on} DEPENDS ${sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                   COMMAND ${CMAKE_COMMAND} -E tar cf ${add_on} --format=zip ${sources})
add_custom_target(sinew_blender ALL DEPENDS ${add_on})
