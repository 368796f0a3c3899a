# Every module includes Eigen and the standard library, so one precompiled header serves them all.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(sinew_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(sinew_precompiled PRIVATE Eigen3::Eigen)
target_precompile_headers(sinew_precompiled PRIVATE
  <Eigen/Core> <Eigen/Geometry> <algorithm> <chrono> <filesystem> <functional> <map> <memory>
  <optional> <random> <span> <string> <thread> <variant> <vector>)

# sinew_target(TARGET [library...]): the settings that all of our code is compiled with.
function(sinew_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC Eigen3::Eigen ${ARGN})
  target_precompile_headers(${target} REUSE_FROM sinew_precompiled)
endfunction()

# sinew_module(NAME [library...]): the library sinew_NAME, from every source below this folder.
function(sinew_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(sinew_${name} STATIC ${sources})
  sinew_target(sinew_${name} ${ARGN})
endfunction()
