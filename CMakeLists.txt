cmake_minimum_required(VERSION 3.25)
project(sinew VERSION 0.2.0 LANGUAGES CXX)

option(SINEW_TESTS "Build the tests and benchmarks" OFF)
option(SINEW_VIEWERS "Build the desktop viewer and the browser viewer" ON)
option(SINEW_WERROR "Treat warnings as errors" OFF)
set(SINEW_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/modules.cmake)

# Each module may use only those before it.
foreach(module core platform proto formats media vision calibration dynamics sim pipeline report server client cli)
  add_subdirectory(${module})
endforeach()

include(cmake/install.cmake)

if(SINEW_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
