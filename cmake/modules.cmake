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

# sinew_join(TARGET NAME GLOB...): compiles those of the target's sources as one lightly optimised
# unit, which is several times faster for cold code that shares its templates. CMake's own unity
# files hold absolute paths, which ccache cannot share between checkouts.
function(sinew_join target name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_property(SOURCE ${sources} PROPERTY HEADER_FILE_ONLY ON)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/joined/${name}.cpp)
  file(CONFIGURE OUTPUT ${joined} CONTENT "@includes@" @ONLY)
  set_property(SOURCE ${joined} PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  target_sources(${target} PRIVATE ${joined})
endfunction()
