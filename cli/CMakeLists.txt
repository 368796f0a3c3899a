file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sinew ${sources})
target_include_directories(sinew PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(sinew PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
sinew_join(sinew)
sinew_cold(sinew)
target_precompile_headers(sinew PRIVATE
  <CLI/CLI.hpp> <Eigen/Core> <Eigen/Geometry> <nlohmann/json.hpp> <spdlog/spdlog.h>)
target_link_libraries(sinew PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json OpenSSL::Crypto)
target_link_libraries(sinew PRIVATE sinew_server sinew_client sinew_pipeline sinew_calibration)
target_link_libraries(sinew PRIVATE sinew_dynamics)

