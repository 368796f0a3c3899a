find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(sinew_test_support STATIC ${support_sources})
target_include_directories(sinew_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sinew_test_support PUBLIC sinew_formats GTest::gmock_main GTest::gmock rapidcheck
                      nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(sinew_test_support PUBLIC
  SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SINEW_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_options(sinew_test_support PUBLIC $<$<CONFIG:Release>:-O1>)
sinew_join(sinew_test_support)
target_precompile_headers(sinew_test_support PRIVATE
  <Eigen/Core> <Eigen/Geometry> <filesystem> <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp>
  <random> <thread>)

set(test_seconds 120)
if(SINEW_SANITIZE)
  set(test_seconds 600)
endif()

# sinew_tests(NAME [library...]): the program NAME_tests, from every source in this folder.
function(sinew_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE sinew_test_support ${ARGN})
  sinew_join(${name}_tests)
  target_precompile_headers(${name}_tests REUSE_FROM sinew_test_support)
  # Mesa's driver is unloaded with the last window, and leaves 240 bytes that no rule can name.
  if(name MATCHES "^(client|desk)$")
    set(leaks ENVIRONMENT_MODIFICATION LSAN_OPTIONS=set:detect_leaks=0)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT "RC_PARAMS=seed=1" ${leaks})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
