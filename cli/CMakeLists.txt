add_library(sinew_cli STATIC options.cpp program.cpp)
target_precompile_headers(sinew_cli PRIVATE
  <CLI/CLI.hpp> <Eigen/Core> <Eigen/Geometry> <nlohmann/json.hpp> <spdlog/spdlog.h>)
target_include_directories(sinew_cli PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(sinew_cli PUBLIC SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew_cli PUBLIC CLI11::CLI11 sinew_report)

file(GLOB file_commands CONFIGURE_DEPENDS files/*.cpp)
add_executable(sinew ${file_commands})
file(GLOB capture_commands CONFIGURE_DEPENDS cameras/*.cpp live/*.cpp)
add_executable(sinew_capture ${capture_commands})
target_link_libraries(sinew_capture PRIVATE sinew_report_cameras sinew_server sinew_client sinew_platform_glib)
set_target_properties(sinew_capture PROPERTIES OUTPUT_NAME sinew
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
add_dependencies(sinew sinew_capture)

foreach(program sinew sinew_capture)
  target_link_libraries(${program} PRIVATE sinew_cli)
  target_precompile_headers(${program} REUSE_FROM sinew_cli)
endforeach()
foreach(target sinew_cli sinew sinew_capture)
  sinew_join(${target})
  sinew_cold(${target})
endforeach()
