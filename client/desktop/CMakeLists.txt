pkg_check_modules(graphics REQUIRED IMPORTED_TARGET glfw3 epoxy imgui stb)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(sinew_desktop STATIC ${sources})
sinew_target(sinew_desktop sinew_client sinew_media sinew_platform_glib PkgConfig::graphics ${CMAKE_DL_LIBS})
sinew_cold(sinew_desktop)

add_executable(sinew-view main.cpp)
sinew_target(sinew-view sinew_desktop CLI11::CLI11)
target_compile_definitions(sinew-view PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
sinew_cold(sinew-view)
# It plays a file by starting a server.
add_dependencies(sinew-view sinew)
