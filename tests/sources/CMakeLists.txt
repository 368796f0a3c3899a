sinew_tests(sources sinew_server sinew_client sinew_sim PkgConfig::VIDEO)
add_dependencies(sources_tests sinew)
