sinew_tests(cli sinew_sim)
add_dependencies(cli_tests sinew)
