sinew_tests(exports sinew_formats sinew_sim)
set_property(SOURCE importers.cpp PROPERTY COMPILE_DEFINITIONS
  SINEW_EXPORTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
