# The tests of the file formats once more, with the readers and writers under the address and
# undefined-behaviour sanitizers. A whole such build takes too long for every run.
if(SINEW_SANITIZE)
  return()
endif()
get_target_property(sources sinew_formats SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/formats/)
add_executable(sanitized_tests ${sources})
set_target_properties(sanitized_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
sinew_join(sanitized_tests)
target_sources(sanitized_tests PRIVATE $<TARGET_OBJECTS:formats_tests> $<TARGET_OBJECTS:fbx_tests>)
target_include_directories(sanitized_tests PRIVATE ${PROJECT_BINARY_DIR}/formats/generated)
get_target_property(libraries sinew_formats LINK_LIBRARIES)
# Only linked, as the tests' own -O1 would make this three times as slow to compile.
target_link_libraries(sanitized_tests PRIVATE $<LINK_ONLY:sinew_test_support> sinew_sim ${libraries})
target_compile_options(sanitized_tests PRIVATE -O0 -fsanitize=address,undefined -fno-sanitize-recover=all)
# Eigen must allocate here as it does in the modules that are not sanitized.
target_compile_definitions(sanitized_tests PRIVATE EIGEN_MALLOC_ALREADY_ALIGNED=1)
target_link_options(sanitized_tests PRIVATE -fsanitize=address,undefined)
# Without optimisation, these and the real files would take minutes.
set(slow "WriteFbx.*:FbxTakes.ACharactersOwnClips*:*Past16Bits*")
add_test(NAME sanitized.formats COMMAND sanitized_tests --gtest_brief=1 --gtest_filter=-${slow})
set_tests_properties(sanitized.formats PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT "RC_PARAMS=seed=1;SINEW_TEST_DATA=none")
