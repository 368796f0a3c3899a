file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
set(common_headers
  <Eigen/Core> <Eigen/Geometry> <algorithm> <chrono> <filesystem> <functional> <map> <memory>
  <optional> <random> <span> <string> <thread> <variant> <vector>)
# One precompiled header for the algorithms, and one for the modules that read, write and talk.
add_library(sinew_math_headers OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(sinew_math_headers PUBLIC Eigen3::Eigen)
target_precompile_headers(sinew_math_headers PRIVATE ${common_headers})
add_library(sinew_io_headers OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(sinew_io_headers PUBLIC Eigen3::Eigen spdlog::spdlog tomlplusplus::tomlplusplus)
target_precompile_headers(sinew_io_headers PRIVATE ${common_headers}
  <fstream> <set> <fmt/format.h> <spdlog/spdlog.h> <nlohmann/json.hpp> <toml++/toml.h>
  <google/protobuf/message.h> <google/protobuf/map_field_inl.h>)

# sinew_join(TARGET): compiles the target's sources in equal units of up to 28 files. Most of a
# file's time goes on templates that its neighbours use too. Names local to a file must therefore be
# unique within its module.
function(sinew_join target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # Highway compiles a file once per instruction set by having it include itself.
    file(STRINGS ${source} stands_alone REGEX "foreach_target\\.h")
    if(stands_alone)
      set_property(SOURCE ${source} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  list(LENGTH sources count)
  math(EXPR size "(${count} - 1) / ((${count} + 27) / 28) + 1")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${size})
  # The first takes a joined source for a header. GCC 12 gives the rest falsely, at random, for
  # inlined std::string code.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict;-Wno-stringop-overflow>")
endfunction()

# sinew_target(TARGET [library...]): the settings that all of our code is compiled with.
function(sinew_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC Eigen3::Eigen ${ARGN})
  if(target STREQUAL sinew_core)
    target_precompile_headers(${target} REUSE_FROM sinew_math_headers)
  else()
    target_link_libraries(${target} PUBLIC spdlog::spdlog tomlplusplus::tomlplusplus)
    target_precompile_headers(${target} REUSE_FROM sinew_io_headers)
  endif()
  sinew_join(${target})
endfunction()

# sinew_module(NAME [library...] [FOLDERS folder...] [EXCEPT folder...]): the library sinew_NAME, from
# every source below this folder. A module is split where a part needs libraries that take long to
# load, so that the file commands can do without them.
function(sinew_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;EXCEPT")
  set(patterns *.cpp)
  if(arg_FOLDERS)
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  foreach(folder IN LISTS arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(sinew_${name} STATIC ${sources})
  sinew_target(sinew_${name} ${arg_UNPARSED_ARGUMENTS})
endfunction()

# sinew_cold(TARGET): optimises less, for code that is slow to compile and gains little by it.
function(sinew_cold target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
