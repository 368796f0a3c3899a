# They need the page beside the programs, and node_modules in client/web.
file(GLOB web_tests CONFIGURE_DEPENDS *_test.mjs)
foreach(file IN LISTS web_tests)
  cmake_path(GET file STEM name)
  add_test(NAME web.${name} COMMAND node ${file})
  # Chromium draws on the CPU, and would starve a test beside it.
  set_tests_properties(web.${name} PROPERTIES
    ENVIRONMENT "SINEW_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" TIMEOUT 300 PROCESSORS 2)
endforeach()
