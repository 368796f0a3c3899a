# Every module includes Eigen and the standard library, so one precompiled header serves them all.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(sinew_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(sinew_precompiled PRIVATE Eigen3::Eigen)
target_precompile_headers(sinew_precompiled PRIVATE
  <Eigen/Core> <Eigen/Geometry> <algorithm> <chrono> <filesystem> <functional> <map> <memory>
  <optional> <random> <span> <string> <thread> <variant> <vector>)

# sinew_join(TARGET): compiles the target's sources a folder at a time, in units of up to 16 files.
# Most of a file's time goes on templates that its neighbours use too. Names local to a file must
# therefore be unique within its folder.
function(sinew_join target)
  get_target_property(sources ${target} SOURCES)
  set(folders "")
  foreach(source IN LISTS sources)
    # Highway compiles a file once per instruction set by having it include itself.
    file(STRINGS ${source} stands_alone REGEX "foreach_target\\.h")
    if(NOT stands_alone)
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      list(APPEND folders ${folder})
      list(APPEND in_${folder} ${source})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    list(LENGTH in_${folder} count)
    math(EXPR size "(${count} - 1) / ((${count} + 15) / 16) + 1")
    math(EXPR last "${count} - 1")
    foreach(first RANGE 0 ${last} ${size})
      list(SUBLIST in_${folder} ${first} ${size} unit)
      set_property(SOURCE ${unit} PROPERTY UNITY_GROUP ${folder}_${first})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The first takes a joined source for a header. GCC 12 gives the rest falsely, at random, for
  # inlined std::string code.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-restrict;-Wno-stringop-overflow;-Wno-array-bounds>")
endfunction()

# sinew_target(TARGET [library...]): the settings that all of our code is compiled with.
function(sinew_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC Eigen3::Eigen ${ARGN})
  target_precompile_headers(${target} REUSE_FROM sinew_precompiled)
  sinew_join(${target})
endfunction()

# sinew_module(NAME [library...]): the library sinew_NAME, from every source below this folder.
function(sinew_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(sinew_${name} STATIC ${sources})
  sinew_target(sinew_${name} ${ARGN})
endfunction()

# sinew_cold(TARGET): optimises less, for code that is slow to compile and gains little by it.
function(sinew_cold target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
