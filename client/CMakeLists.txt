add_library(sinew_client STATIC socket_client.cpp watch_backlog.cpp)
sinew_target(sinew_client sinew_proto Boost::headers OpenSSL::SSL Threads::Threads)
sinew_cold(sinew_client)
# GCC 12 gives this falsely where an Asio socket that was never opened is moved.
target_compile_options(sinew_client PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

add_subdirectory(blender)

if(NOT SINEW_VIEWERS)
  return()
endif()
add_subdirectory(desktop)

# The server hands the browser viewer out from share/sinew/web beside its own folder.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
add_custom_command(OUTPUT ${web}/node_modules/.package-lock.json DEPENDS web/package-lock.json
                   COMMAND ${NPM} ci --no-audit --no-fund --ignore-scripts WORKING_DIRECTORY ${web})
set(page ${PROJECT_BINARY_DIR}/share/sinew/web)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS web/src/* web/page/* ${PROJECT_SOURCE_DIR}/proto/*.proto)
add_custom_command(OUTPUT ${page}/index.html COMMAND ${NODE} build.mjs ${page} WORKING_DIRECTORY ${web}
                   DEPENDS ${page_sources} web/build.mjs web/generate.mjs ${web}/node_modules/.package-lock.json)
add_custom_target(sinew_web ALL DEPENDS ${page}/index.html)
